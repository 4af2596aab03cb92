#pragma once

// A block infers one text at a time: `embed::detail::DocumentLikelihood`, under the CPU's `Ascent`. The tokens are
// sorted as their words lie in the tree, so the terms of a node are a run, and are summed in a fixed order.

#include <array>
#include <cstddef>
#include <cstdint>

#include "slant/cuda/embed/block_scan.cuh"
#include "slant/cuda/embed/quads.cuh"
#include "slant/cuda/embed/tables.cuh"
#include "slant/embed/detail/ascent.hpp"

namespace slant::cuda::doc2vec {

inline constexpr unsigned inference_threads = 256, inference_warps = inference_threads / warp_size;
/// A warp holds this many quads of a row at once, two in each lane.
inline constexpr unsigned strip_quads = 2 * warp_size;

struct WordFacts {
  std::uint32_t rank;  ///< Among the tree's leaves, from side 0 to side 1.
  std::uint32_t depth;
  float keep_chance;
};

struct ModelView {
  RowsView words, nodes;
  PathsView paths;
  const WordFacts* facts;
  const std::uint32_t* branch_ends;  ///< For each branch, the rank after its last leaf.
  unsigned quads;
  unsigned longest_path, node_count;
  double reach;
};

/// The sorted tokens that pass a node. Those from `middle` on take side 1.
struct alignas(16) NodeRun {
  unsigned depth, begin, middle, end;
};

/// A token's window, and its place among the sorted tokens.
struct alignas(16) TokenWindow {
  unsigned begin, end, sorted;
  unsigned depth;
};

/// A block's memory for one text.
struct Scratch {
  float* vectors;
  double* places;
  std::uint64_t* keys;  ///< Rank, then position.
  TokenWindow* windows;
  float2* factors;  ///< By sorted token: its weight, and the document's share of its hidden vector.
  float* logits;    ///< The context's part, by depth and then by sorted token.
  // For each distinct node:
  NodeRun* runs;
  std::uint32_t* nodes;
  float* products;  ///< With the document's vector.
  float* changes;   ///< Of that, along the line.
  float* residuals;
  float* curvatures;
  std::size_t quads = 0;  ///< The size of it all.

  /// With no `memory`, it only measures.
  SLANT_HOST_DEVICE Scratch(float4* memory, const ModelView& model, std::size_t tokens) {
    const std::size_t terms = tokens * model.longest_path, distinct = std::min<std::size_t>(terms, model.node_count);
    take(memory, vectors, embed::detail::Ascent::vectors * 4 * model.quads);
    take(memory, places, tokens);
    take(memory, keys, tokens);
    take(memory, windows, tokens);
    take(memory, factors, tokens);
    take(memory, logits, terms);
    take(memory, runs, distinct);
    take(memory, nodes, distinct);
    take(memory, products, distinct);
    take(memory, changes, distinct);
    take(memory, residuals, distinct);
    take(memory, curvatures, distinct);
  }

 private:
  template <class T>
  SLANT_HOST_DEVICE void take(float4* memory, T*& array, std::size_t count) {
    array = memory == nullptr ? nullptr : reinterpret_cast<T*>(memory + quads);
    quads += divide_up(count * sizeof(T), sizeof(float4));
  }
};

/// A lane's part of a strip of a row.
struct Strip {
  float4 low = zeros(), high = zeros();

  __device__ void add(float factor, const Strip& other) {
    low = times_plus(factor, other.low, low);
    high = times_plus(factor, other.high, high);
  }
  [[nodiscard]] __device__ float dot(const Strip& other) const {
    return dot_plus(high, other.high, dot_plus(low, other.low, 0));
  }
};

/// Every thread of the block makes each call, and all get the same answer.
class BlockLikelihood {
 public:
  struct Line {
    double first, second;
  };

  __device__ BlockLikelihood(const ModelView& model, const Scratch& scratch, const embed::WordId* tokens, unsigned size)
      : model_(model), scratch_(scratch), tokens_(tokens), size_(size) {
    place_tokens();
    list_nodes();
    for (unsigned strip = 0; strip < model_.quads; strip += strip_quads) add_contexts(strip);
    __syncthreads();
    evaluate(0);
  }

  __device__ void aim(const float* direction) {
    for (unsigned strip = 0; strip < model_.quads; strip += strip_quads) {
      const auto at = [&](unsigned quad) {
        return quad < model_.quads ? reinterpret_cast<const float4*>(direction)[quad] : zeros();
      };
      const Strip along{at(strip + lane()), at(strip + lane() + warp_size)};
      for_each_four([&](unsigned first, const uint4& nodes) {
        const float product = four_products(along, nodes, strip);
        const unsigned node = first + lane() / 8;
        if (lane() % 8 == 0 && node < distinct_)
          scratch_.changes[node] = product + (strip == 0 ? 0 : scratch_.changes[node]);
      });
    }
    __syncthreads();
  }

