#pragma once

// A user's own side features, matched with pictures.

#include <cmath>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "slant/run/image_prediction.hpp"
#include "slant/run/number_table.hpp"

namespace slant::run {

/// Rows are those of the pictures. The table must outlive it.
class SideTable {
 public:
  /// A record finds its picture by id, or else by file. Records without either stand for the pictures in their order.
  SideTable(const NumberTable& table, std::span<const NamedPicture> pictures)
      : table_(&table), records_(pictures.size()), means_(table.width()) {
    const std::span<const NumberTable::Key> keys = table.keys();
    if (keys.front().id.empty() && keys.front().image.empty()) {
      require<DataError>(keys.size() == pictures.size(), table.file().string(), " has ", keys.size(), " rows for ",
                         pictures.size(), " pictures; name each row's picture in an images.csv beside it");
      for (std::size_t i = 0; i < keys.size(); ++i) records_[i] = i;
      return;
    }
    std::unordered_map<std::string_view, std::size_t> by_id;
    std::map<std::filesystem::path, std::size_t> by_file;
    std::vector<bool> waiting(keys.size());  // For a picture. A repeat does not.
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::size_t first = keys[i].id.empty() ? by_file.try_emplace(whole(keys[i].image), i).first->second
                                                   : by_id.try_emplace(keys[i].id, i).first->second;
      if (!keys[i].id.empty() && !keys[i].image.empty()) by_file.try_emplace(whole(keys[i].image), i);
      waiting[first] = true;
      require<DataError>(agree(first, i), table.file().string(), ", record ", keys[i].record, ": record ",
                         keys[first].record, " gives the same picture other values");
    }
    for (std::size_t row = 0; row < pictures.size(); ++row) {
      const auto& [file, outlet, id] = pictures[row];
      if (const auto named = by_id.find(id.empty() ? file.native() : id); named != by_id.end())
        records_[row] = named->second;
      else if (const auto found = by_file.find(whole(file)); found != by_file.end())
        records_[row] = found->second;
      if (const std::optional<std::size_t> record = records_[row]) waiting[*record] = false;
    }
    for (std::size_t i = 0; i < keys.size(); ++i)
      if (waiting[i]) unmatched_.push_back(keys[i]);
  }

  /// The records that name none of the pictures.
  [[nodiscard]] const std::vector<NumberTable::Key>& unmatched() const { return unmatched_; }

  /// Each column's mean over these rows, blanks aside.
  [[nodiscard]] std::vector<float> means_over(images::Rows rows) const {
    std::vector<double> sums(means_.size()), counts(means_.size());
    for (const std::size_t row : rows) {
      for (std::size_t j = 0; j < sums.size(); ++j) {
        if (std::isnan(given(row, j))) continue;
        sums[j] += given(row, j);
        ++counts[j];
      }
    }
    std::vector<float> means;
    means.reserve(sums.size());
    for (std::size_t j = 0; j < sums.size(); ++j)
      means.push_back(static_cast<float>(sums[j] / std::max(counts[j], 1.0)));
    return means;
  }

  /// Lets `means` stand in for blanks, and returns how many of `rows` have any. Throws if most of them have no record.
  std::size_t fill_blanks(const Context& context, std::vector<float> means, images::Rows rows,
                          std::span<const NamedPicture> pictures) {
    means_ = std::move(means);
    std::vector<std::size_t> absent;
    std::size_t incomplete = 0;
    for (const std::size_t row : rows) {
      if (!records_[row]) absent.push_back(row);
      bool blank = false;
      for (std::size_t j = 0; j < means_.size(); ++j) blank = blank || std::isnan(given(row, j));
      if (blank) ++incomplete;
    }
    const std::string example = absent.empty() ? "" : name_of(pictures[absent.front()]);
    require<DataError>(2 * absent.size() <= rows.size(), table_->file().string(), " has no record for ", absent.size(),
                       " of the ", rows.size(), " pictures, such as '", example, "'");
    if (incomplete > 0)
      context.warn(message(table_->file().string(), " lacks some or all values of ", incomplete, " of the ",
                           rows.size(), " pictures", absent.empty() ? "" : ", such as '" + example + "'",
                           "; the training pictures' means stand in"));
    return incomplete;
  }

  /// It lasts as long as this object.
  [[nodiscard]] images::Source<float> values() const {
    return [this](std::size_t row, std::span<float> values) {
      for (std::size_t j = 0; j < values.size(); ++j) values[j] = std::isnan(given(row, j)) ? means_[j] : given(row, j);
    };
  }

 private:
  static std::filesystem::path whole(const std::filesystem::path& file) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(file, ignored), ignored);
  }
  static std::string name_of(const NamedPicture& picture) {
    return picture.id.empty() ? picture.file.string() : picture.id;
  }

  [[nodiscard]] float given(std::size_t row, std::size_t column) const {
    const std::optional<std::size_t> record = records_[row];
    return record ? (*table_)(*record, column) : NumberTable::blank;
  }

  [[nodiscard]] bool agree(std::size_t one, std::size_t other) const {
    for (std::size_t j = 0; j < table_->width() && one != other; ++j) {
      const float first = (*table_)(one, j), second = (*table_)(other, j);
      if (first != second && !(std::isnan(first) && std::isnan(second))) return false;
    }
    return true;
  }

  const NumberTable* table_;
  std::vector<std::optional<std::size_t>> records_;
  std::vector<float> means_;
  std::vector<NumberTable::Key> unmatched_;
};

}  // namespace slant::run
