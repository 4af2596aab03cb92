#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "slant/io/outlets.hpp"
#include "slant/io/records.hpp"
#include "slant/quotes/match_articles.hpp"
#include "slant/run/context.hpp"
#include "slant/run/output.hpp"
#include "slant/run/quotes_match_device.hpp"
#include "slant/run/quotes_match_files.hpp"

namespace slant::run {

struct QuotesMatchSettings {
  std::filesystem::path speeches;
  std::filesystem::path articles;
  quotes::SpeakerOptions speakers{};
  quotes::MatchOptions matching{};
};

struct QuotesMatchResult {
  quotes::SpeechCorpus corpus;
  quotes::Matching matching;  ///< The files number its clusters from 1.
};

namespace detail {

/// A reader of dated records that can say why none was usable.
class DatedRecords {
 public:
  DatedRecords(const std::filesystem::path& path, io::RecordOptions options, io::SkipCallback on_skip)
      : reader_(path, std::move(options),
                [this, on_skip = std::move(on_skip)](std::string_view file, std::size_t record, std::string_view why) {
                  on_skip(file, record, why);
                  if (reasons_.size() < 10 || reasons_.contains(kind(why))) ++reasons_[kind(why)];
                }) {}

  [[nodiscard]] std::optional<text::Date> next() {
    while (reader_.next()) {
      const text::ParsedDate when = reader_.date("date");
      if (when.date) return when.date;
      reader_.skip(when.problem);
    }
    return {};
  }

  [[nodiscard]] io::RecordReader& reader() { return reader_; }

  void require_some(std::size_t usable, std::string_view what) const {
    std::string reasons;
    for (const auto& [reason, count] : reasons_)
      reasons += message(reasons.empty() ? ": " : "; ", count, " with ", reason);
    require<DataError>(usable > 0, reader_.file(), " has no usable ", what, reasons);
  }

 private:
  static std::string kind(std::string_view reason) {
    if (reason.starts_with("cannot read the date")) return "an unreadable date";
    return reason.starts_with("no ") ? std::string(reason) : message("the fault '", reason, "'");
  }

