#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <archive.h>
#include <archive_entry.h>

namespace slant::test {

/// Names and contents.
using Files = std::vector<std::pair<std::string, std::string>>;

/// `kind` is "zip", or for one file the name of one of libarchive's filters.
inline std::string packed(const std::string& kind, const Files& files) {
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_set_format_by_name(writer.get(), kind == "zip" ? "zip" : "raw");
  if (kind != "zip" && archive_write_add_filter_by_name(writer.get(), kind.c_str()) != ARCHIVE_OK)
    throw std::runtime_error("libarchive cannot write " + kind);
  if (kind == "xz") archive_write_set_options(writer.get(), "compression-level=0");
  std::size_t size = 0;
  for (const auto& [name, text] : files) size += text.size() + 4096;
  std::string bytes(size, '\0');
  archive_write_open_memory(writer.get(), bytes.data(), bytes.size(), &size);
  for (const auto& [name, text] : files) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), text.data(), text.size());
  }
  if (archive_write_close(writer.get()) != ARCHIVE_OK) throw std::runtime_error("cannot write " + kind);
  return bytes.substr(0, size);
}

}  // namespace slant::test
