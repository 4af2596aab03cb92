#include <memory>

#include "slant/cuda/embed.cuh"
#include "slant/embed/doc2vec_work.hpp"

#include "offer.cuh"

namespace slant::app {
namespace {

class CudaDoc2Vec final : public embed::Doc2VecWork {
 public:
  explicit CudaDoc2Vec(cuda::Gpu& gpu) : gpu_(&gpu) {}

  embed::TrainedDoc2Vec train(const embed::Doc2VecOptions& options, const embed::Vocabulary& vocabulary,
                              const embed::Corpus& corpus, const ProgressCallback& progress,
                              std::size_t documents_at_once) override {
    return cuda::train_doc2vec(*gpu_, options, vocabulary, corpus, progress, {.documents_at_once = documents_at_once});
  }

  Inferrer inferrer(const embed::Doc2Vec& model, const embed::InferenceOptions& options) override {
    return [kept = std::make_shared<cuda::Doc2VecInferrer>(*gpu_, model, options)](
               const embed::Corpus& corpus, MatrixView<float> vectors) { kept->infer(corpus, vectors); };
  }

 private:
  cuda::Gpu* gpu_;
};

const Offer<embed::Doc2VecWork, CudaDoc2Vec> offer;

}  // namespace
}  // namespace slant::app
