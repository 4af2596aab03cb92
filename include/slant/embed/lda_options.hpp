#pragma once

#include <cstddef>
#include <cstdint>

#include "slant/core/error.hpp"

namespace slant::embed {

struct LdaOptions {
  static constexpr std::size_t max_topics = 1000;

  std::size_t topics = 20;
  std::size_t sweeps = 200;  ///< Passes over the corpus.
  double alpha = 0.1;        ///< The prior count of each topic in a document.
  double beta = 0.01;        ///< The prior count of each word in a topic.
  bool learn_alpha = true;   ///< Fit each topic's alpha to the corpus, starting from `alpha`.
  std::uint64_t seed = 0;

  void validate() const {
    require(topics >= 1 && topics <= max_topics, "topics must be from 1 to ", max_topics, ", not ", topics);
    require(sweeps >= 1 && sweeps <= 100'000, "sweeps must be from 1 to 100000, not ", sweeps);
    require(alpha >= 1e-6 && alpha <= 1000, "alpha must be from 1e-06 to 1000, not ", alpha);
    require(beta >= 1e-6 && beta <= 1000, "beta must be from 1e-06 to 1000, not ", beta);
  }
};

}  // namespace slant::embed
