#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "slant/io/outlet_name.hpp"
#include "slant/web/article.hpp"
#include "slant/web/detail/article_details.hpp"
#include "slant/web/detail/article_pictures.hpp"
#include "slant/web/detail/article_text.hpp"
#include "slant/web/detail/headline.hpp"
#include "slant/web/detail/page_kind.hpp"
#include "slant/web/html.hpp"
#include "slant/web/url.hpp"

namespace slant::web {

/// What is known of a page besides its bytes.
struct PageSource {
  /// Where it came from, after any redirects.
  std::string_view url{};
  /// The server's: a name, or a whole Content-Type.
  std::string_view charset{};
};

/// A page that is no article says so in `kind`. Several threads may call this at once.
[[nodiscard]] inline Article extract_article(const Page& page, std::string_view url = {}) {
  const detail::Declarations declared(page);
  const detail::Outline outline(page);
  Article article;
  article.url = detail::canonical_url(declared, url);
  // A syndicated copy names its source as canonical, but it is this outlet that ran it.
  const std::string address = Url::parse(url) ? std::string(url) : article.url;
  article.outlet = io::outlet_name(address);
  article.site_name = detail::site_name(declared);
  article.language = detail::language(declared);

  const detail::Headline headline = detail::find_headline(outline, declared, article.site_name + article.outlet);
  article.title = headline.title;
  const detail::Body body = detail::BodyFinder(outline, headline.shown).find();
  const std::vector<const detail::Passage*> passages =
      detail::LineChooser(outline, body, headline.shown, article.outlet).choose();
  article.text = detail::joined_text(passages, body);
  // A page that builds its text by script often declares it all the same.
  if (const std::string_view stated = declared.linked().first("articleBody");
      stated.size() > 3 * article.text.size() && article.text.size() < 1000)
    article.text = detail::stated_text(stated);

  const detail::Extent extent(body, headline.shown, passages);
  article.date = detail::publication_date(declared, outline, extent, article.url);
  article.author = detail::authors(declared, outline, extent);
  article.pictures = detail::PictureFinder(declared, outline, body, address).find(extent);
  article.kind = detail::kind_of(article, declared, outline, extent, headline.shown, passages);
  return article;
}

/// Throws `DataError` for a page that is past `PageLimits` or in an unknown encoding.
[[nodiscard]] inline Article extract_article(std::string_view html, const PageSource& source = {}) {
  return extract_article(Page(html, source.charset), source.url);
}

}  // namespace slant::web
