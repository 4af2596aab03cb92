#include "slant/web/robots.hpp"

#include <string>
#include <vector>

#include <fnmatch.h>

#include "slant/core/random.hpp"

#include "support/catch.hpp"

namespace slant::web {
namespace {

bool forbids(const std::string& pattern, const std::string& target) {
  return !Robots("User-agent: *\nDisallow: " + pattern, "slant").allows(target);
}

TEST_CASE("robots.txt: the groups that name the crawler are merged, and replace the star's") {
  const std::string file =
      "\xEF\xBB\xBFSitemap: /first\nDisallow: /before\r\nuser-agent: *\rdisallow: /all # why\nCrawl-delay: 9\n\n"
      "USER-AGENT : other\nSitemap: https://a.example/s.xml\n\nUser-agent: SLANT/2\nnonsense\nDisallow: /one\n"
      "User-agent: slantbot\nDisallow: /longer-name\n"
      "User-agent: slant\nCrawl-delay: 1.5\nDisallow: /two\nDisallow:\nUser-agent: silent";
  const Robots ours(file, "slant"), stranger(file, "stranger");
  for (const char* target : {"/before", "/all", "/longer-name", "/"}) CHECK(ours.allows(target));
  for (const char* target : {"/one", "/two/x"}) CHECK(!ours.allows(target));
  CHECK(ours.crawl_delay() == 1.5);
  CHECK(ours.sitemaps() == std::vector<std::string>{"/first", "https://a.example/s.xml"});
  CHECK(!stranger.allows("/all"));
  CHECK(stranger.allows("/one"));
  CHECK(stranger.crawl_delay() == 9);
  CHECK(Robots(file, "silent").allows("/all"));
  CHECK(Robots("<html>User-agent: *</html>", "slant").allows("/"));
  CHECK(Robots("User-agent: *\nCrawl-delay: nan", "slant").crawl_delay() == 0);
}

TEST_CASE("robots.txt: the longest rule wins, and allow wins a tie") {
  const Robots rules("User-agent: *\nDisallow: /\nAllow: /$\nAllow: /a/\nDisallow: /a/b\nDisallow: /c\nAllow: /c",
                     "slant");
  for (const char* target : {"/", "/a/", "/a/B", "/c", "/robots.txt"}) CHECK(rules.allows(target));
  for (const char* target : {"/x", "/a", "/a/b.html", "/?q"}) CHECK(!rules.allows(target));
}

TEST_CASE("robots.txt: escapes compare as what they stand for") {
  CHECK(forbids("/é", "/%c3%a9"));
  CHECK(forbids("/%61b", "/a%62"));
  CHECK(!forbids("/a/b", "/a%2Fb"));
  CHECK(forbids("/go?to=https://a", "/go?to=https%3A%2F%2Fa"));
  CHECK(forbids("/a%2Ab", "/a*b"));
  CHECK(!forbids("/a%2Ab", "/axb"));
  CHECK(forbids("/a%24", "/a$b"));
  CHECK(forbids("/a$b", "/a$b"));
}

TEST_CASE("robots.txt: wildcards agree with fnmatch") {
  std::uint64_t state = 0;
  const auto draw = [&](std::string_view letters) {
    std::string text = "/";
    for (std::uint64_t left = mix_bits(++state) % 7; left > 0; --left)
      text += letters[mix_bits(++state) % letters.size()];
    return text;
  };
  for (int round = 0; round < 4000; ++round) {
    const std::string pattern = draw("ab/**"), target = draw("aab/");
    CAPTURE(pattern, target);
    REQUIRE(forbids(pattern + '$', target) == (::fnmatch(pattern.c_str(), target.c_str(), 0) == 0));
    REQUIRE(forbids(pattern, target) == (::fnmatch((pattern + '*').c_str(), target.c_str(), 0) == 0));
  }
}

TEST_CASE("robots.txt: a rule that the size limit cuts is not read as a shorter one") {
  std::string file = "User-agent: *\nDisallow: /\n#";
  file.resize(max_robots_bytes - 9, 'x');
  CHECK(!Robots(file + "\nAllow: /only-this\n", "slant").allows("/other"));
}

}  // namespace
}  // namespace slant::web
