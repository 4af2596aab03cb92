#include "slant/io/safetensors.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include "pictures/samples.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace slant::test {
namespace {

std::string tensor_file(const std::string& header, const std::string& data) {
  return little(header.size(), 8) + header + data;
}

std::string tensor_entry(const std::string& name, const char* dtype, const std::string& shape,
                         const std::string& offsets) {
  return message('"', name, R"(":{"dtype":")", dtype, R"(","shape":[)", shape, R"(],"data_offsets":[)", offsets, "]}");
}

io::Safetensors opened(const std::string& file) { return io::Safetensors(TempFolder().write("weights", file)); }

io::Safetensors one_tensor(const char* dtype, std::size_t count, const std::string& data) {
  return opened(tensor_file("{" + tensor_entry("t", dtype, message(count), message("0,", data.size())) + "}", data));
}

TEST_CASE("The safetensors writer gives the format's bytes, widest type first") {
  const std::vector<std::uint8_t> bytes{1, 2, 3};
  const std::vector<float> one{1};
  io::SafetensorsWriter writer;
  writer.add<std::uint8_t>("a", {3, 1}, bytes);
  writer.add<float>("b", {}, one);
  std::ostringstream stream;
  writer.write(stream);
  std::string header = "{" + tensor_entry("b", "F32", "", "0,4") + "," + tensor_entry("a", "U8", "3,1", "4,7") + "}";
  header.resize((header.size() + 7) / 8 * 8, ' ');
  CHECK(stream.str() == tensor_file(header, little(0x3F800000, 4) + "\1\2\3"));

  CHECK_THROWS_AS(writer.add<float>("b", {1}, one), InvalidArgument);
  CHECK_THROWS_AS(writer.add<float>("c", {2}, one), InvalidArgument);
  CHECK_THROWS_AS(writer.add<float>("__metadata__", {1}, one), InvalidArgument);
  CHECK_THROWS_AS(writer.metadata("key", "\xFF"), InvalidArgument);
}

TEST_CASE("Tensors and metadata survive a round trip") {
  const std::vector<double> values{0.1, -2, 1e300};
  io::SafetensorsWriter writer;
  writer.add<double>("é \"x\"", {3}, values);
  writer.add<std::int32_t>("none", {0, 5}, {});
  writer.metadata("labels", "left\n\"right\"");
  std::ostringstream stream;
  writer.write(stream);
  const io::Safetensors file = opened(stream.str());
  CHECK(file.names() == std::vector<std::string>{"none", "é \"x\""});
  CHECK(file.read<double>("é \"x\"") == values);
  CHECK(file.at("none").shape == std::vector<std::size_t>{0, 5});
  CHECK(file.metadata().at("labels") == "left\n\"right\"");
  CHECK_FALSE(file.contains("absent"));
  CHECK_THROWS_WITH(file.at("absent"), ContainsSubstring("no tensor 'absent'"));
  for (std::size_t size = 0; size < stream.str().size(); ++size)
    CHECK_THROWS_AS(opened(stream.str().substr(0, size)), DataError);
}

TEST_CASE("Every half-precision value converts exactly") {
  std::string data;
  for (unsigned bits = 0; bits < 65536; ++bits) data += little(bits, 2);
  const auto values = one_tensor("F16", 65536, data).read<double>("t");
  std::size_t wrong = 0;
  for (unsigned bits = 0; bits < 65536; ++bits) {
    const int exponent = static_cast<int>(bits / 1024 % 32);
    const double fraction = bits % 1024, sign = bits < 32768 ? 1 : -1;
    double expected = sign * (exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25));
    if (exponent == 31) expected = sign * std::numeric_limits<double>::infinity();
    const bool right = exponent == 31 && fraction > 0 ? std::isnan(values[bits]) : values[bits] == expected;
    wrong += static_cast<std::size_t>(!right);
  }
  CHECK(wrong == 0);
}

TEST_CASE("Other tensor types convert unless a value would be lost") {
  CHECK(one_tensor("BF16", 2, little(0xC0203F80, 4)).read<float>("t") == std::vector<float>{1, -2.5});
  const io::Safetensors integers = one_tensor("I64", 2, little(-3, 8) + little(300, 8));
  CHECK(integers.read<float>("t") == std::vector<float>{-3, 300});
  CHECK(integers.read<std::int16_t>("t") == std::vector<std::int16_t>{-3, 300});
  CHECK_THROWS_AS(integers.read<std::int8_t>("t"), DataError);
  CHECK_THROWS_AS(integers.read<std::uint64_t>("t"), DataError);
  CHECK_THROWS_AS(one_tensor("F32", 1, little(0, 4)).read<int>("t"), DataError);
}

TEST_CASE("A file that is not valid safetensors is refused with the cause") {
  const auto refused = [](const std::string& file, const char* cause) {
    CHECK_THROWS_WITH(opened(file), ContainsSubstring("weights is not a usable") && ContainsSubstring(cause));
  };
  const auto with = [](const std::string& entries) { return tensor_file("{" + entries + "}", "1234"); };
  refused("", "empty");
  refused("<!doctype html><html></html>", "web page");
  refused("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer");
  refused("PK\3\4 archive/data.pkl", "PyTorch pickle");
  refused(
      "\x80\x02\x8A\x0Al\xFC\x9C"
      "F\xF9 j",
      "PyTorch pickle");
  refused(little(io::max_safetensors_header + 1, 8) + "{}", "at most 100000000");
  refused(with("\"t\":" + std::string(100'000, '[') + std::string(100'000, ']')), "malformed");
  refused(with(R"("__metadata__":{"a":1})"), "malformed");
  refused(with(tensor_entry("t", "U8", "-4", "0,4")), "malformed");
  refused(with(tensor_entry("t", "Q4", "4", "0,4")), "unsupported type 'Q4'");
  refused(with(tensor_entry("t", "U8", "3", "0,4")), "do not fit");
  refused(with(tensor_entry("t", "F32", "4611686018427387905", "0,4")), "do not fit");
  refused(with(tensor_entry("t", "U8", "18446744073709551612", "4,0")), "do not fit");
  refused(with(tensor_entry("t", "U8", "8", "0,8")), "cut short");
  refused(with(tensor_entry("t", "U8", "2", "0,2")), "2 bytes after");
  refused(with(tensor_entry("t", "U8", "2", "2,4")), "gaps");
  refused(with(tensor_entry("t", "U8", "4", "0,4") + "," + tensor_entry("u", "U8", "2", "2,4")), "overlap");
  refused(with(tensor_entry("t", "U8", "2", "0,2") + "," + tensor_entry("t", "U8", "2", "2,4")), "two tensors");
}

}  // namespace
}  // namespace slant::test
