#pragma once

// Convolution of any shape as a matrix product, a cache-sized block of patches at a time.

#include <algorithm>
#include <cstddef>
#include <memory>

#include "slant/nn/cpu/patches.hpp"
#include "slant/nn/cpu/workspace.hpp"
#include "slant/simd/sparse_gemm.hpp"

namespace slant::nn::cpu::direct {

/// Enough pixels to pay for bringing a block of weights into the cache.
inline constexpr std::size_t block_pixels = 32 * simd::tile_rows;

/// Shares whole panels out: calls `body(first column, columns)`.
template <class T, class Body>
void for_panel_groups(const Cpu& cpu, std::size_t cols, std::size_t depth, const Body& body) {
  constexpr std::size_t width = simd::tile_cols<T>;
  cpu.for_parts(divide_up(cols, width), grain_for(depth * width), [&](std::size_t begin, std::size_t end, std::size_t) {
    body(begin * width, std::min(cols, end * width) - begin * width);
  });
}

/// The weights as the right operand of the forward product.
template <class T>
std::shared_ptr<T> pack_filter(Workspace<T>& space, const Convolution& shapes, const T* weights) {
  const MatrixView<const T> source(weights, shapes.output.channels, shapes.patch());
  auto memory = space.borrow(simd::Panels<T>::size(source.cols(), source.rows()));
  const simd::Panels<T> panels{memory.get(), source.cols(), source.rows()};
  for_panel_groups<T>(space.cpu(), panels.cols, panels.depth, [&](std::size_t first, std::size_t count) {
    simd::pack_transposed(source.slice(first, count), panels.slice(first, count));
  });
  return memory;
}

template <class T>
void forward(Workspace<T>& space, const Convolution& shapes, const T* input, T* filter,
             const simd::Epilogue<T>& epilogue, T* output) {
  const simd::Panels<T> panels{filter, shapes.patch(), shapes.output.channels};
  const MatrixView<T> result(output, shapes.output.pixels(), panels.cols);
  const std::size_t threads = space.cpu().threads(), pixels = result.rows();
  // With few pixels, threads take different channels.
  const std::size_t sharers = divide_up(threads, std::max<std::size_t>(2 * pixels / block_pixels, 1));
  const std::size_t width = round_up(divide_up(panels.cols, sharers), simd::row_cols<T>);
  const std::size_t groups = divide_up(panels.cols, width), workers = divide_up(threads, groups);
  const std::size_t blocks =
      std::min(round_up(divide_up(pixels, block_pixels), workers), divide_up(pixels, simd::tile_rows));
  const auto start = [&](std::size_t block) {
    return std::min(pixels, round_up(pixels * block / blocks, simd::tile_rows));
  };
  // A task takes a run of blocks, so that it knows which to fetch next.
  const std::size_t runs = std::min(blocks, 16 * workers);
  space.cpu().for_each(runs * groups, [&](std::size_t task, std::size_t worker) {
    const std::size_t col = task % groups * width, cols = std::min(width, panels.cols - col);
    const std::size_t run = task / groups, end = blocks * (run + 1) / runs;
    simd::ProductScratch<T>& scratch = space.products(worker);
    for (std::size_t block = blocks * run / runs; block < end; ++block) {
      const std::size_t row = start(block), rows = start(block + 1) - row;
      const auto patches =
          gather_patches(shapes, input, row, rows, [&](std::size_t n) { return space.rows(worker, n); });
      scratch.upcoming =
          simd::Lookahead<T>(source_of_patches(shapes, input, row + rows, start(std::min(end, block + 2))));
      simd::multiply_sparse(patches, panels.slice(col, cols), simd::columns(result.slice(row, rows), col, cols),
                            epilogue.from(row * panels.cols + col, col), scratch);
    }
  });
}

}  // namespace slant::nn::cpu::direct
