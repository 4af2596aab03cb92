#include "io/reading.hpp"
#include "support/catch.hpp"

using namespace slant;
using test::read_records;
using test::Records;

TEST_CASE("JSON records read the same in every usual layout") {
  const std::string a = R"({"id": 1, "text": "caf\u00e9 \"}]\\", "x": {"y": [1]}})", b = R"({"Text": "b", "ID": "2"})";
  const std::vector<std::string> files{a + "\n" + b + "\n",
                                       a + "\r\n\r\n" + b,
                                       a + "\r" + b + "\r",
                                       "\xEF\xBB\xBF" + a + "\n\xEF\xBB\xBF" + b,
                                       "[" + a + "," + b + "]",
                                       "[\n  " + a + ",\n  " + b + "\n]\n",
                                       "{\n" + a.substr(1) + "\n{\n" + b.substr(1)};
  for (const std::string& file : files) {
    CAPTURE(file);
    const test::Reading reading = read_records(file);
    CHECK(reading.records == Records{{"1", "café \"}]\\"}, {"2", "b"}});
    CHECK(reading.skipped.empty());
  }
}

TEST_CASE("JSON numbers become their digits, and Python's NaN and Infinity nothing") {
  const auto reading = read_records(R"({"id": 18446744073709551615, "text": "NaN", "title": NaN}
{"id": 12.0, "text": -3, "title": null, "low": -Infinity, "high": Infinity})",
                                    {.required = {"id", "text"}, .optional = {"title"}});
  CHECK(reading.records == Records{{"18446744073709551615", "NaN", ""}, {"12", "-3", ""}});
}

TEST_CASE("a bad JSON line is skipped with its number and reason, and the rest is read") {
  const auto [records, skipped] = read_records(
      "oops\n"
      "{\"id\": 1, \"text\": \"a\"}\n\n"
      "[1]\n"
      "{\"id\": 2, \"text\": \" \"}\n"
      "{\"id\": 3, \"text\": [\"a\"]}\n"
      "{\"id\": 4, \"text\": \"caf\xE9\"}\n"
      "{\"id\": 5, \"text\": \"b\"}\n"
      "{\"id\": 6, \"text\": \"cut sho");
  CHECK(records == Records{{"1", "a"}, {"5", "b"}});
  const std::map<std::size_t, std::string> reasons{{1, "not valid JSON"}, {4, "not a JSON object"},
                                                   {5, "no text"},        {6, "is a list"},
                                                   {7, "not UTF-8"},      {9, "not valid JSON"}};
  CHECK(skipped.size() == reasons.size());
  for (const auto& [line, reason] : reasons) CHECK_THAT(skipped.at(line), ContainsSubstring(reason));
}

TEST_CASE("a JSON array that is cut short anywhere is refused") {
  const std::string whole = R"([{"id": 1, "text": "a"}, {"id": 2, "text": "b"}])";
  for (std::size_t size = 1; size < whole.size(); ++size)
    CHECK_THROWS_AS(read_records(whole.substr(0, size)), DataError);
}

TEST_CASE("a JSON file that never has a required field is refused, naming the fields it has") {
  CHECK_THROWS_WITH(read_records(R"({"id": 1, "body": "a"})"),
                    ContainsSubstring("no record has the field 'text'; the first has 'id', 'body'"));
}

TEST_CASE("a JSON record past the limit of size or depth is skipped") {
  const auto line = [](std::size_t size, std::size_t depth) {
    return R"({"id": 1, "x": )" + std::string(depth, '[') + "0" + std::string(depth, ']') + R"(, "text": ")" +
           std::string(size, 'a') + "\"}\n";
  };
  const auto [records, skipped] =
      read_records(line(900'000, 0) + line(1, 100'000) + line(400'000, 0) + line(1, 127) + line(1, 128),
                   {.required = {"id", "text"}, .max_record_bytes = 500'000});
  REQUIRE(records.size() == 2);
  CHECK(records[0][1].size() == 400'000);
  CHECK_THAT(skipped.at(1), ContainsSubstring("longer than the limit of 500000 bytes"));
  CHECK_THAT(skipped.at(2), ContainsSubstring("deeper than the limit of 128"));
  CHECK_THAT(skipped.at(5), ContainsSubstring("deeper than the limit of 128"));
}
