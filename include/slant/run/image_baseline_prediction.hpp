#pragma once

// `images predict` with a baseline, which first finds the new pictures' side features.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "slant/images/label_prediction.hpp"
#include "slant/run/image_baseline_file.hpp"
#include "slant/run/image_baseline_folders.hpp"
#include "slant/run/image_prediction.hpp"
#include "slant/run/image_readings.hpp"
#include "slant/run/image_side_table.hpp"

namespace slant::run {

/// What a baseline may need beside the pictures.
struct BaselineInputs {
  std::filesystem::path features{};     ///< For `side`.
  images::TextRecogniser recogniser{};  ///< For `ocr`.
};

/// A baseline's verdicts on the pictures that can be read.
class BaselinePrediction {
 public:
  BaselinePrediction(const Context& context, images::Backend& backend, const BaselineModel& model,
                     std::span<const NamedPicture> pictures, const BaselineInputs& inputs)
      : context_(&context), backend_(&backend), model_(&model), pictures_(pictures) {
    const images::NetworkSpec spec{.backbone = nn::resnet_options_of(model.fusion.weights),
                                   .picture_side = model.fusion.picture_side};
    const Matrix<float> given = model.kind == "side" ? given_features(inputs.features) : Matrix<float>();
    const bool own_backbone =
        !std::ranges::all_of(model.predictor, [](const auto& it) { return images::in_head(it.first); });
    backend.expect(spec, static_cast<double>(pictures.size()) * (own_backbone ? 2 : 1));
    const auto describe = [&](const images::Weights& weights) {
      auto network = backend.network(spec, 0);
      network->load_backbone(weights);
      return network;
    };
    const std::filesystem::path scratch = std::filesystem::temp_directory_path();
    backbone_ = describe(model.fusion.weights);
    described_ = std::make_unique<DescribedPictures>(*backbone_, scratch, pictures.size());
    const auto predictor = own_backbone ? describe(model.predictor) : nullptr;
    std::optional<DescribedPictures> for_predictor;
    if (predictor) for_predictor.emplace(*predictor, scratch, pictures.size());
    detail::decode_named(context, blocks_for(*backbone_, true), pictures, [&](const DecodedBlock& block) {
      described_->add(block);
      if (for_predictor) for_predictor->add(block);
    });
    described_->finish();
    if (for_predictor) for_predictor->finish();
    features_ = described_->features();

    const std::vector<std::size_t> all = images::all_rows(features_.rows());
    side_ = Matrix<float>(all.size(), model.side_features());
    if (model.kind == "side")
      for (const std::size_t i : all) std::ranges::copy(given.row(described_->rows()[i]), side_.row(i).begin());
    else if (model.kind == "ocr")
      read_text(inputs.recogniser);
    else
      side_ = images::label_scores(
          *head(model.predictor, 0, side_.cols()),
          {.features = images::source_of(for_predictor ? for_predictor->features() : features_)}, all);
    probabilities_ = images::probabilities_of(
        images::logits_of(*head(model.fusion.weights, side_.cols(), model.fusion.classes.size()),
                          {{}, images::source_of(features_), images::source_of(side_)}, all));
  }

  /// A CSV row for each picture, which ends in the text that was read or in the predictor's scores.
  void print(std::ostream& stream) const {
    io::CsvWriter table(stream);
    const std::size_t scores = model_->predictor.empty() ? 0 : model_->columns.size();
    for (const char* name : {"image", "label", "probability"}) table.cell(name);
    if (!texts_.empty()) table.cell("text");
    for (std::size_t j = 0; j < scores; ++j) table.cell(score_column(model_->columns[j]));
    table.end_row();
    for (std::size_t i = 0; i < probabilities_.rows(); ++i) {
      const std::size_t label = images::likeliest(probabilities_.row(i));
      table.cell(file(i).string());
      table.cell(model_->fusion.classes[label]);
      table.cell(static_cast<float>(probabilities_(i, label)));
      if (!texts_.empty()) table.cell(texts_[i]);
      for (std::size_t j = 0; j < scores; ++j) table.cell(side_(i, j));
      table.end_row();
    }
  }

  void print_pooled(Pooling pooling, std::ostream& stream) const {
    print_pools(*context_, *backend_, pictures_, *described_, probabilities_, model_->fusion.classes, pooling, stream);
  }

 private:
  [[nodiscard]] const std::filesystem::path& file(std::size_t i) const { return pictures_[described_->rows()[i]].file; }

  [[nodiscard]] std::unique_ptr<images::Network> head(const images::Weights& weights, std::size_t side_features,
                                                      std::size_t outputs) const {
    auto network =
        backend_->network({.given_features = features_.cols(), .side_features = side_features, .outputs = outputs}, 0);
    network->load(weights);
    return network;
  }

  [[nodiscard]] Matrix<float> given_features(const std::filesystem::path& path) const {
    require(!path.empty(), "this model needs the pictures' side features; name their file with --features");
    const NumberTable numbers(*context_, path, model_->columns, std::filesystem::temp_directory_path(),
                              warn_of_skips(*context_));
    require<DataError>(numbers.width() == model_->side_features(), path.string(), " has ", numbers.width(),
                       " values for each picture, and the model was trained on ", model_->side_features());
    SideTable table(numbers, pictures_);
    table.fill_blanks(*context_, model_->means, images::all_rows(pictures_.size()), pictures_);
    Matrix<float> values(pictures_.size(), numbers.width());
    for (std::size_t row = 0; row < values.rows(); ++row) table.values()(row, values.row(row));
    return values;
  }

  void read_text(const images::TextRecogniser& recogniser) {
    PictureReadings readings(recogniser);
    readings.read(*context_, {side_.rows(), [&](std::size_t i) { return file(i); },
                              [&](std::size_t i, std::string_view reason) {
                                context_->warn(message(file(i).string(), " is labelled without its text: ", reason));
                              }});
    const images::PictureText corrector(model_->lexicon, model_->least_confidence);
    for (std::size_t i = 0; i < side_.rows(); ++i) {
      const std::vector<images::CorrectedWord> words = corrector.correct(readings[i]);
      corrector.average(words, side_.row(i));
      texts_.push_back(corrector.spelt(words));
    }
  }

  const Context* context_;
  images::Backend* backend_;
  const BaselineModel* model_;
  std::span<const NamedPicture> pictures_;
  std::unique_ptr<images::Network> backbone_;
  std::unique_ptr<DescribedPictures> described_;
  MatrixView<const float> features_;
  Matrix<float> side_;
  std::vector<std::string> texts_;
  Matrix<double> probabilities_;
};

}  // namespace slant::run
