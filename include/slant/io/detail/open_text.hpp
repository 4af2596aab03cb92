#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include <unicode/ucnv.h>

#include "slant/io/detail/decompress.hpp"

namespace slant::io::detail {

inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

/// Converts to UTF-8.
class EncodedSource : public ByteSource {
 public:
  EncodedSource(Window input, const char* encoding, std::string file)
      : input_(std::move(input)), encoding_(encoding), file_(std::move(file)) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding, &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    require<Error>(U_SUCCESS(status) != 0, "ICU cannot convert from ", encoding);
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
      require<DataError>(U_SUCCESS(status) != 0 || status == U_BUFFER_OVERFLOW_ERROR, file_, " starts as ", encoding_,
                         " but does not go on so; save it as UTF-8");
      input_.consume(static_cast<std::size_t>(in - bytes.data()));
    }
    return static_cast<std::size_t>(out - buffer.data());
  }

 private:
  Window input_;
  const char* encoding_;
  std::string file_;
  icu::LocalUConverterPointer from_, to_;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_written_ = pivot_.data();
};

/// The file's text: unpacked, in UTF-8, without a byte-order mark.
inline Window open_text(InputFile& file) {
  Window text = open_unpacked(file);
  const std::string name = file.path().string();
  const std::string_view head = text.peek(4);
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF"))
    text = Window(std::make_unique<EncodedSource>(std::move(text), "UTF-16", name));
  text.skip(utf8_mark);
  const std::string_view start = text.peek(128);
  require<DataError>(!start.starts_with("\xD0\xCF\x11\xE0"), name, " is an Excel workbook; save it as CSV (UTF-8)");
  require<DataError>(
      std::ranges::count(start, '\0') < 2, name,
      " is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as CSV or JSON Lines in UTF-8");
  return text;
}

}  // namespace slant::io::detail
