#pragma once

// Sitemaps (XML or text, with Google's news tags), sitemap indexes, RSS and Atom, all read as lists of dated links.

#include <algorithm>
#include <array>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <libxml/parser.h>

#include "slant/core/ascii.hpp"
#include "slant/core/error.hpp"
#include "slant/text/dates.hpp"
#include "slant/web/detail/text_lines.hpp"
#include "slant/web/url.hpp"

namespace slant::web {

/// The sitemap protocol allows 50 MB and 50,000 entries.
inline constexpr std::size_t max_listing_bytes = std::size_t{64} << 20U, max_listing_entries = 500'000;

struct ListedLink {
  Url url;
  std::optional<text::Date> published{}, modified{};
};

struct Listing {
  std::vector<ListedLink> links{};
  /// The links lead to sitemaps, not to pages.
  bool is_index = false;
  /// Entries without an http or https address.
  std::size_t unusable = 0;
  /// Why it could not be read to its end. The links before that point are there.
  std::string problem{};
};

namespace detail {

/// Streams XML through libxml2. A document may declare nothing, so no entity is expanded and nothing is fetched.
class ListingParser {
 public:
  explicit ListingParser(const Url& address) : bases_{{0, address}} {}

  /// Nothing if the root element is not a listing's.
  std::optional<Listing> parse(std::string_view xml) && {
    [[maybe_unused]] static const bool ready = (xmlInitParser(), true);
    xmlSAXHandler handler = callbacks();
    parser_.reset(xmlCreatePushParserCtxt(&handler, this, nullptr, 0, nullptr));
    require<Error>(parser_ != nullptr, "libxml2 cannot start");
    xmlCtxtUseOptions(parser_.get(), unsigned{XML_PARSE_NONET} | XML_PARSE_NOENT);  // The latter is for &amp; alone.
    constexpr std::size_t step = std::size_t{1} << 15U;
    for (std::size_t at = 0; at < xml.size() && !stopped_; at += step) {
      const std::string_view chunk = xml.substr(at, step);
      xmlParseChunk(parser_.get(), chunk.data(), static_cast<int>(chunk.size()), at + step >= xml.size() ? 1 : 0);
      // libxml2 takes quadratic time over a tag's attributes.
      if (!stopped_ && parser_->instate == XML_PARSER_START_TAG &&
          parser_->input->end - parser_->input->cur > std::ptrdiff_t{step})
        stop("a tag is longer than 32 KiB");
    }
    if (failure_) std::rethrow_exception(failure_);
    if (entry_name_.empty()) return {};
    return std::move(listing_);
  }

 private:
  /// Five pointers each: name, prefix, namespace, and the two ends of the value.
  using Attributes = std::span<const xmlChar*>;
  struct Entry {
    std::optional<Url> link{}, permalink{};
    std::optional<text::Date> published{}, modified{};
    std::size_t depth = 0;
    std::string space{};
  };

  static std::string_view view(const xmlChar* text) {
    return text != nullptr ? reinterpret_cast<const char*>(text) : "";
  }

  static std::string_view attribute(Attributes attributes, std::string_view name) {
    for (; !attributes.empty(); attributes = attributes.subspan(5))
      if (view(attributes[0]) == name)
        return {reinterpret_cast<const char*>(attributes[3]), reinterpret_cast<const char*>(attributes[4])};
    return {};
  }

  /// An exception must not cross libxml2.
  static void guarded(void* self, const std::function<void(ListingParser&)>& step) {
    auto& parser = *static_cast<ListingParser*>(self);
    try {
      if (!parser.stopped_) step(parser);
    } catch (...) {
      parser.failure_ = std::current_exception();
      parser.stop({});
    }
  }

  static xmlSAXHandler callbacks() {
    xmlSAXHandler handler{};
    handler.initialized = XML_SAX2_MAGIC;
    handler.startElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar* space, int,
                                const xmlChar**, int count, int, const xmlChar** attributes) {
      guarded(self, [&](ListingParser& parser) {
        parser.open(view(name), view(space), {attributes, static_cast<std::size_t>(count) * 5});
      });
    };
    handler.endElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar* space) {
      guarded(self, [&](ListingParser& parser) { parser.close(view(name), view(space)); });
    };
    handler.characters = [](void* self, const xmlChar* bytes, int size) {
      guarded(self, [&](ListingParser& parser) {
        if (parser.text_.size() <= 2 * max_url_bytes) parser.text_.append(reinterpret_cast<const char*>(bytes), size);
      });
    };
    handler.internalSubset = [](void* self, const xmlChar* root, const xmlChar*, const xmlChar*) {
      guarded(self, [&](ListingParser& parser) {
        if (*parser.parser_->input->cur != '[') return;
        parser.recognise(view(root).substr(view(root).find(':') + 1));
        parser.stop("it declares XML entities, which are not read");
      });
    };
    handler.serror = [](void* self, auto* error) {
      guarded(self, [&](ListingParser& parser) {
        if (error->level != XML_ERR_FATAL) return;
        parser.listing_.problem = message("its XML is broken at line ", error->line);
        parser.stopped_ = true;
      });
    };
    return handler;
  }

  void stop(std::string problem) {
    listing_.problem = std::move(problem);
    stopped_ = true;
    xmlStopParser(parser_.get());
  }