  __device__ Line step(double size) {
    if (size != 0) evaluate(static_cast<float>(size));
    float first = 0, second = 0;
    for (unsigned node = threadIdx.x; node < distinct_; node += inference_threads) {
      const float change = scratch_.changes[node];
      first = fmaf(change, scratch_.residuals[node], first);
      second = fmaf(change * change, scratch_.curvatures[node], second);
    }
    __shared__ std::array<float2, inference_warps> sums;
    const float2 sum = make_float2(warp_sum(first), warp_sum(second));
    if (lane() == 0) sums[warp()] = sum;
    __syncthreads();
    Line line{0, 0};
    for (const float2 part : sums) line = {line.first + part.x, line.second + part.y};
    __syncthreads();
    return line;
  }

  __device__ void add_gradient(float* gradient) {
    __shared__ std::array<std::array<float4, strip_quads>, inference_warps> sums;
    for (unsigned strip = 0; strip < model_.quads; strip += strip_quads) {
      Strip sum;
      for_each_four([&](unsigned first, const uint4& nodes) {
        const float4 residuals = *reinterpret_cast<const float4*>(scratch_.residuals + first);
        const std::array<Strip, 4> rows = load_nodes(nodes, strip);
        sum.add(residuals.x, rows[0]);
        sum.add(residuals.y, rows[1]);
        sum.add(residuals.z, rows[2]);
        sum.add(residuals.w, rows[3]);
      });
      sums[warp()][lane()] = sum.low;
      sums[warp()][lane() + warp_size] = sum.high;
      __syncthreads();
      if (threadIdx.x < strip_quads && strip + threadIdx.x < model_.quads) {
        float4& total = reinterpret_cast<float4*>(gradient)[strip + threadIdx.x];
        for (const auto& part : sums) total = plus(total, part[threadIdx.x]);
      }
      __syncthreads();
    }
  }

  /// Each warp works it out for itself.
  [[nodiscard]] __device__ double dot(const float* x, const float* y) const {
    float sum = 0;
    for (unsigned quad = lane(); quad < model_.quads; quad += warp_size)
      sum = dot_plus(reinterpret_cast<const float4*>(x)[quad], reinterpret_cast<const float4*>(y)[quad], sum);
    return warp_sum(sum);
  }

  __device__ void combine(float a, const float* x, float b, const float* y, float* sum) const {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < 4 * model_.quads; i += inference_threads) sum[i] = fmaf(a, x[i], b * y[i]);
    __syncthreads();
  }

 private:
  [[nodiscard]] __device__ static unsigned warp() { return threadIdx.x / warp_size; }
  [[nodiscard]] __device__ WordFacts facts(unsigned position) const { return model_.facts[tokens_[position]]; }
  [[nodiscard]] __device__ unsigned position_of(unsigned sorted) const {
    return static_cast<unsigned>(scratch_.keys[sorted]);
  }

  [[nodiscard]] __device__ Strip load(const RowsView& rows, std::uint32_t row, unsigned strip) const {
    const unsigned quad = strip + lane();
    const float4* const start = rows.from(min(quad, model_.quads))[row];
    return {quad < model_.quads ? __ldg(start) : zeros(),
            quad + warp_size < model_.quads ? __ldg(start + warp_size) : zeros()};
  }

  [[nodiscard]] __device__ std::array<Strip, 4> load_nodes(const uint4& nodes, unsigned strip) const {
    return {load(model_.nodes, nodes.x, strip), load(model_.nodes, nodes.y, strip), load(model_.nodes, nodes.z, strip),
            load(model_.nodes, nodes.w, strip)};
  }

  /// Each quarter of the warp gets the product with one of the nodes. Sums trade places as they are halved.
  [[nodiscard]] __device__ float four_products(const Strip& vector, const uint4& nodes, unsigned strip) const {
    const std::array<Strip, 4> rows = load_nodes(nodes, strip);
    const auto halve = [](float lower, float upper, unsigned distance) {
      const bool is_upper = (lane() & distance) != 0;
      return (is_upper ? upper : lower) +
             __shfl_xor_sync(whole_warp, is_upper ? lower : upper, static_cast<int>(distance));
    };
    const float even = halve(vector.dot(rows[0]), vector.dot(rows[2]), 16);
    const float odd = halve(vector.dot(rows[1]), vector.dot(rows[3]), 16);
    return warp_sum<8>(halve(even, odd, 8));
  }

