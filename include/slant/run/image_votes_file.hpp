#pragma once

// The file of people's votes: `id, vote`, and optionally `voter, vote_with_text, tags`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "slant/images/votes.hpp"
#include "slant/io/outlets.hpp"
#include "slant/run/image_run_folder.hpp"

namespace slant::run {
namespace detail {

[[nodiscard]] inline io::RecordOptions vote_fields() { return {{"id", "vote"}, {"voter", "vote_with_text", "tags"}}; }

/// Empty for a word that is neither a class nor a way to say "unclear".
[[nodiscard]] inline std::optional<std::uint32_t> vote_choice(std::string_view written,
                                                              const std::vector<std::string>& classes) {
  const std::string label = io::canonical_label(written);
  const bool political = classes == std::vector<std::string>{"left", "right"};
  const auto found = std::ranges::find(classes, political ? side_of(label) : label);
  if (found != classes.end()) return static_cast<std::uint32_t>(found - classes.begin());
  constexpr auto unclear =
      std::to_array<std::string_view>({"unclear", "unsure", "ambiguous", "neither", "neutral", "center"});
  return std::ranges::count(unclear, label) > 0 ? std::optional(images::no_class) : std::nullopt;
}

/// Why the record's choices cannot be used; empty if they can.
[[nodiscard]] inline std::string vote_fault(const io::RecordReader& reader, const std::vector<std::string>& classes) {
  for (const std::string_view field : {"vote", "vote_with_text"})
    if (!vote_choice(reader.field(field), classes) && (field == "vote" || !reader.key(field).empty()))
      return message("the ", field, " '", reader.field(field), "' is not 'unclear' or one of ", io::json_text(classes));
  return {};
}

/// Tags parted by semicolons, commas or bars. A list as pandas writes one loses its marks.
[[nodiscard]] inline std::set<std::string> vote_tags(std::string_view written) {
  std::set<std::string> tags;
  if (written.starts_with('[') && written.ends_with(']')) written = written.substr(1, written.size() - 2);
  for (std::size_t start = 0; start < written.size();) {
    const std::size_t end = std::min(written.find_first_of(";,|\n", start), written.size());
    std::string_view tag = io::detail::trim_field(written.substr(start, end - start));
    if (tag.size() >= 2 && (tag.front() == '"' || tag.front() == '\'') && tag.back() == tag.front())
      tag = tag.substr(1, tag.size() - 2);
    if (!io::means_missing(tag)) tags.insert(text::case_folded(tag));
    start = end + 1;
  }
  return tags;
}

}  // namespace detail

/// The pictures that a run must keep out of training, sorted. `read_votes` reports the bad records.
[[nodiscard]] inline std::vector<std::string> voted_ids(const std::filesystem::path& path,
                                                        const io::Reading& reading = {}) {
  std::error_code ignored;
  require(!std::filesystem::is_fifo(path, ignored), "the votes are read twice, so they cannot come from a pipe");
  io::RecordReader reader(path, detail::vote_fields(), io::silently(reading));
  std::set<std::string> ids;
  while (reader.next()) ids.emplace(reader.field("id"));
  require<DataError>(!ids.empty(), reader.file(), " has no usable vote");
  return {ids.begin(), ids.end()};
}

/// Throws `DataError` if there are votes on these pictures, and `read_votes` would refuse them all.
inline void require_usable_vote(const std::filesystem::path& path, const io::Reading& reading,
                                std::span<const images::Item> items, const images::Classes& classes) {
  std::unordered_set<std::string_view> ids;
  for (const images::Item& item : items) ids.insert(item.id);
  io::RecordReader reader(path, detail::vote_fields(), io::silently(reading));
  std::string first_fault;
  while (reader.next()) {
    if (!ids.contains(reader.field("id"))) continue;
    const std::string fault = detail::vote_fault(reader, classes.names);
    if (fault.empty()) return;
    if (first_fault.empty()) first_fault = message("record ", reader.number(), ": ", fault);
  }
  require<DataError>(first_fault.empty(), reader.file(), " has no usable vote (", first_fault, ")");
}

/// A vote on a removed duplicate goes to the picture kept for its group. Bad records go to `skipped.csv`; if none is
/// left, it throws `DataError`.
[[nodiscard]] inline std::vector<images::Vote> read_votes(Output& output, const ImageRunFolder& run,
                                                          const std::filesystem::path& path) {
  output.add_input("votes", path);
  io::RecordReader reader(path, detail::vote_fields(), output.on_skip());
  const std::vector<std::string>& classes = run.classes().names;
  std::vector<images::Vote> votes;
  std::set<std::pair<std::size_t, std::string>> cast;
  std::size_t on_duplicates = 0;
  while (reader.next()) {
    const std::optional<std::size_t> row = run.find(reader.field("id"));
    const auto choice = detail::vote_choice(reader.field("vote"), classes);
    const auto with_text = detail::vote_choice(reader.field("vote_with_text"), classes);
    const std::string voter = text::case_folded(reader.key("voter"));
    if (!row) {
      reader.skip(message("the run has no picture '", reader.field("id"), "'"));
    } else if (const std::string fault = detail::vote_fault(reader, classes); !choice || !fault.empty()) {
      reader.skip(fault);
    } else if (!voter.empty() && !cast.emplace(run.kept(*row), voter).second) {
      reader.skip(message("'", reader.field("voter"), "' has already voted on this picture, or on a copy of it"));
    } else {
      votes.push_back(
          {run.kept(*row), *choice, with_text, detail::vote_tags(reader.field("tags")), run.classes().of_item[*row]});
      if (run.kept(*row) != *row) ++on_duplicates;
    }
  }
  require<DataError>(!votes.empty(), reader.file(), " has no usable vote",
                     reader.skipped() > 0 ? "; skipped.csv tells why" : "");
  output.counts().update({{"votes", votes.size()}, {"votes_on_removed_duplicates", on_duplicates}});
  return votes;
}

}  // namespace slant::run
