#pragma once

// The outlets' weighted Gram matrix without its diagonal. It is kept as lists of citers and never formed, so its
// cost follows the edges, and one pass serves many weightings of the speeches.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/batch_eigen.hpp"
#include "slant/quotes/graph.hpp"
#include "slant/quotes/strata.hpp"
#include "slant/simd/pair_sums.hpp"
#include "slant/simd/thin_products.hpp"

namespace slant::quotes {

/// What is taken to be independent, and so is split and resampled: speeches, or clusters if there are no speech ids.
struct Units {
  std::size_t count = 0;
  std::vector<Index> of_cluster;

  explicit Units(const QuoteGraph& graph) : count(graph.speeches.size()), of_cluster(graph.speech_of) {
    if (count > 0) return;
    count = graph.clusters.size();
    of_cluster.resize(count);
    std::iota(of_cluster.begin(), of_cluster.end(), Index{0});
  }
};

/// How much each unit (row) counts in each of several versions (columns) of the data.
class UnitWeights {
 public:
  UnitWeights(std::size_t units, std::size_t versions)
      : values_(units, simd::padded_width<float>(versions)), versions_(versions) {}

  [[nodiscard]] std::size_t versions() const { return versions_; }
  [[nodiscard]] std::span<const float> row(std::size_t unit) const { return values_.row(unit); }
  void add(std::size_t unit, std::size_t version) { ++values_(unit, version); }

 private:
  Matrix<float> values_;
  std::size_t versions_;
};

/// The leading eigenvectors in one version of the data, and the outlets' row norms there. An outlet that is absent
/// or left out has norm 0.
struct GramFit {
  matrix::Eigenpairs pairs;
  std::vector<double> norms;
};

/// Its calls may run concurrently.
class CoCitation {
 public:
  /// The observed matrix. `graph` and `units` must outlive it.
  CoCitation(const QuoteGraph& graph, const Units& units)
      : cites_(&graph.cites),
        units_(&units),
        citers_(graph.cites.column_sizes()),
        included_(graph.outlets.size(), true) {
    for (const Stratum& all : stratify(graph.cites, [](Index /*cluster*/) { return 0; }))
      parts_.push_back(part_of(all, {}, 0));
  }

  /// The observed matrix less its mean over rewirings within each stratum, among the `included` outlets.
  CoCitation(const Cpu& cpu, const QuoteGraph& graph, const Units& units, std::span<const Stratum> strata,
             std::vector<bool> included, const RewiringOptions& options, Random random)
      : cites_(&graph.cites),
        units_(&units),
        citers_(graph.cites.column_sizes()),
        included_(std::move(included)),
        parts_(strata.size()),
        rewirings_(options.samples) {
    require(options.samples > 0, "the slant axis needs at least one rewiring");
    cpu.for_each(strata.size(), [&](std::size_t s, std::size_t /*worker*/) {
      std::vector<Index> rewired;
      strata[s].for_each_rewiring(options, random.stream(s), [&](std::span<const Index> edges, std::size_t /*sample*/) {
        rewired.insert(rewired.end(), edges.begin(), edges.end());
      });
      parts_[s] = part_of(strata[s], rewired, options.samples);
    });
  }

  [[nodiscard]] std::size_t units() const { return units_->count; }

  [[nodiscard]] std::vector<GramFit> fit(const UnitWeights& weights, std::span<const double> start,
                                         const matrix::BatchEigenOptions& options) const {
    const Matrix<float> scales = inverse_norms(weights);
    Matrix<float> scaled = scales;
    const auto apply = [&](MatrixView<const float> in, MatrixView<float> out) {
      const std::span<float> sums(out.data(), scales.values().size());
      std::ranges::transform(scales.values(), std::span(in.data(), sums.size()), scaled.values().begin(),
                             std::multiplies{});
      std::ranges::fill(sums, 0.0F);
      multiply_add(weights, scaled, out);
      std::ranges::transform(scales.values(), sums, sums.begin(), std::multiplies{});
    };
    std::vector<GramFit> fits;
    for (matrix::Eigenpairs& pairs : matrix::batch_eigen(weights.versions(), start, apply, options)) {
      std::vector<double> norms(scales.rows());
      for (std::size_t i = 0; i < norms.size(); ++i)
        if (const double scale = scales(i, fits.size()); scale > 0) norms[i] = 1 / scale;
      fits.push_back({std::move(pairs), std::move(norms)});
    }
    return fits;
  }

