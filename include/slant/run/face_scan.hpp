#pragma once

// Looks for faces in picture files, in parallel.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "slant/images/face_finder.hpp"
#include "slant/io/pictures.hpp"
#include "slant/run/context.hpp"

namespace slant::run {

struct FaceScan {
  std::size_t count = 0;
  std::string_view stage;
  std::function<std::filesystem::path(std::size_t)> file;  ///< Called concurrently.
  bool describe = false;
};

/// Hears a file's number, and its name with what is wrong.
using ScanFailure = std::function<void(std::size_t, const std::string&)>;

/// Hands on each file's faces, or its failure, in order.
inline void scan_faces(const Context& context, const images::FaceFinder& finder, const FaceScan& scan,
                       const std::function<void(std::size_t, const std::vector<images::FoundFace>&)>& sink,
                       const ScanFailure& on_failure) {
  const std::size_t chunk = 16 * context.cpu.threads();  // The threads wait for a chunk's slowest picture.
  for (std::size_t first = 0; first < scan.count; first += chunk) {
    report(context.progress, {scan.stage, first, scan.count});
    std::vector<std::vector<images::FoundFace>> faces(std::min(chunk, scan.count - first));
    std::vector<std::string> failures(faces.size());
    context.cpu.for_each(faces.size(), [&](std::size_t i, std::size_t /*worker*/) {
      const std::filesystem::path file = scan.file(first + i);
      try {
        faces[i] = finder.find(io::read_picture(file), scan.describe);
      } catch (const DataError& error) {
        failures[i] = message(file.string(), ": ", error.what());
      }
    });
    for (std::size_t i = 0; i < faces.size(); ++i) {
      if (failures[i].empty())
        sink(first + i, faces[i]);
      else
        on_failure(first + i, failures[i]);
    }
  }
  report(context.progress, {scan.stage, scan.count, scan.count});
}

/// The same for portraits: a picture with no face, or with several, is a failure.
inline void scan_lone_faces(const Context& context, const images::FaceFinder& finder, const FaceScan& scan,
                            const std::function<void(std::size_t, const images::FoundFace&)>& sink,
                            const ScanFailure& on_failure) {
  const auto check = [&](std::size_t i, const std::vector<images::FoundFace>& faces) {
    if (faces.size() == 1)
      sink(i, faces[0]);
    else
      on_failure(i, message(scan.file(i).string(), ": ", faces.size(), " faces were found, and it must have one"));
  };
  scan_faces(context, finder, scan, check, on_failure);
}

}  // namespace slant::run
