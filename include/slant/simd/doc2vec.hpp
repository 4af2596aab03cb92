#pragma once

// The inner loops of Doc2Vec. Widths are multiples of 16 floats.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "slant/simd/row_groups.hpp"

// After Highway's main header, which chooses the target.
#include <hwy/contrib/math/math-inl.h>

namespace slant::simd::inline SLANT_SIMD_TARGET {

namespace detail {

HWY_INLINE Vector<float> sigmoid(Vector<float> logits) {
  // The clamp keeps subnormal numbers, which are slow, out of the products that follow.
  const Vector<float> clamped = hn::Min(hn::Max(logits, splat(-20)), splat(20));
  return hn::Div(splat(1), hn::Add(splat(1), hn::Exp(Tag<float>{}, hn::Neg(clamped))));
}

template <std::size_t Count>
HWY_NOINLINE void train_node_group(const float* hidden, float* const* nodes, std::uint32_t sides, float rate,
                                   std::size_t width, float* error) {
  static constexpr std::array<std::uint32_t, 16> bits{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048};
  static_assert(Count <= 12 && lanes<float> <= bits.size());
  const Tag<std::uint32_t> integers;
  std::array<float*, Count> rows;
  SLANT_UNROLL_GROUP for (std::size_t i = 0; i < Count; ++i) rows[i] = nodes[i];

  const auto logits = dot_group<Count>(hidden, rows.data(), width);
  std::array<float, bits.size()> steps;
  SLANT_UNROLL_GROUP for (std::size_t i = 0; i < logits.size(); ++i) {
    const auto taken = hn::TestBit(hn::Set(integers, sides), hn::LoadU(integers, &bits[i * lanes<float>]));
    const Vector<float> targets = hn::IfThenElseZero(hn::RebindMask(Tag<float>{}, taken), splat(rate));
    store_floats(hn::NegMulAdd(splat(rate), sigmoid(logits[i]), targets), &steps[i * lanes<float>]);
  }

  std::array<Vector<float>, Count> factors;
  SLANT_UNROLL_GROUP for (std::size_t i = 0; i < Count; ++i) factors[i] = splat(steps[i]);
  for (std::size_t j = 0; j < width; j += lanes<float>) {
    const Vector<float> input = load_floats(hidden + j);
    Vector<float> sum = load_floats(error + j);
    SLANT_UNROLL_GROUP for (std::size_t i = 0; i < Count; ++i) {
      const Vector<float> node = load_floats(rows[i] + j);
      sum = hn::MulAdd(factors[i], node, sum);
      store_floats(hn::MulAdd(factors[i], input, node), rows[i] + j);
    }
    store_floats(sum, error + j);
  }
}

}  // namespace detail

/// One gradient step of hierarchical softmax on up to `row_group` distinct nodes, where bit i of `sides` is node
/// i's target. Moves the nodes, and adds the step for the hidden vector to `error`.
HWY_INLINE void train_nodes(const float* hidden, std::span<float* const> nodes, std::uint32_t sides, float rate,
                            std::size_t width, float* error) {
  detail::with_row_count(nodes.size(), [&](auto count) {
    detail::train_node_group<count()>(hidden, nodes.data(), sides, rate, width, error);
  });
}

/// A training window. Every step moves the document and its context words alike, so a word is kept as its `offset`
/// from the document, which stays fixed, and is written back once. A slot is two rows: the offset, and the `origin`
/// from which the document has moved as far as the word has.
struct WindowRows {
  float* document;
  float* offsets;  ///< Their sum over the window.
  std::size_t width;

  HWY_INLINE void enter(const float* word, float* slot) const {
    using detail::load_floats, detail::store_floats;
    const WindowRows rows = *this;  // Vector stores may alias the members.
    for (std::size_t j = 0; j < rows.width; j += lanes<float>) {
      const Vector<float> origin = load_floats(rows.document + j), offset = hn::Sub(load_floats(word + j), origin);
      store_floats(offset, slot + j);
      store_floats(origin, slot + rows.width + j);
      store_floats(hn::Add(load_floats(rows.offsets + j), offset), rows.offsets + j);
    }
  }

