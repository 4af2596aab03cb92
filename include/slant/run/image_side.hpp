#pragma once

// `images side`: a user's own vector for each picture, as side features.

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "slant/run/image_baseline.hpp"
#include "slant/run/image_side_table.hpp"

namespace slant::run {

/// `columns` may be empty, for all that hold numbers.
inline void study_side_baseline(BaselineStudy& study, const std::filesystem::path& file,
                                const std::vector<std::string>& columns = {}) {
  const ImageRunFolder& run = study.run();
  Output& output = study.output();
  output.add_input("features", file);
  const NumberTable numbers(study.context(), file, columns, output.folder(), output.on_skip());
  std::vector<NamedPicture> pictures;
  pictures.reserve(run.size());
  for (std::size_t row = 0; row < run.size(); ++row)
    pictures.push_back({study.articles().file(row), {}, run.items()[row].id});
  SideTable table(numbers, pictures);
  for (const NumberTable::Key& key : table.unmatched())
    output.skip(file.string(), key.record,
                "the run has no picture '" + (key.id.empty() ? key.image.string() : key.id) + "'");

  BaselineModel model;
  model.columns = numbers.names();
  model.means = table.means_over(run.split().rows(images::Part::train));
  std::vector<std::size_t> used = images::all_rows(run.size());
  std::erase_if(used, [&](std::size_t row) { return run.split().parts[row] > images::Part::unseen; });
  output.counts()["pictures_with_blanks"] = table.fill_blanks(study.context(), model.means, used, pictures);
  output.figures()["columns"] = model.columns;
  study.finish({.values = table.values(), .width = numbers.width(), .one_scale = false}, model);
}

}  // namespace slant::run
