#include "search_cpu.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "slant/core/random.hpp"

namespace search_bench {

using namespace slant;

HugeVector<float> generate(std::size_t rows, std::size_t dims, bool pictures) {
  constexpr std::size_t topics = 200, noises = std::size_t{1} << 20U;
  constexpr std::array weights{1.0F, 0.7F, 0.5F, 0.35F};
  std::vector<float> normal(noises + dims);
  Random source(1);
  for (float& value : normal) value = static_cast<float>(source.normal());
  HugeVector<float> values(rows * dims);
  Cpu().for_parts(rows, 64, [&](std::size_t begin, std::size_t end, std::size_t /*part*/) {
    for (std::size_t i = begin; i < end; ++i) {
      const std::span row = std::span(values).subspan(i * dims, dims);
      const auto add = [&](double weight, std::size_t first) {
        const auto scale = static_cast<float>(weight);
#pragma omp simd
        for (std::size_t dim = 0; dim < dims; ++dim) row[dim] += scale * normal[first + dim];
      };
      Random own = source.stream(i);
      const bool copy = pictures && own.below(10) == 0;
      Random random = source.stream(rows + (copy ? own.below(rows / 20 + 1) : i));
      for (const float weight : weights) add(weight * random.uniform(0.5, 1.5), random.below(topics) * dims % noises);
      add(0.5, random.below(noises));
      add(0.1, own.below(noises));
      if (pictures)
        for (float& value : row) value = std::max(value, 0.0F);
    }
  });
  return values;
}

Index build_index(Rows rows) {
  Index index(rows.cols());
  index.add(Cpu(), rows);
  return index;
}

search::NeighborTable search_index(const Index& index, Rows queries, std::size_t k, std::size_t beam) {
  return index.search(Cpu(), queries, k, {beam});
}

search::NeighborTable search_exactly(Rows rows, Rows queries, std::size_t k) {
  return search::exact_search(Cpu(), rows, queries, k);
}

}  // namespace search_bench
