#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <simdjson.h>

#include "slant/io/csv_writer.hpp"
#include "slant/io/detail/csv_rows.hpp"
#include "slant/io/detail/open_text.hpp"
#include "slant/io/detail/record_parser.hpp"
#include "slant/text/dates.hpp"

namespace slant::io::detail {

/// Reads a table whose header is among its first rows. The separator is the one that reveals the wanted names.
class CsvParser : public RecordParser {
 public:
  CsvParser(Window text, const Request& request)
      : RecordParser(request), text_(std::move(text)), request_(&request), columns_(request.columns.size()) {
    Header header;
    if (is_trafilatura_table()) {
      header = {.dialect = {.separator = '\t'}, .names = {trafilatura_columns.begin(), trafilatura_columns.end()}};
      missing_word_ = "null";
    } else {
      header = find_header();
      if (header.quoted) missing_word_ = "NA";  // R quotes all text, and leaves this bare.
    }
    shown().format = describe(header);
    shown().names = header.names;
    for (std::size_t cell = 0; cell < header.names.size(); ++cell) {
      const std::size_t column = request.find(header.names[cell]);
      if (column == columns_.size()) continue;
      require<DataError>(!columns_[column] || !request.columns[column].named, request.file, ": two columns are named '",
                         request.columns[column].name, "'; rename or remove one");
      columns_[column] = columns_[column].value_or(cell);
      shown().present[column] = true;
    }
    const std::string names = list_names(header.names);
    request.require_fields(layout().present, "no column is named",
                           simdjson::validate_utf8(names) ? "the header has " + names : std::string(not_utf8));
    width_ = header.names.size();
    while (width_ > 0 && trim_field(header.names[width_ - 1]).empty()) --width_;
    number_ = header.number;
    rows_.set_dialect(header.dialect);
    text_.consume(header.end);
  }

  bool next(RawRecord& record) override {
    for (;;) {
      text_.skip(utf8_mark);  // Files that were joined keep their marks.
      const auto [status, length] = rows_.read(text_, 0, request_->max_record_bytes);
      if (status == CsvRows::Status::end) return false;
      record.number = ++number_;
      require<DataError>(status != CsvRows::Status::too_long, request_->file, ", record ", number_, ": ",
                         request_->too_long(), ", or a quote mark in it is never closed");
      if (status == CsvRows::Status::bad_quote) {
        pass_broken_line(length);
        record.problem = "a quoted cell is not closed, or a quote mark inside it is not doubled";
        return true;
      }
      const std::string_view written = text_.bytes().substr(0, length);
      consume(length);
      if (used_cells() == 0) continue;
      take_fields(written, record);
      return true;
    }
  }

 private:
  struct Header {
    CsvDialect dialect{};
    std::vector<std::string> names{};
    std::size_t number = 0, end = 0;
    std::pair<std::size_t, std::size_t> wanted{};  // How many required names it has, and then optional ones.
    bool quoted = false;
  };

  static constexpr std::string_view separators = ",;\t|";
  /// trafilatura writes these with no header.
  static constexpr auto trafilatura_columns = std::to_array<std::string_view>(
      {"url", "id", "fingerprint", "hostname", "title", "image", "date", "text", "comments", "license", "pagetype",
       "author", "description", "source-hostname", "categories", "tags", "language", "filedate"});

  bool is_trafilatura_table() {
    rows_.set_dialect({.separator = '\t'});
    return text_.peek(4) == "http" && rows_.read(text_, 0, request_->max_record_bytes).status == CsvRows::Status::row &&
           rows_.size() == trafilatura_columns.size() &&
           (rows_.cell(6) == "null" || text::parse_date(rows_.cell(6)).date);
  }

  static std::string describe(const Header& header) {
    if (header.number == 0) return "trafilatura's table";
    static constexpr auto names = std::to_array<std::string_view>({"commas", "semicolons", "tabs", "bars"});
    return message("CSV with ", names.at(separators.find(header.dialect.separator)),
                   header.number > 1 ? message(" and its header in row ", header.number) : "");
  }

