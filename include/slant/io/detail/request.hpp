#pragma once

// Which of a file's columns hold the fields that a reader wants.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/core/ascii.hpp"
#include "slant/core/error.hpp"
#include "slant/io/reading.hpp"
#include "slant/io/record_options.hpp"

namespace slant::io::detail {

/// Without the spaces around it, no-break spaces included.
inline std::string_view trim_field(std::string_view text) {
  constexpr std::string_view no_break = "\xC2\xA0";
  for (text = ascii::trim(text); text.starts_with(no_break);) text = ascii::trim(text.substr(no_break.size()));
  while (text.ends_with(no_break)) text = ascii::trim(text.substr(0, text.size() - no_break.size()));
  return text;
}

/// "Speech ID" is `speech_id`.
inline bool same_name(std::string_view a, std::string_view b) {
  const auto fold = [](char c) { return c == ' ' || c == '-' ? '_' : ascii::to_lower(c); };
  return std::ranges::equal(a, b, {}, fold, fold);
}

/// The choice that holds for a file and a field, if any. `input` is the file, or the folder or archive that it is in.
inline const ReadingChoice* choice_for(std::span<const ReadingChoice> choices, const std::filesystem::path& input,
                                       const std::filesystem::path& file, std::string_view field = {}) {
  const ReadingChoice* best = nullptr;
  for (const ReadingChoice& choice : choices) {
    const auto names = [&](const std::filesystem::path& path) {
      const std::string tail = ("/" / std::filesystem::path(choice.file).relative_path() / "").lexically_normal();
      return ("/" / path / "").lexically_normal().string().ends_with(tail);
    };
    if (!same_name(choice.field, field)) continue;
    if (choice.file.empty() ? best == nullptr || best->file.empty() : names(input) || names(file)) best = &choice;
  }
  return best;
}

/// Empty unless the user has named one.
inline std::string encoding_for(const ReadingChoices& choices, const std::filesystem::path& input,
                                const std::filesystem::path& file) {
  const ReadingChoice* choice = choice_for(choices.encodings, input, file);
  if (choice == nullptr) return {};
  *choice->followed = true;
  return choice->value;
}

/// What a parser is asked for.
struct Request {
  struct Column {
    std::string name;
    /// It has the field's own name or the user chose it, so a list in it, or two of it, is a fault.
    bool named = false;
  };
  struct Source {
    std::size_t column = 0;
    Alias::Use use = Alias::Use::where_empty;
    const ReadingChoice* choice = nullptr;
    bool alias = false;
  };
  struct Field {
    std::string name;
    bool required = false;
    bool numbered = false;  ///< Where the file lacks it, the records' numbers serve.
    std::vector<Source> sources{};
  };

  std::string file;
  std::vector<Column> columns;
  std::vector<Field> fields;
  std::size_t max_record_bytes = 0, max_depth = 0;
  bool documents = false;
  bool nested = false;  ///< Whether any column is inside an object.

  /// `choices` must outlive it.
  Request(const std::filesystem::path& input, const RecordOptions& options, const ReadingChoices& choices)
      : file(input.string()),
        max_record_bytes(options.max_record_bytes),
        max_depth(options.max_depth),
        documents(options.documents) {
    require(max_record_bytes < std::size_t{1} << 32U, "a record can be at most 4 GB");
    for (const std::string& name : options.required) fields.push_back({name, true, options.documents && name == "id"});
    for (const std::string& name : options.optional) fields.push_back({name});
    for (Field& field : fields) {
      const ReadingChoice* choice = choice_for(choices.columns, input, input, field.name);
      if (choice != nullptr) field.sources.push_back({.column = add_column(choice->value, true), .choice = choice});
      if (choice != nullptr && !choice->file.empty()) {
        field.numbered = false;
        continue;
      }
      field.sources.push_back({add_column(field.name, choice == nullptr)});
      for (const Alias& alias : options.aliases)
        if (alias.field == field.name)
          field.sources.push_back({.column = add_column(alias.column, false), .use = alias.use, .alias = true});
    }
  }

  /// The position of a file's column in `columns`, or their count.
  [[nodiscard]] std::size_t find(std::string_view written) const {
    written = trim_field(written);
    std::size_t index = 0;
    while (index < columns.size() && !same_name(written, columns[index].name)) ++index;
    return index;
  }

  [[nodiscard]] static bool found(const Field& field, const std::vector<bool>& present) {
    return std::ranges::any_of(field.sources, [&](const Source& source) { return present[source.column]; });
  }

  /// Refuses a file that has no column for a required field. `lack` and `has` go before its name and the file's own.
  void require_fields(const std::vector<bool>& present, std::string_view lack, std::string_view has) const {
    for (const Field& field : fields) {
      if (!field.required || field.numbered || found(field, present)) continue;
      const std::size_t url = find("url");
      std::string_view other_cure;
      if (documents && std::ranges::count(present, true) == 0)
        other_cure = ". If it is a transcript, name its folder; a Nexis export goes through 'slant extract'";
      else if (documents && field.name == "text" && url < columns.size() && present[url])
        other_cure = "; if none does, 'slant collect' can fetch the pages";
      throw DataError(message(file, ": ", lack, " '", columns[field.sources.front().column].name, "'; ", has,
                              ". If one of them holds the ", field.name, ", say --column ", field.name, "=NAME",
                              other_cure));
    }
  }

  [[nodiscard]] std::string too_long() const {
    return message("the record is longer than the limit of ", max_record_bytes, " bytes");
  }

 private:
  std::size_t add_column(std::string_view name, bool named) {
    const std::size_t index = find(name);
    if (index == columns.size()) columns.push_back({std::string(trim_field(name))});
    columns[index].named = columns[index].named || named;
    nested = nested || name.find('.') != std::string_view::npos;
    return index;
  }
};

}  // namespace slant::io::detail
