#include <algorithm>
#include <cstddef>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "matching_fixtures.hpp"
#include "support/catch.hpp"

namespace slant::test::edges {
namespace {

using Originals = std::map<std::string, std::string>;

/// A speech, and stories that quote it amid prose.
struct Desk {
  Random random{5};
  std::vector<std::string> spoken = made_up_words(random, 400), wire = made_up_words(random, 600);

  [[nodiscard]] std::string story(const std::string& prose, std::size_t quoted = 20) const {
    return message(prose, " “", joined(spoken, 0, quoted), "”");
  }
  std::string own_prose(std::size_t words) { return joined(made_up_words(random, words)); }

  [[nodiscard]] Originals originals(const std::vector<quotes::Article>& articles) const {
    const Study study({{"s", on("2012-03-10"), joined(spoken)}}, articles);
    REQUIRE(study.articles.size() == articles.size());
    Originals result;
    for (const quotes::QuotingArticle& copy : study.articles)
      if (copy.duplicate_of) result[copy.id] = study.articles[*copy.duplicate_of].id;
    CHECK(study.edges.size() == articles.size() - result.size());
    return result;
  }
};

}  // namespace

TEST_CASE("Edited, trimmed and extended copies point to the first, and make no edge") {
  Desk desk;
  auto edited = desk.wire;
  for (std::size_t i = 0; i < edited.size(); i += 7) edited[i] = "edit";
  CHECK(
      desk.originals({article("edited", "a", "2012-03-12", desk.story(joined(edited))),
                      article("trimmed", "b", "2012-03-11", desk.story("New title " + joined(desk.wire, 0, 150))),
                      article("extended", "c", "2012-03-11", desk.story(joined(desk.wire) + ' ' + desk.own_prose(300))),
                      article("first", "d", "2012-03-10", desk.story(joined(desk.wire))),
                      article("own", "e", "2012-03-11", desk.story(desk.own_prose(600)))}) ==
      Originals{{"edited", "first"}, {"trimmed", "first"}, {"extended", "first"}});
}

TEST_CASE("Sharing a long quote or a bulletin does not make a copy") {
  Desk desk;
  CHECK(desk.originals({article("long", "a", "2012-03-10", desk.story(desk.own_prose(500), 300)),
                        article("brief", "b", "2012-03-11", desk.story(desk.own_prose(25), 300))})
            .empty());
  CHECK(desk.originals({article("bulletin", "a", "2012-03-10", desk.story(joined(desk.wire, 0, 80))),
                        article("feature", "b", "2012-03-11", desk.story(joined(desk.wire)))})
            .empty());
}

TEST_CASE("A wire credit breaks a tie of dates, and only a tie") {
  const Desk desk;
  const std::string plain = desk.story(joined(desk.wire)), credited = "LIMA (Andes Wire) — " + plain;
  CHECK(desk.originals({article("a", "Post", "2012-03-10", credited),
                        article("b", "Andes Wire", "2012-03-10", credited)}) == Originals{{"a", "b"}});
  CHECK(desk.originals({article("a", "Post", "2012-03-10", credited), article("b", "Sun", "2012-03-10", plain)}) ==
        Originals{{"a", "b"}});
  CHECK(desk.originals({article("a", "Post", "2012-03-10", credited),
                        article("b", "Andes Wire", "2012-03-11", credited)}) == Originals{{"b", "a"}});
}

TEST_CASE("Hundreds of copies of one story all point to it") {
  Desk desk;
  std::vector<quotes::Article> articles{article("first", "wire", "2012-03-10", desk.story(joined(desk.wire)))};
  for (std::size_t i = 0; i < 200; ++i)
    articles.push_back(article(std::to_string(i), std::to_string(i), "2012-03-11",
                               desk.story(joined(desk.wire, 0, 100 + desk.random.below(500)))));
  const Originals originals = desk.originals(articles);
  CHECK(std::ranges::count(originals, "first", &Originals::value_type::second) == 200);
}

TEST_CASE("Clusters are the components of passages that share five words") {
  Random random(6);
  for (int round = 0; round < 50; ++round) {
    std::vector<quotes::Match> matches(30);
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const std::size_t first = random.below(100);
      matches[i] = {
          .article = i, .speech = random.below(2), .first_word = first, .end_word = first + 5 + random.below(12)};
    }
    std::vector<std::size_t> component(matches.size());
    std::iota(component.begin(), component.end(), 0);
    for (const quotes::Match& a : matches)
      for (const quotes::Match& b : matches)
        if (a.speech == b.speech && std::min(a.end_word, b.end_word) >= std::max(a.first_word, b.first_word) + 5)
          std::ranges::replace(component, std::size_t{component[a.article]}, std::size_t{component[b.article]});
    std::ignore = quotes::cluster_matches(matches);
    for (const quotes::Match& a : matches)
      for (const quotes::Match& b : matches)
        REQUIRE((a.cluster == b.cluster) == (component[a.article] == component[b.article]));
  }
}

TEST_CASE("An outlet's edge comes from its earliest article") {
  Desk desk;
  const Study study({{"s", on("2012-03-10"), joined(desk.spoken)}},
                    {article("late", "a", "2012-03-12", desk.story(desk.own_prose(100))),
                     article("early", "a", "2012-03-11", desk.story(desk.own_prose(100), 10))});
  REQUIRE(study.edges.size() == 1);
  CHECK(study.articles[study.edges[0].article].id == "early");
  CHECK(study.clusters[0].articles == 2);
  CHECK(study.clusters[0].outlets == 1);
}

}  // namespace slant::test::edges
