#pragma once

// Batch search of an HNSW index that the CPU built.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "slant/cuda/search/relay.cuh"
#include "slant/cuda/search/walk.cuh"
#include "slant/search/hnsw.hpp"

namespace slant::cuda {

/// A copy of an index on a GPU. Later changes to the index do not reach it. Use it from one thread at a time.
template <search::detail::BuiltIn M = search::Cosine>
class Hnsw {
 public:
  static constexpr std::size_t max_beam = 2048;

  /// The threads of `cpu` check the queries and fill the tables.
  Hnsw(const Gpu& gpu, const search::Hnsw<float, M>& index, Cpu cpu = Cpu())
      : gpu_(&gpu), cpu_(cpu), dims_(index.dims()), coder_(index.parts().space.codes().without_records()) {
    const auto [space, graph, items, linked] = index.parts();
    linked_ = linked;
    ids_.assign(items.ids().begin(), items.ids().end());
    if (ids_.empty()) return;
    upload_values({space.values(), dims_});
    const std::span<const std::int8_t> records = space.codes().records();
    codes_ = Buffer<int4>(records.size() / sizeof(int4));
    gpu.upload(records.data(), codes_.data(), records.size());
    base_ = {gpu, graph.base_lists()};
    upper_ = {gpu, graph.upper_lists()};
    first_upper_list_ = {gpu, graph.first_upper_lists()};
    crowded_beyond_ = {gpu, graph.crowded_beyond()};
    first_item_ = {gpu, items.firsts()};
    next_item_ = {gpu, items.nexts()};
    nodes_ = {
        {values_.data(), knn::quads_for(dims_)}, codes_.data(), static_cast<unsigned>(codes_.size() / space.size())};
    graph_ = {base_.data(),
              upper_.data(),
              first_upper_list_.data(),
              crowded_beyond_.data(),
              first_item_.data(),
              next_item_.data(),
              static_cast<unsigned>(space.size()),
              static_cast<unsigned>(graph.degree()),
              static_cast<unsigned>(linked ? graph.level(graph.entry()) : 0),
              graph.entry()};
    gpu.wait();
  }

  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] std::size_t dims() const { return dims_; }

  /// The k nearest items of each query, nearest first, with exact distances. Fewer only if fewer exist.
  [[nodiscard]] search::NeighborTable search(MatrixView<const float> queries, std::size_t k,
                                             search::SearchOptions options = {}) {
    require(queries.rows() == 0 || queries.cols() == dims_, "the index has ", dims_, " dimensions and the query has ",
            queries.cols());
    k = std::min(k, size());
    if (k == 0) return {queries.rows(), 0};
    const std::size_t beam = std::max(options.beam, k), width = linked_ && beam < graph_.size ? beam : 0;
    require(std::max(width, k) <= max_beam, "on a GPU, k and the beam can be at most ", max_beam, ", not ", beam);
    knn::GraphSearch job{knn::formula_of<M>,
                         graph_,
                         nodes_,
                         nodes_,
                         static_cast<unsigned>(k),
                         static_cast<unsigned>(width),
                         static_cast<unsigned>(std::bit_floor(std::clamp<std::size_t>(16 * width, 256, 8192))),
                         nullptr};
    const auto kernel = nodes_.code_size <= 32 ? knn::search_graph<4, 4> : knn::search_graph<8, 8>;
    knn::Answers answers(queries.rows(), k);
    const auto start = [&](knn::Relay::Leg& leg) {
      send(queries, leg);
      leg.keys.reserve(leg.count * k);
      job.queries.values.values = leg.rows.device();
      job.queries.codes = leg.codes.device();
      job.out = leg.keys.device();
      launch(leg.stream.get(), kernel, {blocks_for(leg.count, 1), warp_size, job.shared_bytes()}, job);
      leg.keys.fetch(leg.stream.get());
    };
    const auto finish = [&](const knn::Relay::Leg& leg) {
      answers.set(
          cpu_, leg.keys.host(), k, [&](std::size_t i) { return leg.first + i; },
          [&](std::uint32_t item) { return ids_[item]; });
    };
    relay_.run(*gpu_, queries.rows(), dims_ * sizeof(float) + k * sizeof(knn::Key), start, finish);
    return std::move(answers.table());
  }

 private:
  /// They are prepared already, and L2 leaves a row as it is.
  void upload_values(MatrixView<const float> values) {
    const auto number = [](std::size_t row) { return row; };
    knn::upload_rows<search::L2>(*gpu_, cpu_, relay_, values, values.rows(), number, "stored vector", values_);
  }

  void send(MatrixView<const float> queries, knn::Relay::Leg& leg) const {
    const std::span<int4> codes = leg.codes.reserve(leg.count * nodes_.code_size);
    const auto encode = [&](std::size_t i, std::span<const float> prepared, std::vector<float>& scratch) {
      if (!codes.empty())
        coder_.encode(prepared, scratch, reinterpret_cast<std::int8_t*>(&codes[i * nodes_.code_size]));
    };
    knn::stage_rows<M>(
        cpu_, queries, leg.count, [&](std::size_t i) { return leg.first + i; }, "query", leg.rows, encode);
    leg.rows.send(leg.stream.get(), leg.rows.device());
    leg.codes.send(leg.stream.get(), leg.codes.device());
  }

  const Gpu* gpu_;
  Cpu cpu_;
  std::size_t dims_;
  search::detail::Codes coder_;
  bool linked_ = false;
  std::vector<search::Id> ids_;
  Buffer<float4> values_;
  Buffer<int4> codes_;
  Buffer<knn::Node> base_, upper_;
  Buffer<std::size_t> first_upper_list_;
  Buffer<float> crowded_beyond_;
  Buffer<std::uint32_t> first_item_, next_item_;
  knn::Space nodes_{};
  knn::Graph graph_{};
  knn::Relay relay_;
};

}  // namespace slant::cuda
