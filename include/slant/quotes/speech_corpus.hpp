#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "slant/align/substring_index.hpp"
#include "slant/core/aligned.hpp"
#include "slant/core/cpu.hpp"
#include "slant/core/error.hpp"
#include "slant/quotes/documents.hpp"
#include "slant/quotes/duplicate_transcripts.hpp"
#include "slant/quotes/lexicon.hpp"
#include "slant/quotes/speakers.hpp"
#include "slant/text/entities.hpp"

namespace slant::quotes {

/// Whose words: the studied person's, or everyone else's.
enum class Voice : std::uint8_t { studied, others };

/// The speeches, ready to be searched: in order of date, cut into turns, with duplicates merged. Each speech is two
/// documents of numbered words, one for each `Voice`, so a quote runs across an interruption.
/// Its const calls may run concurrently.
class SpeechCorpus {
 public:
  SpeechCorpus(const Cpu& cpu, std::vector<Speech> speeches, const SpeakerOptions& options = {})
      : speeches_(std::move(speeches)) {
    std::ranges::stable_sort(speeches_, {}, [](const Speech& speech) {
      return std::tuple(speech.date.day(), latest_instant(speech.date), std::string_view(speech.id));
    });
    for (const Speech& speech : speeches_)
      require<DataError>(speech.text.size() < std::numeric_limits<std::uint32_t>::max(), "the speech '", speech.id,
                         "' is longer than 4 GB");
    decoded_.resize(speeches_.size());
    cpu.for_each(speeches_.size(), [&](std::size_t i, std::size_t /*worker*/) {
      decoded_[i] = text::decode_entities(speeches_[i].text);
    });
    swap_decoded_texts();
    speakers_ = assign_turns(cpu, speeches_, options);
    number_words(cpu);
    swap_decoded_texts();
    for (std::size_t i = 0; i < speeches_.size(); ++i)
      for (Turn& turn : speeches_[i].turns) turn.span = as_given(i, turn.span);
    merge_duplicates(cpu);
    index_ = align::SubstringIndex(cpu, words_, bounds_);
  }
  SpeechCorpus(const SpeechCorpus&) = delete;  // The index borrows the words.
  SpeechCorpus& operator=(const SpeechCorpus&) = delete;
  SpeechCorpus(SpeechCorpus&&) = default;
  SpeechCorpus& operator=(SpeechCorpus&&) = default;
  ~SpeechCorpus() = default;

  [[nodiscard]] const std::vector<Speech>& speeches() const { return speeches_; }
  [[nodiscard]] const Speakers& speakers() const { return speakers_; }
  [[nodiscard]] const Lexicon& lexicon() const { return lexicon_; }
  [[nodiscard]] const align::SubstringIndex& index() const { return index_; }
  [[nodiscard]] std::size_t studied_words() const { return bounds_[speeches_.size()]; }

  /// A speech's date, or that of a merged transcript which has the event a day earlier.
  [[nodiscard]] const text::Date& earliest_date(std::size_t speech) const { return earliest_dates_[speech]; }

  /// The positions [first, last) of the speeches from one day to another.
  [[nodiscard]] std::pair<std::size_t, std::size_t> between(std::int64_t first_day, std::int64_t last_day) const {
    const auto day = [](const Speech& speech) { return speech.date.day(); };
    return {std::ranges::lower_bound(speeches_, first_day, {}, day) - speeches_.begin(),
            std::ranges::upper_bound(speeches_, last_day, {}, day) - speeches_.begin()};
  }

  [[nodiscard]] std::size_t document(std::size_t speech, Voice voice) const {
    return voice == Voice::studied ? speech : speeches_.size() + speech;
  }
  /// Where a document starts in the text of the index.
  [[nodiscard]] std::size_t start(std::size_t document) const { return bounds_[document]; }
  [[nodiscard]] std::span<const std::uint32_t> words(std::size_t document) const {
    return std::span(words_).subspan(bounds_[document], bounds_[document + 1] - bounds_[document]);
  }

  /// The bytes of a speech's text that hold the studied person's words [begin, end).
  [[nodiscard]] text::Span passage(std::size_t speech, std::size_t begin, std::size_t end) const {
    const std::vector<std::uint32_t>& offsets = offsets_[speech];
    const std::optional<text::Decoded>& decoded = decoded_[speech];
    return as_given(speech,
                    {offsets[begin], token_end(decoded ? decoded->text : speeches_[speech].text, offsets[end - 1])});
  }

