#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <ostream>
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

inline void write_matches(std::ostream& stream, const quotes::SpeechCorpus& corpus, const quotes::Matching& matching) {
  io::CsvWriter csv(stream, {"article_id", "outlet", "date", "quote_id", "quote", "speech_id", "spoken_by", "begin",
                             "end", "passage", "score", "cluster", "duplicate_of", "next_day"});
  std::size_t quote_id = 0;
  const quotes::Match* previous = nullptr;
  for (const quotes::Match& match : matching.matches) {
    if (previous == nullptr || previous->article != match.article || previous->quote != match.quote) ++quote_id;
    previous = &match;
    const quotes::QuotingArticle& article = matching.articles[match.article];
    const quotes::Speech& speech = corpus.speeches()[match.speech];
    const Passage passage(speech, match.passage);
    const std::size_t middle = (match.first_word + match.end_word) / 2;
    csv.row(article.id, article.outlet, to_string(article.date), quote_id, match.text, speech.id,
            corpus.speaker_at(match.speech, corpus.passage(match.speech, middle, middle + 1).begin).spoken_by,
            passage.begin, passage.end, passage.text, rounded(match.score()), match.cluster + 1,
            article.duplicate_of ? matching.articles[*article.duplicate_of].id : std::string(), match.next_day);
  }
}

inline void write_clusters(std::ostream& stream, const quotes::SpeechCorpus& corpus, const quotes::Matching& matching) {
  io::CsvWriter csv(stream, {"cluster", "speech_id", "date", "begin", "end", "passage", "articles", "outlets"});
  for (std::size_t number = 0; const quotes::Cluster& cluster : matching.clusters) {
    const quotes::Speech& speech = corpus.speeches()[cluster.speech];
    const Passage passage(speech, cluster.passage);
    csv.row(++number, speech.id, to_string(speech.date), passage.begin, passage.end, passage.text, cluster.articles,
            cluster.outlets);
  }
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
