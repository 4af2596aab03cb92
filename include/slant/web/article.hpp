#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace slant::web {

struct ArticlePicture {
  /// Absolute, unless the page has no address at all.
  std::string url;
  std::string caption{};
  std::string alt{};

  bool operator==(const ArticlePicture&) const = default;
};

enum class PageKind : std::uint8_t { article, index, error, empty };

/// Why a page of this kind gives no article; nothing for one that does.
[[nodiscard]] constexpr std::string_view why_no_article(PageKind kind) {
  switch (kind) {
    case PageKind::index:
      return "a list of links, not an article";
    case PageKind::error:
      return "an error page, not an article";
    case PageKind::empty:
      return "the page has no article text";
    default:
      return {};
  }
}

/// All in UTF-8. What the source does not say is empty.
struct Article {
  /// The canonical address, or else the one that the page came from.
  std::string url{};
  std::string outlet{};
  /// What the outlet calls itself.
  std::string site_name{};
  std::string title{};
  /// Of first publication, in ISO 8601: `2010-01-27` or `2010-01-27T21:11:00-05:00`.
  std::string date{};
  /// Several are joined by "; ".
  std::string author{};
  /// As the page declares it, such as `en-US`.
  std::string language{};
  /// A blank line lies between paragraphs.
  std::string text{};
  /// The lead picture comes first.
  std::vector<ArticlePicture> pictures{};
  /// The other fields are filled as far as they can be, whatever the kind.
  PageKind kind = PageKind::article;

  bool operator==(const Article&) const = default;
};

}  // namespace slant::web