  /// Deals the distinct nodes out to the warps. The list is padded with the root, at a residual of 0.
  template <class Work>
  __device__ void for_each_four(const Work& work) const {
    const auto nodes_from = [&](unsigned first) {
      return first < distinct_ ? *reinterpret_cast<const uint4*>(scratch_.nodes + first) : uint4{};
    };
    uint4 next = nodes_from(4 * warp());
    for (unsigned first = 4 * warp(); first < distinct_; first += 4 * inference_warps) {
      const uint4 nodes = next;
      next = nodes_from(first + 4 * inference_warps);
      work(first, nodes);
    }
  }

  /// Sorts the tokens, and finds their windows.
  __device__ void place_tokens() {
    const double* const places = scratch_.places;
    block_scan<double>(
        size_, [&](unsigned i) { return facts(i).keep_chance; },
        [&](unsigned i, double before) {
          scratch_.places[i] = before + facts(i).keep_chance / 2.0;
          scratch_.keys[i] = std::uint64_t{facts(i).rank} << 32U | i;
        });
    block_sort(scratch_.keys, size_);
    for (unsigned sorted = threadIdx.x; sorted < size_; sorted += inference_threads) {
      const unsigned centre = position_of(sorted);
      const double from = places[centre] - model_.reach, to = places[centre] + model_.reach;
      const unsigned begin = partition_point(0, centre, [&](unsigned i) { return places[i] < from; });
      const unsigned end = partition_point(centre + 1, size_, [&](unsigned i) { return places[i] <= to; });
      const WordFacts word = facts(centre);
      const double mass = places[end - 1] - places[begin] +
                          (double{facts(end - 1).keep_chance} + facts(begin).keep_chance) / 2 - word.keep_chance;
      scratch_.windows[centre] = {begin, end, sorted, word.depth};
      scratch_.factors[sorted] = make_float2(word.keep_chance, 1 / static_cast<float>(mass + 1));
    }
  }

  /// A token brings the nodes of its path that the token before it does not pass.
  __device__ void list_nodes() {
    unsigned shared_depth = 0, depth = 0;
    const std::uint32_t* path = nullptr;
    const auto rank = [&](unsigned sorted) { return static_cast<std::uint32_t>(scratch_.keys[sorted] >> 32U); };
    const auto count_new = [&](unsigned sorted) {
      path = model_.paths[tokens_[position_of(sorted)]];
      depth = facts(position_of(sorted)).depth;
      if (sorted == 0) return depth;
      const std::uint32_t* const before = model_.paths[tokens_[position_of(sorted - 1)]];
      shared_depth = 1 + partition_point(0, depth - 1, [&](unsigned i) { return path[i] == before[i]; });
      return depth - shared_depth;
    };
    distinct_ = block_scan<unsigned>(size_, count_new, [&](unsigned sorted, unsigned node) {
      for (unsigned i = shared_depth; i < depth; ++i, ++node) {
        scratch_.nodes[node] = path[i] / 2;
        scratch_.runs[node] = {i, sorted, 0, 0};
      }
    });
    for (unsigned node = threadIdx.x; node < round_up(distinct_, 4); node += inference_threads) {
      scratch_.products[node] = scratch_.changes[node] = scratch_.residuals[node] = 0;
      if (node >= distinct_) {
        scratch_.nodes[node] = 0;
        continue;
      }
      NodeRun run = scratch_.runs[node];
      const std::uint32_t* const ends = model_.branch_ends + 2 * std::size_t{scratch_.nodes[node]};
      const std::uint32_t middle = ends[0], end = ends[1];
      run.end = partition_point(run.begin, size_, [&](unsigned i) { return rank(i) < end; });
      run.middle = partition_point(run.begin, run.end, [&](unsigned i) { return rank(i) < middle; });
      scratch_.runs[node] = run;
    }
  }

  /// Each warp slides the window's sum over its stretch of the text.
  __device__ void add_contexts(unsigned strip) {
    const unsigned stretch = (size_ + inference_warps - 1) / inference_warps;
    const unsigned first = warp() * stretch, last = min(size_, first + stretch);
    if (first >= last) return;
    const auto word_at = [&](unsigned position) { return load(model_.words, tokens_[position], strip); };
    Strip sum;
    unsigned begin = scratch_.windows[first].begin, end = begin;
    for (unsigned centre = first; centre < last; ++centre) {
      const TokenWindow window = scratch_.windows[centre];
      for (; end < window.end; ++end) sum.add(facts(end).keep_chance, word_at(end));
      for (; begin < window.begin; ++begin) sum.add(-facts(begin).keep_chance, word_at(begin));
      const float2 factors = scratch_.factors[window.sorted];
      Strip context = sum;
      context.add(-factors.x, word_at(centre));
      const auto* const path = reinterpret_cast<const uint4*>(model_.paths[tokens_[centre]]);
      for (unsigned depth = 0; depth < window.depth; depth += 4) {
        const uint4 branches = __ldg(path + depth / 4);
        const float product =
            four_products(context, {branches.x / 2, branches.y / 2, branches.z / 2, branches.w / 2}, strip);
        const unsigned own = depth + lane() / 8;
        if (lane() % 8 != 0 || own >= window.depth) continue;
        float& logit = scratch_.logits[std::size_t{own} * size_ + window.sorted];
        logit = fmaf(factors.y, product, strip == 0 ? 0 : logit);
      }
    }
  }

