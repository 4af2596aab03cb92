#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <span>

#include "slant/align/packed.hpp"
#include "slant/core/cpu.hpp"
#include "slant/cuda/buffer.cuh"

namespace slant::cuda::alignment {

/// Keeps every position and diagonal within an `int`.
inline constexpr std::size_t max_length = 1'000'000'000;

/// Copies ordinary memory to the GPU through pinned memory, with several threads. The driver would use one, and then
/// the copy would take longer than the alignments.
class Uploader {
 public:
  explicit Uploader(const Cpu& cpu) : cpu_(cpu) {}

  void upload(const Gpu& gpu, std::span<const std::byte> bytes, void* to) {
    if (bytes.size() < chunk / 4 || cpu_.threads() == 1) {
      gpu.upload(bytes.data(), to, bytes.size());
      return;
    }
    for (std::size_t done = 0; done < bytes.size(); done += chunk) {
      const std::size_t size = std::min(chunk, bytes.size() - done);
      Stage& stage = stages_[turn_++ % stages_.size()];
      if (stage.sent)
        check(cudaEventSynchronize(stage.sent.get()), "copy to the GPU");
      else
        stage = {PinnedBuffer<std::byte>(chunk), make_event()};
      cpu_.for_parts(size, grain, [&](std::size_t begin, std::size_t end, std::size_t /*part*/) {
        std::memcpy(stage.memory.data() + begin, &bytes[done + begin], end - begin);
      });
      gpu.upload(stage.memory.data(), static_cast<std::byte*>(to) + done, size);
      check(cudaEventRecord(stage.sent.get(), gpu.stream()), "copy to the GPU");
    }
  }

 private:
  static constexpr std::size_t chunk = std::size_t{4} << 20U, grain = std::size_t{256} << 10U;
  struct Stage {
    PinnedBuffer<std::byte> memory;
    Event sent;
  };

  Cpu cpu_;
  std::array<Stage, 2> stages_;
  std::size_t turn_ = 0;
};

/// A copy of a `Packed` on the GPU, which keeps its memory for the next.
template <class Symbol>
class PackedCopy {
 public:
  struct View {
    const Symbol* symbols;
    const std::size_t* bounds;
    [[nodiscard]] __device__ std::span<const Symbol> operator[](std::size_t i) const {
      return {symbols + bounds[i], bounds[i + 1] - bounds[i]};
    }
  };

  View upload(const Gpu& gpu, Uploader& uploader, const align::Packed<Symbol>& sequences) {
    require(sequences.longest() <= max_length, "a GPU aligns sequences of up to ", max_length, " symbols, and one has ",
            sequences.longest());
    symbols_.reserve(sequences.symbols().size());
    bounds_.reserve(sequences.bounds().size());
    uploader.upload(gpu, std::as_bytes(sequences.symbols()), symbols_.data());
    uploader.upload(gpu, std::as_bytes(sequences.bounds()), bounds_.data());
    return {symbols_.data(), bounds_.data()};
  }

 private:
  Buffer<Symbol> symbols_;
  Buffer<std::size_t> bounds_;
};

}  // namespace slant::cuda::alignment
