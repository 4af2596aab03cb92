#pragma once

#include <algorithm>
#include <filesystem>
#include <string>

#include "slant/io/folder.hpp"
#include "slant/io/pictures.hpp"
#include "slant/io/records.hpp"
#include "slant/run/check_report.hpp"

namespace slant::run {

/// What an input is for, by the fields of its first records. Throws `DataError` if they do not tell.
[[nodiscard]] inline InputKind guess_kind(const std::filesystem::path& path, const io::ReadingChoices& choices) {
  constexpr std::string_view cure = "; say what it holds with --speeches, --articles, --manifest, --outlets or --edges";
  std::error_code ignored;  // The reader reports it.
  require<DataError>(!std::filesystem::is_other(path, ignored), path.string(),
                     " is a pipe, which can be read only once", cure);
  if (std::filesystem::is_directory(path, ignored)) {
    const auto files = io::files_below(path);
    // Each picture may have a text file beside it.
    if (std::ranges::count_if(files, io::has_picture_extension) * 3 > std::ssize(files)) return InputKind::manifest;
  }
  io::RecordReader reader(path,
                          io::document_fields({}, {"id", "outlet", "date", "text", "url", "speaker", "image", "label",
                                                   "cluster", "leaning"}),
                          io::silently({io::SkipCallback(), choices}));
  // An article's `image` is the address of its picture.
  for (constexpr std::size_t sample = 100; reader.count() < sample && reader.next();)
    if (!reader.key("image").empty() && (reader.has("label") || reader.field("image").find("//") == std::string::npos))
      return InputKind::manifest;
  if (reader.has("cluster") && !reader.has("text")) return InputKind::edges;
  if (!reader.has("date")) {
    require<DataError>(reader.has("text") || reader.has("outlet"), path.string(),
                       " has no field that tells what it holds", cure);
    return reader.has("text") ? InputKind::texts : InputKind::outlets;
  }
  if (!reader.has("text") && reader.has("leaning")) return InputKind::outlets;
  // A speech's URL would pass for its outlet.
  const std::string name = ascii::lower(path.filename().string());
  const auto called = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  const bool spoken = reader.has("speaker") || called("speech") || called("transcript") || !reader.has("outlet");
  return spoken && !called("article") ? InputKind::speeches : InputKind::articles;
}

}  // namespace slant::run
