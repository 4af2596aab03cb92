#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "slant/io/records.hpp"
#include "slant/text/case_fold.hpp"

namespace slant::io {

/// One spelling for each label: lower case and with no full stop, with `L`, `R`, `C` and `centre` as `left`,
/// `right` and `center`. The usual words for a missing value give no label.
[[nodiscard]] inline std::string canonical_label(std::string_view written) {
  std::string label = text::case_folded(detail::trim_field(written));
  if (label.ends_with('.')) label.pop_back();
  if (label == "l") return "left";
  if (label == "r") return "right";
  if (label == "c" || label == "centre") return "center";
  if (means_missing(label)) return {};
  return label;
}

/// Skips the reader's record, and returns true, if its `outlet` is a missing value or a spreadsheet's total.
[[nodiscard]] inline bool skip_without_outlet(RecordReader& reader) {
  const std::string_view outlet = reader.key("outlet");
  if (!outlet.empty() && !means_total(outlet)) return false;
  reader.skip(outlet.empty() ? "no outlet" : "a spreadsheet's total, not an outlet");
  return true;
}

struct Outlet {
  std::string name;
  /// Canonical; empty if the outlet is not labelled.
  std::string leaning{};
  std::string category{};
  std::string url{};
};

/// Outlets in the file's order, found by name in any case.
class OutletTable {
 public:
  /// False, and nothing changes, if the name is taken.
  bool add(Outlet outlet) {
    const bool added = positions_.try_emplace(text::case_folded(outlet.name), outlets_.size()).second;
    if (added) outlets_.push_back(std::move(outlet));
    return added;
  }

  [[nodiscard]] const std::vector<Outlet>& outlets() const { return outlets_; }

  [[nodiscard]] bool has_categories() const {
    return std::ranges::any_of(outlets_, [](const Outlet& outlet) { return !outlet.category.empty(); });
  }

  [[nodiscard]] const Outlet* find(std::string_view name) const {
    const auto found = positions_.find(text::case_folded(name));
    return found == positions_.end() ? nullptr : &outlets_[found->second];
  }

  /// Empty for an outlet that is not listed or not labelled.
  [[nodiscard]] std::string_view leaning(std::string_view name) const {
    const Outlet* outlet = find(name);
    return outlet != nullptr ? std::string_view(outlet->leaning) : std::string_view();
  }

 private:
  std::vector<Outlet> outlets_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

/// Reads `outlet`, `leaning` or `category`, and optionally `url`. An outlet given two leanings is an error.
[[nodiscard]] inline OutletTable read_outlets(const std::filesystem::path& path, SkipCallback on_skip = {}) {
  RecordReader reader(path, {.required = {"outlet"}, .optional = {"leaning", "category", "url"}}, std::move(on_skip));
  OutletTable table;
  std::map<std::string, std::string> spellings;  // A category is the same in any case.
  while (reader.next()) {
    if (skip_without_outlet(reader)) continue;
    const std::string_view category = reader.key("category");
    const Outlet outlet{std::string(reader.field("outlet")), canonical_label(reader.field("leaning")),
                        spellings.try_emplace(text::case_folded(category), category).first->second,
                        std::string(reader.field("url"))};
    if (table.add(outlet)) continue;
    require<DataError>(table.leaning(outlet.name) == outlet.leaning, reader.file(), ", record ", reader.number(), ": '",
                       outlet.name, "' is listed as both '", table.leaning(outlet.name), "' and '", outlet.leaning,
                       "'");
    reader.skip("'" + outlet.name + "' is already listed");
  }
  require<DataError>(!table.outlets().empty(), reader.file(), " lists no usable outlet");
  require<DataError>(reader.has("leaning") || reader.has("category"), reader.file(),
                     ": no column is named 'leaning' or 'category'");
  return table;
}

}  // namespace slant::io
