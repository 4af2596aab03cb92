#pragma once

// What an element's name, classes and ARIA role say that it is for.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "slant/core/ascii.hpp"
#include "slant/web/detail/keywords.hpp"
#include "slant/web/html_node.hpp"

namespace slant::web::detail {

/// Of two that an element suggests, the later wins.
enum class Role : std::uint8_t {
  none,
  body,   ///< Says that it holds the article's text.
  media,  ///< Holds the article's pictures, and no running text.
  caption,
  details,    ///< Byline, date and the like.
  furniture,  ///< Belongs to the site.
  comments,
  hidden
};

/// Visits the words of a class, an id or a file name, in lower case: `storyBody-2_ad` has `story`, `body` and `ad`.
template <class Visit>
void for_each_name_word(std::string_view name, const Visit& visit) {
  std::array<char, 24> word{};
  std::size_t size = 0;
  for (std::size_t at = 0; at <= name.size(); ++at) {
    const char c = at < name.size() ? name[at] : ' ', lower = ascii::to_lower(c);
    const bool letter = lower >= 'a' && lower <= 'z';
    if (size > 0 && (!letter || (c != lower && name[at - 1] >= 'a')))
      visit(std::string_view(word.data(), std::exchange(size, 0)));
    if (letter && size < word.size()) word[size++] = lower;
  }
}

[[nodiscard]] inline Role role_of_name(std::string_view name) {
  enum class Cue : std::uint8_t { none, state, story, text, media, caption, details, furniture, comments };
  static const Keywords<Cue> cues{
      // What follows these describes the page, as in `has-sidebar` and `tag-social-media`.
      {Cue::state, "has with without no not is tag category format"},
      {Cue::story, "article story entry post blog news"},
      {Cue::text, "body content text copy"},
      {Cue::media, "gallery inlinegallery photogallery slideshow slider carousel lightbox"},
      {Cue::caption, "caption captions credit credits cutline figcaption"},
      {Cue::details, "byline bylines author authors meta metadata date timestamp published updated posted kicker"},
      {Cue::furniture,
       "ad ads advert adverts advertisement advertising adsense dfp sponsor sponsored promo promos promotion banner "
       "outbrain taboola share shares sharing sharedaddy sharebar social follow newsletter newsletters subscribe "
       "subscription signup optin donate donation cta related relatedposts recommended recommendations recommend "
       "popular trending recirc recirculation readmore sidebar rail aside nav navbar navigation menu breadcrumb "
       "breadcrumbs pagination pager prev footer masthead toolbar tools tags topics cookie cookies consent gdpr modal "
       "popup "
       "login register bio disclaimer disclosure copyright legal pullquote rating feedback print btn button"},
      {Cue::comments, "comment comments commentlist disqus respond replies"}};
  Role role = Role::none;
  Cue previous = Cue::none;
  bool story = false, state = false;
  for_each_name_word(name, [&](std::string_view word) {
    const Cue cue = cues[word];
    state = state || cue == Cue::state;
    story = story || cue == Cue::story;
    previous = cue;
    if (state) return;
    if (cue == Cue::media) role = std::max(role, Role::media);
    if (cue == Cue::caption) role = std::max(role, Role::caption);
    if (cue == Cue::details) role = std::max(role, Role::details);
    if (cue == Cue::furniture) role = std::max(role, Role::furniture);
    if (cue == Cue::comments) role = Role::comments;
  });
  if (role == Role::furniture && name.find("social") != std::string_view::npos &&
      name.find("mbed") != std::string_view::npos)
    return Role::none;  // A quoted post.
  return role == Role::none && story && !state && previous == Cue::text ? Role::body : role;
}

[[nodiscard]] inline bool hides(std::string_view style) {
  const std::size_t at = style.find("display:");
  return at != std::string_view::npos && ascii::trim(style.substr(at + 8)).starts_with("none");
}

[[nodiscard]] inline Role role_of_attribute(const Attribute& attribute) {
  static const Keywords<Role> aria{
      {Role::furniture, "navigation complementary contentinfo banner dialog alertdialog search menu toolbar"},
      {Role::hidden, "tooltip"}};
  static const Keywords<Role> properties{{Role::body, "articleBody"},
                                         {Role::caption, "caption"},
                                         {Role::details, "author datePublished dateModified"},
                                         {Role::comments, "comment"}};
  static const Keywords<bool> hiding{
      {true, "hidden hide sr-only visually-hidden visuallyhidden screen-reader-text element-invisible"}};
  auto [name, value] = attribute;
  if (name == "role") return aria[value];
  if (name == "itemprop") return properties[value];
  if (name == "hidden" || (name == "style" && hides(value))) return Role::hidden;
  Role role = Role::none;
  if (name != "class" && name != "id") return role;
  const bool responsive = value.find(':') != std::string_view::npos;  // As in `hidden md:block`.
  while (!value.empty()) {
    const std::string_view token = take_token(value);
    role = std::max(role, hiding[token] && !responsive ? Role::hidden : role_of_name(token));
  }
  return role;
}

[[nodiscard]] inline Role role_of(const Node& element) {
  static const Keywords<Role> by_name{{Role::caption, "figcaption"},
                                      {Role::details, "header time address"},
                                      {Role::furniture, "nav aside footer menu dialog form label"}};
  if (element.name == "body" || element.name == "html") return Role::none;
  Role role = by_name[element.name];
  // A heading's id is made from its words.
  for (const Attribute& attribute : element.attributes)
    if (element.tag != Tag::heading || attribute.name != "id") role = std::max(role, role_of_attribute(attribute));
  return role;
}

}  // namespace slant::web::detail
