#pragma once

// Finds the element that holds the article.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "slant/core/hash.hpp"
#include "slant/web/detail/outline.hpp"

namespace slant::web::detail {

struct Body {
  /// Holds all of the text.
  const Node* container;
  /// By node: the strongest role of it and its ancestors, leaving out those that hold most of the article.
  std::vector<Role> roles;

  [[nodiscard]] Role role(const Node& node) const { return roles[node.index]; }
};

/// An article's paragraphs are made by one template, so they have the same elements and classes above them, even where
/// adverts or pictures cut the article into sections. The body is the best such family of paragraphs.
class BodyFinder {
 public:
  BodyFinder(const Outline& outline, const Passage* headline) : outline_(&outline), headline_(headline) {}

  [[nodiscard]] Body find() const {
    const std::vector<Place> places = this->places();
    const Family core = best_family(places);
    if (core.first == nullptr) return {&outline_->nodes().front(), std::vector<Role>(places.size())};
    const std::vector<float> held = outline_->totals(
        [&](const Passage& passage) { return family_of(passage, places) == core.key ? passage.prose() : 0; });
    Body body{&common_ancestor(*core.first, *core.last), std::vector<Role>(places.size())};
    assign_roles(body, held);
    widen(body);
    return body;
  }

 private:
  struct Place {
    std::uint64_t path = 0;
    /// The strongest role above it, and whether an element above it claims to be the body.
    Role role = Role::none;
    bool claimed = false;
    /// It is in an `<aside>` or a `<footer>`, which mislead less than names do.
    bool aside = false;
  };
  struct Family {
    std::uint64_t key = 0;
    const Node *first = nullptr, *last = nullptr;
    float score = 0;
  };

  static std::uint64_t hash_of(std::string_view text, std::uint64_t seed) {
    return hash_bytes(std::as_bytes(std::span(text)), seed);
  }

  [[nodiscard]] std::vector<Place> places() const {
    std::vector<Place> places(outline_->nodes().size());
    for (const Node& node : outline_->nodes().subspan(1)) {
      if (node.is_text()) continue;
      Place& place = places[node.index] = places[node.parent_index];
      const Role role = outline_->role(node);
      // An element around the headline is a wrapper, whatever it is called.
      if (headline_ == nullptr || !node.holds(headline_->holder())) place.role = std::max(place.role, role);
      place.claimed = place.claimed || role == Role::body;
      place.aside = place.aside || node.name == "aside" || node.name == "footer";
      if (node.tag < Tag::block) continue;
      std::string_view classes = node.attribute("class");
      const std::string_view first = take_token(classes);
      const bool separate = node.name == "article" || node.name == "li";
      place.path = hash_of(node.name, place.path + (separate ? node.index : 0) + (place.role > Role::body ? 1 : 0));
      place.path = hash_of({first.begin(), std::ranges::find_if(first, ascii::is_digit)}, place.path);
    }
    return places;
  }

  static std::uint64_t family_of(const Passage& passage, std::span<const Place> places) {
    return places[home_of(passage).index].path;
  }

  /// The element that sets the passage apart from others. Paragraphs of any class share their parent.
  static const Node& home_of(const Passage& passage) {
    return passage.block->tag == Tag::paragraph ? *passage.block->parent() : *passage.block;
  }

  /// Names mislead too often to rule a place out.
  static float trust(const Place& place) {
    if (place.role == Role::comments) return 0.02F;
    if (place.role > Role::body) return place.claimed ? 0.45F : 0.15F;
    return place.claimed ? 1.5F : 1;
  }

  /// The `<article>` around the headline, or else the whole page.
  [[nodiscard]] const Node& story() const {
    const Node* node = headline_ != nullptr ? &headline_->holder() : &outline_->nodes().front();
    while (node->name != "article" && node->parent() != nullptr) node = node->parent();
    return *node;
  }

