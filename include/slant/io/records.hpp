#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/progress.hpp"
#include "slant/io/detail/record_source.hpp"
#include "slant/io/reading.hpp"
#include "slant/io/record_options.hpp"
#include "slant/text/dates.hpp"

namespace slant::io {

/// Streams the records of a JSON Lines, JSON or CSV file, plain or compressed, or of a folder or zip archive of such
/// files, in memory that follows the longest. A bad record goes to the callback, or throws `DataError` if there is
/// none. A bad file always throws.
///
///     RecordReader reader(path, {.required = {"id", "date", "text"}, .optional = {"title"}}, output.on_skip());
///     while (reader.next()) {
///       const text::ParsedDate when = reader.date("date");
///       if (when.date) use(reader.field("id"), *when.date, reader.verbatim("text"));
///       else reader.skip(when.problem);
///     }
class RecordReader {
 public:
  RecordReader(std::filesystem::path path, RecordOptions options, Reading reading = {})
      : path_(std::move(path)),
        options_(std::move(options)),
        reading_(std::move(reading)),
        source_(path_, options_, reading_),
        fields_(options_.required.size() + options_.optional.size()),
        present_(request().columns.size()) {
    for (std::size_t i = 0; i < fields_.size(); ++i) fields_[i].gave.resize(request().fields[i].sources.size());
    note_layout();
  }

  /// Moves to the next record that has every required field. False at the end.
  [[nodiscard]] bool next() {
    for (;;) {
      record_.values.assign(present_.size(), {});
      record_.problem.clear();
      if (!source_.next(record_)) {
        if (reading_.on_end) std::exchange(reading_.on_end, {})(form());
        return false;
      }
      ++count_;
      note_layout();
      for (std::size_t i = 0; i < fields_.size() && record_.problem.empty(); ++i) fill_field(i);
      if (record_.problem.empty()) return true;
      if (record_.problem == detail::not_utf8) note_wrong_encoding();
      skip(record_.problem);
    }
  }

  /// A field without the spaces around it: valid UTF-8, empty if it is absent or null. It lasts until `next`.
  [[nodiscard]] std::string_view field(std::string_view name) const { return detail::trim_field(verbatim(name)); }
  /// A field exactly as written, for text in which offsets count.
  [[nodiscard]] std::string_view verbatim(std::string_view name) const { return fields_[index(name)].value; }

  /// A field that links records, such as a cluster. It is empty if it `means_missing`, which would link them all.
  [[nodiscard]] std::string_view key(std::string_view name) const {
    const std::string_view value = field(name);
    return means_missing(value) ? std::string_view() : value;
  }

  /// The field as each of its aliases has it, such as an outlet's name and its domain. The first is its value.
  [[nodiscard]] std::vector<std::string_view> alternatives(std::string_view name) const {
    std::vector<std::string_view> values;
    const std::size_t field = index(name);
    for (std::size_t at = 0; (at = find_source(field, at)) != no_source; ++at)
      values.push_back(detail::trim_field(record_.values[request().fields[field].sources[at].column]));
    return values;
  }

  /// A field as a date. At the first like 03/04/2010, unless the user has given the order of day and month, the whole
  /// column is read to settle it; if that leaves it open, the file is refused.
  [[nodiscard]] text::ParsedDate date(std::string_view name) {
    if (key(name).empty() || field(name) == python_none) return {.problem = "no date"};
    text::ParsedDate parsed = text::parse_date(field(name));
    if (!parsed.needs_order) return parsed;
    if (const ReadingChoice* choice = detail::choice_for(reading_.choices.date_orders, path_, file())) {
      *choice->followed = true;
      last_order_ = text::date_order_named(choice->value);
    } else {
      text::DateOrder& surveyed = fields_[index(name)].date_order;
      if (surveyed == text::DateOrder::unknown) surveyed = survey_dates(name);
      last_order_ = surveyed;
    }
    return text::parse_date(field(name), last_order_);
  }

