#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "slant/embed/doc2vec_training.hpp"

namespace slant::embed {

/// Doc2Vec on a GPU, for code that is compiled without CUDA.
class Doc2VecWork {
 public:
  static constexpr std::string_view work_name = "Doc2Vec";

  /// Infers each document's vector into its row, with a model that stays on the GPU.
  using Inferrer = std::function<void(const Corpus&, MatrixView<float>)>;

  Doc2VecWork() = default;
  Doc2VecWork(const Doc2VecWork&) = delete;
  Doc2VecWork& operator=(const Doc2VecWork&) = delete;
  virtual ~Doc2VecWork() = default;

  /// With one document at once it takes the steps of one CPU thread; with 0 it takes as many as suit the corpus.
  [[nodiscard]] virtual TrainedDoc2Vec train(const Doc2VecOptions& options, const Vocabulary& vocabulary,
                                             const Corpus& corpus, const ProgressCallback& progress,
                                             std::size_t documents_at_once) = 0;
  [[nodiscard]] virtual Inferrer inferrer(const Doc2Vec& model, const InferenceOptions& options) = 0;
};

}  // namespace slant::embed
