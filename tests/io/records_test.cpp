#include "slant/io/records.hpp"

#include "slant/core/random.hpp"
#include "slant/io/outlets.hpp"

#include "io/reading.hpp"
#include "support/catch.hpp"

using namespace slant;
using test::read_records;
using test::Records;

namespace {

std::vector<std::string> read_date_column(std::string_view cells) {
  const test::TempFolder folder;
  io::RecordReader reader(folder.write("dates.csv", "date\n" + std::string(cells)), {.required = {"date"}});
  std::vector<std::string> dates;
  while (reader.next()) {
    const text::ParsedDate when = reader.date("date");
    dates.push_back(when.date ? to_string(*when.date) : "none");
  }
  return dates;
}

}  // namespace

TEST_CASE("a file that holds no records is refused with the cause") {
  const test::TempFolder folder;
  CHECK_THROWS_WITH(io::RecordReader(folder / "absent", {}), ContainsSubstring("absent: No such file"));
  CHECK_THROWS_WITH(io::RecordReader(folder.path(), {}), ContainsSubstring("a folder with no files"));
  CHECK_THROWS_WITH(read_records(" \n"), ContainsSubstring("is empty"));
  CHECK_THROWS_WITH(read_records("\xD0\xCF\x11\xE0"), ContainsSubstring("Excel workbook"));
  CHECK_THROWS_WITH(read_records(std::string("i\0d\0", 4)), ContainsSubstring("is not text"));
}

TEST_CASE("without a callback a bad record throws, naming its file and number") {
  const test::TempFolder folder;
  io::RecordReader reader(folder.write("a.csv", "id,text\n1,\n"), test::id_and_text());
  CHECK_THROWS_WITH(reader.next(), ContainsSubstring("a.csv, record 2: no text"));
}

TEST_CASE("UTF-16 with a byte-order mark is read, and refused if cut within a character") {
  const std::u16string_view text = u"\uFEFFid\ttext\r\n1\té😀\r\n";
  const std::string_view bytes = io::as_text(std::as_bytes(std::span(text)));
  CHECK(read_records(bytes).records == Records{{"1", "é😀"}});
  CHECK_THROWS_AS(read_records(bytes.substr(0, bytes.size() - 6)), DataError);
}

TEST_CASE("records can come from a pipe") {
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  REQUIRE(::write(ends[1], "id,text\n1,a\n", 12) == 12);
  ::close(ends[1]);
  io::RecordReader reader(message("/dev/fd/", ends[0]), test::id_and_text());
  ::close(ends[0]);
  REQUIRE(reader.next());
  CHECK(reader.field("text") == "a");
  CHECK_FALSE(reader.next());
}

TEST_CASE("a pipe's order of day and month is asked for, never taken from one row") {
  const auto first_date = [](const io::ReadingChoices& choices) {
    std::array<int, 2> ends{};
    REQUIRE(::pipe(ends.data()) == 0);
    REQUIRE(::write(ends[1], "date\n25/03/2010\n", 16) == 16);
    ::close(ends[1]);
    io::RecordReader reader(message("/dev/fd/", ends[0]), {.required = {"date"}}, {io::SkipCallback(), choices});
    ::close(ends[0]);
    REQUIRE(reader.next());
    return to_string(reader.date("date").date.value_or(text::Date()));
  };
  CHECK_THROWS_WITH(first_date({}), ContainsSubstring("a pipe cannot be read twice; say --date-order"));
  CHECK(first_date({.date_orders = {{"dmy"}}}) == "2010-03-25");
}

TEST_CASE("a missing value is no key") {
  const test::TempFolder folder;
  io::RecordReader reader(folder.write("a.csv", "cluster\nNATO\nNA\n#N/A\nnan\n"), {.required = {"cluster"}});
  std::vector<std::string> keys;
  while (reader.next()) keys.emplace_back(reader.key("cluster"));
  CHECK(keys == std::vector<std::string>{"NATO", "", "", ""});
}

TEST_CASE("the whole column settles the order of day and month, or the file is refused") {
  using Dates = std::vector<std::string>;
  CHECK(read_date_column("03/04/2010\n03/25/2010\nsoon\n") == Dates{"2010-03-04", "2010-03-25", "none"});
  CHECK(read_date_column("03.04.2010\n25.03.2010\n") == Dates{"2010-04-03", "2010-03-25"});
  CHECK_THROWS_WITH(read_date_column("03/04/2010\n05/06/2010\n"), ContainsSubstring("nothing tells the day"));
  CHECK_THROWS_WITH(read_date_column("25/04/2010\n04/25/2010\n"), ContainsSubstring("now first, now second"));
}

TEST_CASE("damage to one line loses no other record, or the file is refused") {
  Random random(2);
  const std::string damage("\"\\,;{}[]\n\r\0\xFF 1", 14);
  int read_files = 0;
  for (int trial = 0; trial < 400; ++trial) {
    const bool json = trial % 2 == 0;
    const auto line = [&](int id) {
      return json ? message(R"({"id": )", id, R"(, "text": "a, b"})", '\n') : message(id, ",\"a, b\"\n");
    };
    std::string broken = line(7);
    for (int i = 0; i < 3; ++i) broken[random.below(broken.size() - 1)] = damage[random.below(damage.size())];
    const std::string file = (json ? "" : "id,text\n") + line(0) + broken + line(2) + line(3);
    CAPTURE(file);
    try {
      const Records records = read_records(file).records;
      for (const char* id : {"0", "2", "3"})
        CHECK(std::ranges::count(records, std::vector<std::string>{id, "a, b"}) == 1);
      ++read_files;
    } catch (const DataError& error) {
      CHECK_THAT(error.what(), ContainsSubstring("is not text"));
    }
  }
  CHECK(read_files > 350);
}

TEST_CASE("outlets and their leanings match however they are typed") {
  const test::TempFolder folder;
  const io::OutletTable table = io::read_outlets(
      folder.write("outlets.csv", "Outlet\nOutlet,Leaning\nLe Café, L\nB,Right.\nC,Centre\nD,ｌｅｆｔ\nE,N/A\n"));
  CHECK(table.outlets().size() == 5);
  CHECK(table.leaning("LE\u00A0CAFE\u0301") == "left");
  CHECK(table.leaning("b") == "right");
  CHECK(table.leaning("C") == "center");
  CHECK(table.leaning("D") == "left");
  CHECK(table.leaning("E").empty());
  CHECK(table.find("F") == nullptr);
}

TEST_CASE("an outlets file that contradicts itself or has no leanings is refused") {
  const test::TempFolder folder;
  const auto read = [&](std::string_view text) { return io::read_outlets(folder.write("outlets.csv", text)); };
  CHECK_THROWS_WITH(read("outlet,leaning\nA,left\na,right\n"), ContainsSubstring("both 'left' and 'right'"));
  CHECK_THROWS_WITH(read("outlet,bias\nA,left\n"), ContainsSubstring("no column is named 'leaning'"));
  CHECK_THROWS_WITH(read("outlet,leaning\n"), ContainsSubstring("no usable outlet"));
}
