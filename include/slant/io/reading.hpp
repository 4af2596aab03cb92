#pragma once

// What the user says about their files, on its way from the command line to every reader.

#include <atomic>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/io/skip.hpp"

namespace slant::io {

struct ReadingChoice {
  std::string value;
  /// Of a column: the field that it holds.
  std::string field{};
  /// The name or path of the one input that it is for. Empty for all.
  std::string file{};
  /// Set once a reader has followed it. Copies share it.
  std::shared_ptr<std::atomic<bool>> followed = std::make_shared<std::atomic<bool>>(false);

  /// `[FILE:][FIELD=]VALUE`.
  [[nodiscard]] std::string as_typed() const {
    return (file.empty() ? "" : file + ':') + (field.empty() ? "" : field + '=') + value;
  }
};

/// Reads what follows `--column`, `--encoding` or `--date-order`.
[[nodiscard]] inline ReadingChoice parse_choice(std::string_view option, const std::string& typed) {
  const bool column = option == "--column";
  const std::size_t equals = column ? typed.find('=') : std::string::npos, colon = typed.rfind(':', equals);
  ReadingChoice choice{typed.substr((equals != std::string::npos ? equals : colon) + 1)};
  if (colon != std::string::npos) choice.file = typed.substr(0, colon);
  if (equals != std::string::npos) choice.field = typed.substr(colon + 1, equals - (colon + 1));
  require(!choice.value.empty() && column != choice.field.empty(), option, " takes ",
          column ? "FIELD=COLUMN, as in text=body" : "a value", ", not '", typed, "'");
  return choice;
}

/// Where several apply, one for the file comes before one for all, and a later one before an earlier.
struct ReadingChoices {
  /// A column that is for all inputs is used by those that have it.
  std::vector<ReadingChoice> columns{};
  /// ICU's names, such as `windows-1252`. A byte-order mark overrides them.
  std::vector<ReadingChoice> encodings{};
  /// `mdy`, `dmy` or `ymd`.
  std::vector<ReadingChoice> date_orders{};
};

/// How an input was read.
struct RecordForm {
  struct Field {
    std::string name;
    /// The columns that gave it a value. An empty name stands for the record's number.
    std::vector<std::string> columns{};
  };
  /// The skipped records count too.
  std::size_t records = 0, files = 1;
  /// Each that occurred, such as "JSON Lines (gzip)".
  std::vector<std::string> formats{};
  std::vector<Field> fields{};
  /// The first file's columns that gave no value.
  std::vector<std::string> unused_columns{};
  /// Such as `dmy`, if any date needed it.
  std::string date_order{};
};

/// How to read a user's file. A plain callback converts to it, and it serves as one.
struct Reading {
  /// Without it, a bad record throws `DataError`.
  SkipCallback on_skip{};
  ReadingChoices choices{};
  /// Left out of a folder of inputs, since it holds the results.
  std::filesystem::path output_folder{};
  /// Called after the last record. May be empty.
  std::function<void(const RecordForm&)> on_end{};

  Reading() = default;
  template <std::convertible_to<SkipCallback> Callback>
    requires(!std::same_as<Callback, Reading>)
  Reading(Callback callback, ReadingChoices chosen = {})  // NOLINT(google-explicit-constructor): see above
      : on_skip(std::move(callback)), choices(std::move(chosen)) {}

  void operator()(std::string_view file, std::size_t record, std::string_view reason) const {
    on_skip(file, record, reason);
  }
};

/// For a file whose bad records another pass reports.
[[nodiscard]] inline Reading silently(Reading reading) {
  reading.on_skip = [](std::string_view, std::size_t, std::string_view) {};
  reading.on_end = {};
  return reading;
}

}  // namespace slant::io
