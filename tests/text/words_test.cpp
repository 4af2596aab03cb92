#include "slant/text/words.hpp"

#include <string>
#include <string_view>
#include <vector>

#include "slant/core/random.hpp"
#include "slant/text/sentences.hpp"

#include "support/catch.hpp"

using slant::text::words;
using WordList = std::vector<std::string>;

TEST_CASE("Words lose case, punctuation and apostrophes") {
  CHECK(words("We can’t -- DON'T, 'wait' 1,000_times!") == WordList{"we", "cant", "dont", "wait", "1", "000", "times"});
  CHECK(words("“Yes”—the workers’ rights…") == WordList{"yes", "the", "workers", "rights"});
  CHECK(words("de\u00ADmoc\u00ADracy\u00A0now") == WordList{"democracy", "now"});
  CHECK(words(" ' … ").empty());
  CHECK(words(std::string(100, 'A') + " b") == WordList{std::string(100, 'a'), "b"});
}

TEST_CASE("Words are the same wherever a block of bytes ends") {
  slant::Random random(5);
  const WordList gaps{" ", ", ", "\n", "—", "” “", " '", "@[`{/:", std::string(1, '\0'), std::string(70, '.')};
  for (int round = 0; round < 300; ++round) {
    std::string text;
    WordList expected(random.below(40));
    for (std::string& word : expected) {
      text += gaps[random.below(gaps.size())];
      for (std::size_t size = 1 + random.below(random.below(8) == 0 ? 140 : 9); word.size() < size;) {
        if (!word.empty() && random.below(30) == 0) text += random.below(2) == 0 ? "'" : "’";
        const std::size_t letter = random.below(6);
        text += std::string_view("aAzZ09")[letter];
        word += std::string_view("aazz09")[letter];
      }
    }
    REQUIRE(words(text) == expected);
  }
}

TEST_CASE("Words of other scripts fold alike in either normal form") {
  CHECK(words("CAFÉ Straße ΟΔΟΣ ﬁn") == words("cafe\u0301 STRASSE οδος fin"));
  CHECK(words("é") != words("e"));
  CHECK(words("在2020年か\u3099") == WordList{"在", "2020", "年", "が"});
}

TEST_CASE("Scripts without spaces are cut into words, or into characters") {
  using slant::text::Unspaced;
  CHECK(words("我们必须发展经济。") == WordList{"我们", "必须", "发展", "经济"});
  CHECK(words("ประเทศไทยและประชาชน") == WordList{"ประเทศไทย", "และ", "ประชาชน"});
  CHECK(words("エネルキ\u3099ーとｴﾈﾙｷﾞｰ") == WordList{"エネルギー", "と", "エネルギー"});
  CHECK(words("ｷﾞｰOK我们ที่นี่", Unspaced::characters) == WordList{"ギ", "ー", "ok", "我", "们", "ที่", "นี่"});
  CHECK(words("ギーOK我们ที่นี่", Unspaced::han_and_kana) == WordList{"ギ", "ーok", "我", "们", "ที่นี่"});
  CHECK(slant::text::characters_per_word("我们必须发展经济") == 2);
  CHECK(slant::text::characters_per_word("“We must…” 우리는") == 1);
  std::string endless;
  for (int i = 0; i < 20'000; ++i) endless += "我们";
  std::string rejoined;
  for (const std::string& word : words(endless)) rejoined += word;
  CHECK(rejoined == endless);
}

TEST_CASE("Sentences end at the marks of any script") {
  slant::text::SentenceSplitter splitter;
  CHECK(splitter.first("今日は晴れ。明日は？雨だ。", 2) == "今日は晴れ。明日は？");
  CHECK(splitter.first("यह एक है। वह दो है।", 1) == "यह एक है। ");
}

TEST_CASE("A word's span reads back as that word, whatever the bytes") {
  const WordList parts{"a",  "Z",    "9",        " ", "'",  "’",      "é", "e\u0301",
                       "中", "\xFF", "\xE2\x80", "—", "\n", "\u00AD", "ก", "ﾞ"};
  slant::Random random(1);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (std::size_t left = random.below(30); left > 0; --left) text += parts[random.below(parts.size())];
    std::size_t last_end = 0;
    slant::text::for_each_word(text, [&](const slant::text::Word& word) {
      REQUIRE(word.span.begin >= last_end);
      REQUIRE(words(word.span.of(text)) == WordList{std::string(word.folded)});
      last_end = word.span.end;
    });
  }
}
