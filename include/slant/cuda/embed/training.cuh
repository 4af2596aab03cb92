#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "slant/core/progress.hpp"
#include "slant/cuda/embed/training_plan.cuh"

namespace slant::cuda {

/// How much of the GPU training takes. 0 lets it choose.
struct Doc2VecLimits {
  /// With 1, training repeats exactly, and is slower than a CPU.
  std::size_t documents_at_once = 0;
  /// For tokens and the documents' vectors. A corpus that needs more streams through in parts.
  std::size_t corpus_bytes = 0;
};

namespace doc2vec {

/// The kernel that suits the options, and its launch.
struct TrainingLaunch {
  void (*kernel)(Training) = nullptr;
  unsigned quads, threads;
  std::size_t shared_bytes, window_bytes = 0;  ///< For each block; the second are in global memory.

  TrainingLaunch(const Gpu& gpu, const embed::Doc2VecOptions& options)
      : quads(static_cast<unsigned>(divide_up(options.dimensions, 4))),
        threads(std::clamp(std::bit_ceil(quads), warp_size, most_training_threads)),
        shared_bytes(exchange_quads(threads) * sizeof(float4)) {
    const bool wide = quads > threads;
    const std::size_t window =
        window_quads(wide ? Layout::wide : Layout::on_chip, options.window, quads) * sizeof(float4);
    // One block on a multiprocessor would leave it waiting for memory.
    if (!wide && 2 * (shared_bytes + window) <= gpu.properties().sharedMemPerBlockOptin) {
      kernel = train_tasks<Layout::on_chip>;
      shared_bytes += window;
    } else {
      kernel = wide ? train_tasks<Layout::wide> : train_tasks<Layout::long_window>;
      window_bytes = window;
    }
  }
};

/// Holds the weights and one shard on the GPU.
class Trainer {
 public:
  Trainer(const Gpu& gpu, const embed::Doc2VecOptions& options, const embed::Vocabulary& vocabulary,
          const embed::Corpus& corpus, const Doc2VecLimits& limits)
      : gpu_(&gpu),
        options_(options),
        corpus_(corpus),
        launch_(gpu, options),
        weights_(embed::detail::initial_weights(options, vocabulary)),
        vectors_(corpus.size(), options.dimensions),
        words_(gpu, weights_.words),
        nodes_(weights_.nodes.rows(), weights_.nodes.width()),
        paths_(gpu, weights_.tree),
        keep_chances_(gpu, weights_.keep_chances) {
    nodes_.clear(gpu);
    const std::size_t free = Gpu::free_memory();
    shards_ = make_shards(corpus, vectors_.width(), limits.corpus_bytes > 0 ? limits.corpus_bytes : free / 2);
    blocks_ = limits.documents_at_once > 0 ? limits.documents_at_once : blocks_for_corpus(options, shards_);
    blocks_ = std::min(blocks_, resident_blocks(gpu, launch_.kernel, launch_.threads, launch_.shared_bytes));
    if (launch_.window_bytes > 0) blocks_ = std::clamp<std::size_t>(free / 4 / launch_.window_bytes, 1, blocks_);
    const Damping damping(options, vocabulary, weights_, blocks_);
    word_shares_ = Buffer<float>(gpu, damping.word_shares);
    node_chances_ = Buffer<float>(gpu, damping.node_chances);
    kept_.reserve(blocks_ * longest_piece);
    windows_.reserve(blocks_ * launch_.window_bytes / sizeof(float4));
    const std::size_t documents = std::ranges::max_element(shards_, {}, &Shard::documents)->documents;
    documents_ = Rows(documents, vectors_.width());
    starts_.reserve(documents + 1);
    tokens_.reserve(std::ranges::max_element(shards_, {}, &Shard::tokens)->tokens);
  }

  [[nodiscard]] embed::TrainedDoc2Vec train(embed::Vocabulary vocabulary, const ProgressCallback& progress) && {
    // Every launch ends with blocks standing idle, so one may span epochs. Each is a fraction of a second long.
    const std::size_t launch_tokens = blocks_ * 64 * longest_piece / divide_up(launch_.quads, launch_.threads);
    std::vector<Shard*> order;
    order.reserve(shards_.size());
    for (Shard& shard : shards_) order.push_back(&shard);
    std::size_t planned = 0, done = 0;
    const auto flush = [&] {
      if (queue_.empty()) return;
      report(progress, {"Training Doc2Vec", std::exchange(done, planned), total()});
      run_queue();
    };
    for (std::uint32_t epoch = 0; epoch < options_.epochs; ++epoch) {
      Random random = Random(options_.seed).stream(epoch).stream("order");
      random.shuffle(order);
      for (Shard* shard : order) {
        if (shard != loaded_) {
          flush();
          load(*shard);
        }
        random.shuffle(shard->tasks);
        for (const Task& task : shard->tasks) {
          if (task.begin == task.end) continue;
          queue_.push_back(
              {task.begin, task.end, task.document, epoch, embed::detail::rate_after(options_, planned, total())});
          planned += task.end - task.begin;
          if (planned - done >= launch_tokens || queue_.size() == most_queued) flush();
        }
      }
    }
    flush();
    unload();
    words_.download(*gpu_, weights_.words, 0, weights_.words.rows());
    nodes_.download(*gpu_, weights_.nodes, 0, weights_.nodes.rows());
    report(progress, {"Training Doc2Vec", total(), total()});
    return {embed::Doc2Vec(options_, std::move(vocabulary), std::move(weights_.words), std::move(weights_.nodes)),
            std::move(vectors_)};
  }

