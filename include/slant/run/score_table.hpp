#pragma once

// The columns that every table of class probabilities shares.

#include <initializer_list>
#include <ostream>
#include <span>
#include <string>
#include <string_view>

#include "slant/images/pooling.hpp"
#include "slant/io/csv_writer.hpp"

namespace slant::run {

/// A table whose rows end in `p_CLASS` for each class.
class ScoreTable {
 public:
  ScoreTable(std::ostream& stream, std::initializer_list<std::string_view> first_columns,
             std::span<const std::string> classes)
      : table_(stream), classes_(classes) {
    for (const std::string_view name : first_columns) table_.cell(name);
    for (const std::string& name : classes) table_.cell("p_" + name);
    table_.end_row();
  }

  /// The cells, the likeliest class, its probability, and all the probabilities.
  template <class... Cells>
  void row(std::span<const double> probabilities, const Cells&... cells) {
    const std::size_t label = images::likeliest(probabilities);
    write(probabilities, cells..., classes_[label], static_cast<float>(probabilities[label]));
  }

  /// The same, with the number of pictures before the class and the interval after its probability.
  template <class... Cells>
  void row(const images::PooledScore& score, const Cells&... cells) {
    write(score.probabilities, cells..., score.pictures, classes_[score.label], score.probabilities[score.label],
          score.low, score.high);
  }

 private:
  template <class... Cells>
  void write(std::span<const double> probabilities, const Cells&... cells) {
    (table_.cell(cells), ...);
    for (const double probability : probabilities) table_.cell(static_cast<float>(probability));
    table_.end_row();
  }

  io::CsvWriter table_;
  std::span<const std::string> classes_;
};

}  // namespace slant::run
