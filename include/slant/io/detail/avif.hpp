#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>

#include <avif/avif.h>

#include "slant/io/detail/stored_picture.hpp"
#include "slant/io/file.hpp"

namespace slant::io::detail {

[[nodiscard]] inline bool is_avif(Bytes bytes) {
  const avifROData data{bytes.data(), bytes.size()};
  return avifPeekCompatibleFileType(&data) != 0;
}

/// An AVIF turns by its own rotation and mirror boxes, in that order. Its EXIF tag does not count.
[[nodiscard]] inline int avif_orientation(const avifImage& image) {
  constexpr std::array<std::array<int, 4>, 3> by_mirror_and_turns{{{1, 8, 3, 6}, {4, 5, 2, 7}, {2, 7, 4, 5}}};
  const auto [axis] = image.imir;  // The member's name differs between versions of libavif.
  const std::size_t mirror = (image.transformFlags & AVIF_TRANSFORM_IMIR) != 0 ? 1 + (axis & 1U) : 0;
  const std::size_t turns = (image.transformFlags & AVIF_TRANSFORM_IROT) != 0 ? image.irot.angle & 3U : 0;
  return by_mirror_and_turns[mirror][turns];
}

[[nodiscard]] inline StoredPicture decode_avif(Bytes bytes) {
  const auto check = [](avifResult result) {
    require<DataError>(result == AVIF_RESULT_OK, "unreadable AVIF: ", avifResultToString(result));
  };
  const Handle<avifDecoder, avifDecoderDestroy> decoder(avifDecoderCreate());
  if (!decoder) throw std::bad_alloc();
  decoder->strictFlags = AVIF_STRICT_DISABLED;  // Browsers show files from early encoders that omit some boxes.
  decoder->ignoreExif = decoder->ignoreXMP = AVIF_TRUE;
  decoder->imageDimensionLimit = max_picture_side;
  check(avifDecoderSetIOMemory(decoder.get(), bytes.data(), bytes.size()));
  check(avifDecoderParse(decoder.get()));
  require_picture_limits(decoder->image->width, decoder->image->height);
  decoder->imageSizeLimit = max_picture_pixels;  // The coded frame may be larger than the header says.
  check(avifDecoderNextImage(decoder.get()));

  const avifImage& image = *decoder->image;
  const bool alpha = image.alphaPlane != nullptr;
  const std::uint32_t channels = alpha ? 4 : Picture::channels;
  StoredPicture stored{picture_buffer(image.width, image.height, channels), avif_orientation(image)};
  avifRGBImage target{};
  avifRGBImageSetDefaults(&target, &image);
  target.depth = 8;
  target.format = alpha ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
  target.pixels = stored.picture.rgb.data();
  target.rowBytes = image.width * channels;
  check(avifImageYUVToRGB(&image, &target));
  drop_alpha(stored.picture);
  return stored;
}

}  // namespace slant::io::detail
