#include <sstream>

#include "slant/core/random.hpp"

#include "io/reading.hpp"
#include "support/catch.hpp"

using namespace slant;
using test::read_records;
using test::Records;

TEST_CASE("CSV reads the same as people and spreadsheets save it") {
  for (const std::string_view file : {
           "id,text\n1,\"a, b\"\n2,é\n",
           "\xEF\xBB\xBF\"id\",\"text\"\r\n1,\"a, b\"\r\n2,é",
           "id,text\r1,\"a, b\"\r2,é\r",
           "sep=;\nID;Text\n1;a, b\n2;é\n",
           "text\tnote\tid\na, b\t\t1\né\tx\t2\n",
           "id|text\n1|a, b\n2|é\n",
           "id, text\n1, \"a, b\"\n2, é\n",
           "Articles, 2012,,\n,,\nid,text,\n\n1,\"a, b\",\n,,\n2,é,\n,,\n",
           ",id,text\n0,1,\"a, b\"\n1,2,é\n",
       }) {
    CAPTURE(file);
    const test::Reading reading = read_records(file);
    CHECK(reading.records == Records{{"1", "a, b"}, {"2", "é"}});
    CHECK(reading.skipped.empty());
  }
}

TEST_CASE("CSV text keeps its spaces, line breaks and inch marks") {
  CHECK(read_records("id,text\n1, a 6\" pipe \n2,\"x\r\n\"\"y\"\"\"\n").records ==
        Records{{"1", " a 6\" pipe "}, {"2", "x\r\n\"y\""}});
}

TEST_CASE("R's bare NA is a missing value, but only in a file that quotes its text") {
  const io::RecordOptions options{.required = {"id"}, .optional = {"text"}};
  CHECK(read_records("\"id\",\"text\"\n1,NA\n2,\"NA\"\n", options).records == Records{{"1", ""}, {"2", "NA"}});
  CHECK(read_records("id,text\n1,NA\n", options).records == Records{{"1", "NA"}});
}

TEST_CASE("a bad CSV row is skipped with its number, and an open quote swallows no other") {
  const auto [records, skipped] =
      read_records("id,text\n1,\"two\nlines\"\n2,\"open\n3,c\n4,\"d\"\n5,x,y\nid,text\n6,\n7,\xE9\n8,\"cut sho");
  CHECK(records == Records{{"1", "two\nlines"}, {"3", "c"}, {"4", "d"}});
  const std::map<std::size_t, std::string> reasons{{3, "not closed"}, {6, "has 3 cells"}, {7, "repeats the header"},
                                                   {8, "no text"},    {9, "not UTF-8"},   {10, "not closed"}};
  CHECK(skipped.size() == reasons.size());
  for (const auto& [row, reason] : reasons) CHECK_THAT(skipped.at(row), ContainsSubstring(reason));
}

TEST_CASE("an unusable table is refused with the cause") {
  CHECK_THROWS_WITH(read_records("id;body\n1;a\n"),
                    ContainsSubstring("no column is named 'text'; the header has 'id', 'body'"));
  CHECK_THROWS_WITH(read_records("id,text,Text\n1,a,b\n"), ContainsSubstring("two columns are named 'text'"));
  CHECK_THROWS_WITH(
      read_records("id,text\n1," + std::string(5000, 'a'), {.required = {"id", "text"}, .max_record_bytes = 1000}),
      ContainsSubstring("record 2: the record is longer than the limit"));
  std::string latin1 = "id,text\n";
  for (int i = 0; i < 20; ++i) latin1 += "1,caf\xE9\n";
  CHECK_THROWS_WITH(read_records(latin1), ContainsSubstring("save the file as UTF-8"));
}

TEST_CASE("any text that the CSV writer wrote reads back exactly") {
  const std::vector<std::string> pieces{"a", "é", " ", ",", ";", "\t", "\"", "'", "=", "-", "1", "\n", "\r", "|", "{"};
  Random random(1);
  std::ostringstream file;
  io::CsvWriter writer(file, {"id", "text"});
  Records written;
  for (int id = 0; id < 20'000; ++id) {  // Several of the reader's blocks.
    std::string text;
    for (std::size_t left = random.below(30); left > 0; --left) text += pieces[random.below(pieces.size())];
    writer.row(id, text);
    written.push_back({std::to_string(id), text});
  }
  const bool same = read_records(file.str(), {.required = {"id"}, .optional = {"text"}}).records == written;
  CHECK(same);
}
