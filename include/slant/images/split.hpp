#pragma once

// Divides pictures so that one training serves two tests: whole outlets that it never saw, and the paper's random
// pictures of the outlets that it did see.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "slant/core/random.hpp"
#include "slant/images/catalog.hpp"

namespace slant::images {

/// Shares are of each class.
struct SplitOptions {
  double unseen = 0.2;  ///< Held out as whole outlets, unless the items request parts or `unseen_outlets` names some.
  double test = 0.15;   ///< This and the next are of what remains.
  double validation = 0.15;
  std::vector<std::string> unseen_outlets{};
  std::vector<std::string> seen_outlets{};  ///< Never held out.
  std::uint64_t seed = 0;

  void check() const {
    require(unseen >= 0 && unseen <= 0.5, "the share of unseen outlets must be between 0 and 0.5");
    require(test > 0 && validation > 0 && test + validation < 1,
            "the test and validation shares must be above 0 and leave something to train on");
  }
};

struct Split {
  std::vector<Part> parts;
  std::set<std::string, std::less<>> unseen_outlets;
  std::string why_no_unseen;  ///< Set when there are none.

  [[nodiscard]] std::vector<std::size_t> rows(Part part) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < parts.size(); ++i)
      if (parts[i] == part) found.push_back(i);
    return found;
  }
};

