#pragma once

// Reads results back without Slant's own readers.

#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <csv.h>
#include <nlohmann/json.hpp>

#include "support/files.hpp"

namespace slant::test {

/// Cells by the name of their column.
using Row = std::map<std::string, std::string>;

struct Table {
  std::vector<std::string> header;
  std::vector<Row> rows;

  [[nodiscard]] std::vector<std::string> column(const std::string& name) const {
    std::vector<std::string> cells;
    cells.reserve(rows.size());
    for (const Row& row : rows) cells.push_back(row.at(name));
    return cells;
  }
};

/// Throws unless the text is strict CSV whose rows are all as wide as its header.
inline Table parse_csv(std::string_view text) {
  using Lines = std::vector<std::vector<std::string>>;
  Lines lines(1);
  const auto add_cell = [](void* cell, std::size_t size, void* all) {
    static_cast<Lines*>(all)->back().emplace_back(std::string_view(static_cast<const char*>(cell), size));
  };
  const auto end_row = [](int, void* all) { static_cast<Lines*>(all)->emplace_back(); };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_space_func(&parser, [](unsigned char) { return 0; });
  const bool sound = csv_parse(&parser, text.data(), text.size(), add_cell, end_row, &lines) == text.size() &&
                     csv_fini(&parser, add_cell, end_row, &lines) == 0;
  csv_free(&parser);
  if (!sound) throw std::runtime_error("not valid CSV");

  Table table{lines.front(), {}};
  for (std::size_t line = 1; line + 1 < lines.size(); ++line) {
    if (lines[line].size() != table.header.size()) throw std::runtime_error("a row is not as wide as the header");
    Row& row = table.rows.emplace_back();
    for (std::size_t i = 0; i < table.header.size(); ++i) row[table.header[i]] = lines[line][i];
  }
  return table;
}

inline Table read_csv(const std::filesystem::path& path) { return parse_csv(read_file(path)); }

inline nlohmann::json read_json(const std::filesystem::path& path) { return nlohmann::json::parse(read_file(path)); }

}  // namespace slant::test
