#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "slant/cuda/embed/inference_kernel.cuh"
#include "slant/embed/doc2vec_inference.hpp"

namespace slant::cuda {

/// Finds the vectors that `embed::Doc2VecInferrer` finds, with a copy of the model on the GPU. A text's vector is
/// always the same to the bit, whatever texts come with it.
class Doc2VecInferrer {
 public:
  /// The most tokens in one text.
  static constexpr std::size_t longest_text = std::size_t{1} << 30U;

  /// Texts go to the GPU in batches, whose tokens and vectors take about `batch_bytes`.
  Doc2VecInferrer(const Gpu& gpu, const embed::Doc2Vec& model, const embed::InferenceOptions& options = {},
                  std::size_t batch_bytes = std::size_t{128} << 20U)
      : gpu_(&gpu),
        dimensions_(model.dimensions()),
        batch_bytes_(batch_bytes),
        ascent_(model.options(), options),
        words_(gpu, model.words()),
        nodes_(gpu, model.nodes()),
        paths_(gpu, model.tree()) {
    describe_tree(model);
    view_ = {.words = words_.view(),
             .nodes = nodes_.view(),
             .paths = paths_.view(),
             .facts = facts_.data(),
             .branch_ends = branch_ends_.data(),
             .quads = static_cast<unsigned>(divide_up(dimensions_, 4)),
             .longest_path = static_cast<unsigned>(paths_.longest()),
             .node_count = static_cast<unsigned>(model.tree().nodes()),
             .reach = embed::detail::window_reach(model.options().window)};
  }

  /// Infers each document's vector into its row. Throws `DeviceMemoryError` if one text is too long for the GPU.
  std::vector<embed::Inference> infer(const embed::Corpus& corpus, MatrixView<float> vectors) {
    require(vectors.rows() == corpus.size(), corpus.size(), " documents do not fit ", vectors.rows(), " rows");
    require(vectors.cols() == dimensions_, "the vector must have ", dimensions_, " dimensions");
    std::vector<embed::Inference> results(corpus.size());
    const std::size_t row_bytes = dimensions_ * sizeof(float) + sizeof(doc2vec::Text) + sizeof(embed::Inference);
    for (std::size_t first = 0, end = 1; end <= corpus.size(); ++end) {
      const std::size_t count = end - first, tokens = corpus.start(end) - corpus.start(first);
      if (end < corpus.size() && tokens * sizeof(embed::WordId) + count * row_bytes < batch_bytes_) continue;
      infer_batch(corpus.slice(first, count), vectors.slice(first, count), std::span(results).subspan(first, count));
      first = end;
    }
    return results;
  }

 private:
  void describe_tree(const embed::Doc2Vec& model) {
    const embed::HuffmanTree& tree = model.tree();
    const std::size_t words = tree.nodes() + 1;
    std::vector<std::uint32_t> leaves(2 * tree.nodes()), ends(leaves.size());
    for (embed::WordId word = 0; word < words; ++word)
      for (const embed::Branch branch : tree.path(word)) ++leaves[doc2vec::stored(branch)];
    std::vector<doc2vec::WordFacts> facts;
    for (embed::WordId word = 0; word < words; ++word) {
      std::uint32_t rank = 0;
      for (const embed::Branch branch : tree.path(word)) {
        rank += branch.side() * leaves[2 * branch.node()];
        ends[doc2vec::stored(branch)] = rank + leaves[doc2vec::stored(branch)];
      }
      facts.push_back({rank, static_cast<std::uint32_t>(tree.path(word).size()), model.keep_chance(word)});
    }
    facts_ = Buffer<doc2vec::WordFacts>(*gpu_, facts);
    branch_ends_ = Buffer<std::uint32_t>(*gpu_, ends);
  }

  /// Gives each block room for its first text, and leaves out the blocks that would take too much.
  [[nodiscard]] std::vector<std::size_t> divide_scratch(std::span<const doc2vec::Text> first_texts) {
    std::vector<std::size_t> starts;
    std::size_t quads = 0, most = 0;
    for (const doc2vec::Text& text : first_texts) {
      const std::size_t end = quads + doc2vec::Scratch(nullptr, view_, text.size).quads;
      if (end > scratch_.size() && most == 0) most = scratch_.size() + Gpu::free_memory() / 2 / sizeof(float4);
      if (end > std::max(most, scratch_.size()) && !starts.empty()) break;
      starts.push_back(std::exchange(quads, end));
    }
    scratch_.reserve(quads);
    return starts;
  }

