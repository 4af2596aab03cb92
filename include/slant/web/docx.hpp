#pragma once

// The text of a Word document (ECMA-376), without its headers, footers and notes.

#include <cstddef>
#include <string>
#include <string_view>

#include <archive.h>
#include <archive_entry.h>
#include <libxml/parser.h>

#include "slant/core/error.hpp"
#include "slant/io/file.hpp"

namespace slant::web {

inline constexpr std::size_t max_docx_markup_bytes = std::size_t{1} << 30U;

namespace detail {

/// Gathers text as libxml2 streams the markup. No entity is declared to it, so none is expanded or fetched.
class DocxText {
 public:
  DocxText() {
    xmlSAXHandler handler{};
    handler.initialized = XML_SAX2_MAGIC;
    handler.startElementNs = [](void* self, const xmlChar* name, auto...) { of(self).open(view(name)); };
    handler.endElementNs = [](void* self, const xmlChar* name, auto...) { of(self).close(view(name)); };
    handler.characters = [](void* self, const xmlChar* bytes, int size) {
      if (of(self).in_text_) of(self).add({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
    };
    handler.serror = [](auto...) {};
    xmlInitParser();
    parser_.reset(xmlCreatePushParserCtxt(&handler, this, nullptr, 0, nullptr));
    if (!parser_) throw std::bad_alloc();
  }
  DocxText(const DocxText&) = delete;
  DocxText& operator=(const DocxText&) = delete;
  ~DocxText() = default;

  /// No markup ends the document.
  void parse(std::string_view markup) {
    xmlParseChunk(parser_.get(), markup.data(), static_cast<int>(markup.size()), markup.empty() ? 1 : 0);
    require<DataError>(parser_->wellFormed != 0, "the Word document is damaged; download it again");
  }

  std::string text;

 private:
  static DocxText& of(void* self) { return *static_cast<DocxText*>(self); }
  static std::string_view view(const xmlChar* name) { return reinterpret_cast<const char*>(name); }
  /// Tab stops are no tabs, a fallback repeats its choice, and moved text stands again in its new place.
  static bool is_hidden(std::string_view name) { return name == "pPr" || name == "Fallback" || name == "moveFrom"; }

  void add(std::string_view part) {
    if (hidden_ == 0) text += part;
  }
  void open(std::string_view name) {
    in_text_ = name == "t";
    if (is_hidden(name)) ++hidden_;
    if (name == "br" || name == "cr") add("\n");
    if (name == "tab") add(" ");
    if (name == "noBreakHyphen") add("-");
  }
  void close(std::string_view name) {
    in_text_ = false;
    if (is_hidden(name)) --hidden_;
    if (name == "p") add("\n\n");
  }

  io::Handle<xmlParserCtxt, xmlFreeParserCtxt> parser_;
  bool in_text_ = false;
  std::size_t hidden_ = 0;
};

}  // namespace detail

/// The paragraphs of a DOCX file's bytes, each followed by an empty line. Throws `DataError` for other bytes, or for
/// more than `max_bytes` of text.
[[nodiscard]] inline std::string docx_text(std::string_view bytes, std::size_t max_bytes) {
  const io::Handle<archive, archive_read_free> zip(archive_read_new());
  archive_read_support_format_zip_seekable(zip.get());
  const auto check = [](la_ssize_t status) {
    require<DataError>(status >= 0, "the Word document is damaged or cut short; download it again");
    return static_cast<std::size_t>(status);
  };
  check(archive_read_open_memory(zip.get(), bytes.data(), bytes.size()));
  for (std::string_view name; !name.starts_with("word/document") || !name.ends_with(".xml");) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(zip.get(), &entry);
    require<DataError>(status != ARCHIVE_EOF, "not a Word document; if it is a zip archive in another, unpack it");
    if (status != ARCHIVE_WARN) check(status);
    name = archive_entry_pathname(entry) != nullptr ? archive_entry_pathname(entry) : "";
  }
  detail::DocxText document;
  std::string block(std::size_t{1} << 16U, '\0');
  for (std::size_t total = 0, count = 1; count > 0; total += count) {
    count = check(archive_read_data(zip.get(), block.data(), block.size()));
    document.parse({block.data(), count});
    require<DataError>(total <= max_docx_markup_bytes && document.text.size() <= max_bytes,
                       "the Word document is too long; download fewer documents at a time");
  }
  return std::move(document.text);
}

}  // namespace slant::web
