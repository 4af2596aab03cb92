#include "slant/text/entities.hpp"

#include <string>
#include <string_view>

#include "support/catch.hpp"

namespace {

std::string without_entities(std::string_view text) {
  const auto decoded = slant::text::decode_entities(text);
  return decoded ? decoded->text : std::string(text);
}

}  // namespace

TEST_CASE("Entities are read by name, by number and after a second escaping") {
  CHECK(without_entities("&quot;&QUOT;&#34;&#034;&#x22;&#X22;&amp;quot;&amp;amp;#34;") == std::string(8, '"'));
  CHECK(without_entities("&ldquo;can&rsquo;t&rdquo; &#8220;a&#8221 &#147;b&#146;&#148;") == "“can’t” “a” “b’”");
  CHECK(without_entities("&apos;&lsquo;&laquo;&raquo;&bdquo;&hellip;&mdash;&nbsp;&#x1F600;") == "'‘«»„…—\u00A0😀");
  CHECK(without_entities("&euro;&Yuml;&Agrave;&eacute;&ntilde;&yuml;&sol;&commat;&horbar;") == "€ŸÀéñÿ/@―");
  CHECK(without_entities("AT&amp;T &amp;&amp;") == "AT&T &&");
  CHECK(without_entities("&#0;&#xD800;&#1114112;") == "\uFFFD\uFFFD\uFFFD");
}

TEST_CASE("Other ampersands stay") {
  for (const char* text :
       {"", "&", "R&D; Q&A", "a?b=1&copy=2", "&nosuchname;", "&;", "&#", "&#x;", "&#-1;", "&#99999999999;"})
    CHECK_FALSE(slant::text::decode_entities(text));
}

TEST_CASE("A decoded stretch has a place in the original") {
  constexpr std::string_view original = "a &ldquo;caf&eacute;&rdquo; b";
  const auto decoded = slant::text::decode_entities(original).value_or(slant::text::Decoded{});
  const auto source_of = [&](std::string_view part) {
    const std::size_t at = decoded.text.find(part);
    return decoded.original({at, at + part.size()}).of(original);
  };
  CHECK(source_of("a ") == "a ");
  CHECK(source_of("café") == "caf&eacute;");
  CHECK(source_of("” b") == "&rdquo; b");
}