  template <class T>
  const T* send(Buffer<T>& buffer, std::span<const T> values) const {
    buffer.reserve(values.size());
    buffer.upload(*gpu_, values);
    return buffer.data();
  }

  void infer_batch(const embed::Corpus& corpus, MatrixView<float> vectors, std::span<embed::Inference> results) {
    const std::size_t count = corpus.size();
    embed::detail::require_known(corpus.tokens(), facts_.size());
    std::vector<doc2vec::Text> texts;
    for (unsigned row = 0; row < count; ++row) {
      const std::size_t size = corpus[row].size();
      require<DeviceMemoryError>(size <= longest_text, "a text of ", size, " words is too long for the GPU");
      texts.push_back({corpus.start(row), static_cast<unsigned>(size), row});
    }
    std::ranges::sort(texts, std::greater(), &doc2vec::Text::size);

    const std::size_t vector_bytes = embed::detail::Ascent::vectors * view_.quads * sizeof(float4);
    const bool on_chip = vector_bytes <= std::size_t{16} << 10U;
    const std::size_t shared_bytes = round_up(sizeof(doc2vec::Scratch), 16) + (on_chip ? vector_bytes : 0);
    const std::size_t blocks =
        doc2vec::resident_blocks(*gpu_, doc2vec::infer_texts, doc2vec::inference_threads, shared_bytes);
    const embed::WordId* const sent_tokens = send(tokens_, corpus.tokens());
    vectors_.reserve(count * dimensions_);
    results_.reserve(count);
    next_text_.clear(*gpu_);
    const std::vector<std::size_t> starts = divide_scratch(std::span(texts).first(std::min(count, blocks)));
    launch(gpu_->stream(), doc2vec::infer_texts,
           {static_cast<unsigned>(starts.size()), doc2vec::inference_threads, shared_bytes}, view_, ascent_,
           doc2vec::InferenceBatch{.tokens = sent_tokens,
                                   .texts = send<doc2vec::Text>(texts_, texts),
                                   .count = static_cast<unsigned>(count),
                                   .next_text = next_text_.data(),
                                   .scratch = scratch_.data(),
                                   .scratch_starts = send<std::size_t>(scratch_starts_, starts),
                                   .vectors_on_chip = on_chip,
                                   .dimensions = dimensions_,
                                   .vectors = vectors_.data(),
                                   .results = results_.data()});
    results_.download(*gpu_, results);
    if (vectors.stride() == dimensions_) {
      vectors_.download(*gpu_, {vectors.data(), count * dimensions_});
    } else {
      Matrix<float> rows(count, dimensions_);
      vectors_.download(*gpu_, rows.values());
      for (std::size_t i = 0; i < count; ++i) std::ranges::copy(rows.row(i), vectors.row(i).begin());
    }
  }

  const Gpu* gpu_;
  std::size_t dimensions_, batch_bytes_;
  embed::detail::Ascent ascent_;
  doc2vec::Rows words_, nodes_;
  doc2vec::Paths paths_;
  Buffer<doc2vec::WordFacts> facts_;
  Buffer<std::uint32_t> branch_ends_;
  doc2vec::ModelView view_{};

  Buffer<embed::WordId> tokens_;
  Buffer<doc2vec::Text> texts_;
  Buffer<unsigned> next_text_{1};
  Buffer<float4> scratch_;
  Buffer<std::size_t> scratch_starts_;
  Buffer<float> vectors_;
  Buffer<embed::Inference> results_;
};

/// Infers each document's vector into its row.
inline std::vector<embed::Inference> infer(const Gpu& gpu, const embed::Doc2Vec& model, const embed::Corpus& corpus,
                                           MatrixView<float> vectors, const embed::InferenceOptions& options = {}) {
  return Doc2VecInferrer(gpu, model, options).infer(corpus, vectors);
}

}  // namespace slant::cuda
