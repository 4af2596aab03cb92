#include <numeric>
#include <sstream>

#include "slant/cuda/embed.cuh"

#include "embed/planted.hpp"
#include "support/catch.hpp"

namespace slant::embed::test {
namespace {

double difference(MatrixView<const float> found, MatrixView<const float> expected) {
  double error = 0, size = 0;
  for (std::size_t i = 0; i < expected.rows(); ++i) {
    for (std::size_t j = 0; j < expected.cols(); ++j) {
      error += std::pow(double{found(i, j)} - expected(i, j), 2);
      size += std::pow(expected(i, j), 2);
    }
  }
  return error == 0 ? 0 : std::sqrt(error / size);
}

double difference(const TrainedDoc2Vec& found, const TrainedDoc2Vec& expected) {
  return difference(found.model.words().view(), expected.model.words().view()) +
         difference(found.model.nodes().view(), expected.model.nodes().view()) +
         difference(found.documents.view(), expected.documents.view());
}

Texts random_texts(std::initializer_list<std::size_t> lengths, std::size_t words, Random& random) {
  Texts texts;
  for (const std::size_t length : lengths) {
    Tokens text(length);
    for (WordId& word : text) word = static_cast<WordId>(random.below(words));
    texts.add(text);
  }
  return texts;
}

Doc2Vec random_model(const Doc2VecOptions& options, double node_length, Random& random) {
  return {options, skewed_vocabulary(60), random_table(60, options.dimensions, 3, random),
          random_table(59, options.dimensions, node_length, random)};
}

Matrix<float> inferred_rows(cuda::Doc2VecInferrer& inferrer, const Corpus& corpus, std::size_t dimensions) {
  Matrix<float> vectors(corpus.size(), dimensions);
  std::ranges::fill(vectors.values(), NAN);
  inferrer.infer(corpus, vectors.view());
  return vectors;
}

__global__ void find_row(cuda::doc2vec::RowsView rows, std::size_t row, std::ptrdiff_t* quads) {
  *quads = rows[row] - rows[0];
}

}  // namespace

TEST_CASE("one document at a time, the GPU trains the model that one thread trains", "[embed]") {
  // Each layout of the kernel, and each number of threads to a node.
  const auto [dimensions, window] =
      GENERATE(table<std::size_t, std::size_t>({{1, 1}, {50, 3}, {200, 20}, {201, 1000}, {515, 2}, {1030, 4}}));
  CAPTURE(dimensions, window);
  Random random(dimensions);
  const Texts texts = random_texts({0, 1, 2, 70, 0, 0, 33, 0}, 30, random);
  const Doc2VecOptions options{
      .dimensions = dimensions, .window = window, .epochs = 2, .learning_rate = 0.1, .seed = 5};
  const Vocabulary vocabulary = skewed_vocabulary(30);  // Paths of up to two groups.
  const cuda::Gpu gpu;
  const TrainedDoc2Vec found =
      cuda::train_doc2vec(gpu, options, vocabulary, texts.corpus(), {}, {.documents_at_once = 1});
  CHECK(difference(found, train_doc2vec(Cpu(1), options, vocabulary, texts.corpus())) < 1e-4);
  CHECK(found.model.options() == options);
}

TEST_CASE("a corpus that streams through the GPU trains the same model", "[embed]") {
  Random random(2);
  const Texts texts = random_texts({40, 0, 25, 60, 3, 0, 31, 50}, 30, random);
  const Doc2VecOptions options{.dimensions = 6, .window = 2, .epochs = 3};
  // With a shard for each task, the shards come in the order of the CPU's batches.
  const TrainedDoc2Vec found = cuda::train_doc2vec(cuda::Gpu(), options, skewed_vocabulary(30), texts.corpus(), {},
                                                   {.documents_at_once = 1, .corpus_bytes = 1});
  CHECK(difference(found, train_doc2vec(Cpu(1), options, skewed_vocabulary(30), texts.corpus())) < 1e-4);
}

TEST_CASE("tasks cover every token once, in pieces that a block can hold", "[embed]") {
  Random random(3);
  const Texts texts = random_texts({0, 5, 2048, 0, 2049, 7, 7, 100'000, 1, 0, 0}, 30, random);
  const Corpus corpus = texts.corpus();
  std::size_t reached = 0;
  for (const cuda::doc2vec::Shard& shard : cuda::doc2vec::make_shards(corpus, 16, GENERATE(1, 30'000, 1 << 30))) {
    CHECK(shard.first_token == reached);
    for (const cuda::doc2vec::Task& task : shard.tasks) {
      CHECK(task.begin == std::exchange(reached, task.end));
      for (std::size_t i = task.document; corpus.start(i) < task.end; ++i)
        CHECK(std::min(task.end, corpus.start(i + 1)) - std::max(task.begin, corpus.start(i)) <=
              cuda::doc2vec::longest_piece);
      CHECK(corpus.start(task.document) <= task.begin);
    }
    CHECK(shard.first_token + shard.tokens == reached);
    CHECK(corpus.start(shard.first_document + shard.documents) >= reached);
  }
  CHECK(reached == texts.tokens.size());
}

TEST_CASE("training on the GPU refuses settings that cannot learn", "[embed]") {
  const cuda::Gpu gpu;
  Random random(4);
  const Texts texts = random_texts({300}, 30, random);
  const auto train = [&](const Doc2VecOptions& options, std::size_t words) {
    return cuda::train_doc2vec(gpu, options, skewed_vocabulary(words), texts.corpus());
  };
  CHECK_THROWS_WITH(train({.epochs = 0}, 30), ContainsSubstring("epochs"));
  CHECK_THROWS_WITH(train({}, 10), ContainsSubstring("outside the vocabulary"));
  CHECK_THROWS_WITH(train({.dimensions = 8, .epochs = 2, .learning_rate = 1}, 30), ContainsSubstring("learning_rate"));
}

TEST_CASE("the GPU infers the CPU's vectors", "[embed]") {
  const auto [dimensions, window, node_length] =
      GENERATE(table<std::size_t, std::size_t, double>({{3, 1, 8}, {200, 20, 1}, {261, 1000, 1}, {1030, 3, 1}}));
  CAPTURE(dimensions, window, node_length);
  Random random(dimensions);
  const Doc2Vec model = random_model({.dimensions = dimensions, .window = window}, node_length, random);
  const Texts texts = random_texts({1, 0, dimensions > 200 ? 37U : 270U, 2}, 60, random);
  // A few steps, so that rounding cannot change where the two stop.
  const InferenceOptions options{.tolerance = 1e-6, .max_iterations = 3};
  Matrix<float> expected(4, dimensions), padded(4, dimensions + 3);
  const MatrixView<float> found(padded.values().data(), 4, dimensions, padded.cols());
  std::ranges::fill(padded.values(), NAN);
  infer(Cpu(1), model, texts.corpus(), expected.view(), options);
  const auto results = cuda::infer(cuda::Gpu(), model, texts.corpus(), found, options);
  for (std::size_t i = 0; i < 4; ++i) {
    CHECK(difference(found.slice(i, 1), expected.view().slice(i, 1)) < 1e-3);
    CHECK(results[i].tokens == texts.corpus()[i].size());
    CHECK(std::isnan(padded(i, dimensions)));
  }
  CHECK_FALSE(results[2].converged);
  CHECK(results[2].iterations == 3);
}

TEST_CASE("a text's vector on the GPU does not depend on its batch, earlier calls or saving", "[embed]") {
  Random random(6);
  const Doc2Vec model = random_model({.dimensions = 9, .window = 4}, 1, random);
  const Texts texts = random_texts({12, 40, 0, 3, 1, 7, 2, 5, 4, 1, 6, 2}, 60, random);
  const cuda::Gpu gpu;
  cuda::Doc2VecInferrer inferrer(gpu, model);
  const Matrix<float> together = inferred_rows(inferrer, texts.corpus(), 9);
  CHECK(difference(together, inferred_rows(Cpu(1), model, texts.corpus())) < 1e-3);
  const Texts first{{texts.corpus()[0].begin(), texts.corpus()[0].end()}, {12}};
  CHECK(std::ranges::equal(inferred_rows(inferrer, first.corpus(), 9).row(0), together.row(0)));

  std::ostringstream stream;
  model.save(stream);
  cuda::Doc2VecInferrer in_small_batches(gpu, Doc2Vec::load(std::as_bytes(std::span(stream.view()))), {}, 200);
  CHECK(inferred_rows(in_small_batches, texts.corpus(), 9) == together);
  CHECK(inferred_rows(inferrer, Texts().corpus(), 9).rows() == 0);
  CHECK_THROWS_AS(inferred_rows(inferrer, Texts{{60}, {1}}.corpus(), 9), InvalidArgument);
}

TEST_CASE("the GPU uses the words after the 10,000th", "[embed]") {
  // All but a few of the first words are thinned out, which keeps the test short.
  Random random(7);
  Texts texts;
  for (const WordId ending : {1, 2}) {
    Tokens text(10'000);
    text.resize(10'030, ending);
    texts.add(text);
  }
  Vocabulary vocabulary;
  for (const std::uint64_t count : {1'000'000'000, 1, 1}) vocabulary.add(message(vocabulary.size()), count);
  const Doc2VecOptions options{.dimensions = 4, .window = 2, .epochs = 2, .sample = 1e-6, .learning_rate = 0.5};
  const cuda::Gpu gpu;
  Progress last;
  const auto [model, documents] =
      cuda::train_doc2vec(gpu, options, vocabulary, texts.corpus(), [&](const Progress& progress) { last = progress; });
  CHECK(last.done == 2 * texts.tokens.size());
  CHECK(simd::dot_padded(model.nodes()[1], model.nodes()[1], 16) > 0);  // Only the endings pass it.

  const Doc2Vec frozen(options, vocabulary, random_table(3, 4, 1, random), random_table(2, 4, 1, random));
  Matrix<float> vector(1, 4);
  const Corpus first = texts.corpus().slice(0, 1);
  CHECK(cuda::infer(gpu, frozen, first, vector.view())[0].tokens == 10'030);
  CHECK(difference(vector, inferred_rows(Cpu(1), frozen, first)) < 1e-2);
}

TEST_CASE("blocks that train at once lose no step", "[embed]") {
  // At so low a rate the steps hardly affect one another, so their order does not matter.
  Random random(8);
  const Texts texts = random_texts({30, 9, 41, 17, 25, 33}, 30, random);
  const Doc2VecOptions options{
      .dimensions = 7, .window = 2, .epochs = 1, .learning_rate = 1e-5, .final_learning_rate = 1e-5};
  const TrainedDoc2Vec found =
      cuda::train_doc2vec(cuda::Gpu(), options, skewed_vocabulary(30), texts.corpus(), {}, {.documents_at_once = 4});
  CHECK(difference(found.model.nodes().view(),
                   train_doc2vec(Cpu(1), options, skewed_vocabulary(30), texts.corpus()).model.nodes().view()) < 1e-3);
}

TEST_CASE("the GPU finds row 11,000,000", "[embed]") {
  const cuda::Gpu gpu;
  const cuda::doc2vec::Rows rows(1, VectorTable::width_for(200));
  const cuda::Buffer<std::ptrdiff_t> quads(1);
  cuda::launch(gpu.stream(), find_row, {1, 1}, rows.view(), std::size_t{11'000'000}, quads.data());
  CHECK(quads.download(gpu)[0] == 572'000'000);
}

#ifdef __CUDACC__
TEST_CASE("the GPU's models are as good as one thread's", "[embed][large]") {
  const auto [planting, streamed] = GENERATE(table<Planting, bool>({{{200, 1000, 150}, false},
                                                                    {{3000, 3000, 150}, false},
                                                                    {{3000, 3000, 150}, true},
                                                                    {{1500, 3000, 40, 2.2}, false}}));
  CAPTURE(planting.documents, streamed);
  const Texts texts = planted_texts(planting, 1), held_out = planted_texts({600, planting.words, 600}, 2);
  const Doc2VecOptions options{.dimensions = 64, .window = 5, .epochs = planting.documents < 1000 ? 20U : 10U};
  const Vocabulary vocabulary = texts.vocabulary(planting.words);
  const TrainedDoc2Vec trained = cuda::train_doc2vec(cuda::Gpu(), options, vocabulary, texts.corpus(), {},
                                                     {.corpus_bytes = streamed ? texts.tokens.size() * 2 : 0});
  const Quality found = quality_of(Cpu(), trained, texts, held_out, planting.topics);
  const Quality expected =
      quality_of(Cpu(), train_doc2vec(Cpu(1), options, vocabulary, texts.corpus()), texts, held_out, planting.topics);
  INFO(found.text() << ", against " << expected.text());
  CHECK(found.as_good_as(expected));
}

TEST_CASE("training texts, inferred again on the GPU, find their own trained vectors", "[embed][large]") {
  const cuda::Gpu gpu;
  const Corpus corpus = topic_texts().corpus();
  const auto [model, documents] = cuda::train_doc2vec(gpu, {}, topic_texts().vocabulary(all_words), corpus);
  Matrix<float> vectors(corpus.size(), model.dimensions());
  cuda::infer(gpu, model, corpus, vectors.view());
  CHECK(share_found(Cpu(), vectors, documents.view(), std::equal_to()) >= 0.95);
}
#else
TEST_CASE("inference takes fewer texts at once on a small GPU, and a model too large is refused", "[embed]") {
  Random random(9);
  const Doc2Vec model = random_model({.dimensions = 4, .window = 2}, 1, random);
  const Texts texts = random_texts({60, 60, 60}, 60, random);
  const cuda::Gpu gpu;
  const std::size_t all = cuda::Gpu::free_memory();
  cuda::Doc2VecInferrer roomy(gpu, model), cramped(gpu, model);
  const Matrix<float> expected = inferred_rows(roomy, texts.corpus(), 4);
  const emulator::MemoryLimit limit(all - cuda::Gpu::free_memory() + 20'000);
  CHECK(inferred_rows(cramped, texts.corpus(), 4) == expected);
  CHECK_THROWS_AS(cuda::train_doc2vec(gpu, {}, skewed_vocabulary(60), texts.corpus()), DeviceMemoryError);
}
#endif

}  // namespace slant::embed::test
