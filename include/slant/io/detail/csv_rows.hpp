#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include <csv.h>

#include "slant/io/detail/byte_source.hpp"

namespace slant::io::detail {

struct CsvDialect {
  char separator = ',';
  /// Spaces around cells are layout, as in `a, "b"`. Otherwise they belong to the text.
  bool padded = false;
};

/// Splits one row at a time with libcsv. It is strict inside quoted cells, where a stray mark means that rows are
/// being swallowed, and lenient in plain ones, such as `6" pipe`.
class CsvRows {
 public:
  enum class Status : std::uint8_t { row, end, bad_quote, too_long };
  struct Result {
    Status status;
    /// The row's bytes with its line end, or how far the reading went before it failed.
    std::size_t length;
  };

  CsvRows() { csv_init(&parser_, strict); }
  CsvRows(const CsvRows&) = delete;
  CsvRows& operator=(const CsvRows&) = delete;
  ~CsvRows() { csv_free(&parser_); }

  void set_dialect(CsvDialect dialect) {
    csv_set_delim(&parser_, static_cast<unsigned char>(dialect.separator));
    if (dialect.padded)
      csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
    else
      csv_set_space_func(&parser_, [](unsigned char) { return 0; });
  }

  /// Where the line that holds `from` ends, its line end included. Stops looking soon after `limit`.
  static std::size_t line_end(Window& text, std::size_t from, std::size_t limit) {
    constexpr std::size_t step = 512;  // Keeps the search for one kind of line end from running far past the other.
    for (; from <= limit; from += step) {
      const std::string_view part = text.peek(from + step + 1).substr(from);
      const std::size_t feed = part.substr(0, step).find('\n');
      const std::size_t end = std::min(feed, part.substr(0, std::min(feed, step)).find('\r'));
      if (end != std::string_view::npos) return from + end + (part.substr(end, 2) == "\r\n" ? 2 : 1);
      if (part.size() <= step) return from + part.size();
    }
    return from;
  }

  /// Reads the row that starts `offset` bytes into the window, and consumes nothing.
  Result read(Window& text, std::size_t offset, std::size_t max_bytes) {
    reset();
    std::size_t at = offset;
    while (!complete_) {
      const std::size_t end = line_end(text, at, offset + max_bytes);
      if (end - offset > max_bytes) return {Status::too_long, end - offset};
      if (end == offset) return {Status::end, 0};
      const bool sound =
          end == at ? csv_fini(&parser_, add_cell, end_row, this) == 0 : feed(text.bytes().substr(at, end - at));
      if (out_of_memory_ || csv_error(&parser_) == CSV_ENOMEM) throw std::bad_alloc();
      if (!sound) return {Status::bad_quote, end - offset};
      complete_ = complete_ || end == at;
      at = end;
    }
    return {Status::row, at - offset};
  }

  [[nodiscard]] std::size_t size() const { return cell_ends_.size(); }
  [[nodiscard]] std::string_view cell(std::size_t i) const {
    const std::size_t begin = i == 0 ? 0 : cell_ends_[i - 1];
    return std::string_view(content_).substr(begin, cell_ends_[i] - begin);
  }

 private:
  static constexpr unsigned char lenient = CSV_REPALL_NL, strict = lenient | CSV_STRICT | CSV_STRICT_FINI;

  void reset() {
    csv_set_opts(&parser_, lenient);
    csv_fini(&parser_, nullptr, nullptr, nullptr);
    csv_set_opts(&parser_, strict);
    content_.clear();
    cell_ends_.clear();
    complete_ = false;
  }

  bool feed(std::string_view line) {
    // libcsv grows its buffer by a fixed step, which would take quadratic time on a long cell.
    csv_set_blk_size(&parser_, std::max(line.size() + 1, csv_get_buffer_size(&parser_)));
    for (;;) {
      line.remove_prefix(csv_parse(&parser_, line.data(), line.size(), add_cell, end_row, this));
      if (line.empty()) return true;
      if (parser_.quoted != 0 || csv_error(&parser_) != CSV_EPARSE) return false;
      csv_set_opts(&parser_, lenient);
      line.remove_prefix(csv_parse(&parser_, line.data(), 1, add_cell, end_row, this));
      csv_set_opts(&parser_, strict);
    }
  }

  static void add_cell(void* text, std::size_t size, void* self) {
    auto& rows = *static_cast<CsvRows*>(self);
    try {
      rows.content_.append(static_cast<const char*>(text), size);
      rows.cell_ends_.push_back(static_cast<std::uint32_t>(rows.content_.size()));
    } catch (const std::bad_alloc&) {  // It must not pass through C.
      rows.out_of_memory_ = true;
    }
  }
  static void end_row(int /*terminator*/, void* self) { static_cast<CsvRows*>(self)->complete_ = true; }

  csv_parser parser_{};
  std::string content_;
  std::vector<std::uint32_t> cell_ends_;
  bool complete_ = false, out_of_memory_ = false;
};

}  // namespace slant::io::detail
