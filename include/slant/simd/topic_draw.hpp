#pragma once

// The step of a Gibbs sampler for LDA: one token's new topic.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "slant/core/aligned.hpp"
#include "slant/simd/pack.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// Draws topic k with odds (in document + alpha[k]) * (of word + beta) * scale[k], the token itself left out of both
/// counts. Rows of counts have `stride(topics)` entries. Each thread needs its own.
class TopicDraw {
 public:
  [[nodiscard]] static std::size_t stride(std::size_t topics) { return round_up(topics, lanes<float>); }

  TopicDraw(std::size_t topics, float beta)
      : topics_(topics),
        stride_(stride(topics)),
        beta_(beta),
        alpha_(stride_),
        scale_(stride_),
        spike_(2 * stride_),
        sums_(stride_) {
    spike_[stride_] = 1;
  }

  void set(std::span<const float> alpha, std::span<const float> scale) {
    std::ranges::copy(alpha, alpha_.begin());
    std::ranges::copy(scale, scale_.begin());
  }

  /// Stands for no topic as `added`.
  [[nodiscard]] std::size_t none() const { return stride_; }

  /// Adds one `added` to the document's counts, takes one `own` away, and draws by a `uniform` in [0, 1).
  HWY_INLINE std::size_t operator()(float* HWY_RESTRICT document, const std::int32_t* HWY_RESTRICT word,
                                    std::size_t added, std::size_t own, float uniform) {
    const Tag<float> d;
    const std::size_t stride = stride_;
    // Counts change by whole vectors: a vector load would stall behind a store to one of its lanes.
    const float *const plus = spike_.data() + (stride - added), *const minus = spike_.data() + (stride - own);
    const float *const alpha = alpha_.data(), *const scale = scale_.data();
    float* const sums = sums_.data();
    const auto beta = hn::Set(d, beta_);
    auto sum = hn::Zero(d);
    for (std::size_t k = 0; k < stride; k += lanes<float>) {
      const auto self = hn::LoadU(d, minus + k);
      const auto in_document = hn::Add(hn::Sub(hn::LoadU(d, document + k), self), hn::LoadU(d, plus + k));
      hn::StoreU(in_document, d, document + k);
      const auto of_word = hn::Sub(hn::ConvertTo(d, hn::LoadU(Tag<std::int32_t>(), word + k)), self);
      sum = hn::MulAdd(hn::Add(in_document, hn::Load(d, alpha + k)),
                       hn::Mul(hn::Add(of_word, beta), hn::Load(d, scale + k)), sum);
      hn::Store(sum, d, sums + k);
    }

    // First a lane and then a vector, so that only one running sum crosses lanes.
    const auto through = running_sum(sum);
    alignas(cache_line) std::array<float, lanes<float>> before, totals;
    hn::Store(through, d, totals.data());
    hn::Store(hn::Sub(through, sum), d, before.data());
    const float target = uniform * totals.back();
    const std::size_t lane = std::min(hn::CountTrue(d, hn::Le(through, hn::Set(d, target))), lanes<float> - 1);
    const float rest = target - before[lane];
    std::size_t topic = lane;
    for (std::size_t k = lane; k + lanes<float> < stride; k += lanes<float>)
      topic += lanes<float> * static_cast<std::size_t>(sums[k] <= rest);
    return topic < topics_ ? topic : own;  // Rounding can reach the padding.
  }

 private:
  HWY_INLINE static Vector<float> running_sum(Vector<float> values) {
    const Tag<float> d;
    const Tag<std::int32_t> integers;
    constexpr auto width = static_cast<std::int32_t>(lanes<float>);
    SLANT_UNROLL for (std::int32_t step = 1; step < width; step *= 2) {
      const auto from = hn::And(hn::Iota(integers, width - step), hn::Set(integers, width - 1));
      const auto shifted = hn::TableLookupLanes(values, hn::IndicesFromVec(d, from));
      values = hn::Add(values, hn::IfThenZeroElse(hn::FirstN(d, step), shifted));
    }
    return values;
  }

  std::size_t topics_, stride_;
  float beta_;
  AlignedVector<float> alpha_, scale_;
  AlignedVector<float> spike_;  ///< Zeros around a single 1: any topic's indicator row is a window of it.
  AlignedVector<float> sums_;
};

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
