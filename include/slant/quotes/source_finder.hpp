#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "slant/align/document_search.hpp"
#include "slant/align/levenshtein.hpp"
#include "slant/align/needleman_wunsch.hpp"
#include "slant/core/error.hpp"
#include "slant/quotes/speech_corpus.hpp"

namespace slant::quotes {

inline constexpr std::size_t max_window_days = 1'000'000;

struct AlignmentOptions {
  std::size_t min_words = 6;        ///< The paper's l.
  std::size_t window_days = 7;      ///< The paper's t.
  double max_edits_per_word = 0.4;  ///< The paper's -s.
  /// Let a quote that is found nowhere earlier match a speech dated up to a day after its article.
  bool next_day = true;
  /// Refuse a match whose words' summed surprisal, less `bits_per_edit` for each edit, is below `min_bits`.
  /// Without it, the rule is the paper's.
  bool chance_filter = true;
  double min_bits = 48;
  double bits_per_edit = 8;
  /// Also look this far past `max_edits_per_word`, to report near misses. It changes no match.
  double near_miss_margin = 0;

  void validate() const {
    require(min_words >= 1, "the least number of words in a quote must be 1 or more");
    require(window_days <= max_window_days, "the window can be at most 1,000,000 days");
    require(max_edits_per_word >= 0 && max_edits_per_word < 1, "the edits per word must be at least 0 and below 1");
    require(min_bits >= 0 && bits_per_edit >= 0 && near_miss_margin >= 0, "bits and margins cannot be negative");
  }
};

inline constexpr std::size_t max_quote_words = 10'000;

/// What became of a quote. From `too_short` on, each is a filter, in the order in which they apply.
enum class Outcome : std::uint8_t {
  matched,
  too_short,
  too_long,
  no_speech_in_window,
  not_found,
  pieces_apart,
  chance,
  other_speaker
};
inline constexpr std::array<std::string_view, 8> outcome_names{
    "matched", "too_short", "too_long", "no_speech_in_window", "not_found", "pieces_apart", "chance", "other_speaker"};

/// Where a quote comes from, or else the nearest thing to it.
struct Source {
  Outcome outcome = Outcome::not_found;
  std::size_t speech = 0;
  /// For each piece, its words among the speaker's in that speech. A short piece may have no place.
  /// Empty if nothing came near.
  std::vector<std::optional<align::Occurrence>> pieces{};
  std::size_t edits = 0;
  double bits = 0;
  bool next_day = false;
};

/// The index searches of many quotes, gathered so that another device can run them at once.
struct SearchBatch {
  align::Packed<> patterns;
  std::vector<align::DocumentQuery> queries;
  align::DocumentHits hits;  ///< Whoever runs the queries sets these.
};

/// Finds the speech that a quote comes from. It holds scratch memory, so give each thread its own.
class SourceFinder {
 public:
  using Piece = std::vector<std::uint32_t>;  ///< Words, as the corpus's lexicon numbers them.

  SourceFinder(const SpeechCorpus& corpus, const AlignmentOptions& options) : corpus_(&corpus), options_(options) {
    options.validate();
  }

  /// The fewest edits win, and then the latest speech. With no date, every speech is searched.
  /// `tokens_per_word` is the quote's `text::characters_per_word`.
  [[nodiscard]] Source find(std::span<const Piece> pieces, const std::optional<text::Date>& date,
                            double tokens_per_word = 1) {
    return find_with(plan(pieces, date, tokens_per_word), [&](const Query& query, Voice voice) {
      const align::DocumentQuery search = index_query(query, voice);
      return corpus_->index().search(pieces[query.anchor], search.first, search.last, search.max_edits, scratch_);
    });
  }

