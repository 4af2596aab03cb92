#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <ostream>
#include <string>

#include <png.h>

#include "slant/core/picture.hpp"

namespace slant::io {

namespace detail {

/// libpng's simplified writer cannot add text. Its error handler throws, as the reader's does.
struct PngWriter {
  png_structp png = png_create_write_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp /*png*/, const char* text) { throw Error(message("cannot encode a PNG: ", text)); }, nullptr);
  png_infop info = png_create_info_struct(png);

  explicit PngWriter(std::ostream& stream) {
    const auto write = [](png_structp writer, png_bytep bytes, std::size_t count) {
      static_cast<std::ostream*>(png_get_io_ptr(writer))
          ->write(reinterpret_cast<const char*>(bytes), static_cast<std::streamsize>(count));
    };
    png_set_write_fn(png, &stream, write, [](png_structp /*writer*/) {});
  }
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;
  ~PngWriter() { png_destroy_write_struct(&png, &info); }
};

}  // namespace detail

/// A PNG whose metadata says that a trained model drew it: IPTC's digital source type in XMP, which picture desks'
/// software reads, and a note in plain text.
inline void write_synthetic_png(std::ostream& stream, const Picture& picture) {
  require_picture_size(picture.width, picture.height, picture.rgb.size());
  std::string note = "Synthetic image, drawn by a model that Slant trained. It is not a photograph.";
  std::string xmp = message(
      R"(<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)",
      R"(<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/")",
      R"( xmlns:dc="http://purl.org/dc/elements/1.1/"><Iptc4xmpExt:DigitalSourceType>)",
      "http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia</Iptc4xmpExt:DigitalSourceType>",
      R"(<dc:description><rdf:Alt><rdf:li xml:lang="x-default">)", note,
      "</rdf:li></rdf:Alt></dc:description></rdf:Description></rdf:RDF></x:xmpmeta>");
  std::string note_key = "Description", xmp_key = "XML:com.adobe.xmp";
  const std::array<png_text, 2> texts{
      {{PNG_TEXT_COMPRESSION_NONE, note_key.data(), note.data(), 0, 0, nullptr, nullptr},
       {PNG_ITXT_COMPRESSION_NONE, xmp_key.data(), xmp.data(), 0, 0, nullptr, nullptr}}};

  const detail::PngWriter writer(stream);
  if (writer.info == nullptr) throw std::bad_alloc();
  png_set_IHDR(writer.png, writer.info, static_cast<png_uint_32>(picture.width),
               static_cast<png_uint_32>(picture.height), 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_text(writer.png, writer.info, texts.data(), texts.size());
  png_write_info(writer.png, writer.info);
  for (std::size_t y = 0; y < picture.height; ++y)
    png_write_row(writer.png, &picture.rgb[y * picture.width * Picture::channels]);
  png_write_end(writer.png, nullptr);
}

}  // namespace slant::io