  std::map<std::string, std::size_t> reasons_;
  io::RecordReader reader_;
};

[[nodiscard]] inline std::vector<quotes::Speech> read_speeches(const Context& context,
                                                               const std::filesystem::path& path, Output& output) {
  DatedRecords records(path, {.required = {"id", "date", "text"}, .optional = {"title", "speaker"}}, output.on_skip());
  io::RecordReader& reader = records.reader();
  std::vector<quotes::Speech> speeches;
  std::unordered_set<std::string> ids;
  while (const std::optional<text::Date> date = records.next()) {
    report(context.progress, reader.progress("Reading speeches"));
    if (ids.emplace(reader.field("id")).second)
      speeches.push_back({std::string(reader.field("id")), *date, std::string(reader.verbatim("text")),
                          std::string(reader.field("title")), std::string(reader.key("speaker"))});
    else
      reader.skip(message("an earlier speech has the id '", reader.field("id"), "'"));
  }
  records.require_some(speeches.size(), "speech");
  return speeches;
}

[[nodiscard]] inline quotes::Matching match_file(const Context& context, const quotes::SpeechCorpus& corpus,
                                                 const QuotesMatchSettings& settings, const io::SkipCallback& on_skip,
                                                 std::string_view stage = "Matching quotes") {
  DatedRecords records(settings.articles, {.required = {"id", "outlet", "date", "text"}, .optional = {"title", "url"}},
                       on_skip);
  io::RecordReader& reader = records.reader();
  const quotes::ArticleSource source = [&](quotes::Article& article) {
    std::optional<text::Date> date = records.next();
    while (date && io::skip_without_outlet(reader)) date = records.next();
    report(context.progress, reader.progress(stage));
    if (!date) return false;
    article.id = reader.field("id");
    article.outlet = reader.field("outlet");
    article.date = *date;
    article.title = reader.field("title");
    article.url = reader.field("url");
    article.record = reader.number();
    article.text = reader.verbatim("text");
    return true;
  };
  MatchingDevice device(context, corpus,
                        search_seconds(corpus, settings.articles, settings.matching.alignment.window_days));
  quotes::Matching matching =
      quotes::match_articles(context.cpu, corpus, source, settings.matching, context.seed, device.search());
  for (const quotes::ArticleHeader& article : matching.repeated_ids)
    on_skip(reader.file(), article.record, message("an earlier article has the id '", article.id, "'"));
  records.require_some(matching.articles_read, "article");
  require<DataError>(matching.articles_filtered < matching.articles_read, "--mention removed all ",
                     matching.articles_read, " articles of ", reader.file());
  return matching;
}

inline void note_match_options(const QuotesMatchSettings& settings, Json& options) {
  const quotes::MatchOptions& matching = settings.matching;
  options["speaker"] = settings.speakers.names;
  options["all_speakers"] = settings.speakers.all;
  options["mention"] = matching.mention;
  options["min_words"] = matching.alignment.min_words;
  options["window_days"] = matching.alignment.window_days;
  options["max_edits"] = matching.alignment.max_edits_per_word;
  options["next_day"] = matching.alignment.next_day;
  options["chance_filter"] = matching.alignment.chance_filter;
  options["min_bits"] = matching.alignment.min_bits;
  options["cluster_overlap"] = matching.cluster_overlap;
  options["drop_republished"] = matching.republished.enabled;
  options["copy_distance"] = matching.republished.max_distance;
  options["copy_containment"] = matching.republished.min_containment;
  options["near_misses"] = matching.near_misses;
}

inline void note_match_counts(const QuotesMatchResult& result, Json& counts) {
  const auto& [corpus, matching] = result;
  counts["speeches"] = corpus.speeches().size();
  counts["merged_speeches"] =
      std::ranges::count_if(corpus.speeches(), [](const auto& speech) { return speech.merged_into.has_value(); });
  counts["articles"] = matching.articles_read;
  counts["articles_without_mention"] = matching.articles_filtered;
  counts["articles_with_matches"] = matching.articles.size();
  counts["republished_articles"] =
      std::ranges::count_if(matching.articles, [](const auto& article) { return article.duplicate_of.has_value(); });
  for (std::size_t i = 0; i < matching.outcomes.size(); ++i)
    counts["quotes"][std::string(quotes::outcome_names[i])] = matching.outcomes[i];
  counts["matches"] = matching.matches.size();
  counts["next_day_matches"] = std::ranges::count(matching.matches, true, &quotes::Match::next_day);
  counts["clusters"] = matching.clusters.size();
  counts["edges"] = matching.edges.size();
}

}  // namespace detail

/// How many quotes were found, and how many each filter removed.
[[nodiscard]] inline std::string describe_filters(const quotes::Matching& matching) {
  constexpr std::array<std::string_view, quotes::outcome_names.size()> phrases{
      "matched",           "too short",
      "too long",          "with no speech in the days before",
      "like no passage",   "with pieces that no one speech holds",
      "refused as chance", "spoken by someone else"};
  std::string text = message(std::accumulate(matching.outcomes.begin(), matching.outcomes.end(), std::size_t{0}),
                             " quotes in ", matching.articles_read - matching.articles_filtered, " articles");
  for (std::size_t i = 0; i < phrases.size(); ++i)
    text += message(i == 0 ? ": " : ", ", matching.outcomes[i], ' ', phrases[i]);
  if (matching.articles_filtered > 0)
    text += message("; --mention removed ", matching.articles_filtered, " more articles");
  return text;
}

/// Matches the articles' quotes to the speeches, and adds to the summary but writes no table. Finding no match is a
/// warning; having no usable input is a `DataError`.
[[nodiscard]] inline QuotesMatchResult find_matches(const Context& context, const QuotesMatchSettings& settings,
                                                    Output& output) {
  settings.matching.validate();
  output.add_input("speeches", settings.speeches);
  output.add_input("articles", settings.articles);
  detail::note_match_options(settings, output.options());

  auto preparing = output.time("speeches");
  QuotesMatchResult result{{context.cpu, detail::read_speeches(context, settings.speeches, output), settings.speakers},
                           {}};
  const auto& [corpus, matching] = result;
  preparing.stop();
  require<DataError>(corpus.studied_words() > 0, settings.speeches.string(),
                     " has no words of the studied speaker; name the speaker with --speaker, or use --all-speakers");

  auto searching = output.time("matching");
  result.matching = detail::match_file(context, corpus, settings, output.on_skip());
  searching.stop();
  if (matching.matches.empty()) context.warn("no quote matched a speech. " + describe_filters(matching));
  detail::note_match_counts(result, output.counts());
  output.figures()["speaker"] = corpus.speakers().name;
  return result;
}

/// `find_matches`, and then matches.csv, clusters.csv, edges.csv, speakers.csv, merged_speeches.csv and, on request,
/// near_misses.csv.
[[nodiscard]] inline QuotesMatchResult match_quotes(const Context& context, const QuotesMatchSettings& settings,
                                                    Output& output) {
  QuotesMatchResult result = find_matches(context, settings, output);
  const auto& [corpus, matching] = result;
  output.join_chain("quotes");
  const auto writing = output.time("writing");
  output.write("matches.csv", [&](std::ostream& to) { match_files::write_matches(context.cpu, to, corpus, matching); });
  output.write("clusters.csv",
               [&](std::ostream& to) { match_files::write_clusters(context.cpu, to, corpus, matching); });
  output.write("edges.csv", [&](std::ostream& to) { match_files::write_edges(to, corpus, matching); });
  output.write("speakers.csv", [&](std::ostream& to) { match_files::write_speakers(to, corpus); });
  output.write("merged_speeches.csv", [&](std::ostream& to) { match_files::write_merged(to, corpus); });
  if (settings.matching.near_misses > 0)
    output.write("near_misses.csv", [&](std::ostream& to) { match_files::write_near_misses(to, corpus, matching); });
  return result;
}

}  // namespace slant::run