  /// Adds the searches that `find` would make to a batch, and returns their ticket.
  [[nodiscard]] std::size_t ask(std::span<const Piece> pieces, const std::optional<text::Date>& date,
                                SearchBatch& batch, double tokens_per_word = 1) const {
    const std::size_t ticket = batch.queries.size();
    if (const auto planned = plan(pieces, date, tokens_per_word); const auto* query = std::get_if<Query>(&planned)) {
      for (const Voice voice : {Voice::studied, Voice::others})
        batch.queries.emplace_back(index_query(*query, voice)).pattern = batch.patterns.size();
      batch.patterns.push_back(pieces[query->anchor]);
    }
    return ticket;
  }

  /// `find`, once the batch has its hits.
  [[nodiscard]] Source find(std::span<const Piece> pieces, const std::optional<text::Date>& date,
                            const SearchBatch& batch, std::size_t ticket, double tokens_per_word = 1) {
    return find_with(plan(pieces, date, tokens_per_word), [&](const Query& /*query*/, Voice voice) {
      return batch.hits[ticket + static_cast<std::size_t>(voice)];
    });
  }

 private:
  enum class Timing : std::uint8_t { inside, next_day, outside };
  struct Query {
    std::span<const Piece> pieces;
    std::optional<text::Date> date;
    std::size_t first, last;  ///< The speeches to search.
    std::size_t anchor;       ///< The longest piece.
    std::size_t least;        ///< `min_words`, in tokens.
    /// A word's characters foretell one another, so their surprisals add up to more than the word's.
    double evidence_share;
  };
  /// How many words from its neighbour a piece is looked for first; a short piece, only there.
  static constexpr std::size_t nearby = 200;

  /// Where to look, or why not to.
  [[nodiscard]] std::variant<Query, Outcome> plan(std::span<const Piece> pieces, const std::optional<text::Date>& date,
                                                  double tokens_per_word) const {
    std::size_t words = 0;
    for (const Piece& piece : pieces) words += piece.size();
    const double least = std::round(static_cast<double>(options_.min_words) * tokens_per_word);
    if (static_cast<double>(words) < least) return Outcome::too_short;
    if (words > max_quote_words) return Outcome::too_long;
    Query query{pieces,
                date,
                0,
                corpus_->speeches().size(),
                static_cast<std::size_t>(std::ranges::max_element(pieces, {}, &Piece::size) - pieces.begin()),
                static_cast<std::size_t>(least),
                1 / std::sqrt(tokens_per_word)};
    if (date) {
      // Time zones can put a speech that is inside the window on the day before it.
      const auto days = static_cast<std::int64_t>(options_.window_days) + (date->has_time ? 1 : 0);
      std::tie(query.first, query.last) = corpus_->between(date->day() - days, date->day() + 1);
      while (query.first < query.last && timing(query.first, date) == Timing::outside) ++query.first;
    }
    if (query.first == query.last) return Outcome::no_speech_in_window;
    return query;
  }

  [[nodiscard]] align::DocumentQuery index_query(const Query& query, Voice voice) const {
    const double margin = voice == Voice::studied ? options_.near_miss_margin : 0;
    return {.first = static_cast<std::uint32_t>(corpus_->document(query.first, voice)),
            .last = static_cast<std::uint32_t>(corpus_->document(query.last, voice)),
            .max_edits = static_cast<std::uint32_t>(edit_limit(query.pieces[query.anchor], margin))};
  }

  /// `hits(query, voice)` answers `index_query`.
  template <class Hits>
  [[nodiscard]] Source find_with(const std::variant<Query, Outcome>& planned, const Hits& hits) {
    if (const auto* refusal = std::get_if<Outcome>(&planned)) return {*refusal};
    const auto& query = std::get<Query>(planned);
    std::vector<Source> own = candidates(query, Voice::studied, hits(query, Voice::studied));
    std::vector<Source> others = candidates(query, Voice::others, hits(query, Voice::others));
    return choose(own, others);
  }