namespace detail {

class Splitter {
 public:
  Splitter(std::span<const Item> items, const Classes& classes, std::span<const std::uint8_t> kept,
           const SplitOptions& options)
      : items_(items), classes_(&classes), options_(&options), random_(Random(options.seed).stream("split")) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      const bool labelled = classes.of_item[i] != no_class;
      split_.parts.push_back(kept[i] == 0 ? Part::duplicate : Part::scored);
      if (kept[i] == 0 || !labelled) continue;
      split_.parts.back() = items[i].requested.value_or(Part::train);
      usable_.push_back(i);
      if (const auto part = items[i].requested) requested_.insert(*part);
    }
  }

  Split run(std::span<const std::size_t> tested) {
    for (const std::size_t row : tested)
      if (split_.parts.at(row) < Part::test) split_.parts[row] = Part::test;
    choose_unseen_outlets();
    for (const std::size_t row : usable_)
      if (split_.unseen_outlets.contains(items_[row].outlet)) split_.parts[row] = Part::unseen;
    gather_articles();
    std::vector<std::size_t> seen(classes_->names.size());
    for (const std::size_t row : usable_)
      if (split_.parts[row] < Part::unseen) ++seen[classes_->of_item[row]];
    if (!requested_.contains(Part::test)) draw(Part::test, options_->test, seen);
    if (!requested_.contains(Part::validation)) draw(Part::validation, options_->validation, seen);
    for (const Part part : {Part::train, Part::validation}) require_every_class(part, seen);
    return std::move(split_);
  }

 private:
  void choose_unseen_outlets() {
    std::vector<std::map<std::string_view, std::size_t>> sizes(classes_->names.size());
    for (const std::size_t row : usable_) ++sizes[classes_->of_item[row]][items_[row].outlet];
    for (const std::string& name : options_->unseen_outlets) {
      require(std::ranges::any_of(sizes, [&](const auto& outlets) { return outlets.contains(name); }),
              "no usable picture of a class comes from the outlet '", name, "'");
      split_.unseen_outlets.insert(name);
    }
    if (!split_.unseen_outlets.empty()) return;
    if (options_->unseen == 0 || !requested_.empty()) {
      split_.why_no_unseen = requested_.empty() ? "the share to hold out is 0" : "the manifest gives its own split";
      return;
    }
    for (std::size_t c = 0; c < sizes.size(); ++c) {
      if (hold_out_outlets(sizes[c])) continue;
      split_.unseen_outlets.clear();
      split_.why_no_unseen = "the class '" + classes_->names[c] + "' has too few outlets to spare one";
      return;
    }
  }

  /// Takes at least two outlets where it can, since an interval needs them, and leaves at least two and half.
  bool hold_out_outlets(const std::map<std::string_view, std::size_t>& sizes) {
    std::vector<std::pair<std::string_view, std::size_t>> outlets;
    double wanted = 0, pictures = 0;
    for (const auto& [name, size] : sizes) {
      wanted += options_->unseen * static_cast<double>(size);
      if (!name.empty() && std::ranges::count(options_->seen_outlets, name) == 0) outlets.emplace_back(name, size);
    }
    random_.shuffle(outlets);
    const std::size_t most = outlets.size() < 3 ? 0 : outlets.size() / 2;
    std::size_t taken = 0;
    for (const auto& [name, size] : outlets) {
      if (taken == most || (taken >= 2 && pictures >= wanted)) break;
      if (pictures + static_cast<double>(size) > std::max((taken == 1 ? 2.6 : 2) * wanted, 1.0)) continue;
      split_.unseen_outlets.emplace(name);
      pictures += static_cast<double>(size);
      ++taken;
    }
    return taken > 0;
  }

  /// Puts each article in one part, and keeps those still in training as the ones to draw from.
  void gather_articles() {
    std::unordered_map<std::uint64_t, std::size_t> positions;
    for (const std::size_t row : usable_) {
      const std::uint64_t key = items_[row].article;
      const std::size_t at = key == 0 ? articles_.size() : positions.try_emplace(key, articles_.size()).first->second;
      if (at == articles_.size()) articles_.emplace_back();
      articles_[at].push_back(row);
    }
    for (const auto& rows : articles_) {
      Part part = Part::train;
      for (const std::size_t row : rows) part = std::max(part, split_.parts[row]);
      for (const std::size_t row : rows) {
        const bool may_move = !items_[row].requested && part != Part::unseen;
        if (split_.parts[row] != part) split_.parts[row] = may_move ? part : Part::overlap;
      }
    }
    std::erase_if(articles_, [&](const auto& rows) { return split_.parts[rows.front()] != Part::train; });
    random_.shuffle(articles_);
  }

  [[nodiscard]] std::vector<std::size_t> class_counts(Part part) const {
    std::vector<std::size_t> counts(classes_->names.size());
    for (const std::size_t row : usable_)
      if (split_.parts[row] == part) ++counts[classes_->of_item[row]];
    return counts;
  }

  void draw(Part part, double share, std::span<const std::size_t> class_sizes) {
    std::vector<std::size_t> counts = class_counts(part);
    // Articles that fit come first. A class whose articles are all too large then takes one anyway.
    for (const bool must_fit : {true, false}) {
      for (const auto& rows : articles_) {
        if (split_.parts[rows.front()] != Part::train) continue;
        const std::uint32_t c = classes_->of_item[rows.front()];
        const double wanted = std::round(share * static_cast<double>(class_sizes[c]));
        if (must_fit ? static_cast<double>(counts[c] + rows.size()) > wanted : counts[c] > 0) continue;
        for (const std::size_t row : rows) {
          split_.parts[row] = part;
          ++counts[classes_->of_item[row]];
        }
      }
    }
  }

  void require_every_class(Part part, std::span<const std::size_t> class_sizes) const {
    const std::vector<std::size_t> counts = class_counts(part);
    for (std::size_t c = 0; c < counts.size(); ++c)
      require<DataError>(counts[c] > 0, "the class '", classes_->names[c], "' has no picture left for the part '",
                         name_of(part), "': it has ", class_sizes[c],
                         " after near-duplicates are removed, and needs pictures of at least 3 different articles");
  }

  std::span<const Item> items_;
  const Classes* classes_;
  const SplitOptions* options_;
  Random random_;
  std::set<Part> requested_;
  std::vector<std::size_t> usable_;
  std::vector<std::vector<std::size_t>> articles_;
  Split split_;
};

}  // namespace detail

/// No article ends up in two parts. The rows in `tested` are tested on, whatever else is drawn. Throws `DataError` if a
/// class is too small to train and validate on.
[[nodiscard]] inline Split split_pictures(std::span<const Item> items, const Classes& classes,
                                          std::span<const std::uint8_t> kept, const SplitOptions& options = {},
                                          std::span<const std::size_t> tested = {}) {
  options.check();
  require(classes.of_item.size() == items.size() && kept.size() == items.size(), "each item needs a class and a flag");
  return detail::Splitter(items, classes, kept, options).run(tested);
}

}  // namespace slant::images
