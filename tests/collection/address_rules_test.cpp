#include "slant/web/address_rules.hpp"

#include <string>

#include "collection/addresses.hpp"
#include "support/catch.hpp"

namespace slant::web {
namespace {

IpAddress ip(const std::string& text) {
  const std::optional<IpAddress> address = parse_ip_address(text);
  if (!address) throw std::invalid_argument(text);
  return *address;
}

TEST_CASE("each special IPv4 block is closed from end to end, in every IPv6 wrapping too") {
  for (const std::string closed :
       {"0.0.0.0",        "0.255.255.255",   "10.0.0.0",      "10.255.255.255", "100.64.0.0",      "100.127.255.255",
        "127.0.0.1",      "127.255.255.255", "168.63.129.16", "169.254.0.0",    "169.254.169.254", "172.16.0.0",
        "172.31.255.255", "192.0.0.192",     "192.0.2.1",     "192.168.0.0",    "192.168.255.255", "198.18.0.0",
        "198.19.255.255", "198.51.100.1",    "203.0.113.1",   "224.0.0.1",      "240.0.0.1",       "255.255.255.255"})
    for (const char* wrapping : {"", "::ffff:", "64:ff9b::", "::", "::ffff:0:"}) {
      CAPTURE(wrapping, closed);
      CHECK(!is_public(ip(wrapping + closed)));
    }
  for (const std::string open : {"1.0.0.0", "9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0",
                                 "126.255.255.255", "128.0.0.0", "169.253.255.255", "169.255.0.0", "172.15.255.255",
                                 "172.32.0.0", "192.167.255.255", "192.169.0.0", "198.20.0.0", "223.255.255.255"})
    for (const char* wrapping : {"", "::ffff:", "64:ff9b::"}) {
      CAPTURE(wrapping, open);
      CHECK(is_public(ip(wrapping + open)));
    }
}

TEST_CASE("only global IPv6 addresses are public") {
  for (const char* closed : {"::", "::1", "fc00::1", "fd00:ec2::254", "fe80::1", "fec0::1", "ff02::1", "100::1",
                             "64:ff9b:1::1", "2001::1", "2001:db8::1", "2002:7f00:1::", "3fff::1", "4000::1"})
    CHECK(!is_public(ip(closed)));
  for (const char* open : {"2001:200::1", "2003::1", "[2a00::1]"}) CHECK(is_public(ip(open)));
}

TEST_CASE("a socket's address reads as its text does") {
  sockaddr_in four{};
  four.sin_family = AF_INET;
  four.sin_addr.s_addr = htonl(0x0A010203);
  CHECK(ip_address_of(reinterpret_cast<const sockaddr&>(four)) == ip("10.1.2.3"));
  sockaddr_in6 six{};
  six.sin6_family = AF_INET6;
  six.sin6_addr = in6addr_loopback;
  CHECK(ip_address_of(reinterpret_cast<const sockaddr&>(six)) == ip("::1"));
  CHECK(!is_public(ip_address_of(sockaddr{})));
}

TEST_CASE("a private address is open only to the host and port that the user listed") {
  AddressRules rules;
  for (const char* listed : {"http://10.0.0.5:8080/", "http://localhost:81/", "https://news.example/"})
    rules.note_listed(address(listed));
  CHECK(rules.permits(address("http://10.0.0.5:8080/a"), ip("10.0.0.5")));
  CHECK(rules.permits(address("http://0xA000005:8080/a"), ip("10.0.0.5")));
  CHECK(rules.permits(address("http://localhost:81/"), ip("::1")));
  CHECK(rules.permits(address("https://other.example/"), ip("11.0.0.1")));
  CHECK(!rules.permits(address("http://10.0.0.5/"), ip("10.0.0.5")));
  CHECK(!rules.permits(address("http://10.0.0.6:8080/"), ip("10.0.0.6")));
  CHECK(!rules.permits(address("http://other.example:8080/"), ip("10.0.0.5")));
  // An outlet's own DNS must not lead inside, unless the user says that it may.
  CHECK(!rules.permits(address("https://news.example/"), ip("10.0.0.5")));
  rules.allow_private(address("https://news.example/"));
  CHECK(rules.permits(address("https://news.example/"), ip("10.0.0.5")));
  CHECK(!rules.permits(address("https://news.example:8443/"), ip("10.0.0.5")));
}

}  // namespace
}  // namespace slant::web
