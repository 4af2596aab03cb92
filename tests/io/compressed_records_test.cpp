#include "slant/core/random.hpp"

#include "io/reading.hpp"
#include "support/catch.hpp"
#include "support/packing.hpp"

using namespace slant;
using test::read_records;
using test::Records;

namespace {

/// A zip archive has the text under each of the names.
std::string compressed(const std::string& kind, const std::string& text,
                       const std::vector<std::string>& names = {"a"}) {
  test::Files files;
  for (const std::string& name : names) files.emplace_back(name, text);
  return test::packed(kind, files);
}

std::string random_json_lines(int count) {
  Random random(3);
  std::string text;
  for (int id = 0; id < count; ++id) text += message(R"({"id": )", id, R"(, "text": ")", random.bits(), "\"}\n");
  return text;
}

}  // namespace

TEST_CASE("a compressed file reads as the plain one, and is refused when cut short") {
  const std::string plain = random_json_lines(30'000);  // More than a block, even when compressed.
  const Records expected = read_records(plain).records;
  REQUIRE(expected.size() == 30'000);
  for (const std::string kind : {"gzip", "xz", "zstd", "bzip2", "zip"}) {
    CAPTURE(kind);
    const std::string packed = compressed(kind, plain);
    const bool same = read_records(packed).records == expected;
    CHECK(same);
    for (const std::size_t size : {std::size_t{12}, packed.size() / 2, packed.size() - 3}) {
      CAPTURE(size);
      CHECK_THROWS_AS(read_records(packed.substr(0, size)), DataError);
    }
  }
}

TEST_CASE("a changed byte in a compressed file is refused") {
  // zstd's checksum is optional, and libarchive writes none.
  for (const std::string kind : {"gzip", "xz", "bzip2", "zip"}) {
    CAPTURE(kind);
    std::string packed = compressed(kind, random_json_lines(200));
    ++packed[packed.size() / 2];
    CHECK_THROWS_AS(read_records(packed), DataError);
  }
  std::string wrong_checksum = compressed("gzip", random_json_lines(2));
  ++wrong_checksum[wrong_checksum.size() - 8];
  CHECK_THROWS_WITH(read_records(wrong_checksum), ContainsSubstring("damaged"));
}

TEST_CASE("compressed files that were joined are read to the end") {
  for (const std::string kind : {"gzip", "xz", "zstd", "bzip2"}) {
    CAPTURE(kind);
    CHECK(read_records(compressed(kind, "id,text\n1,a\n") + compressed(kind, "2,b\n")).records ==
          Records{{"1", "a"}, {"2", "b"}});
  }
}

TEST_CASE("a zip archive is read file by file, hidden ones aside") {
  const auto read = [](const std::vector<std::string>& names) {
    return read_records(compressed("zip", "id,text\n1,a\n", names)).records;
  };
  CHECK(read({"__MACOSX/._a.csv", "data/a.csv"}) == Records{{"1", "a"}});
  CHECK(read({"a.csv", ".git/b.csv", "./c.csv"}) == Records{{"1", "a"}, {"1", "a"}});
  CHECK_THROWS_WITH(read({"[Content_Types].xml", "word/document.xml"}), ContainsSubstring("slant extract"));
  CHECK_THROWS_WITH(read({"[Content_Types].xml", "xl/workbook.xml"}), ContainsSubstring("save it as CSV"));
}