  void recognise(std::string_view root) {
    static constexpr auto entry_names = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"urlset", "url"}, {"sitemapindex", "sitemap"}, {"rss", "item"}, {"RDF", "item"}, {"feed", "entry"}});
    for (const auto& [name, entry] : entry_names)
      if (name == root) entry_name_ = entry;
    listing_.is_index = entry_name_ == "sitemap";
    if (entry_name_.empty()) stop({});
  }

  [[nodiscard]] std::optional<Url> resolve(std::string_view link) const {
    return ascii::trim(link).empty() ? std::nullopt : bases_.back().second.resolve(link);
  }

  void open(std::string_view name, std::string_view space, Attributes attributes) {
    constexpr std::size_t max_depth = 200;
    text_.clear();
    if (++depth_ == 1) recognise(name);
    if (depth_ > max_depth) stop(message("its XML is nested more than ", max_depth, " deep"));
    if (stopped_) return;
    if (const std::optional<Url> base = resolve(attribute(attributes, "base"))) bases_.emplace_back(depth_, *base);
    if (entry_.depth == 0 && name == entry_name_) entry_ = {.depth = depth_, .space = std::string(space)};
    if (name == "guid") is_permalink_ = !ascii::equal_ignoring_case(attribute(attributes, "isPermaLink"), "false");
    if (name != "link" || !is_own_field(space) || entry_.link) return;
    const std::string_view relation = attribute(attributes, "rel"), type = attribute(attributes, "type");
    if ((relation.empty() || relation == "alternate") && (type.empty() || type.find("html") != std::string_view::npos))
      entry_.link = resolve(attribute(attributes, "href"));
  }

  /// Tells an entry's `loc` from `image:loc`, and its `link` from that of its `source`.
  [[nodiscard]] bool is_own_field(std::string_view space) const {
    return entry_.depth != 0 && depth_ == entry_.depth + 1 && space == entry_.space;
  }

  void close(std::string_view name, std::string_view space) {
    if (depth_ == entry_.depth)
      end_entry();
    else if (entry_.depth != 0)
      read_field(name, is_own_field(space), ascii::trim(text_));
    if (bases_.back().first == depth_--) bases_.pop_back();
  }

  void read_field(std::string_view name, bool own, std::string_view value) {
    const bool child = depth_ == entry_.depth + 1;
    if (own && (name == "loc" || name == "link") && !entry_.link)
      entry_.link = resolve(value);
    else if (own && name == "guid" && is_permalink_)
      entry_.permalink = Url::parse(value);
    else if (child && (name == "lastmod" || name == "updated"))
      entry_.modified = text::parse_date(value).date;
    else if (child ? name == "pubDate" || name == "published" || name == "date" : name == "publication_date")
      entry_.published = entry_.published ? entry_.published : text::parse_date(value).date;
  }

  void end_entry() {
    const Entry entry = std::exchange(entry_, {});
    const std::optional<Url>& url = entry.link ? entry.link : entry.permalink;
    if (!url)
      ++listing_.unusable;
    else if (listing_.links.size() < max_listing_entries)
      listing_.links.push_back({*url, entry.published, entry.modified});
    else
      stop(message("it has more than ", max_listing_entries, " entries"));
  }

  Listing listing_;
  std::string_view entry_name_;
  Entry entry_;
  std::vector<std::pair<std::size_t, Url>> bases_;  // Each xml:base in force, with its depth.
  std::string text_;
  std::size_t depth_ = 0;
  bool is_permalink_ = true, stopped_ = false;
  std::exception_ptr failure_;
  io::Handle<xmlParserCtxt, xmlFreeParserCtxt> parser_;
};

/// Mends what templates commonly get wrong: a bare `&`, HTML's entities, and control characters. libxml2's own
/// recovery would drop every later `&amp;` from the addresses.
[[nodiscard]] inline std::string mended_xml(std::string_view xml) {
  static constexpr auto references =
      std::to_array<std::string_view>({"&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#"});
  std::string mended;
  for (bool literal = false; !xml.empty(); xml.remove_prefix(1)) {
    const auto is_next = [&](std::string_view mark) { return xml.starts_with(mark); };
    literal = literal ? !is_next("]]>") : is_next("<![CDATA[");
    if (static_cast<unsigned char>(xml[0]) >= ' ' || xml[0] == '\n' || xml[0] == '\t') mended += xml[0];
    if (xml[0] == '&' && !literal && std::ranges::none_of(references, is_next)) mended += "amp;";
  }
  return mended;
}

[[nodiscard]] inline Listing read_text_sitemap(std::string_view text) {
  Listing listing;
  while (!text.empty() && listing.links.size() < max_listing_entries) {
    const std::string_view line = take_bare_line(text);
    if (const std::optional<Url> url = line.empty() ? std::nullopt : Url::parse(line))
      listing.links.push_back({*url});
    else if (!line.empty())
      ++listing.unusable;
  }
  if (!text.empty()) listing.problem = message("it has more than ", max_listing_entries, " entries");
  return listing;
}

}  // namespace detail

/// Reads a listing that came from `address`, known by its content. Nothing if it is none, as for an HTML page.
[[nodiscard]] inline std::optional<Listing> read_listing(std::string_view bytes, const Url& address) {
  const bool utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (!utf16) bytes = detail::bare_text(bytes);
  if (bytes.starts_with("http://") || bytes.starts_with("https://")) return detail::read_text_sitemap(bytes);
  std::optional<Listing> listing = detail::ListingParser(address).parse(bytes);
  if (!listing || listing->problem.empty() || utf16) return listing;
  return detail::ListingParser(address).parse(detail::mended_xml(bytes));
}

}  // namespace slant::web
