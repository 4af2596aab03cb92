#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "slant/align/levenshtein.hpp"
#include "slant/core/cpu.hpp"
#include "slant/core/error.hpp"
#include "slant/quotes/fingerprint.hpp"
#include "slant/quotes/matches.hpp"
#include "slant/quotes/sorted_sets.hpp"

namespace slant::quotes {

struct RepublishedOptions {
  bool enabled = true;
  /// The paper's test: word edits, over the longer article's length.
  double max_distance = 0.2;
  /// For trimmed and retitled copies: the share of one article's runs of 4 words that the other has. Above 1 it is off.
  double min_containment = 0.8;

  void validate() const {
    require(max_distance >= 0 && max_distance <= 0.5, "the distance between copies must be from 0 to 0.5");
    require(min_containment >= 0.5, "the containment of copies must be 0.5 or more");
  }
};

namespace detail {

inline constexpr std::size_t run_words = sizeof(std::uint32_t);

/// The distinct runs of 4 words that `keep(hash, position)` accepts, hashed and sorted.
template <class Keep>
[[nodiscard]] std::vector<std::uint32_t> word_runs(const Fingerprint& print, const Keep& keep) {
  std::vector<std::uint32_t> runs;
  runs.reserve(print.words.size() / 4);
  std::uint32_t window = 0;
  for (std::size_t i = 0; i < print.words.size(); ++i) {
    window = (window << 8U) | print.words[i];
    if (const std::uint32_t hash = window * 0x9E3779B1U; i + 1 >= run_words && keep(hash, i)) runs.push_back(hash);
  }
  sort_unique(runs);
  return runs;
}

/// Finds copies among the articles that quote one speech. A sample of word runs proposes a few earlier articles for
/// each, so the work is linear in their number.
class CopyFinder {
 public:
  CopyFinder(std::span<const Fingerprint> prints, const RepublishedOptions& options)
      : prints_(prints), options_(options) {}

