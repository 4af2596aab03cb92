#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "slant/core/progress.hpp"
#include "slant/io/detail/csv_parser.hpp"
#include "slant/io/detail/json_parser.hpp"
#include "slant/io/skip.hpp"
#include "slant/text/dates.hpp"

namespace slant::io {

/// Whether this is how R, pandas, SQL or a spreadsheet writes a missing value.
[[nodiscard]] inline bool means_missing(std::string_view text) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"", "na", "n/a", "<na>", "nan", "nat", "null", "#n/a", "#ref!", "#value!", "#name?", "#div/0!"});
  return std::ranges::any_of(words, [&](std::string_view word) { return ascii::equal_ignoring_case(text, word); });
}

/// Whether this is how a spreadsheet names the row that sums a table.
[[nodiscard]] inline bool means_total(std::string_view text) {
  if (text.ends_with(':')) text.remove_suffix(1);
  static constexpr auto words = std::to_array<std::string_view>({"total", "totals", "subtotal", "grand total"});
  return std::ranges::any_of(words, [&](std::string_view word) { return ascii::equal_ignoring_case(text, word); });
}

struct RecordOptions {
  /// A file without one of these is refused; a record in which one is empty is skipped.
  std::vector<std::string> required{};
  std::vector<std::string> optional{};
  std::size_t max_record_bytes = std::size_t{64} << 20U;
  /// Of JSON's lists and objects.
  std::size_t max_depth = 128;
};

/// Streams the records of a JSON Lines, JSON or CSV file, plain or compressed, in memory that follows the longest.
/// A bad record goes to `on_skip`, or throws `DataError` if there is no callback. A bad file always throws.
///
///     RecordReader reader(path, {.required = {"id", "date", "text"}, .optional = {"title"}}, output.on_skip());
///     while (reader.next()) {
///       const text::ParsedDate when = reader.date("date");
///       if (when.date) use(reader.field("id"), *when.date, reader.verbatim("text"));
///       else reader.skip(when.problem);
///     }
class RecordReader {
 public:
  RecordReader(const std::filesystem::path& path, RecordOptions options, SkipCallback on_skip = {})
      : input_(path),
        request_{path.string(), options.required, options.required.size(), options.max_record_bytes, options.max_depth},
        on_skip_(std::move(on_skip)) {
    require(options.max_record_bytes < std::size_t{1} << 32U, "a record can be at most 4 GB");
    request_.names.insert(request_.names.end(), options.optional.begin(), options.optional.end());
    date_orders_.resize(request_.names.size());
    detail::Window text = detail::open_text(input_);
    if (holds_json(ascii::trim(text.peek(detail::Window::block))))
      parser_ = std::make_unique<detail::JsonParser>(std::move(text), request_);
    else
      parser_ = std::make_unique<detail::CsvParser>(std::move(text), request_);
  }

  /// Moves to the next record that has every required field. False at the end.
  [[nodiscard]] bool next() {
    for (;;) {
      record_.values.assign(request_.names.size(), {});
      record_.problem.clear();
      if (!parser_->next(record_)) return false;
      ++count_;
      for (std::size_t i = 0; i < request_.required && record_.problem.empty(); ++i)
        if (detail::trim_field(record_.values[i]).empty()) record_.problem = "no " + request_.names[i];
      if (record_.problem.empty()) return true;
      if (record_.problem == detail::not_utf8) note_wrong_encoding();
      skip(record_.problem);
    }
  }

  /// A field without the spaces around it: valid UTF-8, empty if it is absent or null. It lasts until `next`.
  [[nodiscard]] std::string_view field(std::string_view name) const { return detail::trim_field(verbatim(name)); }
  /// A field exactly as written, for text in which offsets count.
  [[nodiscard]] std::string_view verbatim(std::string_view name) const { return record_.values.at(index(name)); }

  /// A field that links records, such as a cluster. It is empty if it `means_missing`, which would link them all.
  [[nodiscard]] std::string_view key(std::string_view name) const {
    const std::string_view value = field(name);
    return means_missing(value) ? std::string_view() : value;
  }

