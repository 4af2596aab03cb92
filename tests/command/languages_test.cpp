#include <algorithm>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/program.hpp"

namespace slant::test::languages {
namespace {

using Texts = std::vector<std::string>;

std::string records(const Texts& texts, const std::string& date) {
  std::string lines;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string name = std::to_string(i);
    lines += nlohmann::json{{"id", name}, {"outlet", "o" + name}, {"date", date}, {"text", texts[i]}}.dump() + '\n';
  }
  return lines;
}

Table matches(const std::string& speech, const Texts& articles, Texts options = {}) {
  const TempFolder dir;
  options.insert(options.begin(),
                 {"quotes", "match", "--speeches", dir.write("s.jsonl", records({speech}, "2020-03-01")), "--articles",
                  dir.write("a.jsonl", records(articles, "2020-03-02")), "--out", dir / "out"});
  run_slant_ok(options);
  return read_csv(dir / "out/matches.csv");
}

std::string code_points(std::string_view text) {
  return std::to_string(std::ranges::count_if(text, [](unsigned char byte) { return byte / 64 != 2; }));
}

}  // namespace

TEST_CASE("quotes in other languages match at their exact place in the speech") {
  struct Case {
    std::string before, passage, after, article;
  };
  const std::vector<Case> cases{
      {"😀 Gru\u0308ße. ", "Wir mu\u0308ssen die Bru\u0308cken unserer Sta\u0308dte erneuern", ". Danke.",
       "Sie sagte: ‚Wir müssen die Brücken unserer Städte erneuern‘, und ging."},
      {"Voilà : ", "nous défendrons toujours notre modèle de santé", " publique.",
       "Selon lui, «\u00A0nous de\u0301fendrons toujours notre mode\u0300le de sante\u0301\u00A0»."},
      {"同志们，", "我们必须坚持发展经济，（掌声）改善人民生活", "水平。",
       "他强调\"我们必须坚持发展经济，改善人民生活\"的目标。"},
      {"皆さん、", "エネルキ\u3099ーの価格を下け\u3099るために全力を尽くします", "。",
       "首相は『エネルギーの価格を下げるために全力を尽くします』と述べた。"},
      {"วันนี้", "รัฐบาลจะลดราคาน้ำมันและช่วยเหลือเกษตรกรทั่วประเทศ", "ทันที",
       "เขากล่าวว่า“รัฐบาลจะลดราคาน้ำมันและช่วยเหลือเกษตรกรทั่วประเทศ”เมื่อวานนี้"},
      {"여러분, ", "우리는 모든 국민의 안전을 끝까지 지키겠습니다", ".",
       "그는 '우리는 모든 국민의 안전을 끝까지 지키겠습니다'라고 말했다."}};
  for (const auto& [before, passage, after, article] : cases) {
    CAPTURE(article);
    const std::string start = before + passage;
    const Table found = matches(start + after, {article});
    REQUIRE(found.column("passage") == Texts{passage});
    CHECK(found.rows[0].at("begin") == code_points(before));
    CHECK(found.rows[0].at("end") == code_points(start));
    CHECK(found.rows[0].at("score") == "0");
  }
}

TEST_CASE("a quote without spaces is measured in words, not characters") {
  const std::string speech = "我们必须发展经济，改善人民生活。";
  const Texts four_words{"他说：“我们必须发展经济”。"};
  CHECK(matches(speech, four_words, {"--no-chance-filter"}).rows.empty());
  CHECK(matches(speech, four_words, {"--no-chance-filter", "--min-words", "4"}).rows.size() == 1);
}

TEST_CASE("copies and mentions are found without spaces") {
  const std::string said = "รัฐบาลจะลดราคาน้ำมันและช่วยเหลือเกษตรกรทั่วประเทศ", quote = "“" + said + "”",
                    story = "นายกรัฐมนตรีเดินทางไปเชียงใหม่เพื่อพบประชาชนและตรวจเยี่ยมโรงพยาบาลแห่งใหม่ของจังหวัด" + quote;
  const Texts articles{story + "เมื่อวานนี้", story,
                       quote + "แต่ฝ่ายค้านเห็นว่านโยบายดังกล่าวใช้งบประมาณมากเกินไปและขอให้สภาพิจารณาอีกครั้งในสัปดาห์หน้า"};
  CHECK(matches(said, articles).column("duplicate_of") == Texts{"", "0", ""});
  CHECK(matches(said, articles, {"--mention", "ฝ่ายค้าน"}).column("article_id") == Texts{"2"});
}

TEST_CASE("Doc2Vec learns whole words, and a model of version 1 still reads characters") {
  const TempFolder dir;
  const auto articles = dir.write("a.jsonl", records({"经济。经。济。ประเทศไทยและ", "经济发展"}, ""));
  run_slant_ok(
      {"text", "train", "--articles", articles, "--out", dir / "new", "--min-count", "1", "--dimensions", "4"});
  CHECK(read_csv(dir / "new/documents.csv").column("known_words") == Texts{"5", "2"});

  std::string model = read_file(dir / "new/doc2vec.safetensors");
  const std::string key = R"("format_version":")";
  model.at(model.find(key) + key.size()) = '1';
  run_slant_ok(
      {"text", "infer", "--model", dir.write("old.safetensors", model), "--articles", articles, "--out", dir / "old"});
  CHECK(read_csv(dir / "old/documents.csv").column("known_words") == Texts{"4", "2"});
}

}  // namespace slant::test::languages
