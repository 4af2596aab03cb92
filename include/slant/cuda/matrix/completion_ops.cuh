#pragma once

// Soft-impute's operations on a GPU. A half step is one small upload, four kernels and one wait.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/cuda/buffer.cuh"
#include "slant/cuda/matrix/arena.cuh"
#include "slant/cuda/matrix/cells.cuh"
#include "slant/cuda/matrix/factors.cuh"
#include "slant/cuda/matrix/filled_product.cuh"
#include "slant/cuda/matrix/gram.cuh"
#include "slant/cuda/matrix/transpose.cuh"
#include "slant/matrix/completion_ops.hpp"
#include "slant/matrix/orthonormal_basis.hpp"
#include "slant/matrix/symmetric_eigen.hpp"

namespace slant::cuda::completion {

inline constexpr std::size_t max_rank = 256;

/// The members mean what they do in `matrix::CompletionOps<Cpu, T>`.
template <class T>
class GpuOps {
 public:
  using Factor = Thin<T>;
  using State = matrix::CompletionState<Factor>;

  GpuOps(const Gpu& gpu, const matrix::IncompleteMatrix<T>& matrix, std::size_t rank)
      : gpu_(&gpu),
        rank_(rank),
        packs_(packs_for<T>(rank)),
        tiles_(GramTiles::for_rank(rank)),
        kernel_(ProductKernel<T>::for_width(packs_)),
        few_hidden_(matrix.hidden().has_value()) {
    require(rank <= max_rank, "on a GPU the highest rank is ", max_rank, ", not ", rank);
    const auto& hidden = matrix.hidden();
    const std::size_t cells = matrix.stored().values().size() + (hidden ? hidden->size() : 0);
    data_ = {{{matrix.rows(), cells, segment_bits(cells)}, {matrix.cols(), cells, segment_bits(cells)}}};
    small_host_.resize((rotation_row + width()) * width());
    memory_ = Arena([&](Arena& arena) { lay_out(arena); });
    results_ = PinnedBuffer<double>(2 + tiles_.entries());
    gpu.clear(small_, small_host_.size() * sizeof(T));
    load_both_ways(gpu, matrix, data_[0], data_[1]);
    if (few_hidden_) stored_squares_ = matrix.stored().squared_norm();
  }

  [[nodiscard]] std::vector<bool> has_data(std::size_t side) const {
    const CellRows<T>& data = data_[side];
    auto* flags = reinterpret_cast<std::uint8_t*>(product_);
    launch(gpu_->stream(), flag_rows_with_data<T>, {blocks_for(data.rows, block_threads), block_threads}, data,
           few_hidden_, data_[1 - side].rows, flags);
    std::vector<std::uint8_t> host(data.rows);
    gpu_->download(flags, host.data(), host.size());
    return {host.begin(), host.end()};
  }

  [[nodiscard]] std::array<Factor, 2> zero_factors() {
    const std::array<Factor, 2> factors = factors_.at(states_++);
    for (const Factor& factor : factors) gpu_->clear(factor.packs, factor.rows * width() * sizeof(T));
    return factors;
  }

  /// It overwrites the last product.
  [[nodiscard]] Matrix<T> download(const Factor& factor, std::size_t columns) const {
    copy(factor.packs, width(), product_, columns, factor.rows, columns);
    Matrix<T> host(factor.rows, columns);
    gpu_->download(product_, host.values().data(), host.values().size_bytes());
    return host;
  }

  void fill_with_random_columns(const Factor& factor, std::size_t kept, Random random) {
    // A tall random matrix is so well conditioned that its Gram matrix gives a basis of the space the CPU spans.
    if (kept == 0 && factor.rows >= 8 * rank_ + 32) {
      start_at_random(factor, random);
      return;
    }
    Matrix<T> host = download(factor, rank_);
    matrix::complete_basis(host.view(), kept, random);
    gpu_->upload(host.values().data(), product_, host.values().size_bytes());
    copy(product_, rank_, factor.packs, width(), factor.rows, rank_);
  }

