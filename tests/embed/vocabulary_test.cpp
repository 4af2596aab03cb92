#include <functional>
#include <queue>
#include <set>

#include "fixtures.hpp"
#include "support/catch.hpp"

namespace slant::embed::test {

TEST_CASE("renumbering keeps the frequent words, commonest first") {
  Vocabulary seen;
  Texts texts;
  for (const std::string text : {"xbcb", "", "y", "acac", "c"}) {
    Tokens ids;
    for (const char letter : text) ids.push_back(seen.add({&letter, 1}));
    texts.add(ids);
  }
  const Vocabulary kept = seen.frequent(2);
  CHECK(kept.joined() == std::string("c\0a\0b\0", 6));
  CHECK(kept.total() == 8);
  CHECK_FALSE(kept.find("x"));
  const Corpus corpus = renumber(seen, kept, texts.tokens, texts.ends);
  CHECK(std::ranges::equal(corpus.tokens(), Tokens{2, 0, 2, 1, 0, 1, 0, 0}));
  CHECK(texts.ends == std::vector<std::size_t>{3, 3, 3, 7, 8});
}

TEST_CASE("a stored vocabulary must agree with its counts") {
  using Counts = std::vector<std::uint64_t>;
  const std::string two("a\0b\0", 4);
  CHECK(Vocabulary::from_joined(two, Counts{5, 3}).find("b") == 1U);
  for (const Counts& counts : {Counts{5}, Counts{5, 3, 1}, Counts{5, 0}, Counts{UINT64_MAX, 2}})
    CHECK_THROWS_AS(Vocabulary::from_joined(two, counts), DataError);
  CHECK_THROWS_AS(Vocabulary::from_joined(std::string("a\0a\0", 4), Counts{5, 3}), DataError);
}

TEST_CASE("a corpus refuses ends that do not fit its tokens") {
  const Tokens tokens{0, 1, 2};
  for (const std::vector<std::size_t>& ends : {std::vector<std::size_t>{}, {2}, {4}, {2, 1, 3}})
    CHECK_THROWS_AS(Corpus(tokens, ends), InvalidArgument);
}

TEST_CASE("the Huffman tree is a full tree of least cost, numbered by traffic") {
  Random random(GENERATE(range(0U, 20U)));
  std::vector<std::uint64_t> counts(2 + random.below(200));
  for (std::uint64_t& count : counts) count = 1 + random.below(std::size_t{1} << random.below(30));
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> heap(counts.begin(), counts.end());
  std::vector<std::uint64_t> merged;
  while (heap.size() > 1) {
    const std::uint64_t least = heap.top();
    heap.pop();
    merged.insert(merged.begin(), least + heap.top());
    heap.pop();
    heap.push(merged.front());
  }

  const HuffmanTree tree(counts);
  std::vector<std::uint64_t> traffic(tree.nodes());
  std::set<std::pair<std::size_t, std::uint32_t>> edges;
  for (WordId word = 0; word < counts.size(); ++word) {
    REQUIRE(tree.path(word).front().node() == 0);
    for (const Branch branch : tree.path(word)) {
      traffic.at(branch.node()) += counts[word];
      edges.emplace(branch.node(), branch.side());
    }
  }
  CHECK(traffic == merged);
  CHECK(edges.size() == 2 * tree.nodes());
}

}  // namespace slant::embed::test