  /// `group` is in order of publication. Returns pairs of a copy and an earlier version of it.
  [[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> find(std::span<const std::size_t> group) {
    index(group);
    std::vector<std::pair<std::size_t, std::size_t>> copies;
    for (std::size_t later = 1; later < group.size(); ++later) {
      for (const auto& [share, earlier] : propose(later)) {
        if (!is_copy(prints_[group[later]], prints_[group[earlier]], share)) continue;
        copies.emplace_back(group[later], group[earlier]);
        break;
      }
    }
    return copies;
  }

 private:
  /// A run that more articles hold, such as a site's footer, proposes only the first of them.
  static constexpr std::size_t most_holders = 64;
  static constexpr std::size_t most_proposals = 8;
  static constexpr double least_share = 0.15;

  void index(std::span<const std::size_t> group) {
    samples_.assign(group.size(), {});
    holders_.clear();
    for (std::size_t member = 0; member < group.size(); ++member) {
      const Fingerprint& print = prints_[group[member]];
      const bool keep_all = print.words.size() < 64;
      const auto sample =
          word_runs(print, [&](std::uint32_t hash, std::size_t) { return hash >> 29U == 0 || keep_all; });
      for (const std::uint32_t run : sample) holders_.push_back((std::uint64_t{run} << 32U) | member);
      samples_[member].reserve(sample.size());
    }
    sort_by_high_bits(holders_);
    for (std::size_t i = 0, first = 0; i < holders_.size(); ++i) {
      if (holders_[i] >> 32U != holders_[first] >> 32U) first = i;
      samples_[static_cast<std::uint32_t>(holders_[i])].push_back(first);
    }
    shared_.assign(group.size(), 0);
  }

  /// Earlier articles, each with the share of the smaller sample that the two have in common; the likeliest first.
  [[nodiscard]] std::vector<std::pair<double, std::size_t>> propose(std::size_t later) {
    std::vector<std::pair<double, std::size_t>> proposals;
    for (const std::size_t first : samples_[later]) {
      for (std::size_t i = first; i < first + most_holders; ++i) {
        const auto earlier = static_cast<std::uint32_t>(holders_[i]);
        if (earlier == later) break;
        if (shared_[earlier]++ == 0) proposals.emplace_back(0, earlier);
      }
    }
    const std::size_t size = samples_[later].size();
    for (auto& [share, earlier] : proposals)
      share = static_cast<double>(shared_[earlier]) / static_cast<double>(std::min(size, samples_[earlier].size()));
    const auto rank = [&](const auto& entry) {
      return std::tuple(entry.first < least_share, ~shared_[entry.second], entry.second);
    };
    const auto kept = proposals.begin() + static_cast<std::ptrdiff_t>(std::min(most_proposals, proposals.size()));
    std::ranges::partial_sort(proposals, kept, {}, rank);
    for (const auto& entry : proposals) shared_[entry.second] = 0;
    proposals.erase(kept, proposals.end());
    std::erase_if(proposals, [](const auto& entry) { return entry.first < least_share; });
    return proposals;
  }

  [[nodiscard]] bool is_copy(const Fingerprint& later, const Fingerprint& earlier, double sampled_share) {
    const auto longer = static_cast<double>(std::max(later.words.size(), earlier.words.size()));
    if (aligner_.distance(later.words, earlier.words, static_cast<std::size_t>(options_.max_distance * longer)))
      return true;
    // Two reports of one speech share its quotes, so their own prose has to be shared too.
    const bool likely =
        sampled_share >= options_.min_containment / 2 || std::min(later.words.size(), earlier.words.size()) < 64;
    return likely && contains(later, earlier, true) && contains(later, earlier, false);
  }

  /// Whether the later is mostly in the earlier, or takes in the earlier and adds less than as much again.
  [[nodiscard]] bool contains(const Fingerprint& later, const Fingerprint& earlier, bool prose_only) const {
    constexpr std::size_t fewest_runs = 20;
    const auto runs = [&](const Fingerprint& print) {
      return word_runs(print, [&](std::uint32_t, std::size_t last) {
        return !prose_only || (!print.quoted[last] && !print.quoted[last + 1 - run_words]);
      });
    };
    const std::vector<std::uint32_t> a = runs(later), b = runs(earlier);
    const std::size_t shared = count_shared(a, b);
    return shared >= fewest_runs && 2 * shared >= a.size() &&
           static_cast<double>(shared) >= options_.min_containment * static_cast<double>(std::min(a.size(), b.size()));
  }

  std::span<const Fingerprint> prints_;
  RepublishedOptions options_;
  align::UnitAligner<std::uint8_t> aligner_;
  std::vector<std::vector<std::size_t>> samples_;  ///< For each article, the first holder of each of its runs.
  std::vector<std::uint64_t> holders_;  ///< A sampled run in the high half, an article that has it in the low.
  std::vector<std::size_t> shared_;
};

/// The articles in order of publication. Between equal dates the credit decides, and then the longer comes first.
[[nodiscard]] inline std::vector<std::size_t> publication_order(std::span<const QuotingArticle> articles,
                                                                std::span<const Fingerprint> prints) {
  std::vector<std::size_t> order(articles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    // An agency's story that is dated only by day also precedes that day's timed copies.
    const std::int64_t instant =
        prints[i].credit == Credit::own_wire ? articles[i].date.seconds : latest_instant(articles[i].date);
    return std::tuple(instant, prints[i].credit, ~prints[i].words.size(), std::string_view(articles[i].id));
  });
  return order;
}

}  // namespace detail

/// Sets `duplicate_of` on each article that republishes another, to the first of its kind. Only articles that quote
/// a speech in common are compared. `prints` has an entry for each article.
inline void mark_republished(const Cpu& cpu, std::span<QuotingArticle> articles, std::span<const Fingerprint> prints,
                             std::span<const Match> matches, const RepublishedOptions& options = {}) {
  options.validate();
  require(prints.size() == articles.size(), "each article needs a fingerprint");
  for (QuotingArticle& article : articles) article.duplicate_of.reset();
  if (!options.enabled) return;
  const std::vector<std::size_t> order = detail::publication_order(articles, prints);
  std::vector<std::size_t> rank(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) rank[order[i]] = i;
  std::vector<std::vector<std::size_t>> groups;
  for (const Match& match : matches) {
    groups.resize(std::max(groups.size(), match.speech + 1));
    groups[match.speech].push_back(rank[match.article]);
  }
  std::vector<std::vector<std::pair<std::size_t, std::size_t>>> copies(groups.size());
  cpu.for_each(groups.size(), [&](std::size_t speech, std::size_t /*worker*/) {
    detail::sort_unique(groups[speech]);
    for (std::size_t& member : groups[speech]) member = order[member];
    if (groups[speech].size() > 1) copies[speech] = detail::CopyFinder(prints, options).find(groups[speech]);
  });
  for (const auto& found : copies) {
    for (const auto& [copy, earlier] : found) {
      std::optional<std::size_t>& original = articles[copy].duplicate_of;
      if (!original || rank[earlier] < rank[*original]) original = earlier;
    }
  }
  for (const std::size_t i : order) {
    std::optional<std::size_t>& original = articles[i].duplicate_of;
    if (original) original = articles[*original].duplicate_of.value_or(*original);
  }
}

}  // namespace slant::quotes
