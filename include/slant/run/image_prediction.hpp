#pragma once

// `images predict`: labels for new pictures, one by one or pooled.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "slant/images/calibration.hpp"
#include "slant/run/image_model_file.hpp"
#include "slant/run/score_table.hpp"

namespace slant::run {

struct NamedPicture {
  std::filesystem::path file;
  std::string outlet{};
};

/// Files as they are, and the pictures below folders.
[[nodiscard]] inline std::vector<NamedPicture> pictures_named(const Context& context,
                                                              const std::vector<std::filesystem::path>& paths) {
  std::vector<NamedPicture> pictures;
  for (const std::filesystem::path& path : paths) {
    if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) {
      pictures.push_back({path});
      continue;
    }
    const std::size_t before = pictures.size();
    std::vector<std::filesystem::path> others;
    for (const std::filesystem::path& file : io::files_below(path)) {
      if (io::has_picture_extension(file))
        pictures.push_back({file});
      else if (ascii::lower(file.extension().string()) != ".txt")
        others.push_back(file);
    }
    if (pictures.size() == before) context.warn(path.string() + " holds no picture");
    if (!others.empty())
      context.warn(
          message("passed over ", others.size(), " files not named as pictures, such as ", others.front().string()));
  }
  return pictures;
}

/// The pictures of a manifest, with their outlets.
[[nodiscard]] inline std::vector<NamedPicture> pictures_listed(const Context& context,
                                                               const std::filesystem::path& manifest) {
  io::RecordReader reader(manifest, {{"image"}, {"outlet"}},
                          [&](std::string_view file, std::size_t record, std::string_view reason) {
                            context.warn(message(file, ", record ", record, ": ", reason));
                          });
  std::vector<NamedPicture> pictures;
  Spellings outlets;
  while (reader.next())
    pictures.push_back(
        {locate_picture(manifest, std::string(reader.field("image"))), outlets.of(reader.key("outlet"))});
  return pictures;
}

enum class Pooling : std::uint8_t { none, folder, outlet };

/// Prints CSV. A picture that cannot be read gets a warning and no row; if none can, it throws `DataError`.
inline void predict_images(const Context& context, const LoadedImageModel& model,
                           std::span<const NamedPicture> pictures, Pooling pooling, std::ostream& stream) {
  require<DataError>(
      pooling != Pooling::outlet || std::ranges::any_of(pictures, [](const auto& it) { return !it.outlet.empty(); }),
      "no picture has an outlet to pool by; name them in a manifest, or pool by folder");
  std::map<std::string, images::ScorePool> pools;
  std::set<std::pair<std::string, std::uint64_t>> pooled;
  std::size_t read = 0;
  const Decoding job{pictures.size(), model.network->spec().picture_side, "labelling pictures",
                     [&](std::size_t row) { return pictures[row].file; },
                     [&](std::size_t row, std::string_view reason) {
                       context.warn(message(pictures[row].file.string(), ": ", reason));
                     }};
  decode_blocks(context, job, [&](const DecodedBlock& block) {
    const Matrix<double> probabilities = images::probabilities_of(model.network->logits(block.batch()));
    io::CsvWriter table(stream);
    if (pooling == Pooling::none && read == 0) table.row("image", "label", "probability");
    read += block.rows.size();
    for (std::size_t i = 0; i < block.rows.size(); ++i) {
      const NamedPicture& picture = pictures[block.rows[i]];
      if (pooling == Pooling::none) {
        const std::size_t label = images::likeliest(probabilities.row(i));
        table.row(picture.file.string(), model.classes[label], static_cast<float>(probabilities(i, label)));
        continue;
      }
      const std::string name = pooling == Pooling::outlet ? picture.outlet : picture.file.parent_path().string();
      // A logo that is run a hundred times is one piece of evidence.
      if (pooled.emplace(name, hash_bytes(std::as_bytes(block.picture(i)))).second)
        pools[name].add(probabilities.row(i));
    }
  });
  require<DataError>(read > 0, pictures.empty() ? "there is no picture to label" : "none of the pictures can be read");
  if (pooling == Pooling::none) return;
  ScoreTable table(
      stream, {pooling == Pooling::outlet ? "outlet" : "folder", "pictures", "label", "probability", "low", "high"},
      model.classes);
  for (const auto& [name, pool] : pools) table.row(pool.score(), name);
}

}  // namespace slant::run
