#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <ostream>
#include <vector>

#include <jpeglib.h>
// jerror.h depends on the settings in jpeglib.h.
#include <jerror.h>

#include "slant/io/detail/orientation.hpp"
#include "slant/io/detail/stored_picture.hpp"

namespace slant::io::detail {

/// Each scan of a progressive file costs a pass over the picture. Encoders write about ten.
inline constexpr int max_jpeg_scans = 200;

/// libjpeg's handlers must not return. They throw through its C frames, which own nothing but pooled memory.
class JpegErrors : public jpeg_error_mgr {
 public:
  JpegErrors() : jpeg_error_mgr{} {
    jpeg_std_error(this);
    error_exit = fail;
    emit_message = warn;
  }

  bool reached_end = false;

 private:
  static JpegErrors& of(j_common_ptr codec) { return *static_cast<JpegErrors*>(codec->err); }

  [[noreturn]] static void fail(j_common_ptr codec) {
    require<DataError>(!of(codec).reached_end, "the JPEG is cut short");
    std::array<char, JMSG_LENGTH_MAX> text{};
    codec->err->format_message(codec, text.data());
    throw DataError(message("unreadable JPEG: ", text.data()));
  }

  /// Lost pixels and harmless stray bytes both arrive as warnings.
  static void warn(j_common_ptr codec, int /*level*/) {
    switch (codec->err->msg_code) {
      case JWRN_JPEG_EOF:  // Harmless if only the end marker is missing; otherwise another complaint follows.
        of(codec).reached_end = true;
        break;
      case JWRN_ARITH_BAD_CODE:
      case JWRN_HIT_MARKER:
      case JWRN_HUFF_BAD_CODE:
      case JWRN_MUST_RESYNC:
        fail(codec);
      default:
        break;
    }
  }
};

inline void limit_jpeg_scans(j_common_ptr codec) {
  require<DataError>(reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number <= max_jpeg_scans,
                     "the JPEG has more than ", max_jpeg_scans, " scans");
}

/// Whether a file without its end marker can still be trusted. A cut between scans raises no other complaint.
[[nodiscard]] inline bool has_every_scan(jpeg_decompress_struct& codec) {
  if (codec.arith_code != 0) return false;
  if (codec.progressive_mode == 0) return jpeg_has_multiple_scans(&codec) == 0;
  return std::all_of(codec.coef_bits, codec.coef_bits + codec.num_components, [](const auto& missing_bits) {
    return std::ranges::all_of(missing_bits, [](int bits) { return bits == 0; });
  });
}

[[nodiscard]] inline int jpeg_orientation(const jpeg_decompress_struct& codec) {
  for (const auto* marker = codec.marker_list; marker != nullptr; marker = marker->next)
    if (const Bytes block(marker->data, marker->data_length); has_exif_prefix(block)) return exif_orientation(block);
  return 1;
}

inline void read_jpeg_rows(jpeg_decompress_struct& codec, Picture& picture) {
  const bool inks = codec.out_color_space == JCS_CMYK;
  std::vector<std::uint8_t> cmyk(inks ? picture.width * 4 : 0);
  for (std::size_t y = 0; y < picture.height; ++y) {
    std::uint8_t* rgb = &picture.rgb[y * picture.width * Picture::channels];
    JSAMPROW row = inks ? cmyk.data() : rgb;
    jpeg_read_scanlines(&codec, &row, 1);
    // Adobe stores inks inverted: 255 is bare paper.
    for (std::size_t i = 0; i < cmyk.size(); i += 4)
      for (std::size_t channel = 0; channel < Picture::channels; ++channel)
        *rgb++ = static_cast<std::uint8_t>(scale_level(cmyk[i + channel], cmyk[i + 3]));
  }
}

/// Decodes at a half, a quarter or an eighth of the size if both sides then still have `least_side` pixels.
[[nodiscard]] inline StoredPicture decode_jpeg(Bytes bytes, std::size_t least_side) {
  JpegErrors errors;
  jpeg_progress_mgr monitor{};
  monitor.progress_monitor = limit_jpeg_scans;
  jpeg_decompress_struct codec{};
  codec.err = &errors;
  const Handle<jpeg_decompress_struct, jpeg_destroy_decompress> owner(&codec);
  jpeg_create_decompress(&codec);
  codec.progress = &monitor;
  jpeg_mem_src(&codec, bytes.data(), bytes.size());
  jpeg_save_markers(&codec, JPEG_APP0 + 1, 0xFFFF);
  jpeg_read_header(&codec, TRUE);
  require_picture_limits(codec.image_width, codec.image_height);
  const bool inks = codec.num_components == 4;
  require<DataError>(!inks || codec.saw_Adobe_marker != 0,
                     "the JPEG has four channels and no Adobe marker, so its colours are unknown");
  codec.out_color_space = inks ? JCS_CMYK : JCS_RGB;
  while (codec.scale_denom < 8 && std::min(codec.image_width, codec.image_height) / codec.scale_denom / 2 >= least_side)
    codec.scale_denom *= 2;

  const int orientation = jpeg_orientation(codec);
  jpeg_start_decompress(&codec);
  const auto filled = [&](double side, double decoded) { return side / codec.scale_denom / decoded; };
  StoredPicture stored{black_picture(codec.output_width, codec.output_height), orientation,
                       filled(codec.image_width, codec.output_width), filled(codec.image_height, codec.output_height)};
  read_jpeg_rows(codec, stored.picture);
  require<DataError>(!errors.reached_end || has_every_scan(codec), "the JPEG is cut short");
  return stored;
}

/// Sends libjpeg's output to a stream.
class JpegSink : public jpeg_destination_mgr {
 public:
  explicit JpegSink(std::ostream& stream) : jpeg_destination_mgr{}, stream_(&stream) {
    init_destination = [](j_compress_ptr codec) { of(codec).flush(0); };
    empty_output_buffer = [](j_compress_ptr codec) -> boolean {
      of(codec).flush(capacity);
      return TRUE;
    };
    term_destination = [](j_compress_ptr codec) { of(codec).flush(capacity - codec->dest->free_in_buffer); };
  }

 private:
  static constexpr std::size_t capacity = 8192;

  static JpegSink& of(j_compress_ptr codec) { return *static_cast<JpegSink*>(codec->dest); }

  void flush(std::size_t count) {
    stream_->write(reinterpret_cast<const char*>(buffer_.data()), static_cast<std::streamsize>(count));
    next_output_byte = buffer_.data();
    free_in_buffer = capacity;
  }

  std::ostream* stream_;
  std::array<JOCTET, capacity> buffer_{};
};

inline void encode_jpeg(std::ostream& stream, const Picture& picture, int quality) {
  JpegErrors errors;
  JpegSink sink(stream);
  jpeg_compress_struct codec{};
  codec.err = &errors;
  const Handle<jpeg_compress_struct, jpeg_destroy_compress> owner(&codec);
  jpeg_create_compress(&codec);
  codec.dest = &sink;
  codec.image_width = static_cast<JDIMENSION>(picture.width);
  codec.image_height = static_cast<JDIMENSION>(picture.height);
  codec.input_components = Picture::channels;
  codec.in_color_space = JCS_RGB;
  jpeg_set_defaults(&codec);
  jpeg_set_quality(&codec, quality, TRUE);
  jpeg_start_compress(&codec, TRUE);
  for (std::size_t y = 0; y < picture.height; ++y) {
    auto* row = const_cast<JSAMPROW>(&picture.rgb[y * picture.width * Picture::channels]);
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
}

}  // namespace slant::io::detail