  /// Reports the current record as passed over, for a reason of the caller's.
  void skip(std::string_view reason) { skip(mark(), reason); }
  /// The same for an earlier record.
  void skip(std::size_t mark, std::string_view reason) {
    const std::string file = source_.file(mark >> mark_shift);
    const std::size_t number = mark & ((std::size_t{1} << mark_shift) - 1);
    require<DataError>(static_cast<bool>(reading_.on_skip), file, ", record ", number, ": ", reason);
    if (skipped_++ == 0)
      first_skip_ = message(file == path_.native() ? "" : file + ", ", "record ", number, ": ", reason);
    if (std::string kind = kind_of(reason); reasons_.size() < 10 || reasons_.contains(kind))
      ++reasons_[std::move(kind)];
    reading_.on_skip(file, number, reason);
  }

  /// After the last record: refuses an input whose records were all skipped, and says why they were.
  void require_usable(std::string_view noun) const {
    if (count_ > skipped_) return;
    std::string reasons;
    for (const auto& [reason, count] : reasons_)
      reasons += message(reasons.empty() ? "" : "; ", count, " with ", reason);
    throw DataError(
        message(file(), " has no usable ", noun, ": ",
                count_ == 0 ? "it has no records; export it again" : reasons + " (first: " + first_skip_ + ")"));
  }

  /// The file being read, and after the last record the input.
  [[nodiscard]] const std::string& file() const { return request().file; }
  /// The current record's line in JSON Lines, row in CSV (the header counts) or position in a JSON array.
  [[nodiscard]] std::size_t number() const { return record_.number; }
  /// Identifies the current record among all files of the input. Later records have higher marks.
  [[nodiscard]] std::size_t mark() const { return source_.current() << mark_shift | number(); }
  /// Records so far, the skipped ones included.
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t skipped() const { return skipped_; }
  /// Whether a header, or a JSON record so far, names the field.
  [[nodiscard]] bool has(std::string_view name) const {
    return detail::Request::found(request().fields[index(name)], present_);
  }
  /// In bytes of the file as stored, or in files. For a pipe it is in records, with no total.
  [[nodiscard]] Progress progress(std::string_view stage) const {
    return source_.pipe() ? Progress{stage, count_, 0} : source_.progress(stage);
  }

 private:
  struct Field {
    std::string_view value;
    std::vector<char> gave;      // Whether each source has given a value.
    bool given_by_name = false;  // Whether one that is no alias has.
    text::DateOrder date_order = text::DateOrder::unknown;
  };
  static constexpr std::size_t no_source = SIZE_MAX, mark_shift = 40;
  static constexpr std::string_view python_none = "None";

  [[nodiscard]] const detail::Request& request() const { return source_.request(); }

  [[nodiscard]] std::size_t index(std::string_view name) const {
    const auto wanted = std::span(request().fields).first(fields_.size());
    const auto found = std::ranges::find(wanted, name, &detail::Request::Field::name);
    require(found != wanted.end(), "the reader was not asked for the field '", name, "'");
    return static_cast<std::size_t>(found - wanted.begin());
  }

  [[nodiscard]] RecordForm form() const {
    RecordForm form{.records = count_, .files = source_.files(), .formats = formats_, .unused_columns = first_names_};
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const detail::Request::Field& wanted = request().fields[i];
      std::vector<std::string>& columns = form.fields.emplace_back(RecordForm::Field{wanted.name}).columns;
      for (std::size_t at = 0; at < wanted.sources.size(); ++at) {
        if (fields_[i].gave[at] == 0) continue;
        const std::size_t column = wanted.sources[at].column;
        columns.push_back(request().columns[column].name);
        std::erase_if(form.unused_columns, [&](const std::string& name) { return request().find(name) == column; });
      }
      if (wanted.numbered && !numbered_id_.empty()) columns.emplace_back();
    }
    if (last_order_ != text::DateOrder::unknown) form.date_order = to_string(last_order_);
    return form;
  }

  static std::string kind_of(std::string_view reason) {
    if (reason.starts_with("cannot read the date")) return "an unreadable date";
    return reason.starts_with("no ") ? std::string(reason) : message("the fault '", reason, "'");
  }

