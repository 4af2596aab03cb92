#pragma once

// The user's speeches, articles, edges and outlets, as the quote commands and `slant check` read them.

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "slant/io/outlets.hpp"
#include "slant/io/records.hpp"
#include "slant/quotes/documents.hpp"
#include "slant/quotes/graph.hpp"
#include "slant/run/context.hpp"
#include "slant/run/output.hpp"

namespace slant::run {
namespace detail {

/// A reader of dated records that can say why none was usable.
class DatedRecords {
 public:
  DatedRecords(const std::filesystem::path& path, io::RecordOptions options, io::Reading reading)
      : reader_(path, std::move(options), counting(std::move(reading))) {}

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
  io::Reading counting(io::Reading reading) {
    if (!reading.on_skip) return reading;
    reading.on_skip = [this, on_skip = reading.on_skip](std::string_view file, std::size_t record,
                                                        std::string_view why) {
      on_skip(file, record, why);
      if (reasons_.size() < 10 || reasons_.contains(kind(why))) ++reasons_[kind(why)];
    };
    return reading;
  }

  static std::string kind(std::string_view reason) {
    if (reason.starts_with("cannot read the date")) return "an unreadable date";
    return reason.starts_with("no ") ? std::string(reason) : message("the fault '", reason, "'");
  }

  std::map<std::string, std::size_t> reasons_;
  io::RecordReader reader_;
};

}  // namespace detail

/// Throws `DataError` if none is usable.
[[nodiscard]] inline std::vector<quotes::Speech> read_speeches(const Context& context,
                                                               const std::filesystem::path& path,
                                                               io::Reading reading = {}) {
  detail::DatedRecords records(path, io::document_fields({"id", "date", "text"}, {"title", "speaker"}),
                               std::move(reading));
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

/// Streams articles. The context and the table must outlive it.
class ArticleReader {
 public:
  ArticleReader(const Context& context, const std::filesystem::path& path, const io::OutletTable& outlets,
                io::Reading reading = {}, std::string_view stage = "Reading articles")
      : context_(&context),
        outlets_(&outlets),
        stage_(stage),
        records_(path, io::document_fields({"id", "outlet", "date", "text"}, {"title", "url"}), std::move(reading)) {}

  /// False at the end, where it throws `DataError` if no article was usable.
  bool next(quotes::Article& article) {
    io::RecordReader& reader = records_.reader();
    std::optional<text::Date> date = records_.next();
    while (date && io::skip_without_outlet(reader)) date = records_.next();
    report(context_->progress, reader.progress(stage_));
    if (!date) {
      records_.require_some(reader.count() - reader.skipped(), "article");
      return false;
    }
    article.id = reader.field("id");
    article.date = *date;
    article.title = reader.field("title");
    article.url = reader.field("url");
    article.outlet = io::outlet_of(reader, *outlets_, article.url);
    article.record = reader.mark();
    article.text = reader.verbatim("text");
    return true;
  }

  /// Reports an article that `next` has given as skipped for its id.
  void skip_repeated(const quotes::ArticleHeader& article) {
    records_.reader().skip(article.record, message("an earlier article has the id '", article.id, "'"));
  }

 private:
  const Context* context_;
  const io::OutletTable* outlets_;
  std::string stage_;
  detail::DatedRecords records_;
};

/// Reads `outlet, cluster` and optionally `speech_id, date`.
[[nodiscard]] inline quotes::QuoteGraph read_edges(const Context& context, const std::filesystem::path& path,
                                                   io::Reading reading = {}, const io::OutletTable& outlets = {}) {
  io::RecordReader reader(path, {.required = {"outlet", "cluster"}, .optional = {"speech_id", "date"}},
                          std::move(reading));
  quotes::GraphBuilder builder;
  std::unordered_map<std::string, std::string> names;  // Edges are many and short, and their outlets few.
  while (reader.next()) {
    if (reader.count() % 4096 == 0) report(context.progress, reader.progress("Reading edges"));
    if (io::skip_without_outlet(reader)) continue;
    const text::ParsedDate when = reader.key("date").empty() ? text::ParsedDate{} : reader.date("date");
    if (!when.problem.empty() || reader.key("cluster").empty()) {
      reader.skip(when.problem.empty() ? "no cluster" : when.problem);
      continue;
    }
    const auto [name, is_new] = names.try_emplace(std::string(reader.field("outlet")));
    if (is_new) name->second = io::outlet_of(reader, outlets);
    try {
      builder.add(name->second, reader.key("cluster"), reader.key("speech_id"),
                  when.date ? std::optional(when.date->day()) : std::nullopt);
    } catch (const DataError& error) {
      throw DataError(message(reader.file(), ", record ", reader.number(), ": ", error.what()));
    }
  }
  quotes::QuoteGraph graph = std::move(builder).build();
  require<DataError>(graph.cites.size() > 0, reader.file(), " has no usable edge: ", reader.count(), " records, ",
                     reader.skipped(), " skipped");
  return graph;
}

/// An empty table if there is no file.
[[nodiscard]] inline io::OutletTable read_outlets(const std::optional<std::filesystem::path>& path, Output& output) {
  if (!path) return {};
  output.add_input("outlets", *path);
  return io::read_outlets(*path, output.on_skip());
}

}  // namespace slant::run
