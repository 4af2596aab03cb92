#include "slant/web/url.hpp"

#include <string>
#include <utility>
#include <vector>

#include "slant/core/random.hpp"

#include "collection/addresses.hpp"
#include "support/catch.hpp"

namespace slant::web {
namespace {

using TextPairs = std::vector<std::pair<std::string, std::string>>;

std::string key_of(const std::string& text) { return page_key(address(text)); }

TEST_CASE("links resolve as RFC 3986 has it, with a browser's repairs") {
  const TextPairs cases{{"g", "http://a/b/c/g"},
                        {"./g/", "http://a/b/c/g/"},
                        {"/g", "http://a/g"},
                        {"//g", "http://g/"},
                        {"?y", "http://a/b/c/d;p?y"},
                        {"g?y/../x", "http://a/b/c/g?y/../x"},
                        {"#s", "http://a/b/c/d;p?q"},
                        {"", "http://a/b/c/d;p?q"},
                        {".", "http://a/b/c/"},
                        {"..", "http://a/b/"},
                        {"../..", "http://a/"},
                        {"../../../g", "http://a/g"},
                        {"g/../h", "http://a/b/c/h"},
                        {"..g", "http://a/b/c/..g"},
                        {"/x/%2e%2E/y", "http://a/y"},
                        {" /a b\n/é?c d ", "http://a/a%20b/%C3%A9?c%20d"},
                        {"\\x\\y", "http://a/x/y"},
                        {"HTTPS://Bücher.Example:443", "https://xn--bcher-kva.example/"},
                        {"//News.Example:8080?x", "http://news.example:8080/?x"}};
  for (const auto& [link, expected] : cases) CHECK(resolve_url("http://a/b/c/d;p?q", link) == expected);
  CHECK(resolve_url("", "https://a/b") == "https://a/b");
  CHECK(resolve_url("", "/b").empty());
}

TEST_CASE("only http and https addresses without a password can be made") {
  for (const char* link : {"file:///x", "ftp://a/", "gopher://a/", "javascript:x()", "data:image/png;base64,AA",
                           "mailto:x@a", "http://user:word@a/", "http://", "http://a:99999/", "http://[fe80::1%25a]/"})
    CHECK(resolve_url("http://a/", link).empty());
  CHECK(resolve_url("http://a/", std::string(max_url_bytes, 'x')).empty());
}

TEST_CASE("a numeric host has one spelling") {
  for (const char* host : {"0xC0.0.2.1", "0300.0.2.1", "3221225985", "192.0.513", "192.0.2.1"})
    CHECK(resolve_url("", std::string("http://") + host) == "http://192.0.2.1/");
}

TEST_CASE("a page's key ignores what does not change the page") {
  const std::string key = key_of("https://a.example/~x/y?a=1&b=%2F");
  CHECK(key == "a.example/~x/y?a=1&b=%2F");
  CHECK(key_of("http://WWW.a.example/%7ex/y/?utm_source=feed&b=%2f&a=1#top") == key);
  for (const char* other : {"https://a.example/~x/Y?a=1&b=%2F", "https://a.example/~x/y?a=2&b=%2F",
                            "https://a.example:8/~x/y?a=1&b=%2F", "https://a.example/~x%2Fy?a=1&b=%2F"})
    CHECK(key_of(other) != key);
}

TEST_CASE("whatever a link holds, its address reads back as itself") {
  const std::vector<std::string> pieces{"/",   "//",  ".",  "..", "?",  "#",     "%",
                                        "%2e", "%41", "@",  ":",  "\\", " ",     "é",
                                        "a",   "1",   "\n", "[",  "]",  "http:", std::string(1, '\0')};
  std::size_t made = 0;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    std::string link;
    for (std::uint64_t i = 0; i < seed % 9; ++i) link += pieces[mix_bits(seed * 16 + i) % pieces.size()];
    const std::string resolved = resolve_url("https://a.example/b/c", link);
    if (resolved.empty()) continue;
    ++made;
    CAPTURE(link);
    REQUIRE(resolve_url("", resolved) == resolved);
    REQUIRE(std::ranges::none_of(resolved, detail::needs_escape));
  }
  CHECK(made > 2000);
}

}  // namespace
}  // namespace slant::web
