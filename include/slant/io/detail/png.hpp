#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <ostream>
#include <vector>

#include <png.h>

#include "slant/io/detail/orientation.hpp"
#include "slant/io/detail/stored_picture.hpp"

namespace slant::io::detail {

/// libpng, reading from memory. Its error handler must not return, so it throws through the C frames.
struct PngReader {
  Bytes unread;
  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp /*png*/, const char* text) { throw DataError(message("unreadable PNG: ", text)); },
      [](png_structp /*png*/, const char* /*warning*/) {});
  png_infop info = png_create_info_struct(png);

  explicit PngReader(Bytes bytes) : unread(bytes) {
    png_set_read_fn(png, &unread, [](png_structp reader, png_bytep out, std::size_t count) {
      Bytes& rest = *static_cast<Bytes*>(png_get_io_ptr(reader));
      require<DataError>(count <= rest.size(), "the PNG is cut short");
      std::ranges::copy(rest.first(count), out);
      rest = rest.subspan(count);
    });
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
};

[[nodiscard]] inline StoredPicture decode_png(Bytes bytes) {
  const PngReader reader(bytes);
  png_structp png = reader.png;
  png_infop info = reader.info;
  if (info == nullptr) throw std::bad_alloc();
  // Text and colour profiles are compressed, may be huge, and are not used.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, reinterpret_cast<png_const_bytep>("eXIf"), 1);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);  // Each chunk has its own checksum.
  png_read_info(png, info);
  const std::size_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
  require_picture_limits(width, height);

  png_set_expand(png);  // palettes, small depths and tRNS
  png_set_strip_16(png);
  png_set_gray_to_rgb(png);
  png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const std::size_t channels = png_get_channels(png, info);
  StoredPicture stored{picture_buffer(width, height, channels)};
  std::vector<png_bytep> rows(height);
  for (std::size_t y = 0; y < height; ++y) rows[y] = &stored.picture.rgb[y * width * channels];
  png_read_image(png, rows.data());
  drop_alpha(stored.picture);

  png_uint_32 exif_size = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(png, info, &exif_size, &exif) != 0) stored.orientation = exif_orientation({exif, exif_size});
  return stored;
}

inline void encode_png(std::ostream& stream, const Picture& picture) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(picture.width);
  image.height = static_cast<png_uint_32>(picture.height);
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<char> file(size);
  const bool written = png_image_write_to_memory(&image, file.data(), &size, 0, picture.rgb.data(), 0, nullptr) != 0;
  require<Error>(written, "cannot encode a PNG: ", image.message);
  stream.write(file.data(), static_cast<std::streamsize>(size));
}

}  // namespace slant::io::detail
