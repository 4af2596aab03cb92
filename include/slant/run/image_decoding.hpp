#pragma once

// Decodes pictures in parallel, a block at a time, and keeps them on disk for stages that need them again.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "slant/images/examples.hpp"
#include "slant/images/pixel_match.hpp"
#include "slant/io/pictures.hpp"
#include "slant/io/scratch_array.hpp"
#include "slant/run/image_list.hpp"

namespace slant::run {

inline void require_picture_side(std::size_t side) {
  require(side >= 32 && side <= 1024, "the picture size must be from 32 to 1024 pixels, not ", side);
}

/// Pictures that were read, squashed to a square.
struct DecodedBlock {
  std::vector<std::size_t> rows{};
  std::vector<std::uint8_t> rgb{};
  std::size_t side = 0;

  [[nodiscard]] std::size_t picture_bytes() const { return 3 * side * side; }
  [[nodiscard]] std::span<const std::uint8_t> picture(std::size_t i) const {
    return std::span(rgb).subspan(i * picture_bytes(), picture_bytes());
  }
  [[nodiscard]] images::Batch batch() const { return {.size = rows.size(), .pictures = rgb}; }
};

struct Decoding {
  std::size_t count = 0;
  std::size_t side = 0;
  std::string_view stage;
  std::function<std::filesystem::path(std::size_t row)> file;
  std::function<void(std::size_t row, std::string_view reason)> on_failure;
};

/// Hands the pictures on in order. A block is never empty.
inline void decode_blocks(const Context& context, const Decoding& job,
                          const std::function<void(const DecodedBlock&)>& sink) {
  require_picture_side(job.side);
  const std::size_t block_size = std::clamp<std::size_t>(4 * context.cpu.threads(), 16, 128);
  DecodedBlock block{.side = job.side};
  const std::size_t bytes = block.picture_bytes();
  for (std::size_t first = 0; first < job.count; first += block_size) {
    report(context.progress, {job.stage, first, job.count});
    std::vector<std::string> failures(std::min(block_size, job.count - first));
    block.rgb.resize(failures.size() * bytes);
    context.cpu.for_each(failures.size(), [&](std::size_t i, std::size_t /*worker*/) {
      try {
        io::load_square(job.file(first + i), job.side, std::span(block.rgb).subspan(i * bytes, bytes));
      } catch (const DataError& error) {
        failures[i] = error.what();
      }
    });
    block.rows.clear();
    for (std::size_t i = 0; i < failures.size(); ++i) {
      if (!failures[i].empty()) {
        job.on_failure(first + i, failures[i]);
        continue;
      }
      if (block.rows.size() < i) std::ranges::copy(block.picture(i), &block.rgb[block.rows.size() * bytes]);
      block.rows.push_back(first + i);
    }
    block.rgb.resize(block.rows.size() * bytes);
    if (!block.rows.empty()) sink(block);
  }
  report(context.progress, {job.stage, job.count, job.count});
}

/// Decodes a list's pictures, and drops from it those that fail. Throws `DataError` if all do.
inline void decode_list(const Context& context, Output& output, ImageList& list, std::size_t side,
                        std::string_view stage, const std::function<void(const DecodedBlock&)>& sink) {
  const auto skip = [&](std::size_t row, std::string_view reason) {
    output.skip(list.source().string(), list.record(row), message(list.file(row).string(), ": ", reason));
  };
  std::vector<std::size_t> readable;
  decode_blocks(context, {list.size(), side, stage, [&](std::size_t row) { return list.file(row); }, skip},
                [&](const DecodedBlock& block) {
                  readable.insert(readable.end(), block.rows.begin(), block.rows.end());
                  sink(block);
                });
  output.counts()["unreadable_pictures"] = list.size() - readable.size();
  output.counts()["pictures"] = readable.size();
  require<DataError>(!readable.empty(), "none of the ", list.size(), " pictures of ", list.source().string(),
                     " can be read; skipped.csv tells why");
  list.keep(readable);
}

/// Square pictures in a nameless file. They are read, not mapped, so they never count as the program's memory.
class PictureCache {
 public:
  /// Throws at once if the disk cannot hold `count` pictures.
  PictureCache(const std::filesystem::path& folder, std::size_t side, std::size_t count) : side_(side), file_(folder) {
    const std::size_t needed = count * 3 * side * side, free = std::filesystem::space(folder).available;
    require<io::IoError>(needed < free, "the decoded pictures need ", needed >> 20U, " MB in ", folder.string(),
                         ", which has ", free >> 20U, " MB free");
  }

  /// Shrinks the pictures if they have another size.
  void append(const Cpu& cpu, const DecodedBlock& block) {
    if (block.side == side_) {
      file_.append(block.rgb);
      return;
    }
    Matrix<std::uint8_t> resized(block.rows.size(), 3 * side_ * side_);
    cpu.for_each(resized.rows(), [&](std::size_t i, std::size_t /*worker*/) {
      const Picture picture{block.side, block.side, {block.picture(i).begin(), block.picture(i).end()}};
      simd::resize(picture, side_, side_, resized.row(i));
    });
    file_.append(resized.values());
  }

  /// May be called concurrently, once appending has ended.
  [[nodiscard]] images::Source<std::uint8_t> source() const {
    return [this](std::size_t row, std::span<std::uint8_t> rgb) { file_.read(row * 3 * side_ * side_, rgb); };
  }

 private:
  std::size_t side_;
  io::ScratchArray<std::uint8_t> file_;
};

}  // namespace slant::run
