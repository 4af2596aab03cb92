#pragma once

// The speeches and articles that matches.csv points to, so that the output folder can be read without the inputs.

#include <cstddef>
#include <ostream>
#include <vector>

#include "slant/io/csv_writer.hpp"
#include "slant/io/json.hpp"
#include "slant/quotes/matches.hpp"
#include "slant/quotes/speech_corpus.hpp"
#include "slant/run/output.hpp"

namespace slant::run {

inline void write_sources(const quotes::SpeechCorpus& corpus, const quotes::Matching& matching, Output& output) {
  const auto timer = output.time("writing");
  std::vector<bool> quoted(corpus.speeches().size());
  for (const quotes::Match& match : matching.matches) quoted[match.speech] = true;
  output.write("quoted_speeches.jsonl", [&](std::ostream& stream) {
    for (std::size_t i = 0; i < quoted.size(); ++i) {
      const quotes::Speech& speech = corpus.speeches()[i];
      if (quoted[i])
        io::write_json_line(
            stream,
            {{"id", speech.id}, {"date", to_string(speech.date)}, {"title", speech.title}, {"text", speech.text}});
    }
  });
  output.write("quoting_articles.csv", [&](std::ostream& stream) {
    io::CsvWriter csv(stream, {"id", "outlet", "date", "title", "url"});
    for (const quotes::QuotingArticle& article : matching.articles)
      csv.row(article.id, article.outlet, to_string(article.date), article.title, article.url);
  });
}

}  // namespace slant::run
