#pragma once

// From a collection's journal to the inputs of both pipelines.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <ostream>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "slant/io/outlets.hpp"
#include "slant/run/collect_journal.hpp"
#include "slant/run/output.hpp"

namespace slant::run {

/// What the files hold, of all runs so far.
struct CorpusCounts {
  std::size_t articles = 0, speeches = 0, pictures = 0, undated = 0, repeats = 0;
  /// Each page that is in them, with its number of pictures.
  std::unordered_map<const JournalPage*, std::size_t> pictures_of_written{};
};

class CorpusWriter {
 public:
  CorpusWriter(Output& output, const CollectJournal& journal, const io::OutletTable& outlets)
      : output_(&output), journal_(&journal), outlets_(&outlets) {}

  /// By date and then by address, so that the order of the downloads leaves no trace.
  CorpusCounts write(const ProgressCallback& progress) && {
    std::vector<Row> rows = distinct_rows();
    std::ranges::sort(rows, {}, [](const Row& row) { return std::tie(row.page->facts.date, row.page->facts.landed); });
    io::AtomicFile articles = output_->open("articles.jsonl"), manifest = output_->open("manifest.jsonl");
    for (const Row& row : rows) {
      if (!row.page->lead.speech) write_article(row, articles.stream(), manifest.stream());
      report(progress, {"writing the corpus", counts_.articles, rows.size()});
    }
    articles.commit();
    manifest.commit();
    std::erase_if(rows, [](const Row& row) { return !row.page->lead.speech; });
    if (!rows.empty())
      output_->write("speeches.jsonl", [&](std::ostream& stream) {
        for (const Row& row : rows) write_speech(*row.page, stream);
      });
    return std::move(counts_);
  }

 private:
  struct Row {
    const JournalPage* page;
    std::string outlet, label;
  };

  /// Today's outlets file has the last word on names and labels.
  [[nodiscard]] Row row_of(const JournalPage& page) const {
    const PageLead& lead = page.lead;
    if (lead.speech) return {&page, {}, {}};
    const io::Outlet* listed = lead.unnamed ? nullptr : outlets_->find(lead.source);
    if (listed == nullptr && !lead.named) listed = outlets_->find(page.facts.landed);
    if (listed != nullptr) return {&page, listed->name, listed->leaning};
    if (lead.unnamed && lead.label.empty()) return {&page, io::outlet_name(page.facts.landed), {}};
    return {&page, lead.source, lead.label};
  }

  /// Of an outlet's copies of an article, the first that was fetched stays. Other outlets' copies stay too: that
  /// they ran it is a finding.
  std::vector<Row> distinct_rows() {
    std::vector<const JournalPage*> kept;
    for (const auto& [key, page] : journal_->pages())
      if (page.kept) kept.push_back(&page);
    std::ranges::sort(kept, {}, [](const JournalPage* page) { return page->place.offset; });
    std::map<std::string, std::unordered_map<std::uint64_t, const JournalPage*>> firsts;
    std::set<std::string> addresses;
    std::vector<Row> rows;
    for (const JournalPage* page : kept) {
      Row row = row_of(*page);
      auto& seen = firsts[row.outlet];
      const JournalPage* first = seen.try_emplace(page->facts.text_print, page).first->second;
      if (first == page) first = seen.try_emplace(page->facts.address_print, page).first->second;
      // Two outlets can list one page at the same moment, and its id must stay unique.
      if (first == page && addresses.insert(page->facts.landed).second) {
        rows.push_back(std::move(row));
      } else {
        output_->skip(page->lead.link.url.text(), 1, "it repeats " + first->facts.landed);
        ++counts_.repeats;
      }
    }
    return rows;
  }

  void write_article(const Row& row, std::ostream& articles, std::ostream& manifest) {
    Json article = journal_->article(*row.page);
    article["outlet"] = row.outlet;
    if (!row.label.empty()) article["label"] = row.label;
    if (!row.page->topic.empty()) article["topic"] = row.page->topic;
    io::write_json_line(articles, article);
    ++counts_.articles;
    if (row.page->facts.date.empty()) ++counts_.undated;

    std::set<std::string> files;
    std::size_t position = 0;
    for (const Json& shown : article.at("pictures")) {
      ++position;
      const std::string address = shown.value("url", "");
      const auto found = journal_->pictures().find(address);
      if (found == journal_->pictures().end()) continue;
      const JournalPicture& picture = found->second;
      if (!picture.problem.empty())
        output_->skip(row.page->facts.landed, position, message("the picture ", address, ": ", picture.problem));
      if (picture.file.empty() || !files.insert(picture.file).second) continue;
      const std::string id = article.value("id", "");
      Json line = {{"id", message(id, '-', position)},
                   {"image", picture.file},
                   {"image_url", address},
                   {"caption", shown.value("caption", "")},
                   {"article_id", id}};
      for (const char* field : {"outlet", "label", "topic", "date", "url", "text"})
        if (article.contains(field)) line[field] = article.at(field);
      io::write_json_line(manifest, line);
    }
    counts_.pictures += counts_.pictures_of_written[row.page] = files.size();
  }

  void write_speech(const JournalPage& page, std::ostream& stream) {
    Json speech = journal_->article(page);
    for (const char* field : {"outlet", "author", "pictures"}) speech.erase(field);
    io::write_json_line(stream, speech);
    ++counts_.speeches;
    counts_.pictures_of_written[&page] = 0;
  }

  Output* output_;
  const CollectJournal* journal_;
  const io::OutletTable* outlets_;
  CorpusCounts counts_;
};

}  // namespace slant::run
