#pragma once

// The model's results in plain sentences.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <optional>
#include <string>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/run/quotes_model_result.hpp"

namespace slant::run {

namespace detail {

inline std::string rounded(double value, int digits = 2) {
  return message(std::fixed, std::setprecision(digits), value);
}

inline std::string support_finding(const quotes::SlantTest& test) {
  const char* units = test.by_speech ? "speeches" : "quotes";
  if (!test.t)
    return message("The map is not supported: too few ", units,
                   " are cited by several outlets to test it. Do not read the positions as slant.");
  const std::string evidence = message(" on held-out ", units, " (t = ", rounded(*test.t), "; support needs more than ",
                                       quotes::SlantTest::threshold, ").");
  if (test.supported()) return "The slant axis is supported: outlets differ along it" + evidence;
  return "The map is not supported: the slant axis does no better than chance" + evidence +
         " Do not read the positions as slant.";
}

inline std::string prediction_finding(const std::optional<quotes::Prediction>& prediction) {
  if (!prediction) return "Matrix completion was not tested: the held-out cells are too few, or all alike.";
  return message("Matrix completion ", prediction->beats_baselines() ? "beats" : "does not clearly beat",
                 " the baselines: MCC ", rounded(prediction->completion.mcc.value), " at rank ",
                 prediction->chosen.rank, ", against ", rounded(prediction->popularity.mcc.value),
                 " for quote popularity and ", rounded(prediction->propensity.mcc.value), " with outlet propensity.");
}

inline std::string label_finding(const quotes::Axis& slant) {
  if (!slant.correlations.labels)
    return "Too few outlets are labelled left and right to show whether the slant axis is political.";
  return message("The slant axis has r = ", rounded(*slant.correlations.labels), " with the outlets' labels.");
}

inline void add_confounds(const quotes::Axis& axis, std::vector<std::string>& sentences) {
  constexpr double strong = 0.5;
  for (const auto& [r, what] : {std::pair{axis.correlations.date, "when"}, {axis.correlations.volume, "how much"}})
    if (r && std::abs(*r) >= strong)
      sentences.push_back(message("Axis '", axis.name, "' follows ", what, " outlets quote (r = ", rounded(*r), ")."));
}

}  // namespace detail

[[nodiscard]] inline std::vector<std::string> findings(const QuotesModel& model) {
  const quotes::OutletMap& map = model.map;
  std::vector<std::string> sentences{detail::support_finding(map.test), detail::prediction_finding(model.prediction)};
  if (!map.test.by_speech)
    sentences.emplace_back(
        "Without speech ids the test is weaker, and the intervals may be too narrow: quotes from "
        "one speech count as independent.");
  if (map.test.supported()) sentences.push_back(detail::label_finding(map.slant()));
  for (const quotes::Axis& axis : map.axes) detail::add_confounds(axis, sentences);
  const auto placed = static_cast<std::size_t>(std::ranges::count(map.placed, true));
  sentences.push_back(message("Outlets placed: ", placed, ". With under ", model.options.map.min_quotes,
                              " shared quotes: ", map.placed.size() - placed,
                              ". With no quote: ", model.outlets_without_data.size(), "."));
  if (model.surprise.empty() && std::ranges::any_of(model.outlets, [](const io::Outlet& outlet) {
        return !outlet.leaning.empty() || !outlet.category.empty();
      }))
    sentences.push_back(message("Surprise is left out: there are over ", quotes::max_categories, " categories."));
  if (!map.converged) sentences.emplace_back("The iteration for the axes did not converge.");
  if (model.prediction && !model.prediction->chosen.converged)
    sentences.emplace_back("Matrix completion did not converge at the chosen lambda.");
  return sentences;
}

}  // namespace slant::run
