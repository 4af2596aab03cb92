#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "slant/run/image_prediction.hpp"

#include "command.hpp"

namespace slant::app {

/// The pictures that a command applies a model to: files and folders, or a manifest.
struct PictureChoice {
  std::vector<std::filesystem::path> paths;
  std::filesystem::path manifest;

  void bind(Command& command, const std::string& manifest_help) {
    const Option named = command.option("pictures", paths, "Pictures, or folders of them");
    command.option("--manifest", manifest, manifest_help).excludes(named);
  }
  void check() const { require(!paths.empty() || !manifest.empty(), "name pictures, a folder or a --manifest"); }
  [[nodiscard]] std::vector<run::NamedPicture> list(const run::Context& context) const {
    return paths.empty() ? run::pictures_listed(context, manifest) : run::pictures_named(context, paths);
  }
};

}  // namespace slant::app