  /// The residual and the curvature of every `stride`th term of a run.
  [[nodiscard]] __device__ float2 sum_terms(const NodeRun& run, float product, unsigned skip, unsigned stride) const {
    const float* const logits = scratch_.logits + std::size_t{run.depth} * size_;
    float2 sum = make_float2(0, 0);
#pragma unroll 4
    for (unsigned i = run.begin + skip; i < run.end; i += stride) {
      const float2 factors = scratch_.factors[i];
      const float sign = i < run.middle ? -1 : 1, miss = sigmoid(-sign * fmaf(factors.y, product, logits[i]));
      const float residual = factors.x * miss;
      sum.x = fmaf(sign, residual, sum.x);
      sum.y = fmaf(residual * factors.y, 1 - miss, sum.y);
    }
    return sum;
  }

  /// Moves along the line, and sums each node's terms there: a short run in one lane, a long one across the warp.
  __device__ void evaluate(float step) {
    constexpr unsigned short_run = 16;
    for (unsigned node = threadIdx.x; node - lane() < distinct_; node += inference_threads) {
      const bool real = node < distinct_;
      const NodeRun run = real ? scratch_.runs[node] : NodeRun{};
      const float product = real ? fmaf(step, scratch_.changes[node], scratch_.products[node]) : 0;
      const bool is_long = run.end - run.begin > short_run;
      float2 sum = is_long ? make_float2(0, 0) : sum_terms(run, product, 0, 1);
      for (unsigned owners = __ballot_sync(whole_warp, is_long); owners != 0; owners &= owners - 1) {
        const auto owner = static_cast<unsigned>(__ffs(static_cast<int>(owners)) - 1);
        const float2 part = sum_terms(scratch_.runs[node - lane() + owner],
                                      __shfl_sync(whole_warp, product, static_cast<int>(owner)), lane(), warp_size);
        const float2 whole = make_float2(warp_sum(part.x), warp_sum(part.y));
        if (lane() == owner) sum = whole;
      }
      if (!real) continue;
      scratch_.products[node] = product;
      scratch_.residuals[node] = sum.x;
      scratch_.curvatures[node] = sum.y;
    }
    __syncthreads();
  }

  const ModelView& model_;
  const Scratch& scratch_;
  const embed::WordId* tokens_;
  unsigned size_;
  unsigned distinct_ = 0;
};

struct Text {
  std::size_t start;
  unsigned size, row;
};

struct InferenceBatch {
  const embed::WordId* tokens;
  const Text* texts;  ///< The longest first, so a block's first text is its longest.
  unsigned count;
  unsigned* next_text;
  float4* scratch;
  const std::size_t* scratch_starts;  ///< For each block.
  bool vectors_on_chip;
  std::size_t dimensions;
  float* vectors;
  embed::Inference* results;
};

static __global__ void __launch_bounds__(inference_threads, 3)
    infer_texts(const ModelView model, const embed::detail::Ascent ascent, const InferenceBatch batch) {
  // Its many pointers would crowd the registers.
  auto* const scratch = shared_memory<Scratch>();
  const unsigned width = 4 * model.quads;
  for (unsigned turn = blockIdx.x; turn < batch.count; turn = gridDim.x + next_turn(batch.next_text)) {
    const Text text = batch.texts[turn];
    if (threadIdx.x == 0) {
      *scratch = Scratch(batch.scratch + batch.scratch_starts[blockIdx.x], model, text.size);
      if (batch.vectors_on_chip) scratch->vectors = shared_memory<float>() + round_up(sizeof(Scratch), 16) / 4;
    }
    __syncthreads();
    float* const document = scratch->vectors;
    for (unsigned i = threadIdx.x; i < embed::detail::Ascent::vectors * width; i += inference_threads) document[i] = 0;
    embed::Inference result{.tokens = text.size};
    if (text.size > 0) {
      BlockLikelihood likelihood(model, *scratch, batch.tokens + text.start, text.size);
      ascent.maximise(likelihood, document, width, result);
    }
    for (unsigned i = threadIdx.x; i < batch.dimensions; i += inference_threads)
      batch.vectors[text.row * batch.dimensions + i] = document[i];
    if (threadIdx.x == 0) batch.results[text.row] = result;
  }
}

}  // namespace slant::cuda::doc2vec
