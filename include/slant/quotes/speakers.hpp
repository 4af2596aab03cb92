#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/core/error.hpp"
#include "slant/quotes/documents.hpp"
#include "slant/quotes/speaker_census.hpp"
#include "slant/text/speaker_labels.hpp"

namespace slant::quotes {

struct SpeakerOptions {
  /// The studied person's name, or labels that the person goes by. If empty, the corpus decides.
  std::vector<std::string> names{};
  bool all = false;  ///< Count everyone's turns.
};

/// Whether the turns under one label count, and why.
struct SpeakerDecision {
  std::string label;
  std::string spoken_by;  ///< The studied person's name if the turns are that person's; else the label.
  bool counted = false;
  std::string reason;
};

struct Speakers {
  std::string name;     ///< The studied person. Empty if nothing names one.
  std::string surname;  ///< The word by which articles mention that person, if known.
  std::vector<SpeakerDecision> decisions;
};

namespace detail {

/// An unlabelled opening longer than this many bytes is speech, not a header or a summary.
inline constexpr std::size_t longest_front_matter = 3000;

/// Reads "Obama, Barack" as "Barack Obama".
[[nodiscard]] inline std::string natural_order(std::string_view name) {
  const std::size_t comma = name.find(',');
  if (comma == std::string_view::npos) return std::string(name);
  const std::string_view head = name.substr(0, comma);
  if (text::words(head).size() > 1) return std::string(head);
  return std::string(ascii::trim(name.substr(comma + 1))) + ' ' + std::string(head);
}

/// Where the headings of an unlabelled opening end. A heading that names the speaker also ends any summary above it.
[[nodiscard]] inline std::size_t front_matter_end(std::string_view opening, std::string_view surname) {
  std::size_t end = 0;
  for (std::size_t at = 0; at < longest_front_matter;) {
    const std::size_t line_end = opening.find('\n', at);
    if (line_end == std::string_view::npos) break;
    const std::string_view line = opening.substr(at, line_end - at);
    const bool names_speaker = !surname.empty() && line_end < opening.size() / 2 + longest_front_matter / 4 &&
                               text::plain_folded(line).find(surname) != std::string::npos;
    if ((at == end || names_speaker) && text::is_heading(line)) end = line_end + 1;
    at = line_end + 1;
  }
  return end;
}

class TurnAssigner {
 public:
  TurnAssigner(const Cpu& cpu, std::span<Speech> speeches, const SpeakerOptions& options)
      : speeches_(speeches), all_(options.all), found_(speeches.size()), owners_(speeches.size()) {
    group_by_field();
    std::vector<text::SpeakerName> given;
    given.reserve(options.names.size());
    for (const std::string& name : options.names) given.push_back(text::parse_speaker_name(natural_order(name)));
    cpu.for_each(speeches.size(), [&](std::size_t i, std::size_t /*worker*/) {
      std::vector<text::SpeakerName> known = given;
      if (const auto owner = owners_[i]) known.push_back(people_[*owner].name);
      found_[i] = text::find_speaker_labels(speeches[i].text, known);
    });
    for (std::size_t i = 0; i < speeches.size(); ++i) census_.add(speeches[i].text, found_[i]);
    std::vector<std::size_t> every(speeches.size());
    std::iota(every.begin(), every.end(), 0);
    ranking_ = census_.rank(every);
    for (Person& person : people_)
      census_.add_aliases(person.name, person.transcripts, census_.rank(person.transcripts), person.aliases);
    for (const std::string& name : options.names) study(name, "given as the speaker");
    if (options.names.empty()) study_the_obvious();
  }

  [[nodiscard]] Speakers assign() && {
    for (std::size_t i = 0; i < speeches_.size(); ++i) {
      speeches_[i].turns.clear();
      assign_opening(i);
      const text::SpeakerLabel* floor = nullptr;
      for (std::size_t k = 0; k < found_[i].size(); ++k) {
        const text::SpeakerLabel& label = found_[i][k];
        const std::size_t end = k + 1 < found_[i].size() ? found_[i][k + 1].begin : speeches_[i].text.size();
        const text::Span turn = text::trim(speeches_[i].text, {std::min(label.turn, end), end});
        if (!label.name.is_chorus()) floor = &label;
        // After an interjection, typists often do not label the speaker again.
        const std::size_t resumes =
            floor == &label ? turn.end : text::paragraph_end(speeches_[i].text, turn.begin, turn.end);
        assign_labelled(i, label, {turn.begin, resumes});
        floor != nullptr ? assign_labelled(i, *floor, {resumes, turn.end}) : assign_unlabelled(i, {resumes, turn.end});
      }
    }
    return std::move(result_);
  }

