#pragma once

// The article's own pictures, told from logos, portraits of authors, adverts, counters and other stories' thumbnails.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/web/article.hpp"
#include "slant/web/detail/article_extent.hpp"
#include "slant/web/detail/declarations.hpp"
#include "slant/web/detail/line_cues.hpp"
#include "slant/web/url.hpp"

namespace slant::web::detail {

inline constexpr std::size_t max_article_pictures = 200;

/// The candidate of a `srcset` with the greatest width or density. An address may itself hold commas.
[[nodiscard]] inline std::string_view widest_source(std::string_view set) {
  std::string_view best;
  double best_size = 0;
  while (!set.empty()) {
    std::string_view address = take_token(set);
    double size = 1;
    if (address.ends_with(',')) {
      address.remove_suffix(1);
    } else {
      const std::string_view descriptor = ascii::trim(set.substr(0, set.find(',')));
      std::from_chars(descriptor.begin(), descriptor.end(), size);
      set.remove_prefix(std::min(set.find(','), set.size() - 1) + 1);
    }
    if (size <= best_size || address.empty() || address.starts_with("data:")) continue;
    best = address;
    best_size = size;
  }
  return best;
}

/// Pages that load pictures late keep the real address in a `data-` attribute, and a stand-in in `src`.
[[nodiscard]] inline int source_rank(std::string_view attribute) {
  const bool late = attribute.starts_with("data-");
  if (attribute.ends_with("srcset")) return late ? 4 : 3;
  if (late &&
      (attribute.find("src") != std::string_view::npos || attribute == "data-original" || attribute == "data-lazy"))
    return 2;
  return attribute == "src" ? 1 : 0;
}

[[nodiscard]] inline std::string_view picture_source(const Node& image) {
  std::string_view best;
  int best_rank = 0;
  const auto consider = [&](const Node& element) {
    for (const auto& [name, value] : element.attributes) {
      const int rank = source_rank(name);
      if (rank <= best_rank) continue;
      const std::string_view address = rank > 2 ? widest_source(value) : ascii::trim(value);
      const bool usable = address.size() <= max_url_bytes && !address.starts_with("data:") &&
                          ascii::find_any<'/', '.'>(address) != std::string_view::npos &&
                          address.find('{') == std::string_view::npos;  // A script's template.
      if (!usable) continue;
      best = address;
      best_rank = rank;
    }
  };
  consider(image);
  constexpr std::size_t most_sources = 32;
  if (const Node& around = *image.parent();
      around.name == "picture" && best_rank < 2 && around.descendants().size() < most_sources)
    std::ranges::for_each(around.descendants(), consider);
  return best;
}

[[nodiscard]] inline bool has_name_word(std::string_view name, const Keywords<bool>& words) {
  bool found = false;
  for_each_name_word(name, [&](std::string_view word) { found = found || words[word]; });
  return found;
}

[[nodiscard]] inline bool names_decoration(std::string_view name) {
  static const Keywords<bool> decorations{
      {true,
       "logo logos icon icons favicon avatar avatars gravatar sprite spacer pixel blank transparent placeholder "
       "spinner loader emoji smiley smilies badge button btn advert advertisement ads"}};
  return has_name_word(name, decorations);
}

[[nodiscard]] inline bool names_picture(std::string_view name) {
  static const Keywords<bool> formats{{true, "jpg jpeg png gif webp avif"}};
  return has_name_word(name, formats);
}

/// A picture's own name may tell of a story about an icon or a logo, but then it is long.
[[nodiscard]] inline bool is_short_name(std::string_view name) {
  std::size_t words = 0;
  for_each_name_word(name, [&](std::string_view word) { words += word.size() > 1 ? 1 : 0; });
  return words <= 5;
}

[[nodiscard]] inline std::string_view file_name(std::string_view url) {
  url = url.substr(0, url.find('?'));
  return url.substr(url.rfind('/') + 1);
}

/// By its description, or by a whole step of its address, as in `/ads/shoes.png` and `ad.png`.
[[nodiscard]] inline bool is_advert(std::string_view url, std::string_view alt) {
  const std::string words = bare_words(alt);
  return any_phrase("ad|advert|advertisement|sponsored", [&](std::string_view label) { return words == label; }) ||
         mentions(url.substr(0, url.find('?')), "/ads/|/adverts/|//ads.|/ad.png|/ad.jpg|/ad.gif");
}

/// The same for sizes of one picture, such as `storm-300x200.jpg` and `large/storm.webp?w=900`.
[[nodiscard]] inline std::string_view picture_key(std::string_view url) {
  std::string_view stem = file_name(url);
  stem = stem.substr(0, stem.rfind('.'));
  const std::string_view size = stem.substr(std::min(stem.find_last_of("-_"), stem.size()));
  if (size.find('x') != std::string_view::npos && size.find_first_not_of("0123456789x", 1) == std::string_view::npos)
    stem.remove_suffix(size.size());
  if (stem.size() >= 6 && std::ranges::any_of(stem, [](char c) { return !ascii::is_letter(c); })) return stem;
  // A name such as `image.jpg` says nothing without its folder, and a script's picture is named in its query.
  return names_picture(file_name(url)) && !stem.empty() ? url.substr(0, stem.end() - url.begin()) : url;
}

class PictureFinder {
 public:
  PictureFinder(const Declarations& declared, const Outline& outline, const Body& body, std::string_view address)
      : declared_(&declared),
        outline_(&outline),
        body_(&body),
        page_(Url::parse(address)),
        base_(Url::parse(resolve_url(address, declared["<base>"]))) {}

