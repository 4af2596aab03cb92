#pragma once

// The second half of an image study: the models of the paper's Table 1 and its ablations, trained and calibrated.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "slant/run/image_corpus.hpp"
#include "slant/run/image_trained_model.hpp"
#include "slant/run/text_model.hpp"
#include "slant/run/text_model_file.hpp"
#include "slant/text/sentences.hpp"

namespace slant::run {

/// What one training sees.
struct Variant {
  std::string name;
  std::string file_prefix{};  ///< Of its checkpoints. Never a user's text.
  std::size_t sentences = 0;  ///< Of each article; 0 for all.
  std::string left_out{};
};

/// Trains each model once, by way of the corpus's checkpoints.
class ImageModels {
 public:
  ImageModels(const Context& context, Output& output, images::Backend& backend, ImageCorpus& corpus,
              const ImageStudySettings& settings)
      : context_(&context), output_(&output), backend_(&backend), corpus_(&corpus), settings_(&settings) {
    const std::vector<std::size_t> training = corpus.split().rows(images::Part::train);
    has_text_ = std::ranges::any_of(training, [&](std::size_t row) { return corpus.items()[row].article != 0; });
    require(has_text_ || settings.sentences.empty(), "no training picture has a text to take sentences from");
    if (!has_text_) context.warn("no training picture has a text, so there is no two-stage model, only a plain one");
  }

  /// How many times a backbone is trained.
  [[nodiscard]] std::size_t trainings() const {
    if (settings_->quick) return 0;
    return (has_text_ && settings_->baseline ? 2 : 1) + settings_->sentences.size() + settings_->left_out.size();
  }

  void train() {
    add_majority();
    const bool guided = has_text_ && !settings_->quick;
    const std::vector<Variant> variants = ablations();
    // All that can refuse a setting comes before the hours of training.
    if (has_text_) vectors_ = text_vectors({});
    for (const Variant& variant : variants)
      if (guided) text_vectors(variant);
    if (guided && settings_->baseline) add_plain({"resnet", "resnet-"});
    saved_ = add_picture_model({guided ? "two_stage" : plain_name()}, true);
    for (const Variant& variant : variants) add_picture_model(variant, false);
  }

  [[nodiscard]] const std::vector<TrainedModel>& models() const { return models_; }
  /// The one that needs only pictures, and is saved for `predict`.
  [[nodiscard]] std::size_t saved() const { return saved_; }

  void publish() {
    const auto write = [&](std::string_view name, images::Weights weights) {
      const ImageModel model{std::move(weights), corpus_->classes().names, settings_->backbone.picture_side};
      output_->write(name, [&](std::ostream& stream) { write_image_model(stream, model); });
    };
    write(image_model_name, std::move(saved_weights_));
    if (!has_text_) return;
    write("fusion.safetensors", std::move(fusion_weights_));
    corpus_->checkpoints().publish(*output_, std::string(text_model_name), std::string(text_model_name));
    corpus_->checkpoints().publish(*output_, "vectors.npy", "vectors.npy");
    std::size_t zero = 0;
    for (std::size_t i = 0; i < vectors_.rows(); ++i)
      zero += std::ranges::all_of(vectors_.row(i), [](float value) { return value == 0; }) ? 1 : 0;
    output_->counts()["pictures_without_known_words"] = zero;
  }

 private:
  /// The rows of a task, and the task over them.
  struct Rows {
    std::vector<std::size_t> training, validation;
    std::span<const std::uint32_t> labels;
    [[nodiscard]] images::Task task(images::Examples examples) const {
      return {.examples = std::move(examples), .labels = labels, .training = training, .validation = validation};
    }
  };

  [[nodiscard]] std::size_t classes() const { return corpus_->classes().names.size(); }
  [[nodiscard]] std::string plain_name() const { return settings_->quick ? "frozen_resnet" : "resnet"; }

  [[nodiscard]] Rows rows_of(const Variant& variant) const {
    Rows rows{corpus_->split().rows(images::Part::train), corpus_->split().rows(images::Part::validation),
              corpus_->classes().of_item};
    if (variant.left_out.empty()) return rows;
    for (auto* part : {&rows.training, &rows.validation})
      std::erase_if(*part, [&](std::size_t row) { return corpus_->items()[row].outlet == variant.left_out; });
    return rows;
  }

