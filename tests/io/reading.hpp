#pragma once

#include <map>
#include <string>
#include <vector>

#include "slant/io/records.hpp"

#include "support/files.hpp"

namespace slant::test {

using Records = std::vector<std::vector<std::string>>;

struct Reading {
  Records records;
  /// Reasons by record number.
  std::map<std::size_t, std::string> skipped;
};

inline io::RecordOptions id_and_text() { return {.required = {"id", "text"}}; }

/// Every field asked for, as written, of a file with these bytes. Its name gives no hint of the format.
inline Reading read_records(std::string_view bytes, const io::RecordOptions& options = id_and_text()) {
  const TempFolder folder;
  Reading reading;
  io::RecordReader reader(
      folder.write("input", bytes), options,
      [&](std::string_view, std::size_t record, std::string_view reason) { reading.skipped[record] = reason; });
  while (reader.next()) {
    std::vector<std::string>& record = reading.records.emplace_back();
    for (const auto* names : {&options.required, &options.optional})
      for (const std::string& name : *names) record.emplace_back(reader.verbatim(name));
  }
  return reading;
}

}  // namespace slant::test