  [[nodiscard]] std::vector<ArticlePicture> find(const Extent& extent) {
    // A lead picture may lie above the headline, if the element around both is the article and not the page.
    const bool framed = extent.frame->name == "article" ||
                        extent.frame->descendants().size() < std::size_t{2} * (extent.end - extent.begin);
    const std::uint32_t end = pictures_end(extent);
    std::size_t tried = 0, above_text = 0;
    for (const Node& node : extent.frame->descendants()) {
      if (node.tag != Tag::image || node.index >= end || (node.index < extent.begin && !framed)) continue;
      if (++tried > 4 * max_article_pictures) break;
      if (belongs(node)) add({absolute(picture_source(node)), caption_of(node), tidied(node.attribute("alt"))});
      if (node.index < extent.text_begin) above_text = pictures_.size();
    }
    // The picture for sharing is often the lead picture under another name, and may bear the outlet's logo.
    if (above_text == 0) add_declared();
    return std::move(pictures_);
  }

 private:
  /// In an `<article>`, pictures may follow the text, until a line that is no caption.
  [[nodiscard]] std::uint32_t pictures_end(const Extent& extent) const {
    if (extent.frame->name != "article" || extent.end == 0) return extent.end;
    for (const Passage& passage : outline_->passages(extent.end, extent.frame->end))
      if (body_->role(passage.holder()) != Role::caption) return std::max(passage.block->index, extent.end);
    return extent.frame->end;
  }

  [[nodiscard]] std::string absolute(std::string_view link) const {
    if (link.empty()) return {};
    if (const std::optional<Url> url = base_ ? base_->resolve(link) : Url::parse(link))
      return url->target() == "/" ? "" : url->text();
    return !base_ && link.find(':') == std::string_view::npos ? std::string(link) : "";
  }

  static int pixels(std::string_view value) {
    int count = 0;
    if (!value.ends_with('%')) std::from_chars(value.begin(), value.end(), count);
    return count;
  }

  /// By its attributes, or by the width that its address asks the server for.
  static bool is_small(const Node& image) {
    const std::string_view source = picture_source(image);
    int width = pixels(image.attribute("width")), height = pixels(image.attribute("height"));
    if (source != ascii::trim(image.attribute("src")) && width <= 16)
      width = height = 0;  // A stand-in's size.
    else if (image.attribute("width") == "0")
      return true;
    for (const std::string_view key : {"?w=", "&w=", "?width=", "&width="})
      if (const std::size_t at = source.find(key); at != std::string_view::npos && width == 0)
        width = pixels(source.substr(at + key.size()));
    return (width > 0 && width <= 150) || (height > 0 && (height < 100 || width > 5 * height));
  }