  [[nodiscard]] Source choose(std::vector<Source>& own, std::vector<Source>& others) const {
    std::erase_if(others, [](const Source& source) { return source.outcome != Outcome::matched; });
    drop_merged_copies(own, others);
    if (own.empty()) return {others.empty() ? Outcome::not_found : Outcome::other_speaker};
    Source best = std::move(*std::ranges::min_element(own, {}, [](const Source& source) {
      const bool matched = source.outcome == Outcome::matched;
      return std::tuple(!matched, -static_cast<int>(source.outcome), source.next_day, source.edits, ~source.speech);
    }));
    const auto fits_better = [&](const Source& other) {
      return best.outcome != Outcome::matched || other.edits < best.edits ||
             (best.next_day && !other.next_day && other.edits == best.edits);
    };
    if (std::ranges::any_of(others, fits_better)) return {Outcome::other_speaker};
    return best;
  }

  [[nodiscard]] Timing timing(std::size_t speech, const std::optional<text::Date>& date) const {
    if (!date) return Timing::inside;
    const auto age = [&](const text::Date& spoken) {
      return spoken.has_time && date->has_time ? date->seconds - spoken.seconds
                                               : (date->day() - spoken.day()) * text::seconds_per_day;
    };
    if (age(corpus_->speeches()[speech].date) > static_cast<std::int64_t>(options_.window_days) * text::seconds_per_day)
      return Timing::outside;
    if (age(corpus_->earliest_date(speech)) >= 0) return Timing::inside;
    return options_.next_day ? Timing::next_day : Timing::outside;
  }

  [[nodiscard]] std::size_t edit_limit(const Piece& piece, double margin = 0) const {
    constexpr double rounding = 1e-9;
    const double edits = (options_.max_edits_per_word + margin) * static_cast<double>(piece.size()) + rounding;
    return std::min(piece.size() - 1, static_cast<std::size_t>(edits));
  }

  [[nodiscard]] std::vector<Source> candidates(const Query& query, Voice voice,
                                               std::span<const align::DocumentHit> hits) {
    const Piece& anchor = query.pieces[query.anchor];
    const std::size_t offset = corpus_->document(0, voice);
    std::vector<Source> sources;
    for (const auto& [document, hit] : hits) {
      const Timing when = timing(document - offset, query.date);
      if (when == Timing::outside) continue;
      Source& source = sources.emplace_back(Source{.speech = document - offset, .next_day = when == Timing::next_day});
      const std::span<const std::uint32_t> spoken = corpus_->words(document);
      source.pieces.resize(query.pieces.size());
      source.pieces[query.anchor] = aligner_.locate(anchor, spoken, {hit.edits, hit.end - corpus_->start(document)});
      const bool whole = place_other_pieces(query, spoken, source);
      weigh(query, spoken, source);
      if (hit.edits > edit_limit(anchor))
        source.outcome = Outcome::not_found;
      else if (!whole)
        source.outcome = Outcome::pieces_apart;
      else
        source.outcome = options_.chance_filter && source.bits < options_.min_bits ? Outcome::chance : Outcome::matched;
    }
    return sources;
  }

  /// False if a piece that could stand as a quote is not in this speech, or if too few words are.
  bool place_other_pieces(const Query& query, std::span<const std::uint32_t> spoken, Source& source) {
    bool whole = true;
    std::size_t placed = query.pieces[query.anchor].size();
    const align::Occurrence anchor = source.pieces[query.anchor].value_or(align::Occurrence{});
    const auto place = [&](std::size_t i, std::size_t begin, std::size_t end) {
      const Piece& piece = query.pieces[i];
      // A few words with an edit are found almost anywhere.
      const std::size_t limit = piece.size() + 1 < query.least ? 0 : edit_limit(piece);
      std::optional<align::Occurrence>& found = source.pieces[i] = search(piece, spoken, begin, end, limit);
      if (piece.size() >= query.least && (!found || found->edits > 0)) {
        const auto anywhere = search(piece, spoken, 0, spoken.size(), limit);
        if (anywhere && (!found || anywhere->edits < found->edits)) found = anywhere;
        whole = whole && found;
      }
      placed += found ? piece.size() : 0;
      return found;
    };
    for (std::size_t i = query.anchor + 1, at = anchor.end; i < query.pieces.size(); ++i)
      if (const auto found = place(i, at, std::min(spoken.size(), at + query.pieces[i].size() + nearby)))
        at = found->end;
    for (std::size_t i = query.anchor, at = anchor.begin; i-- > 0;)
      if (const auto found = place(i, at - std::min(at, query.pieces[i].size() + nearby), at)) at = found->begin;
    return whole && placed >= query.least;
  }

