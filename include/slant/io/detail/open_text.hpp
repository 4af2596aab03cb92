#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>

#include <simdjson.h>
#include <unicode/ucnv.h>

#include "slant/io/detail/decompress.hpp"

namespace slant::io::detail {

inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
inline constexpr std::string_view not_utf8 =
    "the text is not UTF-8; save the file as UTF-8, or name its encoding, as in --encoding windows-1252";

/// Converts to UTF-8.
class EncodedSource : public ByteSource {
 public:
  EncodedSource(Window input, std::string encoding, std::string file)
      : input_(std::move(input)), encoding_(std::move(encoding)), file_(std::move(file)) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding_.c_str(), &status));
    require(U_SUCCESS(status) != 0, "there is no encoding named '", encoding_, "'; try windows-1252 or Shift_JIS");
    // As in browsers: files said to be Latin-1 have their curly quotes where only Windows puts them.
    if (ucnv_getType(from_.getAlias()) == UCNV_LATIN_1) from_.adoptInstead(ucnv_open("windows-1252", &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    require<Error>(U_SUCCESS(status) != 0, "ICU cannot convert from ", encoding_);
  }

  std::size_t read(std::span<char> buffer) override {
    char* out = buffer.data();
    for (bool last = false; out == buffer.data() && !last;) {
      last = input_.peek(1).empty();
      const std::string_view bytes = input_.bytes();
      const char* in = bytes.data();
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, buffer.data() + buffer.size(), &in,
                     bytes.data() + bytes.size(), pivot_.data(), &pivot_read_, &pivot_written_,
                     pivot_.data() + pivot_.size(), 0, static_cast<UBool>(last), &status);
      require<DataError>(U_SUCCESS(status) != 0 || status == U_BUFFER_OVERFLOW_ERROR, file_, " is not ", encoding_,
                         " throughout; save it as UTF-8, or name the right encoding with --encoding");
      input_.consume(static_cast<std::size_t>(in - bytes.data()));
    }
    return static_cast<std::size_t>(out - buffer.data());
  }

 private:
  Window input_;
  std::string encoding_, file_;
  icu::LocalUConverterPointer from_, to_;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_written_ = pivot_.data();
};

/// Refuses the binary files that people take for text or tables, with the way to make text of them.
inline void require_not_binary(std::string_view head, const std::string& file) {
  const auto refuse = [&](bool found, const char* kind_and_cure) {
    require<DataError>(!found, file, " is ", kind_and_cure);
  };
  refuse(head.starts_with("\xD0\xCF\x11\xE0"), "an Excel workbook or another office document; save it as CSV (UTF-8)");
  refuse(head.starts_with("%PDF-"), "a PDF document; export it as text or, from Nexis, as DOCX");
  refuse(head.starts_with("PAR1\x15") || head.starts_with("ARROW1"),
         "a Parquet or Arrow table; export it as CSV or JSON Lines");
  refuse(head.starts_with("SQLite format 3"), "an SQLite database; export the table as CSV or JSON Lines");
  refuse(head.size() >= 262 && head.substr(257, 5) == "ustar" && head[99] == '\0',
         "a tar archive; unpack it and name the file or folder");
}

/// Text in UTF-8 that is read as another encoding is garbled without any error.
inline void require_not_utf8(std::string_view head, const std::string& file, const std::string& encoding) {
  const auto is_ascii = [](char byte) { return U8_IS_SINGLE(byte); };
  while (!head.empty() && !is_ascii(head.back())) head.remove_suffix(1);  // It may end inside a character.
  require(std::ranges::all_of(head, is_ascii) || !simdjson::validate_utf8(head), file, " is UTF-8, not ", encoding,
          "; name the file that --encoding is for, as in --encoding FILE:", encoding);
}

/// The text in UTF-8, without a byte-order mark. `encoding`, if not empty, is that of text which has no such mark.
inline Window decoded(Window text, const std::string& file, std::string encoding = {}) {
  const std::string_view head = text.peek(Window::block);
  require_not_binary(head, file);
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF"))
    encoding = head.starts_with(std::string_view("\xFF\xFE\0\0", 4)) ? "UTF-32" : "UTF-16";
  else if (head.starts_with(utf8_mark) || ucnv_compareNames(encoding.c_str(), "UTF-8") == 0)
    encoding.clear();
  else if (!encoding.empty())
    require_not_utf8(head, file, encoding);
  if (!encoding.empty()) {
    const std::string form = text.form_after(encoding);
    text = Window(std::make_unique<EncodedSource>(std::move(text), encoding, file), form);
  }
  text.skip(utf8_mark);
  require<DataError>(std::ranges::count(text.peek(128), '\0') < 2, file,
                     " is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as CSV or JSON Lines in "
                     "UTF-8, or name its encoding, as in --encoding UTF-16LE");
  return text;
}

/// The file's text: unpacked and `decoded`.
inline Window open_text(InputFile& file, std::string encoding = {}) {
  return decoded(open_unpacked(file), file.path().string(), std::move(encoding));
}

}  // namespace slant::io::detail