  /// Whether a link around a picture leads to another page, not to this one or to a larger picture.
  [[nodiscard]] bool leads_away(const Node& link) const {
    const std::string_view href = link.attribute("href").substr(0, max_url_bytes);
    const std::optional<Url> url = page_ ? page_->resolve(href) : Url::parse(href);
    if (!url) return !page_ && href.starts_with('/') && file_name(href).find('.') == std::string_view::npos;
    if (page_ && page_->path() != "/" && url->path().starts_with(page_->path())) return false;
    static const Keywords<bool> pages{{true, "photo photos image images attachment"}};
    return !names_picture(url->target()) && !has_name_word(url->path(), pages);
  }

  [[nodiscard]] bool belongs(const Node& image) const {
    if (is_small(image) || names_decoration(image.attribute("class"))) return false;
    constexpr int reach = 12;
    const Node* node = &image;
    for (int level = 0; level < reach && node != nullptr && body_->role(*node) > Role::none;
         ++level, node = node->parent())
      if (const Role role = outline_->role(*node); role > Role::caption && node->name != "header") return false;
    node = &image;
    for (int level = 0; level < reach && node != nullptr; ++level, node = node->parent())
      if (node->tag == Tag::link) return !leads_away(*node);
    return true;
  }

  /// The caption in the nearest wrapper that has one, unless the wrapper has running text too.
  [[nodiscard]] std::string caption_of(const Node& image) const {
    constexpr std::size_t most_lines = 8;
    const Node* wrapper = image.parent();
    for (int level = 0; level < 6 && wrapper != nullptr && wrapper != body_->container;
         ++level, wrapper = wrapper->parent()) {
      const std::span<const Passage> lines = outline_->passages(*wrapper);
      if (lines.size() > most_lines) break;
      std::string caption;
      for (const Passage& line : lines)
        if (line.length < 2000 && line.line->start > image.index &&
            (body_->role(line.holder()) == Role::caption || wrapper->name == "figure") &&
            caption.find(line.text) == std::string::npos)
          caption.append(caption.empty() ? "" : " ").append(line.text);
      if (!lines.empty()) return caption;
    }
    return {};
  }

  /// Returns its place, or nothing if it is of no use.
  std::optional<std::size_t> add(ArticlePicture picture) {
    const std::string_view name = file_name(picture.url);
    if (picture.url.empty() || name.ends_with(".svg") ||
        (picture.caption.empty() && is_short_name(name) && names_decoration(name)))
      return {};
    if (picture.caption.empty() && (is_advert(picture.url, picture.alt) || bare_words(picture.alt) == "logo"))
      return {};
    const auto known = std::ranges::find(pictures_, picture_key(picture.url),
                                         [](const ArticlePicture& other) { return picture_key(other.url); });
    if (known != pictures_.end()) {
      if (known->caption.empty()) known->caption = picture.caption;
      return known - pictures_.begin();
    }
    if (pictures_.size() == max_article_pictures) return {};
    pictures_.push_back(std::move(picture));
    return pictures_.size() - 1;
  }

  /// The picture for sharing. A site with none for the article gives its own.
  void add_declared() {
    static const Keywords<bool> generic{
        {true, "default fallback generic og opengraph share sharing social facebook fb"}};
    for (const std::string_view link :
         {(*declared_)["og:image"], declared_->linked().first("image", "url"),
          declared_->linked().first("image", "contentUrl"), (*declared_)["twitter:image"]}) {
      const std::string_view name = file_name(link);
      const bool numbered = std::ranges::any_of(name, ascii::is_digit);  // One of a series, as in `og-7.png`.
      if (!numbered && is_short_name(name) && has_name_word(name, generic)) continue;
      if (const auto place = add({.url = absolute(link), .alt = tidied((*declared_)["og:image:alt"])})) {
        const auto added = pictures_.begin() + static_cast<std::ptrdiff_t>(*place);
        std::rotate(pictures_.begin(), added, added + 1);
        return;
      }
    }
  }

  const Declarations* declared_;
  const Outline* outline_;
  const Body* body_;
  std::optional<Url> page_, base_;
  std::vector<ArticlePicture> pictures_;
};

}  // namespace slant::web::detail