  /// A field as a date. At the first like 03/04/2010, the whole column is read to settle the order of day and month;
  /// if that leaves it open, the file is refused.
  [[nodiscard]] text::ParsedDate date(std::string_view name) {
    text::DateOrder& order = date_orders_[index(name)];
    text::ParsedDate parsed = text::parse_date(field(name), order);
    if (!parsed.needs_order) return parsed;
    const text::DateOrderSurvey survey = survey_dates(name);
    order = survey.order();
    require<DataError>(
        order != text::DateOrder::unknown, file(), ", record ", number(), ": in dates such as '", field(name),
        survey.mixed() ? "' the day comes now first, now second" : "' nothing tells the day from the month",
        "; write them as YYYY-MM-DD");
    return text::parse_date(field(name), order);
  }

  /// Reports the current record as passed over, for a reason of the caller's.
  void skip(std::string_view reason) {
    require<DataError>(static_cast<bool>(on_skip_), file(), ", record ", number(), ": ", reason);
    ++skipped_;
    on_skip_(file(), number(), reason);
  }

  [[nodiscard]] const std::string& file() const { return request_.file; }
  /// The current record's line in JSON Lines, row in CSV (the header counts) or position in a JSON array.
  [[nodiscard]] std::size_t number() const { return record_.number; }
  /// Records so far, the skipped ones included.
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t skipped() const { return skipped_; }
  /// Whether the header, or a JSON record so far, names the field.
  [[nodiscard]] bool has(std::string_view name) const { return parser_->has(index(name)); }
  /// In bytes of the file as stored. For a pipe it is in records, with no total.
  [[nodiscard]] Progress progress(std::string_view stage) const {
    return input_.regular() ? Progress{stage, input_.position(), input_.size()} : Progress{stage, count_, 0};
  }

 private:
  [[nodiscard]] bool holds_json(std::string_view head) const {
    require<DataError>(!head.empty(), file(), " is empty");
    if (head.starts_with('{')) return true;
    if (head.starts_with('[')) return ascii::trim(head.substr(1)).find_first_of("{]") == 0;
    // A broken first line must not hide the rest.
    const std::size_t second_line = head.find_first_of("\r\n");
    return second_line != std::string_view::npos && ascii::trim(head.substr(second_line)).starts_with("{\"");
  }

  [[nodiscard]] std::size_t index(std::string_view name) const {
    const auto found = std::ranges::find(request_.names, name);
    require(found != request_.names.end(), "the reader was not asked for the field '", name, "'");
    return static_cast<std::size_t>(found - request_.names.begin());
  }

  /// A few such records are damage. Many mean another encoding, and skipping them would bias the results.
  void note_wrong_encoding() {
    ++wrongly_encoded_;
    require<DataError>(wrongly_encoded_ < 10 || wrongly_encoded_ * 20 < count_, file(), ", record ", number(), ": ",
                       detail::not_utf8);
  }

  [[nodiscard]] text::DateOrderSurvey survey_dates(std::string_view name) const {
    text::DateOrderSurvey survey;
    if (!input_.regular()) return survey;  // A pipe cannot be read twice.
    const auto required_end = request_.names.begin() + static_cast<std::ptrdiff_t>(request_.required);
    const RecordOptions options{{request_.names.begin(), required_end},
                                {required_end, request_.names.end()},
                                request_.max_record_bytes,
                                request_.max_depth};
    RecordReader again(input_.path(), options, [](std::string_view, std::size_t, std::string_view) {});
    while (again.next()) survey.add(again.field(name));
    return survey;
  }

  InputFile input_;
  detail::Request request_;
  SkipCallback on_skip_;
  std::unique_ptr<detail::RecordParser> parser_;
  detail::RawRecord record_;
  std::vector<text::DateOrder> date_orders_;
  std::size_t count_ = 0, skipped_ = 0, wrongly_encoded_ = 0;
};

}  // namespace slant::io