  /// Each unit's share of positions' * matrix * positions, before the rows are normalised.
  [[nodiscard]] std::vector<double> along(std::span<const double> positions) const {
    std::vector<double> result(units_->count);
    for_each_list([&](Index unit, double scale, std::span<const Index> outlets) {
      double sum = 0, squares = 0;
      for (const Index i : outlets) {
        sum += positions[i];
        squares += positions[i] * positions[i];
      }
      result[unit] += scale * (sum * sum - squares);
    });
    return result;
  }

  /// What matrix * positions would be on average, up to a factor and before the rows are normalised, if outlets at
  /// `positions` preferred quotes of their own lean. To first order that makes a list of citers likelier by the sum
  /// of their positions' pair products, so it is the covariance over the rewirings with that sum.
  [[nodiscard]] std::vector<double> response_to(std::span<const double> positions) const {
    std::vector<double> response(positions.size()), sums(rewirings_), pairs(rewirings_);
    for (const Part& part : parts_) {
      double centre = 0;
      for (const Index i : part.outlets) centre += positions[i] / static_cast<double>(part.outlets.size());
      const Index* next = part.outlets.data();
      for (const Index cluster : part.clusters) {
        const std::size_t size = citers_[cluster];
        const MatrixView<const Index> lists(next + size, rewirings_, size);
        next += (rewirings_ + 1) * size;
        for (std::size_t list = 0; list < rewirings_; ++list) {
          sums[list] = pairs[list] = 0;
          for (const Index i : lists.row(list)) {
            pairs[list] += sums[list] * (positions[i] - centre);
            sums[list] += positions[i] - centre;
          }
        }
        const double usual = std::accumulate(pairs.begin(), pairs.end(), 0.0) / static_cast<double>(rewirings_);
        for (std::size_t list = 0; list < rewirings_; ++list)
          for (const Index i : lists.row(list))
            response[i] += (pairs[list] - usual) * (sums[list] - (positions[i] - centre)) / static_cast<double>(size);
      }
    }
    return response;
  }

 private:
  /// For each cluster with a pair of citers, its observed citers and then those of each rewiring.
  struct Part {
    std::vector<Index> clusters;
    std::vector<Index> outlets;
  };

  static Part part_of(const Stratum& stratum, std::span<const Index> rewired, std::size_t samples) {
    Part part;
    const auto append = [&](std::span<const Index> list) {
      part.outlets.insert(part.outlets.end(), list.begin(), list.end());
    };
    part.outlets.reserve(stratum.observed().size() + rewired.size());
    for (std::size_t k = 0; k < stratum.clusters().size(); ++k) {
      if (stratum.citers(stratum.observed(), k).size() < 2) continue;
      part.clusters.push_back(stratum.clusters()[k]);
      append(stratum.citers(stratum.observed(), k));
      for (std::size_t sample = 0; sample < samples; ++sample)
        append(stratum.citers(rewired.subspan(sample * stratum.observed().size()), k));
    }
    return part;
  }

  template <class Visit>
  void for_each_list(const Visit& visit) const {
    for (const Part& part : parts_) {
      const Index* next = part.outlets.data();
      for (const Index cluster : part.clusters) {
        const std::size_t size = citers_[cluster];
        const double observed = 1 / static_cast<double>(size);
        const double rewired = -observed / static_cast<double>(std::max<std::size_t>(rewirings_, 1));
        for (std::size_t list = 0; list <= rewirings_; ++list, next += size)
          visit(units_->of_cluster[cluster], list == 0 ? observed : rewired, std::span(next, size));
      }
    }
  }

  void multiply_add(const UnitWeights& weights, MatrixView<const float> in, MatrixView<float> out) const {
    for_each_list([&weights, in, out](Index unit, double scale, std::span<const Index> outlets) {
      simd::add_others(outlets, static_cast<float>(scale), weights.row(unit).data(), in, out);
    });
  }

  [[nodiscard]] Matrix<float> inverse_norms(const UnitWeights& weights) const {
    Matrix<float> result(cites_->rows(), simd::padded_width<float>(weights.versions()));
    cites_->for_each([&](matrix::Cell cell, std::size_t /*at*/) {
      if (!included_[cell.row]) return;
      simd::padded_add<float>(1 / static_cast<float>(citers_[cell.col]), weights.row(units_->of_cluster[cell.col]),
                              result.row(cell.row));
    });
    for (float& value : result.values()) value = value > 0 ? 1 / std::sqrt(value) : 0;
    return result;
  }

  const matrix::SparsePattern* cites_;
  const Units* units_;
  std::vector<std::size_t> citers_;
  std::vector<bool> included_;
  std::vector<Part> parts_;
  std::size_t rewirings_ = 0;
};

}  // namespace slant::quotes