  double filled_product(std::size_t side, const State& state, double step) {
    if (state.values != values_on_gpu_) {
      set_values(state.values);
      gpu_->upload(small_host_.data(), small_, width() * sizeof(T));
    }
    const CellRows<T>& data = data_[side];
    kernel_.run(*gpu_, {data, few_hidden_, packs_, static_cast<T>(step), state.factors[side].packs,
                        small_row(values_row), state.factors[1 - side].packs, product_, carries_, errors_});
    sum_up(data.rows, {data, static_cast<unsigned>(std::countr_zero(kernel_.segments_per_block)), carries_},
           kernel_.blocks(data));
    const double sum = results_.data()[0];
    return few_hidden_ ? matrix::error_around_hidden(stored_squares_, state.values, sum) : sum;
  }

  [[nodiscard]] Matrix<double> product_gram(std::size_t /*side*/) const { return last_gram(); }

  void update_factors(const matrix::HalfStep& step, const State& before, const State& now) {
    set_values(now.values);
    set_row(old_values_row, before.values);
    FactorUpdate<T> job = start_update(step.rotation, step.singular, now.factors[step.side]);
    job.old_own = before.factors[step.side].packs;
    job.old_other = before.factors[1 - step.side].packs;
    job.other = now.factors[1 - step.side];
    job.changes = step.measured ? changes_ : nullptr;
    run(job);
  }

  [[nodiscard]] double squared_change() const { return results_.data()[1]; }

 private:
  /// The rows of the small matrix that each half step uploads.
  static constexpr std::size_t values_row = 0, old_values_row = 1, inverse_singular_row = 2, rotation_row = 3;

  /// Short segments keep a large GPU busy on a small matrix, and long ones cost less. The choice ignores the GPU, so
  /// that the sums' order does too.
  static unsigned segment_bits(std::size_t cells) {
    return std::clamp(static_cast<unsigned>(std::bit_width(cells >> 18U)), 5U, 7U);
  }

  [[nodiscard]] std::size_t width() const { return std::size_t{packs_} * Pack<T>::size; }
  [[nodiscard]] const Pack<T>* small_row(std::size_t row) const { return small_ + row * packs_; }

  void lay_out(Arena& arena) {
    const std::size_t longest = std::max(data_[0].rows, data_[1].rows);
    const std::size_t blocks = std::max(kernel_.blocks(data_[0]), kernel_.blocks(data_[1]));
    for (std::size_t side = 0; side < 2; ++side) {
      data_[side].place_in(arena);
      for (auto& state : factors_) state[side] = {arena.take<Pack<T>>(data_[side].rows * packs_), data_[side].rows};
    }
    product_ = arena.take<Pack<T>>(longest * packs_);
    carries_ = arena.take<Pack<T>>(blocks * packs_);
    small_ = arena.take<Pack<T>>(small_host_.size() / Pack<T>::size);
    errors_ = arena.take<double>(blocks);
    changes_ = arena.take<double>(FactorUpdate<T>{packs_}.blocks(longest));
    gram_parts_ = arena.take<double>(std::size_t{GramTiles::blocks(longest)} * tiles_.entries());
  }

  void copy(const Pack<T>* from, std::size_t from_width, Pack<T>* to, std::size_t to_width, std::size_t rows,
            std::size_t columns) const {
    launch(gpu_->stream(), copy_columns<T>, {blocks_for(rows * columns, block_threads), block_threads},
           reinterpret_cast<const T*>(from), from_width, reinterpret_cast<T*>(to), to_width, rows, columns);
  }

  void set_row(std::size_t row, std::span<const double> values) {
    T* place = &small_host_[row * width()];
    for (std::size_t k = 0; k < rank_; ++k) place[k] = k < values.size() ? static_cast<T>(values[k]) : 0;
  }
  void set_values(const std::vector<double>& values) {
    set_row(values_row, values);
    values_on_gpu_ = values;
  }