 private:
  /// Someone whom `speaker` fields name.
  struct Person {
    std::string written;
    text::SpeakerName name;
    std::vector<std::size_t> transcripts{};
    Aliases aliases{};
    bool studied = false;
  };

  void group_by_field() {
    std::map<std::string, std::vector<std::size_t>> spellings;
    for (std::size_t i = 0; i < speeches_.size(); ++i)
      (speeches_[i].speaker.empty() ? unfiled_ : spellings[natural_order(speeches_[i].speaker)]).push_back(i);
    std::vector<Person> sorted;
    sorted.reserve(spellings.size());
    for (auto& [written, transcripts] : spellings)
      sorted.push_back({written, text::parse_speaker_name(written), std::move(transcripts)});
    const auto size = [](const Person& person) { return person.transcripts.size(); };
    std::ranges::stable_sort(sorted, std::greater{}, size);
    for (Person& spelling : sorted) {
      const auto same = std::ranges::find_if(people_, [&](const Person& person) {
        return person.name.key == spelling.name.key || (names_agree(person.name, spelling.name) &&
                                                        person.name.may_be_spouse() == spelling.name.may_be_spouse());
      });
      if (same == people_.end())
        people_.push_back(std::move(spelling));
      else
        same->transcripts.insert(same->transcripts.end(), spelling.transcripts.begin(), spelling.transcripts.end());
    }
    std::ranges::stable_sort(people_, std::greater{}, size);
    for (std::size_t person = 0; person < people_.size(); ++person)
      for (const std::size_t transcript : people_[person].transcripts) owners_[transcript] = person;
  }

  [[nodiscard]] std::size_t opening_size(std::size_t i) const {
    return found_[i].empty() ? speeches_[i].text.size() : found_[i].front().begin;
  }

  /// The labels of transcripts that are labelled throughout. After an unlabelled speech, a label is a guest's.
  [[nodiscard]] SpeakerCensus::Ranking rank_leads() const {
    std::vector<std::size_t> labelled;
    for (const std::size_t i : unfiled_)
      if (opening_size(i) <= longest_front_matter) labelled.push_back(i);
    return census_.rank(labelled);
  }

  /// Whether transcripts with no label so outnumber the commonest name that it may be a guest's.
  [[nodiscard]] bool labels_are_rare(const SpeakerCensus::Ranking& leads) const {
    const auto unlabelled =
        static_cast<std::size_t>(std::ranges::count_if(unfiled_, [&](std::size_t i) { return found_[i].empty(); }));
    return leads.empty() || (!census_[leads[0].first].name.is_role() && unlabelled >= 3 * leads[0].second);
  }

  void study_the_obvious() {
    const auto refuse_tie = [&](bool tied, const std::string& first, const std::string& second) {
      require<DataError>(!tied || all_, "cannot tell whom to study: '", first, "' and '", second,
                         "' speak in equally many transcripts; name one with --speaker, or use --all-speakers");
      return tied;
    };
    if (!people_.empty()) {
      if (people_.size() == 1 || !refuse_tie(people_[0].transcripts.size() == people_[1].transcripts.size(),
                                             people_[0].written, people_[1].written))
        study(people_[0].written, "is the speaker field");
      return;
    }
    const SpeakerCensus::Ranking leads = rank_leads();
    owns_unfiled_ = true;
    if (leads.empty()) return;
    const SpeakerCensus::Label& lead = census_[leads[0].first];
    require<DataError>(all_ || !labels_are_rare(leads),
                       "cannot tell whom to study: most transcripts have no label, so '", lead.written,
                       "' may be a guest; name the speaker with --speaker, or use --all-speakers");
    Aliases same;
    census_.add_aliases(lead.name, unfiled_, ranking_, same);
    const auto holder = lead.name.is_role() ? census_.holder_of(leads[0].first, ranking_) : std::nullopt;
    for (const auto& [label, count] : std::span(leads).subspan(1))
      if (!same.contains(label) && label != holder &&
          refuse_tie(count == leads[0].second, lead.written, census_[label].written))
        return;
    study(lead.written, "speaks in the most transcripts");
  }

