#pragma once

#include "slant/run/image_estimate.hpp"
#include "slant/run/image_models.hpp"
#include "slant/run/image_tables.hpp"

namespace slant::run {

/// `images run`. If the progress callback stops it by throwing, the same call later goes on from a checkpoint in the
/// output folder. Results are written only once all training has ended.
inline void run_image_study(const Context& context, Output& output, images::Backend& backend,
                            ImageStudySettings settings) {
  settings.check();
  settings.duplicates.seed = settings.split.seed = settings.doc2vec.seed = settings.training.seed = context.seed;
  note_options(output, settings);
  ImageCorpus corpus(context, output, backend, settings);
  // An input that a result would overwrite must stop the run now, not after the training.
  for (const char* name :
       {"model.safetensors", "predictions.csv", "images.csv", "groups.csv", "training.csv", "boilerplate.csv"})
    static_cast<void>(output.path(name));

  ImageModels models(context, output, backend, corpus, settings);
  const TrainingLoad load{models.trainings(), corpus.split().rows(images::Part::train).size(),
                          corpus.split().rows(images::Part::validation).size()};
  if (load.trainings > 0) {
    const auto spare = corpus.backbone().network(backend, corpus.classes().names.size(), settings.doc2vec.dimensions);
    require_memory(*spare, std::min(settings.training.batch, load.training_pictures));
    tell_estimate(context, *spare, settings.training, load);
  }
  output.options()["patience"] = settings.training.patience_for(load.training_pictures);
  models.train();

  const auto timer = output.time("results");
  output.options()["manifest"] = std::filesystem::absolute(settings.input.manifest).string();
  corpus.publish(output);
  models.publish();
  ImageTables tables(context, output, {corpus.items(), &corpus.classes(), &corpus.split()}, models.models(),
                     models.saved());
  tables.write_comparison();
  tables.write_details();
  corpus.checkpoints().remove();
}

}  // namespace slant::run
