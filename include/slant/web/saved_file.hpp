#pragma once

// The articles in a saved file of any kind: a page, or an export from Factiva or Nexis.

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <simdjson.h>

#include "slant/io/detail/open_text.hpp"
#include "slant/web/docx.hpp"
#include "slant/web/extract_article.hpp"
#include "slant/web/factiva.hpp"
#include "slant/web/nexis.hpp"
#include "slant/web/stored_response.hpp"

namespace slant::web {

inline constexpr std::size_t max_export_bytes = std::size_t{128} << 20U;
/// So much of a file's start shows its kind.
inline constexpr std::size_t telling_bytes = 4096;

namespace detail {

[[nodiscard]] inline bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

[[nodiscard]] inline bool is_page(std::string_view name, std::string_view bytes) {
  const std::string_view start = bytes.substr(0, telling_bytes);
  const std::string file = ascii::lower(name.substr(name.rfind('/') + 1));
  return !start.starts_with("PK\3\4") && (starts_as_markup(start) || file.find(".htm") != std::string::npos);
}

[[nodiscard]] inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Throws `DataError`, with the cure, for the kinds of file that people bring by mistake.
inline void refuse_other_formats(std::string_view start) {
  constexpr std::string_view cure =
      " cannot be read; download from Nexis as Word (DOCX), and save from Factiva or a browser as HTML";
  const auto refuse = [](bool found, const auto&... reason) { require<DataError>(!found, reason...); };
  refuse(start.empty(), "the file is empty");
  refuse(start.starts_with("{\\rtf"), "RTF", cure);
  refuse(start.starts_with("%PDF-"), "PDF", cure);
  refuse(start.starts_with("\xD0\xCF\x11\xE0"), "Word's older format (DOC)", cure);
  refuse(start.starts_with("filedesc://"), "an ARC file; convert it to WARC, as 'warcio recompress' does");
  refuse(start.size() > 262 && start.substr(257, 5) == "ustar", "a tar archive; unpack it and name the folder");
  if (start.starts_with("PK\3\4") || is_utf16(start)) return;
  refuse(has(start.substr(0, 32), {"\0", 1}), "not a page, a WARC file or an export");
  refuse(!starts_as_markup(start) && has(start, "multipart/related"), "MHTML", cure);
  refuse(has(start.substr(0, 8), "<?xml") && !has(ascii::lower(start), "<html"), "XML", cure);
}

[[nodiscard]] inline std::string export_text(std::string_view bytes) {
  if (bytes.starts_with("PK\3\4")) return docx_text(bytes, max_export_bytes);
  if (is_utf16(bytes)) {
    using io::detail::Window;
    Window text(
        std::make_unique<io::detail::EncodedSource>(Window(std::make_unique<MemorySource>(bytes)), "UTF-16", "it"));
    return std::string(text.peek(2 * bytes.size()));
  }
  require<DataError>(simdjson::validate_utf8(bytes), "not a page, nor text in UTF-8; save it as UTF-8");
  return std::string(bytes);
}

}  // namespace detail

/// The size limit for a file with this name and start. Throws `DataError` if it is of a kind that is not read.
[[nodiscard]] inline std::size_t max_saved_bytes(std::string_view name, std::string_view start) {
  detail::refuse_other_formats(start);
  return detail::is_page(name, start) ? max_page_bytes : max_export_bytes;
}

/// A page's article, or why it has none.
[[nodiscard]] inline ExportedArticle judged(Article article) {
  const std::string_view problem = why_no_article(article.kind);
  return {.article = std::move(article), .problem = std::string(problem)};
}

/// Tells the kind of file from its unpacked bytes. Throws `DataError`, with the reason, if it is of no known kind.
[[nodiscard]] inline std::vector<ExportedArticle> read_saved_file(std::string_view name, std::string_view bytes) {
  const std::string_view start = bytes.substr(0, telling_bytes);
  detail::refuse_other_formats(start);
  if (!detail::is_page(name, bytes)) return read_nexis(detail::export_text(bytes));
  const Page page(bytes);
  if (std::vector<ExportedArticle> articles = read_factiva(page); !articles.empty()) return articles;
  if (detail::has(bytes, "<!-- LXNComment")) return read_nexis(text_of(page.root()));
  return {judged(extract_article(page))};
}

}  // namespace slant::web
