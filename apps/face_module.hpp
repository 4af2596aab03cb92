#pragma once

// What the program and its dlib module, libslant_dlib.so, know of each other. Only `images faces` loads the module, so
// no other command waits for dlib and its BLAS, or needs them.

#include <filesystem>
#include <memory>

#include "slant/images/face_finder.hpp"

#include "module_interface.hpp"

namespace slant::app {

struct FaceModels {
  std::filesystem::path landmarks = "/usr/share/dlib/shape_predictor_68_face_landmarks.dat";
  std::filesystem::path recognition{};  ///< Optional.
};

struct FaceModule {
  /// Throws `DataError` for a file that is not the model.
  std::unique_ptr<images::FaceFinder> (*open)(const FaceModels& models);
};

}  // namespace slant::app

/// As `slant_module`.
extern "C" [[gnu::visibility("default")]] const slant::app::FaceModule* slant_face_module(const char** own_version);