  [[nodiscard]] std::vector<Variant> ablations() const {
    std::vector<Variant> variants;
    variants.reserve(settings_->sentences.size() + settings_->left_out.size());
    for (const std::size_t count : settings_->sentences)
      variants.push_back({message("first_", count, "_sentences"), message("sentences-", count, "-"), count});
    for (const std::string& outlet : settings_->left_out) {
      variants.push_back({"without " + outlet, message("without-", variants.size(), "-"), 0, outlet});
      const Rows rows = rows_of(variants.back());
      for (const auto* part : {&rows.training, &rows.validation})
        for (std::size_t c = 0; c < classes(); ++c)
          require<DataError>(std::ranges::count(images::labels_at(rows.labels, *part), c) > 0, "without '", outlet,
                             "', the class '", corpus_->classes().names[c], "' has no picture to train or validate on");
    }
    return variants;
  }

  /// Its messages name Doc2Vec's settings, which this command's options spell differently.
  [[nodiscard]] embed::Doc2Vec train_doc2vec(TextTrainer& trainer, const Variant& variant, std::size_t articles) const {
    const auto advise = [&](std::string_view text) {
      return message("Doc2Vec", variant.name.empty() ? "" : " for " + variant.name,
                     " (--min-count, --text-epochs, --text-window): ", text);
    };
    Context context = *context_;
    context.cpu = images::repeatable_if_small(context.cpu, articles);
    context.warning = [&](std::string_view text) { context_->warn(advise(text)); };
    try {
      return trainer.train(context);
    } catch (const DataError& error) {
      throw DataError(advise(error.what()));
    }
  }

  /// Doc2Vec learns from the training articles alone, and every article's vector is then inferred in the same way.
  MatrixView<const float> text_vectors(const Variant& variant) {
    const auto timer = output_->time("doc2vec");
    text::SentenceSplitter splitter;
    const auto text_of = [&](std::size_t row) {
      const std::string_view whole = corpus_->list().text(row);
      return variant.sentences == 0 ? whole : splitter.first(whole, variant.sentences);
    };
    Checkpoints& checkpoints = corpus_->checkpoints();
    const std::string model_name = variant.file_prefix + std::string(text_model_name);
    checkpoints.file(model_name, [&](std::ostream& stream) {
      TextTrainer trainer(settings_->doc2vec, output_->folder());
      std::unordered_set<std::uint64_t> articles{0};
      for (const std::size_t row : rows_of(variant).training)
        if (articles.insert(corpus_->items()[row].article).second) trainer.add(text_of(row));
      write_text_model(stream, train_doc2vec(trainer, variant, articles.size()), corpus_->list().texts().boilerplate());
    });
    const std::size_t count = corpus_->size();
    const auto write_vectors = [&](std::ostream& stream) {
      const embed::Doc2Vec model = load_text_model(checkpoints.path(model_name));
      std::size_t bytes = 0;
      for (std::size_t row = 0; row < count; ++row) bytes += text_of(row).size();
      TextInferrer inferrer(*context_, model, bytes / TextInferrer::bytes_per_word);
      for (std::size_t row = 0; row < count;) {
        std::vector<std::string_view> texts;
        while (row < count && texts.size() < inferrer.batch_size()) texts.push_back(text_of(row++));
        Matrix<float> vectors(texts.size(), model.dimensions());
        inferrer.infer(texts, vectors.view());
        io::write_npy_rows(stream, vectors.view());
        report(context_->progress, {"inferring text vectors", row, count});
      }
    };
    return checkpoints.matrix(variant.file_prefix + "vectors.npy", count, settings_->doc2vec.dimensions, write_vectors);
  }

  void add_majority() {
    std::vector<double> counts(classes());
    for (const std::size_t row : rows_of({}).training) ++counts[corpus_->classes().of_item[row]];
    TrainedModel model{"majority", Matrix<double>(corpus_->size(), classes())};
    for (std::size_t row = 0; row < corpus_->size(); ++row) model.probabilities(row, images::likeliest(counts)) = 1;
    models_.push_back(std::move(model));
  }