  /// Uploads the small matrix, and describes an update of `own` alone.
  FactorUpdate<T> start_update(const Matrix<double>& rotation, std::vector<double> singular, const Factor& own) {
    for (double& value : singular) value = 1 / value;
    set_row(inverse_singular_row, singular);
    for (std::size_t i = 0; i < rank_; ++i) set_row(rotation_row + i, rotation.row(i));
    gpu_->upload(small_host_.data(), small_, (rotation_row + rank_) * width() * sizeof(T));
    return {.packs = packs_,
            .live_packs = static_cast<unsigned>(divide_up(rank_, Pack<T>::size)),
            .rotation = small_row(rotation_row),
            .inverse_singular = small_row(inverse_singular_row),
            .values = small_row(values_row),
            .old_values = small_row(old_values_row),
            .product = product_,
            .own = own};
  }

  void run(const FactorUpdate<T>& job) {
    const unsigned own_blocks = job.blocks(job.own.rows);
    launch(gpu_->stream(), rotate_factors<T>, {own_blocks + job.blocks(job.other.rows), block_threads}, job,
           own_blocks);
    change_parts_ = job.changes == nullptr ? 0 : own_blocks;
  }

  /// Completes the product's first `rows` rows, and waits for its error, the last change and its Gram matrix.
  void sum_up(std::size_t rows, const Carries<T>& carries, unsigned error_parts) const {
    const unsigned blocks = GramTiles::blocks(rows);
    launch(gpu_->stream(), sum_gram_parts<T>, {blocks, block_threads, GramTiles::shared_values * sizeof(double)},
           GramJob<T>{{product_, rows}, packs_, carries, tiles_, gram_parts_});
    launch(gpu_->stream(), sum_parts<T>, {2 + blocks_for(tiles_.entries(), warp_size), block_threads},
           Parts{errors_, error_parts}, Parts{changes_, change_parts_}, Parts{gram_parts_, blocks, tiles_.entries()},
           results_.data());
    gpu_->wait();
  }

  [[nodiscard]] Matrix<double> last_gram() const { return tiles_.unpack(results_.data() + 2, rank_); }

  void start_at_random(const Factor& factor, Random random) {
    launch(gpu_->stream(), draw_columns<T>, {blocks_for(factor.rows * packs_, block_threads), block_threads},
           Factor{product_, factor.rows}, packs_, static_cast<unsigned>(rank_), random);
    sum_up(factor.rows, {}, 0);
    matrix::Eigenpairs pairs = matrix::symmetric_eigen(last_gram());
    for (double& value : pairs.values) value = std::sqrt(value);
    run(start_update(pairs.vectors, pairs.values, factor));
  }

  const Gpu* gpu_;
  std::size_t rank_;
  unsigned packs_;
  GramTiles tiles_;
  ProductKernel<T> kernel_;
  bool few_hidden_;
  double stored_squares_ = 0;
  std::vector<T> small_host_;
  std::vector<double> values_on_gpu_;
  std::size_t states_ = 0;
  unsigned change_parts_ = 0;
  PinnedBuffer<double> results_;  ///< The last kernel of a half step writes straight to the host.

  Arena memory_;  ///< Holds all below.
  std::array<CellRows<T>, 2> data_;
  std::array<std::array<Factor, 2>, 2> factors_;  ///< By state, then side.
  Pack<T>* product_ = nullptr;
  Pack<T>* carries_ = nullptr;
  Pack<T>* small_ = nullptr;
  double* errors_ = nullptr;
  double* changes_ = nullptr;
  double* gram_parts_ = nullptr;
};

}  // namespace slant::cuda::completion

template <class T>
class slant::matrix::CompletionOps<slant::cuda::Gpu, T> : public cuda::completion::GpuOps<T> {
 public:
  using cuda::completion::GpuOps<T>::GpuOps;
};