  /// The decision on the turn that holds one of the studied person's words in a speech.
  [[nodiscard]] const SpeakerDecision& speaker_of(std::size_t speech, std::size_t word) const {
    const std::size_t byte = as_given(speech, {offsets_[speech][word]}).begin;
    const std::vector<Turn>& turns = speeches_[speech].turns;
    const auto after = std::ranges::upper_bound(turns, byte, {}, [](const Turn& turn) { return turn.span.begin; });
    return speakers_.decisions[std::prev(after)->decision];
  }

 private:
  /// Turns and words are read without HTML's entities, but callers get places in the text that they gave.
  void swap_decoded_texts() {
    for (std::size_t i = 0; i < speeches_.size(); ++i)
      if (auto& decoded = decoded_[i]) speeches_[i].text.swap(decoded->text);
  }
  [[nodiscard]] text::Span as_given(std::size_t speech, text::Span span) const {
    const std::optional<text::Decoded>& decoded = decoded_[speech];
    return decoded ? decoded->original(span) : span;
  }

  /// Each worker numbers words its own way. The numbers then depend on scheduling, but no result depends on them.
  void number_words(const Cpu& cpu) {
    const std::size_t count = speeches_.size();
    struct alignas(cache_line) OwnLexicon : Lexicon {};  // Each word changes it, so it shares no cache line.
    std::vector<OwnLexicon> lexicons(cpu.threads());
    std::vector<std::vector<std::uint32_t>> documents(2 * count);
    std::vector<std::size_t> workers(count);
    offsets_.resize(count);
    cpu.for_each(count, [&](std::size_t i, std::size_t worker) {
      workers[i] = worker;
      Speech& speech = speeches_[i];
      std::vector<std::uint32_t> studied, others, offsets;
      studied.reserve(speech.text.size() / 5);
      offsets.reserve(speech.text.size() / 5);
      for (Turn& turn : speech.turns) {
        std::vector<std::uint32_t>& ids = turn.counted ? studied : others;
        const std::size_t before = ids.size();
        for_each_token(speech.text, turn.span, [&](const Token& token) {
          ids.push_back(lexicons[worker].add(token));
          if (turn.counted) offsets.push_back(static_cast<std::uint32_t>(token.begin));
        });
        turn.words = ids.size() - before;
      }
      documents[i] = std::move(studied);
      documents[count + i] = std::move(others);
      offsets_[i] = std::move(offsets);
    });
    std::vector<std::vector<std::uint32_t>> numbers;
    numbers.reserve(lexicons.size());
    for (const Lexicon& lexicon : lexicons) numbers.push_back(lexicon_.absorb(lexicon));
    for (const auto& ids : documents) bounds_.push_back(bounds_.back() + ids.size());
    words_.resize(bounds_.back());
    cpu.for_each(documents.size(), [&](std::size_t i, std::size_t /*worker*/) {
      const std::vector<std::uint32_t>& number = numbers[workers[i % count]];
      std::ranges::transform(documents[i], words_.data() + bounds_[i], [&](std::uint32_t id) { return number[id]; });
    });
  }

  void merge_duplicates(const Cpu& cpu) {
    constexpr std::int64_t days_apart = 8;
    std::vector<TranscriptSketch> sketches(speeches_.size());
    cpu.for_each(speeches_.size(), [&](std::size_t i, std::size_t /*worker*/) {
      sketches[i] =
          sketch_transcript(lexicon_, {words(document(i, Voice::studied)), words(document(i, Voice::others))});
    });
    merge_duplicate_transcripts(cpu, speeches_, sketches, days_apart);
    for (const Speech& speech : speeches_) earliest_dates_.push_back(speech.date);
    for (const Speech& copy : speeches_)
      if (copy.merged_into && speeches_[*copy.merged_into].date.day() - copy.date.day() == 1)
        earliest_dates_[*copy.merged_into] = copy.date;
  }

  std::vector<Speech> speeches_;
  std::vector<std::optional<text::Decoded>> decoded_;
  std::vector<text::Date> earliest_dates_;
  Speakers speakers_;
  Lexicon lexicon_;
  std::vector<std::uint32_t> words_;
  std::vector<std::size_t> bounds_{0};
  std::vector<std::vector<std::uint32_t>> offsets_;
  align::SubstringIndex index_;
};

}  // namespace slant::quotes
