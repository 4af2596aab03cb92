#pragma once

// A corpus's texts on disk, grouped into articles and rid of their outlets' boilerplate.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/images/articles.hpp"
#include "slant/io/scratch_array.hpp"
#include "slant/run/output.hpp"
#include "slant/text/boilerplate_survey.hpp"

namespace slant::run {

inline constexpr std::string_view boilerplate_name = "boilerplate.csv";

inline void count_boilerplate(Output& output, const text::Boilerplate& boilerplate) {
  output.counts()["boilerplate"] = {{"different_lines", boilerplate.keys().size()},
                                    {"removed_lines", boilerplate.removed_lines()},
                                    {"removed_words", boilerplate.removed_words()}};
}

/// Add all texts, call `close`, and then read them.
class TextSpool {
 public:
  /// The texts go to a nameless file in the folder.
  explicit TextSpool(const std::filesystem::path& folder) : spool_(folder) {}

  void add(std::string_view outlet, std::string_view text) {
    const auto [entry, added] = outlet_numbers_.try_emplace(text::case_folded(outlet), outlets_.size());
    if (added) outlets_.emplace_back(outlet);
    stories_.push_back({.outlet = entry->second});
    spool_.append(text);
    starts_.push_back(spool_.size());
  }

  void close() {
    letters_ = spool_.map();
    images::ArticleLinker linker;
    for (std::size_t i = 0; i < size(); ++i) {
      stories_[i].text = {letters_.data() + starts_[i], starts_[i + 1] - starts_[i]};
      linker.add(text(i));
    }
    const std::vector<std::uint64_t> articles = linker.articles();
    for (std::size_t i = 0; i < size(); ++i) stories_[i].article = articles[i];
  }

  /// Call it once, after `close`.
  void remove_boilerplate(const ProgressCallback& progress) {
    lines_ = text::find_boilerplate(stories_, progress);
    std::vector<std::uint64_t> keys(lines_.size());
    std::ranges::transform(lines_, keys.begin(), &text::BoilerplateLine::key);
    boilerplate_ = text::Boilerplate(std::move(keys));
    for (std::size_t i = 0; i < size(); ++i)
      if (const std::string_view stripped = boilerplate_.strip(text(i)); stripped.size() < text(i).size())
        stories_[i].text = text(i).substr(0, stripped.copy(&letters_[starts_[i]], stripped.size()));
  }

  [[nodiscard]] std::size_t size() const { return stories_.size(); }
  [[nodiscard]] std::string_view text(std::size_t i) const { return stories_[i].text; }
  /// The same for copies of one article, and 0 for a text without words.
  [[nodiscard]] std::uint64_t article(std::size_t i) const { return stories_[i].article; }
  [[nodiscard]] const text::Boilerplate& boilerplate() const { return boilerplate_; }

  /// Counts the boilerplate in the summary, and lists it if there was any.
  void publish(Output& output) const {
    count_boilerplate(output, boilerplate_);
    if (lines_.empty()) return;
    output.write(boilerplate_name, [&](std::ostream& stream) {
      io::CsvWriter table(stream, {"outlet", "articles", "line"});
      for (const text::BoilerplateLine& line : lines_) table.row(outlets_[line.outlet], line.articles, line.text);
    });
  }

 private:
  io::ScratchArray<char> spool_;
  std::span<char> letters_;
  std::vector<std::size_t> starts_{0};
  std::vector<text::Story> stories_;
  std::vector<std::string> outlets_;
  std::map<std::string, std::uint32_t> outlet_numbers_;
  std::vector<text::BoilerplateLine> lines_;
  text::Boilerplate boilerplate_;
};

}  // namespace slant::run