  HWY_INLINE void leave(float* word, const float* slot) const {
    using detail::load_floats, detail::store_floats;
    const WindowRows rows = *this;
    for (std::size_t j = 0; j < rows.width; j += lanes<float>) {
      const Vector<float> moved = hn::Sub(load_floats(rows.document + j), load_floats(slot + rows.width + j));
      store_floats(hn::Add(load_floats(word + j), moved), word + j);
      store_floats(hn::Sub(load_floats(rows.offsets + j), load_floats(slot + j)), rows.offsets + j);
    }
  }

  /// The mean of the document and the window's `count` words without the centre. Clears the error.
  HWY_INLINE void mean(const float* centre, std::size_t count, float* hidden, float* error) const {
    using detail::load_floats, detail::store_floats;
    const WindowRows rows = *this;
    const Vector<float> share = detail::splat(1.0F / static_cast<float>(count));
    for (std::size_t j = 0; j < rows.width; j += lanes<float>) {
      const Vector<float> others = hn::Sub(load_floats(rows.offsets + j), load_floats(centre + j));
      store_floats(hn::MulAdd(others, share, load_floats(rows.document + j)), hidden + j);
      store_floats(detail::splat(0), error + j);
    }
  }

  /// Adds the error to the document and to every word but the centre.
  HWY_INLINE void move(float* centre, const float* error) const {
    using detail::load_floats, detail::store_floats;
    const WindowRows rows = *this;
    for (std::size_t j = 0; j < rows.width; j += lanes<float>) {
      const Vector<float> step = load_floats(error + j);
      store_floats(hn::Add(load_floats(rows.document + j), step), rows.document + j);
      store_floats(hn::Sub(load_floats(rows.offsets + j), step), rows.offsets + j);
      store_floats(hn::Sub(load_floats(centre + j), step), centre + j);
      store_floats(hn::Add(load_floats(centre + rows.width + j), step), centre + rows.width + j);
    }
  }
};

/// Adds what a thread's `copy` has gained since `base` to the shared row, and starts both again from there.
inline void merge_row(float* shared, float* copy, float* base, std::size_t width) {
  using detail::load_floats, detail::store_floats;
  for (std::size_t j = 0; j < width; j += lanes<float>) {
    const Vector<float> sum = hn::Add(load_floats(shared + j), hn::Sub(load_floats(copy + j), load_floats(base + j)));
    for (float* row : {shared, copy, base}) store_floats(sum, row + j);
  }
}

/// Logistic terms on a line, as many as a multiple of 16. A unit step along the line adds `slope * change` to a logit.
struct LogisticTerms {
  float* logits;
  float* residuals;  ///< `weight * sigmoid(-logit)`
  const float* changes;
  const float* slopes;
  const float* weights;
  std::size_t count;
};

/// The sum of the residuals times their changes, and how fast it falls along the line.
struct LineDerivatives {
  double first = 0;
  double second = 0;
};

/// Takes a step along the line, and writes the logits and residuals there.
inline LineDerivatives step_logistic_terms(LogisticTerms terms, float step) {
  using detail::load_floats, detail::splat;
  constexpr std::size_t block = 4096;  // Float sums stay accurate over this many.
  LineDerivatives total;
  for (std::size_t begin = 0; begin < terms.count; begin += block) {
    Vector<float> first = splat(0), second = splat(0);
    for (std::size_t i = begin; i < std::min(terms.count, begin + block); i += lanes<float>) {
      const Vector<float> change = load_floats(terms.changes + i),
                          rate = hn::Mul(load_floats(terms.slopes + i), change);
      const Vector<float> logit = hn::MulAdd(splat(step), rate, load_floats(terms.logits + i));
      const Vector<float> miss = detail::sigmoid(hn::Neg(logit));
      const Vector<float> residual = hn::Mul(load_floats(terms.weights + i), miss), along = hn::Mul(residual, change);
      detail::store_floats(logit, terms.logits + i);
      detail::store_floats(residual, terms.residuals + i);
      first = hn::Add(first, along);
      second = hn::MulAdd(hn::NegMulAdd(along, miss, along), rate, second);
    }
    total.first += hn::GetLane(hn::SumOfLanes(Tag<float>{}, first));
    total.second += hn::GetLane(hn::SumOfLanes(Tag<float>{}, second));
  }
  return total;
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
