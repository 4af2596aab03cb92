#include "slant/core/random.hpp"

#include "io/reading.hpp"
#include "support/catch.hpp"

using namespace slant;
using test::read_records;
using test::Records;

namespace {

/// `kind` is "zip" or the name of one of libarchive's filters.
std::string compressed(const std::string& kind, std::string_view text, const std::vector<std::string>& names = {"a"}) {
  const io::Handle<archive, archive_write_free> writer(archive_write_new());
  archive_write_set_format_by_name(writer.get(), kind == "zip" ? "zip" : "raw");
  if (kind != "zip") REQUIRE(archive_write_add_filter_by_name(writer.get(), kind.c_str()) == ARCHIVE_OK);
  if (kind == "xz") archive_write_set_options(writer.get(), "compression-level=0");
  std::string bytes(text.size() * names.size() + 4096, '\0');
  std::size_t size = 0;
  archive_write_open_memory(writer.get(), bytes.data(), bytes.size(), &size);
  for (const std::string& name : names) {
    const io::Handle<archive_entry, archive_entry_free> entry(archive_entry_new());
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), text.data(), text.size());
  }
  REQUIRE(archive_write_close(writer.get()) == ARCHIVE_OK);
  return bytes.substr(0, size);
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

TEST_CASE("a zip archive must hold one file, hidden ones aside") {
  const auto read = [](const std::vector<std::string>& names) {
    return read_records(compressed("zip", "id,text\n1,a\n", names)).records;
  };
  CHECK(read({"__MACOSX/._a.csv", "data/a.csv"}) == Records{{"1", "a"}});
  CHECK_THROWS_WITH(read({"a.csv", "b.csv"}), ContainsSubstring("holds 2 files"));
  CHECK_THROWS_WITH(read({"[Content_Types].xml", "xl/workbook.xml"}), ContainsSubstring("save it as CSV"));
}
