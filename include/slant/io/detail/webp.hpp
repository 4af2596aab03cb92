#pragma once

#include <cstddef>
#include <cstdint>

#include <webp/decode.h>
#include <webp/demux.h>

#include "slant/io/detail/orientation.hpp"
#include "slant/io/detail/stored_picture.hpp"

namespace slant::io::detail {

[[nodiscard]] inline Picture first_webp_frame(const WebPData& data, std::size_t width, std::size_t height) {
  const Handle<WebPAnimDecoder, WebPAnimDecoderDelete> decoder(WebPAnimDecoderNew(&data, nullptr));
  std::uint8_t* rgba = nullptr;
  int time = 0;
  require<DataError>(decoder && WebPAnimDecoderGetNext(decoder.get(), &rgba, &time) != 0,
                     "unreadable WebP: its first frame is damaged");
  return over_white(rgba, width, height);
}

[[nodiscard]] inline Picture still_webp(Bytes bytes, std::size_t width, std::size_t height, bool alpha) {
  const std::size_t channels = alpha ? 4 : Picture::channels;
  Picture picture = picture_buffer(width, height, channels);
  const auto decode = alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  require<DataError>(decode(bytes.data(), bytes.size(), picture.rgb.data(), picture.rgb.size(),
                            static_cast<int>(width * channels)) != nullptr,
                     "unreadable WebP: its pixels are damaged");
  drop_alpha(picture);
  return picture;
}

[[nodiscard]] inline StoredPicture decode_webp(Bytes bytes) {
  const WebPData data{bytes.data(), bytes.size()};
  const Handle<WebPDemuxer, WebPDemuxDelete> chunks(WebPDemux(&data));
  WebPBitstreamFeatures features{};
  require<DataError>(chunks && WebPGetFeatures(bytes.data(), bytes.size(), &features) == VP8_STATUS_OK,
                     "the WebP is cut short or damaged");
  const auto width = static_cast<std::size_t>(features.width), height = static_cast<std::size_t>(features.height);
  require_picture_limits(width, height);

  StoredPicture stored{features.has_animation != 0 ? first_webp_frame(data, width, height)
                                                   : still_webp(bytes, width, height, features.has_alpha != 0)};
  if (WebPChunkIterator exif{}; WebPDemuxGetChunk(chunks.get(), "EXIF", 1, &exif) != 0) {
    stored.orientation = exif_orientation({exif.chunk.bytes, exif.chunk.size});
    WebPDemuxReleaseChunkIterator(&exif);
  }
  return stored;
}

}  // namespace slant::io::detail
