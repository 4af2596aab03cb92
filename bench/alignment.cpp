// Times Slant's side of bench/alignment.py. Each input line holds numbered words.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "slant/align/batch_search.hpp"
#include "slant/align/substring_index.hpp"

namespace {

using Words = std::vector<std::uint32_t>;
using Edits = std::vector<std::int64_t>;  // -1 is past the cutoff.

std::vector<Words> read_lines(const std::string& path) {
  std::ifstream file(path);
  slant::require(file.is_open(), "cannot read ", path);
  std::vector<Words> lines;
  for (std::string line; std::getline(file, line);) {
    std::istringstream numbers(line);
    lines.emplace_back(std::istream_iterator<std::uint32_t>(numbers), std::istream_iterator<std::uint32_t>());
  }
  return lines;
}

std::size_t cutoff(const Words& pattern) { return pattern.size() * 2 / 5; }

Edits scan(const std::vector<Words>& patterns, const Words& text) {
  std::vector<std::size_t> cutoffs(patterns.size());
  std::ranges::transform(patterns, cutoffs.begin(), cutoff);
  Edits edits;
  for (const auto& hit : slant::align::search_batch(slant::Cpu(1), patterns, text, cutoffs))
    edits.push_back(hit ? static_cast<std::int64_t>(hit->edits) : -1);
  return edits;
}

Edits indexed(const std::vector<Words>& patterns, const Words& text) {
  const slant::align::SubstringIndex index(slant::Cpu(1), text, {0, text.size()});
  slant::align::SubstringIndex::Scratch scratch;
  Edits edits;
  for (const Words& pattern : patterns) {
    const auto hits = index.search(pattern, 0, 1, cutoff(pattern), scratch);
    edits.push_back(hits.empty() ? -1 : static_cast<std::int64_t>(hits[0].hit.edits));
  }
  return edits;
}

Edits distances(const std::vector<Words>& patterns, const Words& text) {
  slant::align::UnitAligner<std::uint32_t> aligner;
  Edits edits;
  for (const Words& pattern : patterns) {
    const auto distance = aligner.distance(pattern, text, cutoff(pattern));
    edits.push_back(distance ? static_cast<std::int64_t>(*distance) : -1);
  }
  return edits;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  slant::require(arguments.size() == 2, "usage: bench_alignment scan|indexed|distance FILE (the text, then patterns)");
  std::vector<Words> patterns = read_lines(arguments[1]);
  slant::require(!patterns.empty(), arguments[1], " is empty");
  const Words text = patterns.front();
  patterns.erase(patterns.begin());
  auto* work = arguments[0] == "scan" ? scan : indexed;
  if (arguments[0] == "distance") work = distances;

  const auto start = std::chrono::steady_clock::now();
  const Edits edits = work(patterns, text);
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\n';
  std::ranges::copy(edits, std::ostream_iterator<std::int64_t>(std::cout, " "));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