  /// The first row with the most wanted names; failing any, the first row, to show in the message.
  Header find_header() {
    constexpr std::size_t max_rows = 50;
    Header best;
    for (const char separator : separators) {
      rows_.set_dialect({.separator = separator, .padded = true});
      for (std::size_t number = 1, offset = 0; number <= max_rows; ++number) {
        const auto [status, length] = rows_.read(text_, offset, Window::block);
        if (status == CsvRows::Status::end || status == CsvRows::Status::too_long) break;
        const std::string_view line = text_.bytes().substr(offset, length);
        const bool padded = line.find(std::string{separator, ' '}) != std::string_view::npos;
        offset = status == CsvRows::Status::row ? offset + length : CsvRows::line_end(text_, offset, offset + length);
        if (status != CsvRows::Status::row || used_cells() == 0) continue;
        Header header = describe_row({.dialect = {separator, padded}, .number = number, .end = offset});
        header.quoted = line.starts_with('"') && ascii::trim(line).ends_with('"');
        const bool wider = best.wanted.first == 0 && number == best.number && header.names.size() > best.names.size();
        if (best.names.empty() || header.wanted > best.wanted || wider) best = std::move(header);
      }
    }
    require<DataError>(!best.names.empty(), request_->file,
                       " is neither JSON Lines nor CSV with a header; save it as one of them");
    return best;
  }

  [[nodiscard]] Header describe_row(Header header) const {
    std::vector<bool> present(columns_.size() + 1);
    for (std::size_t i = 0; i < rows_.size(); ++i)
      present[request_->find(header.names.emplace_back(rows_.cell(i)))] = true;
    const bool any_required = std::ranges::any_of(request_->fields, &Request::Field::required);
    for (const Request::Field& field : request_->fields)
      if (Request::found(field, present))
        ++(field.required || !any_required ? header.wanted.first : header.wanted.second);
    return header;
  }

  void consume(std::size_t length) {
    text_.consume(length);
    consumed_ += length;
  }

  /// Gives up only the first line, so that the rows which its open quote ran over are still read.
  void pass_broken_line(std::size_t length) {
    reread_ += length;
    require<DataError>(
        reread_ <= 8 * consumed_ + request_->max_record_bytes, request_->file, ", record ", number_,
        ": quote marks are unbalanced throughout the file; save it again from a spreadsheet, or as JSON Lines");
    consume(CsvRows::line_end(text_, 0, length));
  }

  [[nodiscard]] std::size_t used_cells() const {
    std::size_t count = rows_.size();
    while (count > 0 && trim_field(rows_.cell(count - 1)).empty()) --count;
    return count;
  }

  void take_fields(std::string_view written, RawRecord& record) const {
    if (used_cells() > width_) {
      record.problem =
          message("the row has ", used_cells(), " cells but the header has ", width_,
                  "; text with a separator in it needs quote marks, and R's row names need row.names = FALSE");
      return;
    }
    bool repeats_header = true;
    for (std::size_t field = 0; field < columns_.size(); ++field) {
      const std::size_t column = columns_[field].value_or(rows_.size());
      if (column >= rows_.size()) continue;
      const std::string_view cell = rows_.cell(column);
      if (!simdjson::validate_utf8(cell.data(), cell.size())) record.problem = not_utf8;
      repeats_header = repeats_header && request_->find(cell) == field;
      const bool missing =
          !cell.empty() && cell == missing_word_ && written.find(message('"', cell, '"')) == std::string_view::npos;
      if (!missing) record.values[field] = without_formula_guard(cell);
    }
    if (repeats_header && used_cells() == width_) record.problem = "the row repeats the header";
  }

  Window text_;
  const Request* request_;
  CsvRows rows_;
  std::vector<std::optional<std::size_t>> columns_;
  std::size_t width_ = 0, number_ = 0, consumed_ = 0, reread_ = 0;
  std::string_view missing_word_;
};

}  // namespace slant::io::detail
