#pragma once

// Where a site's feeds and sitemaps are.

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "slant/core/ascii.hpp"
#include "slant/web/html.hpp"
#include "slant/web/url.hpp"

namespace slant::web {

/// The RSS and Atom feeds that a page names with `<link rel="alternate">`, less those of readers' comments.
[[nodiscard]] inline std::vector<Url> advertised_feeds(const Page& page, const Url& address) {
  constexpr std::size_t max_feeds = 100;
  const Node* base_tag = page.root().find("base");
  const Url base = address.resolve(base_tag != nullptr ? base_tag->attribute("href") : "").value_or(address);
  std::vector<Url> feeds;
  for (const Node& node : page.root().descendants()) {
    if (node.name != "link" || ascii::lower(node.attribute("rel")).find("alternate") == std::string::npos) continue;
    const std::string type = ascii::lower(ascii::trim(node.attribute("type")));
    if (!type.starts_with("application/rss") && !type.starts_with("application/atom") &&
        !type.starts_with("application/rdf"))
      continue;
    const std::optional<Url> feed = base.resolve(node.attribute("href"));
    if (feed && feed->path().find("/comments/") == std::string_view::npos && feeds.size() < max_feeds)
      feeds.push_back(*feed);
  }
  return feeds;
}

namespace detail {

/// A last step with no dot in it is taken as a folder, as in `/politics`.
[[nodiscard]] inline std::vector<Url> within_folder(const Url& home, std::initializer_list<std::string_view> names) {
  const std::string_view last = home.path().substr(home.path().rfind('/') + 1);
  const std::string folder =
      last.empty() || last.find('.') != std::string_view::npos ? "" : "./" + std::string(last) + '/';
  std::vector<Url> places;
  for (const std::string_view name : names)
    if (const std::optional<Url> place = home.resolve(folder + std::string(name))) places.push_back(*place);
  return places;
}

}  // namespace detail

/// Where to look if a site names none, the likeliest first.
[[nodiscard]] inline std::vector<Url> usual_feeds(const Url& home) {
  return detail::within_folder(home, {"feed", "rss", "rss.xml", "feed.xml", "atom.xml"});
}
[[nodiscard]] inline std::vector<Url> usual_sitemaps(const Url& home) {
  return detail::within_folder(home, {"sitemap.xml", "sitemap_index.xml", "news-sitemap.xml", "sitemap.xml.gz"});
}

/// Whether a sitemap has one of the names that publishing systems give to their lists of tag and author pages.
[[nodiscard]] inline bool lists_no_articles(const Url& sitemap) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"/post_tag-sitemap", "/category-sitemap", "/author-sitemap", "/wp-sitemap-taxonomies-", "/wp-sitemap-users-",
       "/sitemap-tags.", "/sitemap-authors."});
  return std::ranges::any_of(
      names, [&](std::string_view name) { return sitemap.path().find(name) != std::string_view::npos; });
}

}  // namespace slant::web
