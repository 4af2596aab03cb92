#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "slant/core/error.hpp"

namespace slant::embed {

/// The first four defaults are the image paper's (Thomas and Kovashka, 2019, section 4.2). It leaves the others at
/// gensim's.
struct Doc2VecOptions {
  std::size_t dimensions = 200;
  std::size_t window = 20;  ///< The most words on each side that help to predict a word.
  std::size_t epochs = 20;
  std::size_t min_count = 20;  ///< Rarer words are left out.
  /// Words well above this share of the corpus are thinned out (Mikolov et al., 2013). 0 keeps them all.
  double sample = 1e-3;
  double learning_rate = 0.025;  ///< Falls linearly to the final one.
  double final_learning_rate = 1e-4;
  std::uint64_t seed = 0;

  void validate() const {
    require(dimensions >= 1 && dimensions <= 10'000, "dimensions must be from 1 to 10000, not ", dimensions);
    require(window >= 1 && window <= 1000, "window must be from 1 to 1000, not ", window);
    require(epochs >= 1 && epochs <= 100'000, "epochs must be from 1 to 100000, not ", epochs);
    require(min_count >= 1, "min_count must be at least 1");
    require(sample >= 0 && sample < 1, "sample must be at least 0 and below 1, not ", sample);
    require(learning_rate >= 1e-6 && learning_rate <= 1, "learning_rate must be from 1e-06 to 1, not ", learning_rate);
    require(final_learning_rate >= 0 && final_learning_rate <= learning_rate,
            "final_learning_rate must be from 0 to learning_rate, not ", final_learning_rate);
  }

  /// The chance that thinning keeps a word that has this share of the corpus.
  [[nodiscard]] double keep_chance(double share) const {
    return sample == 0 ? 1 : std::fmin(1, std::sqrt(sample / share) + sample / share);
  }
  bool operator==(const Doc2VecOptions&) const = default;
};

/// Calls `visit(name, field)` for every option. Stored models depend on the names and the order.
template <class Options, class Visit>
void for_each_option(Options& options, const Visit& visit) {
  visit("dimensions", options.dimensions);
  visit("window", options.window);
  visit("epochs", options.epochs);
  visit("min_count", options.min_count);
  visit("sample", options.sample);
  visit("learning_rate", options.learning_rate);
  visit("final_learning_rate", options.final_learning_rate);
  visit("seed", options.seed);
}

struct InferenceOptions {
  /// The vector is within this fraction of its length of the exact optimum.
  double tolerance = 0.05;
  std::size_t max_iterations = 200;
};

struct Inference {
  std::size_t tokens = 0;  ///< 0 flags a text with no known word, whose vector is zero.
  std::size_t iterations = 0;
  bool converged = true;
};

}  // namespace slant::embed
