#pragma once

// The runs behind `slant text`: articles in, a vector for each out.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/io/npy.hpp"
#include "slant/io/outlet_name.hpp"
#include "slant/io/records.hpp"
#include "slant/run/output.hpp"
#include "slant/run/text_model.hpp"
#include "slant/run/text_model_file.hpp"
#include "slant/run/text_spool.hpp"

namespace slant::run {

namespace detail {

inline constexpr std::string_view text_vectors_name = "vectors.npy", documents_name = "documents.csv";

/// Passes each article's outlet and text to `take`, and returns their ids.
template <class Take>
std::vector<std::string> read_texts(const Context& context, Output& output, const std::filesystem::path& articles,
                                    const Take& take) {
  output.add_input("articles", articles);
  for (const std::string_view name : {text_vectors_name, documents_name}) (void)output.path(name);
  const auto timer = output.time("read");
  std::vector<std::string> ids;
  io::RecordReader reader(articles, io::text_fields(), output.on_skip());
  while (reader.next()) {
    ids.emplace_back(reader.field("id"));
    take(reader.key("outlet"), reader.field("text"));
    if (ids.size() % 64 == 0) report(context.progress, reader.progress("Reading articles"));
  }
  require<DataError>(!ids.empty(), articles.string(), " has no article with an id and a text among its ",
                     reader.count(), " records");

  std::vector<std::string_view> sorted(ids.begin(), ids.end());
  std::ranges::sort(sorted);
  if (const auto repeated = std::ranges::adjacent_find(sorted); repeated != sorted.end())
    context.warn(message("some articles share an id, such as '", *repeated, "'; each keeps a row of its own"));
  return ids;
}

/// Infers and writes a batch at a time, so that the vectors are never all in memory.
inline void write_text_vectors(const Context& context, Output& output, const embed::Doc2Vec& model,
                               const embed::Corpus& corpus, std::span<const std::string> ids) {
  const auto timer = output.time("infer");
  io::AtomicFile vectors = output.open(text_vectors_name), documents = output.open(documents_name);
  io::write_npy_header<float>(vectors.stream(), corpus.size(), model.dimensions());
  io::CsvWriter table(documents.stream(), {"id", "known_words"});
  TextInferrer inferrer(context, model, corpus.tokens().size());
  Matrix<float> batch(std::min(corpus.size(), inferrer.batch_size()), model.dimensions());
  std::size_t empty = 0;
  for (std::size_t first = 0; first < corpus.size(); first += batch.rows()) {
    const std::size_t count = std::min(batch.rows(), corpus.size() - first);
    inferrer.infer(corpus.slice(first, count), batch.view().slice(0, count));
    io::write_npy_rows(vectors.stream(), batch.view().slice(0, count));
    for (std::size_t i = first; i < first + count; ++i) {
      table.row(ids[i], corpus[i].size());
      if (corpus[i].empty()) ++empty;
    }
    report(context.progress, {"Inferring text vectors", first + count, corpus.size()});
  }
  vectors.commit();
  documents.commit();

  output.counts()["documents"] = corpus.size();
  output.counts()["documents_without_known_words"] = empty;
  output.counts()["known_words"] = corpus.tokens().size();
  output.counts()["vocabulary"] = model.vocabulary().size();
  if (empty > 0)
    context.warn(message(empty, " of ", corpus.size(), " articles have no word that the model knows (min_count is ",
                         model.options().min_count, "); their vectors are zero, and their known_words is 0 in ",
                         documents_name));
}

}  // namespace detail

/// Writes `doc2vec.safetensors`, `vectors.npy`, `documents.csv` and `boilerplate.csv`. The vectors are inferred, as any
/// other text's are.
inline void train_text(const Context& context, Output& output, const std::filesystem::path& articles,
                       const embed::Doc2VecOptions& options, bool keep_boilerplate = false) {
  TextTrainer trainer(options, output.folder());
  TextSpool texts(output.folder());
  const auto ids = detail::read_texts(context, output, articles, [&](std::string_view outlet, std::string_view text) {
    texts.add(io::outlet_name(outlet), text);
  });
  for (const std::string_view name : {text_model_name, boilerplate_name}) (void)output.path(name);
  auto preparing = output.time("prepare");
  texts.close();
  if (!keep_boilerplate) texts.remove_boilerplate(context.progress);
  std::size_t words = 0;
  for (std::size_t i = 0; i < texts.size(); ++i) words += trainer.add(texts.text(i));
  preparing.stop();
  output.counts()["words"] = words;
  output.options()["keep_boilerplate"] = keep_boilerplate;
  auto timer = output.time("train");
  const embed::Doc2Vec model = trainer.train(context);
  timer.stop();
  embed::for_each_option(model.options(), [&](const char* name, auto value) { output.options()[name] = value; });
  save_text_model(output, model, texts.boilerplate());
  texts.publish(output);
  detail::write_text_vectors(context, output, model, trainer.corpus(), ids);
}

/// Writes `vectors.npy` and `documents.csv` with a saved model.
inline void infer_text(const Context& context, Output& output, const std::filesystem::path& articles,
                       const std::filesystem::path& saved_model) {
  const embed::Doc2Vec model = load_text_model(saved_model);
  std::error_code ignored;
  require(!std::filesystem::equivalent(output.path(text_model_name), text_model_path(saved_model), ignored),
          "writing into the model's folder would replace the results of its training; choose another output folder");
  output.add_input("model", text_model_path(saved_model));
  io::ScratchArray<embed::WordId> tokens(output.folder());
  std::vector<std::size_t> ends;
  text::Boilerplate boilerplate = load_boilerplate(saved_model);
  const auto ids =
      detail::read_texts(context, output, articles, [&](std::string_view /*outlet*/, std::string_view text) {
        tokens.append(known_words(model.vocabulary(), boilerplate.strip(text)));
        ends.push_back(tokens.size());
      });
  require<DataError>(tokens.size() > 0, "the model knows no word of the articles in ", articles.string());
  count_boilerplate(output, boilerplate);
  detail::write_text_vectors(context, output, model, {tokens.map(), ends}, ids);
}

}  // namespace slant::run