  /// Scores every picture with a network that takes features, and returns its weights with calibration folded in.
  images::Weights add_scored(const Variant& variant, const images::TrainedHead& head,
                             const images::Examples& examples) {
    auto [model, weights] = calibrated(variant.name, head, rows_of(variant).task(examples), corpus_->size());
    model.left_out = variant.left_out;
    models_.push_back(std::move(model));
    return std::move(weights);
  }

  [[nodiscard]] images::NetworkSpec head_spec(std::size_t side_features) const {
    return {.given_features = corpus_->features().cols(), .side_features = side_features, .outputs = classes()};
  }

  /// A backbone, the features that it gives, and the head that was trained with it.
  struct Tuned {
    images::Weights weights;
    MatrixView<const float> features;
    images::TrainedHead head;
  };

  Tuned tune(const Variant& variant, MatrixView<const float> side) {
    const std::string title = side.cols() > 0 ? variant.name + ", stage 1" : variant.name;
    const auto timer = output_->time("training " + title);
    const auto network = corpus_->backbone().network(*backend_, classes(), side.cols());
    const Rows rows = rows_of(variant);
    Checkpoints& checkpoints = corpus_->checkpoints();
    images::History history =
        checkpoints.train(variant.file_prefix + "training", title, *network,
                          rows.task({corpus_->pictures(), {}, images::source_of(side)}), settings_->training);
    Tuned tuned{network->weights(),
                stored_features(*context_, checkpoints, variant.file_prefix + "tuned.npy", *network,
                                corpus_->pictures(), corpus_->size()),
                {backend_->network(head_spec(side.cols()), 0), std::move(history)}};
    tuned.head.network->load(tuned.weights);
    return tuned;
  }

  images::TrainedHead train_head(const Variant& variant, const images::Examples& examples, std::size_t side_features) {
    const auto timer = output_->time("training on frozen features");
    images::TrainingOptions options = images::head_training;
    options.seed = context_->seed;
    return images::train_head(*backend_, head_spec(side_features), rows_of(variant).task(examples), options,
                              {variant.name + ", last layer", context_->progress});
  }

  images::Weights add_plain(const Variant& variant) {
    Tuned tuned = tune(variant, {});
    images::Weights weights = add_scored(variant, tuned.head, {.features = images::source_of(tuned.features)});
    models_.back().frozen = false;
    weights.merge(tuned.weights);
    return weights;
  }

  /// The upper bound, which reads the text at test time, and the same network with its text weights zeroed.
  void add_text_models(images::TrainedHead head, MatrixView<const float> features) {
    images::Examples examples{{}, images::source_of(features), images::source_of(vectors_)};
    fusion_weights_ = add_scored({"image_and_text"}, head, examples);
    models_.back().frozen = settings_->quick;
    examples.side_features = [](std::size_t /*row*/, std::span<float> values) { std::ranges::fill(values, 0.0F); };
    head.history = {};
    add_scored({"text_zeroed"}, head, examples);
  }

  /// The model that labels a picture alone: both stages where text can guide a backbone. Returns its place.
  std::size_t add_picture_model(const Variant& variant, bool main) {
    const std::size_t place = models_.size();
    images::Weights weights;
    if (!has_text_ && !settings_->quick) {
      weights = add_plain(variant);
    } else {
      Tuned tuned = settings_->quick ? Tuned{corpus_->backbone().network(*backend_)->weights(), corpus_->features(), {}}
                                     : tune(variant, main ? vectors_ : text_vectors(variant));
      const images::Examples examples{{}, images::source_of(tuned.features), images::source_of(vectors_)};
      weights = add_scored(variant, train_head(variant, examples, 0), examples);
      std::erase_if(tuned.weights, [](const auto& entry) { return images::in_head(entry.first); });
      weights.merge(tuned.weights);
      if (main && has_text_)
        add_text_models(
            settings_->quick ? train_head({"image_and_text"}, examples, vectors_.cols()) : std::move(tuned.head),
            tuned.features);
    }
    if (main) saved_weights_ = std::move(weights);
    return place;
  }

  const Context* context_;
  Output* output_;
  images::Backend* backend_;
  ImageCorpus* corpus_;
  const ImageStudySettings* settings_;
  bool has_text_ = false;
  MatrixView<const float> vectors_;
  std::vector<TrainedModel> models_;
  std::size_t saved_ = 0;
  images::Weights saved_weights_, fusion_weights_;
};

}  // namespace slant::run
