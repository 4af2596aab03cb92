#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "slant/io/csv_writer.hpp"
#include "slant/quotes/matches.hpp"
#include "slant/quotes/speech_corpus.hpp"

/// The tables that `quotes match` writes. Clusters are numbered from 1 in all of them.
namespace slant::run::match_files {

/// A passage with its offsets in code points, as the files give them.
struct Passage {
  Passage(const quotes::Speech& speech, text::Span bytes)
      : text(bytes.of(speech.text)),
        begin(text::count_code_points(std::string_view(speech.text).substr(0, bytes.begin))),
        end(begin + text::count_code_points(text)) {}
  std::string_view text;
  std::size_t begin, end;
};

[[nodiscard]] inline double rounded(double value) { return std::round(value * 1e4) / 1e4; }

/// Formats `count` rows in parallel, a bounded number at a time, and writes them in order.
inline void write_rows(const Cpu& cpu, std::ostream& stream, std::size_t count,
                       const std::function<void(io::CsvWriter&, std::size_t)>& write_row) {
  constexpr std::size_t at_once = 16'384, grain = 256;
  for (std::size_t first = 0; first < count; first += at_once) {
    std::vector<std::ostringstream> parts(cpu.threads());
    cpu.for_parts(std::min(at_once, count - first), grain, [&](std::size_t begin, std::size_t end, std::size_t part) {
      io::CsvWriter csv(parts[part]);
      for (std::size_t i = begin; i < end; ++i) write_row(csv, first + i);
    });
    for (const std::ostringstream& part : parts) stream << part.view();
  }
}

inline void write_matches(const Cpu& cpu, std::ostream& stream, const quotes::SpeechCorpus& corpus,
                          const quotes::Matching& matching) {
  io::CsvWriter(stream).row("article_id", "outlet", "date", "quote_id", "quote", "speech_id", "spoken_by", "begin",
                            "end", "passage", "score", "cluster", "duplicate_of", "next_day");
  const std::vector<quotes::Match>& matches = matching.matches;
  std::vector<std::size_t> quote_ids(matches.size(), 1);
  for (std::size_t i = 1; i < matches.size(); ++i) {
    const bool same_quote = matches[i].article == matches[i - 1].article && matches[i].quote == matches[i - 1].quote;
    quote_ids[i] = quote_ids[i - 1] + (same_quote ? 0 : 1);
  }
  write_rows(cpu, stream, matches.size(), [&](io::CsvWriter& csv, std::size_t i) {
    const quotes::Match& match = matches[i];
    const quotes::QuotingArticle& article = matching.articles[match.article];
    const quotes::Speech& speech = corpus.speeches()[match.speech];
    const Passage passage(speech, match.passage);
    csv.row(article.id, article.outlet, to_string(article.date), quote_ids[i], match.text, speech.id,
            corpus.speaker_of(match.speech, (match.first_word + match.end_word) / 2).spoken_by, passage.begin,
            passage.end, passage.text, rounded(match.score()), match.cluster + 1,
            article.duplicate_of ? matching.articles[*article.duplicate_of].id : std::string(), match.next_day);
  });
}

inline void write_clusters(const Cpu& cpu, std::ostream& stream, const quotes::SpeechCorpus& corpus,
                           const quotes::Matching& matching) {
  io::CsvWriter(stream).row("cluster", "speech_id", "date", "begin", "end", "passage", "articles", "outlets");
  write_rows(cpu, stream, matching.clusters.size(), [&](io::CsvWriter& csv, std::size_t i) {
    const quotes::Cluster& cluster = matching.clusters[i];
    const quotes::Speech& speech = corpus.speeches()[cluster.speech];
    const Passage passage(speech, cluster.passage);
    csv.row(i + 1, speech.id, to_string(speech.date), passage.begin, passage.end, passage.text, cluster.articles,
            cluster.outlets);
  });
}

inline void write_edges(std::ostream& stream, const quotes::SpeechCorpus& corpus, const quotes::Matching& matching) {
  io::CsvWriter csv(stream, {"outlet", "cluster", "speech_id", "date"});
  for (const quotes::Citation& edge : matching.edges) {
    const quotes::QuotingArticle& article = matching.articles[edge.article];
    csv.row(article.outlet, edge.cluster + 1, corpus.speeches()[matching.clusters[edge.cluster].speech].id,
            to_string(article.date));
  }
}

inline void write_speakers(std::ostream& stream, const quotes::SpeechCorpus& corpus) {
  struct Row {
    const quotes::SpeakerDecision* decision;
    const quotes::Speech* latest = nullptr;
    std::size_t transcripts = 0, turns = 0, words = 0;
  };
  std::vector<Row> rows;
  for (const quotes::SpeakerDecision& decision : corpus.speakers().decisions) rows.push_back({&decision});
  for (const quotes::Speech& speech : corpus.speeches()) {
    for (const quotes::Turn& turn : speech.turns) {
      Row& row = rows[turn.decision];
      row.transcripts += std::exchange(row.latest, &speech) == &speech ? 0 : 1;
      ++row.turns;
      row.words += turn.words;
    }
  }
  std::ranges::stable_sort(rows, std::greater{},
                           [](const Row& row) { return std::pair(row.decision->counted, row.words); });
  io::CsvWriter csv(stream, {"label", "counted", "reason", "transcripts", "turns", "words", "example_speech_id"});
  for (const Row& row : rows)
    csv.row(row.decision->label, row.decision->counted, row.decision->reason, row.transcripts, row.turns, row.words,
            row.latest->id);
}

inline void write_merged(std::ostream& stream, const quotes::SpeechCorpus& corpus) {
  io::CsvWriter csv(stream, {"speech_id", "merged_into"});
  for (const quotes::Speech& speech : corpus.speeches())
    if (speech.merged_into) csv.row(speech.id, corpus.speeches()[*speech.merged_into].id);
}

inline void write_near_misses(std::ostream& stream, const quotes::SpeechCorpus& corpus,
                              const quotes::Matching& matching) {
  io::CsvWriter csv(stream, {"article_id", "outlet", "date", "quote", "speech_id", "begin", "end", "passage", "score",
                             "bits", "refused_as"});
  for (const quotes::NearMiss& miss : matching.near_misses) {
    const quotes::Speech& speech = corpus.speeches()[miss.match.speech];
    const Passage passage(speech, miss.match.passage);
    csv.row(miss.article.id, miss.article.outlet, to_string(miss.article.date), miss.match.text, speech.id,
            passage.begin, passage.end, passage.text, rounded(miss.match.score()), rounded(miss.match.bits),
            quotes::outcome_names[static_cast<std::size_t>(miss.outcome)]);
  }
}

}  // namespace slant::run::match_files
