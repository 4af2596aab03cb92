#pragma once

// The pictures that the images report shows, as small JPEGs.

#include <cstddef>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "slant/run/image_explanations.hpp"
#include "slant/run/image_run_folder.hpp"

#include "image_backend.hpp"
#include "report_page.hpp"

namespace slant::app {

/// Collects the rows to show, and then embeds each once, as `picture/ROW` and `overlay/ROW`.
class ReportPictures {
 public:
  explicit ReportPictures(const run::ImageRunFolder& run) : run_(&run) {}

  /// What `pictureCard` in pages/images/pictures.js takes.
  [[nodiscard]] io::Json show(std::size_t row) {
    shown_.insert(row);
    const images::Item& item = run_->items()[row];
    return {{"row", row},
            {"id", item.id},
            {"outlet", item.outlet},
            {"label", item.label},
            {"kept", run_->kept(row) == row}};
  }

  /// The same, with the model's verdict and its overlay.
  [[nodiscard]] io::Json show_explained(std::size_t row) {
    explained_.insert(row);
    const std::size_t best = images::likeliest(run_->probabilities().row(row));
    io::Json card = show(row);
    card.update({{"predicted", run_->classes().names[best]},
                 {"probability", run_->probabilities()(row, best)},
                 {"split", name_of(run_->split().parts[row])}});
    return card;
  }

  /// A picture that has moved since the run leaves a gap in the page, and a warning.
  void embed(ReportPage& page) const {
    const std::map<std::size_t, images::Explanation> explanations = explain(page.context());
    const std::vector<std::size_t> rows(shown_.begin(), shown_.end());
    std::vector<std::string> plain(rows.size()), tinted(rows.size());
    page.context().cpu.for_each(rows.size(), [&](std::size_t i, std::size_t /*worker*/) {
      Picture picture;
      try {
        picture = run::shrunk_to(io::read_picture(run_->file(rows[i])), longest_side);
      } catch (const DataError&) {
        return;
      }
      plain[i] = jpeg(picture);
      const auto found = explanations.find(rows[i]);
      if (found != explanations.end() && found->second.evidence == images::Evidence::positive)
        tinted[i] = jpeg(images::overlay(picture, found->second));
    });
    io::Json evidence = io::Json::object();
    for (const auto& [row, explanation] : explanations) evidence[message(row)] = name_of(explanation.evidence);
    page.add_text("evidence.json", io::json_text(evidence));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!plain[i].empty()) page.add_picture(message("picture/", rows[i]), std::as_bytes(std::span(plain[i])));
      if (!tinted[i].empty()) page.add_picture(message("overlay/", rows[i]), std::as_bytes(std::span(tinted[i])));
    }
    if (const auto lost = std::ranges::find(plain, ""); lost != plain.end())
      page.context().warn(message("the report lacks ", std::ranges::count(plain, ""),
                                  " pictures that can no longer be read, such as ",
                                  run_->file(rows[static_cast<std::size_t>(lost - plain.begin())])));
  }

 private:
  static constexpr std::size_t longest_side = 320;

  static std::string jpeg(const Picture& picture) {
    std::ostringstream stream;
    io::write_jpeg(stream, picture, 72);
    return std::move(stream).str();
  }

  [[nodiscard]] std::map<std::size_t, images::Explanation> explain(const run::Context& context) const {
    const auto backend = image_backend(context);
    const run::LoadedImageModel model = run::load_image_model(*backend, run_->folder(), explained_.size());
    images::Explainer explainer(*model.network);
    const std::vector<std::size_t> rows(explained_.begin(), explained_.end());
    std::map<std::size_t, images::Explanation> explanations;
    run::decode_blocks(context,
                       {rows.size(),
                        {model.network->spec().picture_side},
                        "drawing the report's overlays",
                        [&](std::size_t i) { return run_->file(rows[i]); },
                        [](std::size_t, std::string_view) {}},
                       [&](const run::DecodedBlock& block) {
                         for (std::size_t i = 0; images::Explanation& it : explainer.explain(block.batch()))
                           explanations[rows[block.rows[i++]]] = std::move(it);
                       });
    return explanations;
  }

  const run::ImageRunFolder* run_;
  std::set<std::size_t> shown_, explained_;
};

}  // namespace slant::app
