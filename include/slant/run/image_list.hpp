#pragma once

// The pictures of a study and what is known about them, from a manifest or from a tree of folders.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "slant/images/articles.hpp"
#include "slant/images/catalog.hpp"
#include "slant/io/folder.hpp"
#include "slant/io/outlets.hpp"
#include "slant/io/pictures.hpp"
#include "slant/io/scratch_array.hpp"
#include "slant/io/text_file.hpp"
#include "slant/run/output.hpp"

namespace slant::run {

struct ImageInput {
  std::filesystem::path manifest{};  ///< Or a folder laid out as `label/topic/outlet/picture`.
  std::filesystem::path outlets{};   ///< Optional.
};

/// Whether a stage reads the articles.
enum class Texts : std::uint8_t { ignored, wanted };

/// The first spelling of a name stands for all that differ from it in case.
class Spellings {
 public:
  const std::string& of(std::string_view name) {
    return first_.try_emplace(text::case_folded(name), name).first->second;
  }
  [[nodiscard]] const std::string* find(std::string_view name) const {
    const auto found = first_.find(text::case_folded(name));
    return found == first_.end() ? nullptr : &found->second;
  }

 private:
  std::map<std::string, std::string> first_;
};

/// Where a manifest's `image` is.
[[nodiscard]] inline std::filesystem::path locate_picture(const std::filesystem::path& manifest, std::string written) {
  std::error_code ignored;
  const std::filesystem::path folder = manifest.parent_path();
  // A manifest made on Windows.
  if (written.find('\\') != std::string::npos && !std::filesystem::exists(folder / written, ignored))
    std::ranges::replace(written, '\\', '/');
  return folder / written;
}

/// Texts wait on disk, in the output folder.
class ImageList {
 public:
  /// Bad records go to the output's `skipped.csv`. Throws `DataError` if none is left.
  ImageList(const Context& context, Output& output, const ImageInput& input, Texts texts)
      : source_(input.manifest), texts_wanted_(texts == Texts::wanted), spool_(output.folder()) {
    output.add_input("manifest", input.manifest);
    if (!input.outlets.empty()) {
      output.add_input("outlets", input.outlets);
      outlets_ = io::read_outlets(input.outlets, output.on_skip());
    }
    std::error_code ignored;  // The reader reports it.
    if (std::filesystem::is_directory(source_, ignored))
      read_folder(context, output);
    else
      read_manifest(context, output);
    output.counts()["listed_pictures"] = size();
    require<DataError>(size() > 0, source_.string(), " has no usable picture",
                       output.skipped() > 0 ? "; skipped.csv tells why" : "");
    const std::span<const char> letters = spool_.map();
    texts_ = {letters.data(), letters.size()};
    link_articles();
  }

  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] std::span<const images::Item> items() const { return items_; }
  [[nodiscard]] const std::filesystem::path& source() const { return source_; }
  [[nodiscard]] std::filesystem::path file(std::size_t row) const { return places_[row].file; }
  [[nodiscard]] std::size_t record(std::size_t row) const { return places_[row].record; }
  [[nodiscard]] std::string_view text(std::size_t row) const {
    return texts_.substr(places_[row].text_start, places_[row].text_size);
  }

  /// An outlet's name as the items have it. Throws if none does.
  [[nodiscard]] std::string outlet_spelling(std::string_view name) const {
    const std::string* found = outlet_spellings_.find(name);
    require(found != nullptr, "no picture of ", source_.string(), " comes from the outlet '", name, "'");
    return *found;
  }

