#pragma once

// The paper's Figure 3: held-out faces, redrawn as they are and as each side tends to show that figure.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/images/face_model.hpp"
#include "slant/images/synthetic_mark.hpp"
#include "slant/io/pictures.hpp"
#include "slant/io/synthetic_png.hpp"
#include "slant/run/face_files.hpp"
#include "slant/run/output.hpp"

namespace slant::run {

/// Redraws one figure's faces. It is the only way that a drawn face leaves a study, and it marks each one.
class FacePictures {
 public:
  /// `sides` are the rows of the figure's faces on the left and on the right, and `training` those that were learned.
  FacePictures(const images::FaceShifter& shifter, const images::ScoredFaces& data,
               const std::array<std::vector<std::size_t>, 2>& sides, images::Rows training, double exaggeration)
      : shifter_(&shifter),
        data_(&data),
        targets_(face_views.size() - 1, data.attributes.cols()),
        mean_(images::face_bytes) {
    const std::vector<float> left = images::mean_row(data.attributes, sides[0]),
                             right = images::mean_row(data.attributes, sides[1]);
    const std::array places{-exaggeration, -1.0, 1.0, exaggeration};
    for (std::size_t i = 0; i < places.size(); ++i)
      for (std::size_t a = 0; a < left.size(); ++a)
        targets_(i + 1, a) =
            static_cast<float>(std::clamp(std::lerp(left[a], right[a], (1 + places.at(i)) / 2), 0.0, 1.0));
    std::vector<std::uint8_t> face(images::face_bytes);
    for (const std::size_t row : training) {
      data.faces(row, face);
      for (std::size_t i = 0; i < face.size(); ++i) mean_[i] += face[i] / static_cast<double>(training.size());
    }
  }

  /// Root mean squares over some faces, in levels out of 255.
  struct Errors {
    double reconstruction = 0, mean_face = 0;
  };
  [[nodiscard]] Errors errors(images::Rows rows) {
    Errors squares;
    std::vector<std::uint8_t> face(images::face_bytes);
    for (const std::size_t row : rows) {
      const Matrix<std::uint8_t> drawn = redraw(row, face);
      for (std::size_t i = 0; i < face.size(); ++i) {
        squares.reconstruction += std::pow(drawn(0, i) - face[i], 2);
        squares.mean_face += std::pow(mean_[i] - face[i], 2);
      }
    }
    const auto values = static_cast<double>(rows.size() * face.size());
    return {std::sqrt(squares.reconstruction / values), std::sqrt(squares.mean_face / values)};
  }

  /// Writes each of `face_views` of a face.
  void write(Output& output, std::size_t row, std::size_t number) {
    std::vector<std::uint8_t> face(images::face_bytes);
    const Matrix<std::uint8_t> drawn = redraw(row, face);
    output.write(face_file(number, face_views[0]),
                 [&](std::ostream& stream) { io::write_png(stream, enlarged(face)); });
    for (std::size_t i = 0; i < drawn.rows(); ++i) {
      Picture picture = enlarged(drawn.row(i));
      images::mark_synthetic(picture);
      output.write(face_file(number, face_views.at(i + 1)),
                   [&](std::ostream& stream) { io::write_synthetic_png(stream, picture); });
    }
  }

 private:
  static Picture enlarged(std::span<const std::uint8_t> face) {
    using images::face_side;
    return simd::resize({face_side, face_side, {face.begin(), face.end()}}, 3 * face_side, 3 * face_side);
  }

  Matrix<std::uint8_t> redraw(std::size_t row, std::span<std::uint8_t> face) {
    data_->faces(row, face);
    std::ranges::copy(data_->attributes.row(row), targets_.row(0).begin());
    return shifter_->redraw(face, data_->attributes.row(row), targets_);
  }

  const images::FaceShifter* shifter_;
  const images::ScoredFaces* data_;
  Matrix<float> targets_;  ///< The attributes of each drawn view.
  std::vector<double> mean_;
};

}  // namespace slant::run