 private:
  static constexpr std::size_t most_queued = std::size_t{1} << 18U;

  [[nodiscard]] std::size_t total() const { return options_.epochs * corpus_.tokens().size(); }

  void unload() {
    if (loaded_ != nullptr) documents_.download(*gpu_, vectors_, loaded_->first_document, loaded_->documents);
  }

  void load(const Shard& shard) {
    if (loaded_ == nullptr) {
      documents_.clear(*gpu_);
    } else {
      unload();
      documents_.upload(*gpu_, vectors_, shard.first_document, shard.documents);
    }
    tokens_.upload(*gpu_, corpus_.tokens().subspan(shard.first_token, shard.tokens));
    std::vector<std::size_t> starts(shard.documents + 1);
    for (std::size_t i = 0; i < starts.size(); ++i) starts[i] = corpus_.start(shard.first_document + i);
    starts_.upload(*gpu_, starts);
    loaded_ = &shard;
  }

  void run_queue() {
    tasks_.upload(*gpu_, queue_);
    next_task_.clear(*gpu_);
    launch(gpu_->stream(), launch_.kernel, {static_cast<unsigned>(blocks_), launch_.threads, launch_.shared_bytes},
           Training{.words = words_.view(),
                    .nodes = nodes_.view(),
                    .paths = paths_.view(),
                    .keep_chances = keep_chances_.data(),
                    .word_shares = word_shares_.data(),
                    .node_chances = node_chances_.data(),
                    .quads = launch_.quads,
                    .window = static_cast<unsigned>(options_.window),
                    .random = Random(options_.seed),
                    .first_token = loaded_->first_token,
                    .first_document = loaded_->first_document,
                    .tokens = tokens_.data(),
                    .starts = starts_.data(),
                    .documents = documents_.view(),
                    .tasks = tasks_.data(),
                    .task_count = static_cast<unsigned>(queue_.size()),
                    .next_task = next_task_.data(),
                    .kept = kept_.data(),
                    .windows = windows_.data()});
    nodes_.download(*gpu_, weights_.nodes, 0, 1);
    embed::detail::require_stable(weights_.nodes, queue_.back().epoch);
    queue_.clear();
  }

  const Gpu* gpu_;
  embed::Doc2VecOptions options_;
  embed::Corpus corpus_;
  TrainingLaunch launch_;
  embed::detail::SharedWeights weights_;
  embed::VectorTable vectors_;
  std::vector<Shard> shards_;
  const Shard* loaded_ = nullptr;
  std::vector<Task> queue_;
  std::size_t blocks_ = 1;

  Rows words_, nodes_, documents_{0, 0};
  Paths paths_;
  Buffer<float> keep_chances_, word_shares_, node_chances_;
  Buffer<embed::WordId> tokens_;
  Buffer<Kept> kept_;
  Buffer<std::size_t> starts_;
  Buffer<float4> windows_;
  Buffer<Task> tasks_{most_queued};
  Buffer<unsigned> next_task_{1};
};

}  // namespace doc2vec

/// Trains as `embed::train_doc2vec` does, on hundreds of documents at once, so the result differs from run to run.
/// Throws `DeviceMemoryError` if the words' and the nodes' vectors do not fit on the GPU.
[[nodiscard]] inline embed::TrainedDoc2Vec train_doc2vec(const Gpu& gpu, const embed::Doc2VecOptions& options,
                                                         embed::Vocabulary vocabulary, const embed::Corpus& corpus,
                                                         const ProgressCallback& progress = {},
                                                         const Doc2VecLimits& limits = {}) {
  embed::detail::require_trainable(options, vocabulary, corpus);
  doc2vec::Trainer trainer(gpu, options, vocabulary, corpus, limits);
  return std::move(trainer).train(std::move(vocabulary), progress);
}

}  // namespace slant::cuda