  void note_layout() {
    const detail::Layout* layout = source_.layout();
    if (layout == nullptr) return;
    if (present_ != layout->present)
      for (std::size_t column = 0; column < present_.size(); ++column)
        if (layout->present[column]) present_[column] = true;
    if (first_names_.empty()) first_names_ = layout->names;
    if (std::exchange(described_, source_.current()) == source_.current()) return;
    const std::string format = layout->format + (source_.form().empty() ? "" : " (" + source_.form() + ")");
    if (std::ranges::count(formats_, format) == 0) formats_.push_back(format);
  }

  /// The first of a field's sources, from `from` on, that has a value for the current record.
  [[nodiscard]] std::size_t find_source(std::size_t field, std::size_t from) const {
    const std::vector<bool>& present = source_.layout()->present;
    const auto& sources = request().fields[field].sources;
    bool named = false;  // The file has the field under its own name.
    for (std::size_t at = 0; at < sources.size(); ++at) {
      const detail::Request::Source& source = sources[at];
      if (!present[source.column] || (named && source.use == Alias::Use::where_absent)) continue;
      const std::string_view value = detail::trim_field(record_.values[source.column]);
      const bool missing = source.alias ? means_missing(value) || value == python_none : value.empty();
      const bool usable = !missing && (source.use != Alias::Use::if_url || value.find("://") != std::string_view::npos);
      if (source.choice != nullptr) *source.choice->followed = true;
      if (usable && at >= from) return at;
      if (source.choice != nullptr) break;
      named = named || !source.alias;
    }
    return no_source;
  }

  void fill_field(std::size_t index) {
    const detail::Request::Field& wanted = request().fields[index];
    Field& field = fields_[index];
    field.value = record_.values[wanted.sources.front().column];  // Blank, unless replaced below.
    if (const std::size_t at = find_source(index, 0); at != no_source) {
      field.value = record_.values[wanted.sources[at].column];
      field.gave[at] = 1;
      field.given_by_name = field.given_by_name || !wanted.sources[at].alias;
    } else if (wanted.numbered && !field.given_by_name) {
      field.value = numbered_id_ = '#' + std::to_string(count_);
    } else if (wanted.required) {
      record_.problem = "no " + wanted.name;
    }
  }

  /// A few such records are damage. Many mean another encoding, and skipping them would bias the results.
  void note_wrong_encoding() {
    ++wrongly_encoded_;
    require<DataError>(wrongly_encoded_ < 10 || wrongly_encoded_ * 20 < count_, file(), ", record ", number(), ": ",
                       detail::not_utf8);
  }

  [[nodiscard]] text::DateOrder survey_dates(std::string_view name) const {
    text::DateOrderSurvey survey;
    if (!source_.pipe())
      for (RecordReader again(path_, options_, silently(reading_)); again.next();) survey.add(again.field(name));
    std::string_view cause =
        survey.mixed() ? "the day comes now first, now second" : "nothing tells the day from the month";
    if (source_.pipe())
      cause = "only the whole column could tell the day from the month, and a pipe cannot be read twice";
    require<DataError>(survey.order() != text::DateOrder::unknown, file(), ", record ", number(),
                       ": in dates such as '", field(name), "' ", cause, "; ",
                       survey.mixed() ? "" : "say --date-order dmy or --date-order mdy, or ",
                       "write them as YYYY-MM-DD");
    return survey.order();
  }

  std::filesystem::path path_;
  RecordOptions options_;
  Reading reading_;
  detail::RecordSource source_;
  detail::RawRecord record_;
  std::vector<Field> fields_;
  std::vector<bool> present_;
  std::vector<std::string> formats_, first_names_;
  std::map<std::string, std::size_t> reasons_;
  std::string numbered_id_, first_skip_;
  text::DateOrder last_order_ = text::DateOrder::unknown;
  std::size_t count_ = 0, skipped_ = 0, wrongly_encoded_ = 0, described_ = SIZE_MAX;
};

}  // namespace slant::io