  /// Prose counts for less above the headline, and the more other prose lies between the two.
  [[nodiscard]] Family best_family(std::span<const Place> places) const {
    std::unordered_map<std::uint64_t, std::size_t> numbers;
    std::vector<Family> families;
    const Node& own_story = story();
    float passed = 0;  // The prose since the headline.
    for (const Passage& passage : outline_->passages()) {
      float score = passage.prose();
      if (score == 0) continue;
      const Place& place = places[passage.holder().index];
      const std::uint64_t key = family_of(passage, places);
      const auto [entry, added] = numbers.try_emplace(key, families.size());
      if (added) families.push_back({.key = key, .first = &home_of(passage)});
      Family& family = families[entry->second];
      family.last = &home_of(passage);
      score *= trust(place);
      // A long sidebar must not outweigh a short article.
      if (place.aside && !place.claimed && !own_story.holds(passage.holder())) score *= 0.1F;
      if (headline_ != nullptr && &passage < headline_) {
        score *= 0.3F;
      } else {
        const float own = score;
        score /= 1 + std::max(0.F, passed - family.score) / 1500;
        passed += own;
      }
      family.score += score;
    }
    return families.empty() ? Family{} : *std::ranges::max_element(families, {}, &Family::score);
  }

  /// `held` is the core family's prose within each node. A box that has none is judged by what it does have.
  void assign_roles(Body& body, std::span<const float> held) const {
    const std::vector<float> length = outline_->totals([](const Passage& p) { return p.length; });
    const std::vector<float> linked = outline_->totals([](const Passage& p) { return p.length * p.link_share; });
    for (const Node& node : outline_->nodes().subspan(1)) {
      if (2 * held[node.index] > held.front()) continue;
      Role& role = body.roles[node.index] = std::max(body.roles[node.parent_index], outline_->role(node));
      const bool box = node.tag == Tag::block && held[node.index] == 0 && length[node.index] > 0;
      if (role > Role::body || !box || !body.container->holds(node)) continue;
      const std::span<const Passage> lines = outline_->passages(node);
      if (lines.size() > 1 && linked[node.index] > 0.5F * length[node.index] &&
          lines.front().line->block_quote == nullptr)
        role = Role::furniture;
      else if (is_picture_box(node, lines, length[node.index]))
        role = Role::caption;
    }
  }

  /// A picture with a little text, which is its caption though nothing says so.
  static bool is_picture_box(const Node& box, std::span<const Passage> lines, float length) {
    constexpr std::size_t most_nodes = 60;
    if (lines.empty() || lines.size() > 3 || length > 350 || box.descendants().size() > most_nodes) return false;
    const auto image = std::ranges::find(box.descendants(), Tag::image, &Node::tag);
    return image != box.descendants().end() && image->index < lines.front().line->start &&
           std::ranges::none_of(
               lines, [](const Passage& p) { return p.line->block_quote != nullptr || p.block->tag == Tag::heading; });
  }

  /// Takes in ancestors for as long as what they add is running text.
  void widen(Body& body) const {
    const auto kept = [&](const Passage& passage) {
      return body.role(passage.holder()) <= Role::body && (headline_ == nullptr || &passage > headline_);
    };
    const std::vector<float> prose = outline_->totals([&](const Passage& p) { return kept(p) ? p.prose() : 0; });
    const std::vector<float> length = outline_->totals([&](const Passage& p) { return kept(p) ? p.length : 0; });
    for (const Node* node = body.container; node->parent() != nullptr && node->name != "article";) {
      const std::uint32_t inner = body.container->index;
      node = node->parent();
      const float more = prose[node->index] - prose[inner], all = length[node->index] - length[inner];
      if (more > 0.25F * prose[inner] && more > 0.7F * all) body.container = node;
      if (headline_ != nullptr && node->holds(headline_->holder())) break;
    }
  }

  const Outline* outline_;
  const Passage* headline_;
};

}  // namespace slant::web::detail
