#pragma once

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

namespace slant::io::detail {

/// Reads a table whose header is among its first rows. The separator is the one that reveals the wanted names.
class CsvParser : public RecordParser {
 public:
  CsvParser(Window text, const Request& request)
      : text_(std::move(text)), request_(&request), columns_(request.names.size()) {
    const Header header = find_header();
    for (std::size_t column = 0; column < header.names.size(); ++column) {
      const std::size_t field = request.find(header.names[column]);
      if (field == columns_.size()) continue;
      require<DataError>(!columns_[field], request.file, ": two columns are named '", request.names[field], "'");
      columns_[field] = column;
    }
    for (std::size_t field = 0; field < request.required; ++field)
      require<DataError>(columns_[field].has_value(), request.file, ": no column is named '", request.names[field],
                         "'; the header has ", list_names(header.names));
    width_ = header.names.size();
    while (width_ > 0 && trim_field(header.names[width_ - 1]).empty()) --width_;
    number_ = header.number;
    quotes_all_text_ = header.quoted;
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

  [[nodiscard]] bool has(std::size_t field) const override { return columns_[field].has_value(); }

 private:
  struct Header {
    CsvDialect dialect{};
    std::vector<std::string> names{};
    std::size_t number = 0, end = 0;
    std::pair<std::size_t, std::size_t> wanted{};  // How many required names it has, and then optional ones.
    bool quoted = false;
  };

  /// The first row with the most wanted names; failing any, the first row, to show in the message.
  Header find_header() {
    constexpr std::size_t max_rows = 50;
    Header best;
    for (const char separator : {',', ';', '\t', '|'}) {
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
    require<DataError>(!best.names.empty(), request_->file, " is neither JSON Lines nor CSV with a header");
    return best;
  }

  [[nodiscard]] Header describe_row(Header header) const {
    std::vector<bool> found(request_->names.size() + 1);
    for (std::size_t i = 0; i < rows_.size(); ++i)
      found[request_->find(header.names.emplace_back(rows_.cell(i)))] = true;
    const std::size_t deciding = request_->required > 0 ? request_->required : request_->names.size();
    for (std::size_t field = 0; field < request_->names.size(); ++field)
      (field < deciding ? header.wanted.first : header.wanted.second) += found[field] ? 1 : 0;
    return header;
  }

  void consume(std::size_t length) {
    text_.consume(length);
    consumed_ += length;
  }

  /// Gives up only the first line, so that the rows which its open quote ran over are still read.
  void pass_broken_line(std::size_t length) {
    reread_ += length;
    require<DataError>(reread_ <= 8 * consumed_ + request_->max_record_bytes, request_->file, ", record ", number_,
                       ": quote marks are unbalanced throughout the file");
    consume(CsvRows::line_end(text_, 0, length));
  }

  [[nodiscard]] std::size_t used_cells() const {
    std::size_t count = rows_.size();
    while (count > 0 && trim_field(rows_.cell(count - 1)).empty()) --count;
    return count;
  }

  void take_fields(std::string_view written, RawRecord& record) const {
    if (used_cells() > width_) {
      record.problem = message("the row has ", used_cells(), " cells but the header has ", width_,
                               "; text with a separator in it needs quote marks");
      return;
    }
    bool repeats_header = true;
    for (std::size_t field = 0; field < columns_.size(); ++field) {
      const std::size_t column = columns_[field].value_or(rows_.size());
      if (column >= rows_.size()) continue;
      const std::string_view cell = rows_.cell(column);
      if (!simdjson::validate_utf8(cell.data(), cell.size())) record.problem = not_utf8;
      repeats_header = repeats_header && request_->find(cell) == field;
      // R quotes all text, and writes a bare NA for a missing value.
      const bool missing = quotes_all_text_ && cell == "NA" && written.find("\"NA\"") == std::string_view::npos;
      if (!missing) record.values[field] = without_formula_guard(cell);
    }
    if (repeats_header && used_cells() == width_) record.problem = "the row repeats the header";
  }

  Window text_;
  const Request* request_;
  CsvRows rows_;
  std::vector<std::optional<std::size_t>> columns_;
  std::size_t width_ = 0, number_ = 0, consumed_ = 0, reread_ = 0;
  bool quotes_all_text_ = false;
};

}  // namespace slant::io::detail
