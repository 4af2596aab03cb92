#pragma once

// Which files of a folder Slant wrote, so that a later run can remove those that it supersedes and no others.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/io/atomic_file.hpp"
#include "slant/io/digest.hpp"
#include "slant/io/json.hpp"

namespace slant::run {

/// A folder's files in the order in which they were written, kept in a hidden file there.
class FileLedger {
 public:
  static constexpr std::string_view file_name = ".slant-files.json";

  struct Entry {
    std::string name;
    std::string command;
    std::string chain;  ///< See `Output::join_chain`.
    std::string sha256;
  };

  /// A ledger that is damaged, or of another version, vouches for nothing.
  explicit FileLedger(std::filesystem::path folder) : folder_(std::move(folder)) {
    try {
      const io::Json stored = io::Json::parse(std::ifstream(folder_ / file_name));
      if (stored.at("format_version") != format_version) return;
      for (const io::Json& file : stored.at("files"))
        entries_.push_back({file.at("name"), file.at("command"), file.at("chain"), file.at("sha256")});
    } catch (const io::Json::exception&) {
      entries_.clear();
    }
  }

  /// Notes the files of a run that failed. It supersedes nothing.
  void note(std::span<const Entry> written) {
    for (const Entry& entry : written) {
      const auto known = std::ranges::find(entries_, entry.name, &Entry::name);
      (known == entries_.end() ? entries_.emplace_back() : *known) = entry;
    }
  }

  /// Notes the files of a whole run, and deletes what else its command left here, and what its chain wrote after a
  /// file that is now replaced. Inputs stay. So do files that someone has changed, whose names are returned.
  std::vector<std::string> supersede(std::string_view command, std::string_view chain, std::span<const Entry> written,
                                     std::span<const std::filesystem::path> inputs) {
    std::vector<std::string> changed;
    bool downstream = false;
    for (Entry& entry : std::exchange(entries_, {})) {
      const bool chained = !chain.empty() && entry.chain == chain;
      if (std::ranges::find(written, entry.name, &Entry::name) != written.end()) {
        downstream = downstream || chained;
        continue;
      }
      const std::filesystem::path path = folder_ / entry.name;
      if (!is_plain_file_here(path)) continue;
      const bool superseded = entry.command == command || (chained && downstream);
      if (!superseded || is_among(path, inputs))
        entries_.push_back(std::move(entry));
      else if (io::file_sha256(path) != entry.sha256)
        changed.push_back(entry.name);
      else if (::unlink(path.c_str()) != 0)
        io::fail_with_errno("remove", path);
    }
    entries_.insert(entries_.end(), written.begin(), written.end());
    return changed;
  }

  /// Adds a file that was made from a finished run's, such as its report, so that it goes when they do.
  void note_derived(const std::string& name, const std::string& command) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.name == name; });
    const auto source = std::ranges::find(entries_, command, &Entry::command);
    entries_.push_back({name, command, source == entries_.end() ? "" : source->chain, io::file_sha256(folder_ / name)});
  }

  void save() const {
    if (entries_.empty() && !std::filesystem::exists(folder_ / file_name)) return;
    io::Json files = io::Json::array();
    for (const auto& [name, command, chain, sha256] : entries_)
      files.push_back({{"name", name}, {"command", command}, {"chain", chain}, {"sha256", sha256}});
    io::write_file(folder_ / file_name, [&](std::ostream& stream) {
      stream << io::json_text({{"format_version", format_version}, {"files", files}}, 2) << '\n';
    });
  }

 private:
  static constexpr int format_version = 1;

  /// The folder may have come from someone else, so a name must not lead out of it, by `..` or by a link.
  [[nodiscard]] bool is_plain_file_here(const std::filesystem::path& path) const {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(path, absent))) return false;
    return *std::filesystem::relative(path, folder_).begin() != "..";
  }

  static bool is_among(const std::filesystem::path& path, std::span<const std::filesystem::path> others) {
    std::error_code absent;
    return std::ranges::any_of(others, [&](const auto& other) { return equivalent(path, other, absent); });
  }

  std::filesystem::path folder_;
  std::vector<Entry> entries_;
};

}  // namespace slant::run
