// The inner loops of alignment, Doc2Vec and LDA.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "slant/align/batch_search.hpp"
#include "slant/align/levenshtein.hpp"
#include "slant/align/needleman_wunsch.hpp"
#include "slant/simd/doc2vec.hpp"
#include "slant/simd/topic_draw.hpp"

#include "inputs.hpp"
#include "peak.hpp"

namespace slant::micro {
namespace {

void train_nodes(State& state) {
  constexpr std::size_t path = 10;
  const std::size_t width = argument(state, 0);
  auto rows = random_matrix(path + 2, width);
  std::array<float*, path> nodes{};
  for (std::size_t i = 0; i < path; ++i) nodes[i] = &rows(i + 2, 0);
  std::uint32_t sides = 0;
  measure(state, 6 * path * width, arithmetic_peak(),
          [&] { simd::train_nodes(&rows(0, 0), nodes, sides = ~sides, 0.025F, width, &rows(1, 0)); });
}

std::vector<std::uint32_t> random_words(std::size_t count, Random& random) {
  std::vector<std::uint32_t> words(count);
  std::ranges::generate(words, [&] { return random.below(1000); });
  return words;
}

void edit_distance_cells(State& state) {
  Random random(1);
  const auto first = random_words(argument(state, 0), random), second = random_words(first.size(), random);
  measure(state, first.size() * second.size(), no_peak,
          [&] { benchmark::DoNotOptimize(align::levenshtein(first, second)); });
}

/// Myers's step takes 17 operations, here on 32-bit lanes.
void search_batch_bytes(State& state) {
  Random random(1);
  const auto text = random_words(20'000, random);
  std::vector<std::vector<std::uint32_t>> patterns(256);
  std::ranges::generate(patterns, [&] { return random_words(24, random); });
  const std::vector<std::size_t> cutoffs(patterns.size(), 9);
  measure(state, 17 * sizeof(std::uint32_t) * patterns.size() * text.size(), integer_peak(),
          [&] { benchmark::DoNotOptimize(align::search_batch(Cpu(1), patterns, text, cutoffs)); });
}

/// Gotoh's cell takes 9 operations, here on 16-bit lanes.
void banded_alignment_bytes(State& state) {
  Random random(1);
  const std::size_t length = argument(state, 0), band = argument(state, 1);
  const auto first = random_words(length, random), second = random_words(length, random);
  measure(state, 9 * sizeof(std::int16_t) * (length * (2 * band + 1) - band * (band + 1)), integer_peak(),
          [&] { benchmark::DoNotOptimize(align::global_score(first, second, {.gap_open = 5, .band = band})); });
}

void dot_rows(State& state) {
  const std::size_t count = argument(state, 0), width = argument(state, 1);
  const auto table = random_matrix(count + 1, width);
  std::vector<const float*> rows(count);
  for (std::size_t i = 0; i < count; ++i) rows[i] = &table(i + 1, 0);
  std::vector<float> dots(count);
  measure(state, 2 * count * width, arithmetic_peak(), [&] { simd::dot_rows(&table(0, 0), rows, width, dots.data()); });
}

/// A topic's odds take 8 operations.
void topic_draw(State& state) {
  const std::size_t topics = argument(state, 0);
  simd::TopicDraw draw(topics, 0.01F);
  draw.set(std::vector(topics, 0.1F), std::vector(topics, 1e-3F));
  AlignedVector<float> document(simd::TopicDraw::stride(topics), 2);
  const AlignedVector<std::int32_t> word(document.size(), 3);
  Random random(1);
  std::size_t topic = 0;
  measure(state, 8 * topics, arithmetic_peak(),
          [&] { topic = draw(document.data(), word.data(), topic, topic, static_cast<float>(random.uniform())); });
}

// NOLINTBEGIN(bugprone-throwing-static-initialization, clang-diagnostic-c2y-extensions): the library's way to register
BENCHMARK(train_nodes)->Arg(112)->Arg(208)->Arg(304);
BENCHMARK(edit_distance_cells)->Arg(800);
BENCHMARK(search_batch_bytes);
BENCHMARK(banded_alignment_bytes)->Args({1000, 32})->Args({1000, 500});
BENCHMARK(dot_rows)->Args({10, 208})->Args({1000, 208});
BENCHMARK(topic_draw)->Arg(48)->Arg(500);
// NOLINTEND(bugprone-throwing-static-initialization, clang-diagnostic-c2y-extensions)

}  // namespace
}  // namespace slant::micro