  /// Drops all but these rows, which ascend.
  void keep(std::span<const std::size_t> rows) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::swap(items_[i], items_[rows[i]]);
      std::swap(places_[i], places_[rows[i]]);
    }
    items_.resize(rows.size());
    places_.resize(rows.size());
  }

 private:
  struct Place {
    std::string file;
    std::size_t record = 0, text_start = 0, text_size = 0;
  };

  void link_articles() {
    images::ArticleLinker linker;
    for (std::size_t row = 0; row < size(); ++row) linker.add(text(row));
    const std::vector<std::uint64_t> articles = linker.articles();
    for (std::size_t row = 0; row < size(); ++row) items_[row].article = articles[row];
  }

  static std::optional<images::Part> part_named(const std::string& name) {
    if (name == "train" || name == "training") return images::Part::train;
    if (name == "validation" || name == "valid" || name == "val" || name == "dev") return images::Part::validation;
    if (name == "test" || name == "testing") return images::Part::test;
    return std::nullopt;
  }

  void add(images::Item item, const std::filesystem::path& file, std::size_t record, std::string_view text) {
    item.label = io::canonical_label(item.label);
    if (item.label.empty()) item.label = outlets_.leaning(item.outlet);
    item.outlet = outlet_spellings_.of(item.outlet);
    item.topic = topic_spellings_.of(item.topic);
    items_.push_back(std::move(item));
    places_.push_back({file, record, spool_.size(), text.size()});
    spool_.append(text);
  }

  void read_manifest(const Context& context, Output& output) {
    io::RecordReader reader(source_, {{"id", "image"}, {"text", "label", "outlet", "topic", "split"}},
                            output.on_skip());
    std::unordered_set<std::string> ids;
    while (reader.next()) {
      report(context.progress, reader.progress("reading the manifest"));
      const auto field = [&](std::string_view name) { return std::string(reader.key(name)); };
      const std::string split = texts_wanted_ ? io::canonical_label(field("split")) : "";
      const images::Item item{
          std::string(reader.field("id")), field("outlet"), field("topic"), field("label"), 0, part_named(split)};
      if (!split.empty() && !item.requested)
        reader.skip("the split '" + split + "' is not train, validation or test");
      else if (!ids.insert(item.id).second)
        reader.skip("an earlier record has the id '" + item.id + "'");
      else
        add(item, locate_picture(source_, std::string(reader.field("image"))), reader.number(),
            texts_wanted_ ? reader.key("text") : "");
    }
  }

  /// The article of `a.jpg` is `a.jpg.txt` or `a.txt`.
  static std::string text_beside(const std::filesystem::path& picture) {
    const std::filesystem::path stem = picture.parent_path() / picture.stem();
    for (const std::string& name : {picture.string() + ".txt", stem.string() + ".txt", stem.string() + ".TXT"})
      if (std::error_code ignored; std::filesystem::exists(name, ignored)) return io::read_text_file(name);
    return {};
  }

  void read_folder(const Context& context, Output& output) {
    const std::vector<std::filesystem::path> files = io::files_below(source_, output.folder());
    std::size_t without_outlet = 0;
    for (std::size_t i = 0; i < files.size(); ++i) {
      report(context.progress, {"listing pictures", i + 1, files.size()});
      if (ascii::lower(files[i].extension().string()) == ".txt") continue;
      const std::filesystem::path relative = files[i].lexically_relative(source_), folder = relative.parent_path();
      std::vector<std::string> levels(folder.begin(), folder.end());
      if (levels.size() == 2) ++without_outlet;
      levels.resize(3);
      try {
        require<DataError>(simdjson::validate_utf8(relative.native()), "its path is not UTF-8; rename it");
        require<DataError>(io::has_picture_extension(files[i]), "its name is not a picture's");
        add({relative.generic_string(), levels[2], levels[1], levels[0]}, files[i], i + 1,
            texts_wanted_ ? text_beside(files[i]) : "");
      } catch (const DataError& error) {
        output.skip(source_.string(), i + 1, message(io::json_text(relative.string()), ": ", error.what()));
      }
    }
    if (texts_wanted_ && without_outlet > 0)
      context.warn(message(without_outlet, " files are two folders deep, which is read as label/topic; outlets are the",
                           " third level, label/topic/outlet"));
  }

  std::filesystem::path source_;
  bool texts_wanted_;
  io::OutletTable outlets_;
  Spellings outlet_spellings_, topic_spellings_;
  std::vector<images::Item> items_;
  std::vector<Place> places_;
  io::ScratchArray<char> spool_;
  std::string_view texts_;
};

}  // namespace slant::run
