#pragma once

// The words whose articles' pictures look most alike (image paper 5.5).

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "slant/core/random.hpp"
#include "slant/embed/vocabulary.hpp"
#include "slant/images/catalog.hpp"
#include "slant/images/examples.hpp"
#include "slant/simd/distance.hpp"
#include "slant/text/words.hpp"

namespace slant::images {

struct VisualWordOptions {
  std::size_t commonest = 10'000;
  /// Fewer are chosen if fewer are consistent beyond chance, as in a small corpus, but at least 20.
  std::size_t words = 1000;
  std::size_t least_articles = 10;
  std::uint64_t seed = 0;

  void check() const {
    require(words >= 1 && words <= commonest, "the number of words must be from 1 to that of the commonest words");
    require(least_articles >= 2, "a word needs at least 2 articles");
  }
};

struct VisualWord {
  std::string word{};
  std::size_t articles = 0;
  double consistency = 0;  ///< The mean cosine of its pictures' centred features, less that of random pictures.
  double assured = 0;      ///< That, less three standard errors of as many random pictures.
};

/// The article of a row. It is called concurrently.
using Texts = std::function<std::string_view(std::size_t row)>;

/// The first of `rows` for each article. Rows without an article are left out.
[[nodiscard]] inline std::vector<std::size_t> one_for_each_article(std::span<const Item> items, Rows rows) {
  std::unordered_set<std::uint64_t> articles{0};
  std::vector<std::size_t> chosen;
  for (const std::size_t row : rows)
    if (articles.insert(items[row].article).second) chosen.push_back(row);
  return chosen;
}

namespace detail {

/// Measures how alike a set of pictures is. Its calls may run concurrently.
class ConsistencyGauge {
 public:
  ConsistencyGauge(MatrixView<const float> features, std::span<const Item> items, Rows shuffled)
      : features_(features), items_(items), centre_(features.cols()) {
    std::vector<double> sums(features.cols());
    for (const std::size_t row : shuffled)
      for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += features(row, j);
    for (std::size_t j = 0; j < sums.size(); ++j)
      centre_[j] = static_cast<float>(sums[j] / static_cast<double>(shuffled.size()));

    const std::size_t count = std::min<std::size_t>(shuffled.size(), 256);
    Matrix<float> sample(count, features.cols());
    double squares = 0, pairs = 0;
    for (std::size_t i = 0; i < count; ++i) {
      direction(shuffled[i], sample.row(i));
      for (std::size_t j = 0; j < i; ++j, ++pairs) squares += std::pow(dot(sample.row(i), sample.row(j)), 2);
    }
    spread_ = std::sqrt(squares / std::max(pairs, 1.0));
    by_outlet_ = std::ranges::any_of(
        shuffled, [&](std::size_t row) { return items[row].outlet != items[shuffled.front()].outlet; });
    // Outlets with looks of their own make this negative.
    const Rows many = shuffled.first(std::min<std::size_t>(shuffled.size(), 50'000));
    if (VisualWord any; measure({many.begin(), many.end()}, any)) baseline_ = any.consistency;
  }

  /// Two pictures of one outlet make no pair, or bylines would look as consistent as watermarks are. False if no pair
  /// is left.
  bool measure(std::vector<std::size_t> rows, VisualWord& word) const {
    const auto outlet = [&](std::size_t row) { return by_outlet_ ? std::string_view(items_[row].outlet) : ""; };
    std::ranges::stable_sort(rows, {}, outlet);
    // The products of all pairs are those of each outlet's sum with the sum of the outlets before it.
    std::vector<float> before(features_.cols()), own(features_.cols()), one(features_.cols());
    double products = 0, pairs = 0;
    for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
      direction(rows[end++], own);
      for (; end < rows.size() && !outlet(rows[end]).empty() && outlet(rows[end]) == outlet(rows[first]); ++end) {
        direction(rows[end], one);
        std::ranges::transform(own, one, own.begin(), std::plus{});
      }
      products += dot(before, own);
      pairs += static_cast<double>(first * (end - first));
      std::ranges::transform(before, own, before.begin(), std::plus{});
    }
    if (pairs == 0) return false;
    word.consistency = products / pairs - baseline_;
    word.assured = word.consistency - 3 * spread_ / std::sqrt(pairs);
    return true;
  }

 private:
  static double dot(std::span<const float> a, std::span<const float> b) {
    return simd::dot(a.data(), b.data(), a.size());
  }

  void direction(std::size_t row, std::span<float> unit) const {
    simd::subtract(features_.row(row).data(), centre_.data(), unit.size(), unit.data());
    const double square = dot(unit, unit);
    require<DataError>(std::isfinite(square), "the features of row ", row, " are not finite");
    if (square > 0) simd::normalize(unit.data(), unit.size(), unit.data());
  }

  MatrixView<const float> features_;
  std::span<const Item> items_;
  std::vector<float> centre_;
  double baseline_ = 0, spread_ = 0;  ///< Of the cosine of two random pictures.
  bool by_outlet_ = false;
};

/// The commonest words, each counted once for an article. Numbers, and words in most articles, show nothing.
[[nodiscard]] inline embed::Vocabulary candidate_words(const Texts& texts, Rows articles,
                                                       const VisualWordOptions& options,
                                                       const ProgressCallback& progress) {
  embed::Vocabulary all, candidates;
  std::vector<std::size_t> last_article;
  for (std::size_t i = 0; i < articles.size(); ++i) {
    text::for_each_word(texts(articles[i]), [&](const text::Word& word) {
      if (const auto id = all.find(word.folded); id && std::exchange(last_article[*id], i) == i) return;
      if (all.add(word.folded) == last_article.size()) last_article.push_back(i);
    });
    report(progress, {"counting words", i + 1, articles.size()});
  }
  all = all.frequent(options.least_articles);
  for (std::size_t id = 0; id < all.size() && candidates.size() < options.commonest; ++id)
    if (2 * all.counts()[id] <= articles.size() && all.word(id).find_first_not_of("0123456789") != std::string::npos)
      candidates.add(all.word(id), all.counts()[id]);
  return candidates;
}

}  // namespace detail

struct VisualWords {
  std::vector<VisualWord> chosen{};  ///< The most assured first.
  std::size_t candidates = 0;
};

/// Chooses from the articles of `rows`. A few pictures agree by chance more easily than many, so words are ranked by
/// what is assured of their consistency. Throws `DataError` if no word qualifies.
[[nodiscard]] inline VisualWords choose_visual_words(const Cpu& cpu, MatrixView<const float> features,
                                                     std::span<const Item> items, const Texts& texts, Rows rows,
                                                     const VisualWordOptions& options = {},
                                                     const ProgressCallback& progress = {}) {
  options.check();
  require(items.size() == features.rows(), "each item needs a row of features");
  std::vector<std::size_t> articles = one_for_each_article(items, rows);
  require<DataError>(!articles.empty(), "no training picture has a text");
  Random(options.seed).stream("visual words").shuffle(articles);
  const embed::Vocabulary candidates = detail::candidate_words(texts, articles, options, progress);

  // A random thousand pictures measure a word well, and bound the work whatever the corpus.
  constexpr std::size_t most_pictures = 1000;
  std::vector<std::vector<std::size_t>> pictures(candidates.size());
  for (std::size_t i = 0; i < articles.size(); ++i) {
    text::for_each_word(texts(articles[i]), [&](const text::Word& word) {
      const auto id = candidates.find(word.folded);
      if (!id || pictures[*id].size() == most_pictures) return;
      if (pictures[*id].empty() || pictures[*id].back() != articles[i]) pictures[*id].push_back(articles[i]);
    });
    report(progress, {"finding each word's pictures", i + 1, articles.size()});
  }

  const detail::ConsistencyGauge gauge(features, items, articles);
  std::vector<VisualWord> words(candidates.size());
  cpu.for_each(words.size(), [&](std::size_t id, std::size_t worker) {
    if (worker == 0) report(progress, {"measuring words", id, words.size()});
    VisualWord word{candidates.word(id), candidates.counts()[id]};
    if (gauge.measure(std::move(pictures[id]), word)) words[id] = std::move(word);
  });
  report(progress, {"measuring words", words.size(), words.size()});
  std::erase_if(words, [](const VisualWord& word) { return word.articles == 0; });
  require<DataError>(!words.empty(), "no word is in at least ", options.least_articles, " and at most half of the ",
                     articles.size(), " training articles, and used by more than one outlet");
  std::ranges::stable_sort(words, std::greater{}, &VisualWord::assured);
  const std::size_t measured = words.size();
  const auto assured = std::ranges::count_if(words, [](const VisualWord& word) { return word.assured > 0; });
  words.resize(std::min({std::max<std::size_t>(assured, 20), options.words, measured}));
  return {std::move(words), measured};
}

}  // namespace slant::images