  void study(const std::string& given, const std::string& reason) {
    std::string written = natural_order(given);
    text::SpeakerName name = text::parse_speaker_name(written);
    const std::optional<std::size_t> label = census_.find(name.key);
    if (label) aliases_.try_emplace(*label, reason);
    const auto filed = std::ranges::find_if(people_, [&](const Person& person) {
      if (person.name.key == name.key) return true;
      return label && name.is_titled() ? person.aliases.contains(*label) : names_agree(person.name, name);
    });
    std::vector<std::size_t> own = people_.empty() || filed == people_.begin() ? unfiled_ : std::vector<std::size_t>();
    if (filed != people_.end()) {
      filed->studied = true;
      own.insert(own.end(), filed->transcripts.begin(), filed->transcripts.end());
      std::tie(written, name) = std::tie(filed->written, filed->name);
    }
    if (const auto holder = label && name.is_role() ? census_.holder_of(*label, ranking_) : std::nullopt)
      std::tie(written, name) = std::tie(census_[*holder].written, census_[*holder].name);
    Aliases found;
    if (label) found.try_emplace(*label, reason);
    census_.add_aliases(name, own, ranking_, found);
    require<DataError>(!found.empty() || filed != people_.end() || (people_.empty() && labels_are_rare(rank_leads())),
                       "no speaker field or label matches '", given, "'");
    aliases_.insert(found.begin(), found.end());
    owns_unfiled_ = owns_unfiled_ || (people_.empty() ? leads_corpus() : filed == people_.begin());
    if (result_.name.empty() || (result_.surname.empty() && !name.names.empty())) {
      result_.name = written;
      result_.surname = name.names.empty() ? "" : name.names.back();
    }
  }

  [[nodiscard]] bool leads_corpus() const {
    const SpeakerCensus::Ranking leads = rank_leads();
    return labels_are_rare(leads) || std::ranges::any_of(leads, [&](const auto& lead) {
             return lead.second == leads[0].second && aliases_.contains(lead.first);
           });
  }

  [[nodiscard]] const Person* other_owner(std::size_t i) const {
    const auto owner = owners_[i];
    return owner && !people_[*owner].studied ? &people_[*owner] : nullptr;
  }

  void assign_opening(std::size_t i) {
    const std::string_view opening = std::string_view(speeches_[i].text).substr(0, opening_size(i));
    const bool introduces = !found_[i].empty() && opening.size() <= longest_front_matter &&
                            aliases_.contains(census_.find(found_[i].front().name.key).value_or(0));
    const Person* other = other_owner(i);
    const std::size_t body =
        introduces && other == nullptr ? opening.size() : front_matter_end(opening, result_.surname);
    add_turn(i, {0, body}, {"(front matter)", "", false, "headings and summaries are not speech"});
    assign_unlabelled(i, {body, opening.size()});
  }

  void assign_unlabelled(std::size_t i, text::Span rest) {
    const Person* other = other_owner(i);
    if (other != nullptr)
      add_turn(i, rest, {"(unlabelled)", other->written, false, "the speaker field names " + other->written});
    else if (owners_[i] || owns_unfiled_)
      add_turn(i, rest, {"(unlabelled)", result_.name, true, "unlabelled text in the speaker's transcripts"});
    else
      add_turn(i, rest, {"(unlabelled)", "", false, "nothing ties these transcripts to the speaker"});
  }

  void assign_labelled(std::size_t i, const text::SpeakerLabel& use, text::Span span) {
    const std::size_t label = census_.find(use.name.key).value_or(0);
    const std::string& written = census_[label].written;
    const Person* other = other_owner(i);
    if (other != nullptr && other->aliases.contains(label))
      add_turn(i, span, {written, other->written, false, "the speaker field names " + other->written});
    else if (const auto alias = aliases_.find(label); alias != aliases_.end())
      add_turn(i, span, {written, result_.name, true, alias->second});
    else
      add_turn(i, span, {written, written, false, use.name.crowd ? "audience, press or staff" : "another speaker"});
  }

  void add_turn(std::size_t i, text::Span span, SpeakerDecision decision) {
    if (text::trim(speeches_[i].text, span).size() == 0) return;
    if (all_ && !decision.counted) decision = {decision.label, decision.spoken_by, true, "all speakers count"};
    const auto [row, added] = rows_.try_emplace({decision.label, decision.spoken_by, decision.reason}, rows_.size());
    speeches_[i].turns.push_back({span, row->second, decision.counted});
    if (added) result_.decisions.push_back(std::move(decision));
  }

  std::span<Speech> speeches_;
  bool all_;
  std::vector<std::vector<text::SpeakerLabel>> found_;
  std::vector<Person> people_;  ///< The most transcripts first.
  std::vector<std::optional<std::size_t>> owners_;
  std::vector<std::size_t> unfiled_;  ///< Transcripts with no `speaker` field.
  SpeakerCensus census_;
  SpeakerCensus::Ranking ranking_;
  Aliases aliases_;
  bool owns_unfiled_ = false;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> rows_;
  Speakers result_;
};

}  // namespace detail

/// Settles who the studied person is, across the whole corpus, and sets each speech's `turns`.
/// Throws `DataError` if that is a toss-up, or if a given name appears nowhere.
[[nodiscard]] inline Speakers assign_turns(const Cpu& cpu, std::span<Speech> speeches,
                                           const SpeakerOptions& options = {}) {
  return detail::TurnAssigner(cpu, speeches, options).assign();
}

}  // namespace slant::quotes
