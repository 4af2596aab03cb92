#pragma once

// Tesseract, through its C interface. CMake defines SLANT_TESSERACT_LIBRARY if it has found it. The library is loaded
// when it is needed, so that no other command waits for it and the libraries below it, or needs them installed.

#include <filesystem>
#include <string>

#include "slant/images/picture_text.hpp"

#ifdef SLANT_TESSERACT_LIBRARY
#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <vector>

#include <dlfcn.h>
#include <tesseract/capi.h>
#undef BOOL  // Tesseract defines it, and simdjson has an enumerator of that name.

#include "slant/core/cpu.hpp"
#include "slant/io/digest.hpp"
#include "slant/simd/resize.hpp"
#endif

namespace slant::app {

inline constexpr const char* tesseract_advice =
    "install the Debian packages libtesseract-dev and tesseract-ocr-eng, or your system's versions of them";

#ifdef SLANT_TESSERACT_LIBRARY

inline void* tesseract_symbol(const char* name) {
  static void* const library = ::dlopen(SLANT_TESSERACT_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  require<Error>(library != nullptr, SLANT_TESSERACT_LIBRARY " cannot be loaded; ", tesseract_advice);
  void* const symbol = ::dlsym(library, name);
  require<Error>(symbol != nullptr, SLANT_TESSERACT_LIBRARY " has no ", name);
  return symbol;
}

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): it needs both a function's type and its name
#define SLANT_TESSERACT(function) reinterpret_cast<decltype(&::function)>(tesseract_symbol(#function))

/// Use it from one thread at a time.
class TesseractEngine {
 public:
  TesseractEngine(const std::string& language, const std::filesystem::path& tessdata)
      : api_(SLANT_TESSERACT(TessBaseAPICreate)(), SLANT_TESSERACT(TessBaseAPIDelete)) {
    // Tesseract, and Leptonica below it, remark on every odd shape in a photograph.
    SLANT_TESSERACT(TessBaseAPISetVariable)(api_.get(), "debug_file", "/dev/null");
    constexpr int no_messages = 6;  // L_SEVERITY_NONE
    reinterpret_cast<int (*)(int)>(tesseract_symbol("setMsgSeverity"))(no_messages);
    const bool started = SLANT_TESSERACT(TessBaseAPIInit2)(api_.get(), tessdata.empty() ? nullptr : tessdata.c_str(),
                                                           language.c_str(), tesseract::OEM_LSTM_ONLY) == 0;
    // It starts if any one of several languages loads.
    require<Error>(
        started && std::ssize(languages()) > std::ranges::count(language, '+'), "Tesseract cannot load the language '",
        language, "'", tessdata.empty() ? "" : " from " + tessdata.string(),
        "; install Debian's tesseract-ocr-LANGUAGE, or name the folder of LANGUAGE.traineddata with --tessdata");
    SLANT_TESSERACT(TessBaseAPISetPageSegMode)(api_.get(), tesseract::PSM_SPARSE_TEXT);
  }

  /// Of all that decides the readings.
  [[nodiscard]] std::string description() const {
    std::string text = message("Tesseract ", SLANT_TESSERACT(TessVersion)(), ", sparse text");
    const std::filesystem::path folder = SLANT_TESSERACT(TessBaseAPIGetDatapath)(api_.get());
    for (const std::string& name : languages())
      text += message(", ", name, " ", io::file_sha256(folder / (name + ".traineddata")).substr(0, 12));
    return text;
  }

  std::vector<images::ReadWord> operator()(const Picture& original) const {
    const Picture picture = legible(original);
    const auto width = static_cast<int>(picture.width);
    SLANT_TESSERACT(TessBaseAPISetImage)(api_.get(), picture.rgb.data(), width, static_cast<int>(picture.height), 3,
                                         3 * width);
    SLANT_TESSERACT(TessBaseAPISetSourceResolution)(api_.get(), 200);
    require<DataError>(recognise_on_this_thread(), "Tesseract cannot read it");
    const std::shared_ptr<TessResultIterator> word(SLANT_TESSERACT(TessBaseAPIGetIterator)(api_.get()),
                                                   SLANT_TESSERACT(TessResultIteratorDelete));
    std::vector<images::ReadWord> words;
    for (bool more = word != nullptr; more;
         more = SLANT_TESSERACT(TessResultIteratorNext)(word.get(), tesseract::RIL_WORD) != 0) {
      const std::shared_ptr<const char> text(
          SLANT_TESSERACT(TessResultIteratorGetUTF8Text)(word.get(), tesseract::RIL_WORD),
          SLANT_TESSERACT(TessDeleteText));
      if (text == nullptr || text::words(text.get()).empty()) continue;
      words.push_back(
          {text.get(), SLANT_TESSERACT(TessResultIteratorConfidence)(word.get(), tesseract::RIL_WORD) / 100});
    }
    return words;
  }

 private:
  /// Tesseract misses the letters of a small picture, and spends seconds on the grain of a large one.
  static Picture legible(const Picture& picture) {
    const std::size_t side = std::max(picture.width, picture.height);
    const std::size_t wanted = std::min(std::clamp<std::size_t>(side, 1024, 2048), 2 * side);
    const auto scaled = [&](std::size_t length) { return divide_up(length * wanted, side); };
    return wanted == side ? picture : simd::resize(picture, scaled(picture.width), scaled(picture.height));
  }

  /// Its own OpenMP loops ask for 4 threads, whatever else is running.
  [[nodiscard]] bool recognise_on_this_thread() const {
    const auto recognise = SLANT_TESSERACT(TessBaseAPIRecognize);
#ifdef _OPENMP
    const int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
#endif
    const bool recognised = recognise(api_.get(), nullptr) == 0;
#ifdef _OPENMP
    omp_set_max_active_levels(levels);
#endif
    return recognised;
  }

  [[nodiscard]] std::vector<std::string> languages() const {
    const std::shared_ptr<char*> list(SLANT_TESSERACT(TessBaseAPIGetLoadedLanguagesAsVector)(api_.get()),
                                      SLANT_TESSERACT(TessDeleteTextArray));
    std::vector<std::string> names;
    for (char* const* name = list.get(); *name != nullptr; ++name) names.emplace_back(*name);
    return names;
  }

  std::shared_ptr<TessBaseAPI> api_;
};

#undef SLANT_TESSERACT

/// An empty `tessdata` means Tesseract's own folder. Throws, saying what to install, if it cannot be used.
[[nodiscard]] inline images::TextRecogniser tesseract_recogniser(const std::string& language,
                                                                 const std::filesystem::path& tessdata) {
  require(!language.empty(), "the language has no name");
  return {TesseractEngine(language, tessdata).description(), [=] { return TesseractEngine(language, tessdata); }};
}

#else

[[nodiscard]] inline images::TextRecogniser tesseract_recogniser(const std::string& /*language*/,
                                                                 const std::filesystem::path& /*tessdata*/) {
  throw Error(message("this build of Slant has no Tesseract; ", tesseract_advice, ", and build again"));
}

#endif

}  // namespace slant::app