  [[nodiscard]] std::optional<align::Occurrence> search(const Piece& piece, std::span<const std::uint32_t> spoken,
                                                        std::size_t begin, std::size_t end, std::size_t limit) {
    const auto hit = aligner_.search(piece, spoken.subspan(begin, end - begin), limit);
    if (!hit) return {};
    return aligner_.locate(piece, spoken, {hit->edits, begin + hit->end});
  }

  /// Sums edits and evidence. A break between pieces costs as much evidence as an edit, and a piece with no place
  /// counts as wholly edited.
  void weigh(const Query& query, std::span<const std::uint32_t> spoken, Source& source) const {
    source.bits = options_.bits_per_edit;
    for (std::size_t i = 0; i < query.pieces.size(); ++i) {
      const Piece& piece = query.pieces[i];
      std::optional<align::Occurrence>& place = source.pieces[i];
      if (place) source.bits += settle(piece, spoken, *place);
      source.edits += place ? place->edits : piece.size();
      source.bits -= options_.bits_per_edit * static_cast<double>(1 + (place ? place->edits : 0));
    }
    source.bits *= query.evidence_share;
  }

  /// Of the alignments around `place` with as few edits, moves it to the one that matches the most words, so that
  /// an edit near the end does not cut the passage short. Returns the surprisal of those words.
  double settle(const Piece& piece, std::span<const std::uint32_t> spoken, align::Occurrence& place) const {
    std::vector<align::EditRun> runs{{align::Edit::match, piece.size()}};
    if (place.edits > 0) {
      const std::size_t begin = place.begin - std::min(place.begin, 2 * place.edits);
      const std::size_t end = std::min(spoken.size(), place.end + 2 * place.edits);
      const int edit_cost = static_cast<int>(piece.size()) + 1;
      align::Alignment best = align::substring_align(piece, spoken.subspan(begin, end - begin),
                                                     {.gap_extend = edit_cost, .band = place.edits},
                                                     align::MatchMismatch{.match = 1, .mismatch = -edit_cost});
      place = {0, begin + best.begin, begin + best.end};
      runs = std::move(best.edits);
    }
    double bits = 0;
    for (std::size_t at = 0; const align::EditRun& run : runs) {
      if (run.edit != align::Edit::match) place.edits += run.length;
      for (std::size_t k = 0; run.edit == align::Edit::match && k < run.length; ++k)
        bits += corpus_->lexicon().surprisal(piece[at + k]);
      if (run.edit != align::Edit::deletion) at += run.length;
    }
    return bits;
  }

  /// A merged transcript serves only for what the kept one lacks.
  void drop_merged_copies(std::vector<Source>& own, std::vector<Source>& others) const {
    std::vector<std::size_t> found;
    for (const std::vector<Source>* sources : {&own, &others})
      for (const Source& source : *sources)
        if (source.outcome == Outcome::matched) found.push_back(source.speech);
    const auto is_repeat = [&](const Source& source) {
      const std::optional<std::size_t> kept = corpus_->speeches()[source.speech].merged_into;
      return kept && std::ranges::find(found, *kept) != found.end();
    };
    std::erase_if(own, is_repeat);
    std::erase_if(others, is_repeat);
  }

  const SpeechCorpus* corpus_;
  AlignmentOptions options_;
  align::SubstringIndex::Scratch scratch_;
  align::UnitAligner<std::uint32_t> aligner_;
};

}  // namespace slant::quotes
