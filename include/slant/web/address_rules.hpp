#pragma once

// Which network addresses a crawler may connect to. Nothing here touches the network.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <arpa/inet.h>
#include <netinet/in.h>

#include "slant/web/url.hpp"

namespace slant::web {

/// IPv4 is held as its IPv6 form, `::ffff:a.b.c.d`, so that one address has one value.
using IpAddress = std::array<std::uint8_t, 16>;

/// Reads dotted decimal, or IPv6 with or without brackets.
[[nodiscard]] inline std::optional<IpAddress> parse_ip_address(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::string full = (text.find(':') == std::string_view::npos ? "::ffff:" : "") + std::string(text);
  IpAddress address{};
  if (::inet_pton(AF_INET6, full.c_str(), address.data()) != 1) return {};
  return address;
}

/// All zero, which is not public, for a socket of another family.
[[nodiscard]] inline IpAddress ip_address_of(const sockaddr& peer) {
  IpAddress address{};
  if (peer.sa_family == AF_INET6) {
    std::memcpy(address.data(), &reinterpret_cast<const sockaddr_in6&>(peer).sin6_addr, address.size());
  } else if (peer.sa_family == AF_INET) {
    address[10] = address[11] = 0xFF;
    std::memcpy(&address[12], &reinterpret_cast<const sockaddr_in&>(peer).sin_addr, 4);
  }
  return address;
}

namespace detail {

struct AddressBlock {
  std::string_view start;
  std::size_t bits;

  /// An IPv4 block looks at the last four bytes alone.
  [[nodiscard]] bool contains(const IpAddress& address) const {
    const IpAddress first = parse_ip_address(start).value_or(IpAddress{});
    const std::size_t from = start.find(':') == std::string_view::npos ? 96 : 0;
    for (std::size_t bit = from; bit < from + bits; ++bit)
      if (((address[bit / 8] ^ first[bit / 8]) & (0x80U >> (bit % 8))) != 0) return false;
    return true;
  }
};

}  // namespace detail

/// False for every address that does not lead to the open internet: loopback, private, link-local, multicast, reserved
/// and so on, whether in IPv4, in IPv6, or in IPv4 carried by IPv6.
[[nodiscard]] inline bool is_public(const IpAddress& address) {
  using Block = detail::AddressBlock;
  static constexpr auto carry_ipv4 = std::to_array<Block>({{"::ffff:0:0", 96}, {"64:ff9b::", 96}});
  static constexpr auto special_ipv4 = std::to_array<Block>({{"0.0.0.0", 8},
                                                             {"10.0.0.0", 8},
                                                             {"100.64.0.0", 10},
                                                             {"127.0.0.0", 8},
                                                             {"168.63.129.16", 32},  // Azure's service for its guests
                                                             {"169.254.0.0", 16},
                                                             {"172.16.0.0", 12},
                                                             {"192.0.0.0", 24},
                                                             {"192.0.2.0", 24},
                                                             {"192.88.99.0", 24},
                                                             {"192.168.0.0", 16},
                                                             {"198.18.0.0", 15},
                                                             {"198.51.100.0", 24},
                                                             {"203.0.113.0", 24},
                                                             {"224.0.0.0", 3}});
  static constexpr Block global_ipv6{"2000::", 3};
  static constexpr auto special_ipv6 =
      std::to_array<Block>({{"2001::", 23}, {"2001:db8::", 32}, {"2002::", 16}, {"3fff::", 20}});
  const auto within = [&](std::span<const Block> blocks) {
    return std::ranges::any_of(blocks, [&](const Block& block) { return block.contains(address); });
  };
  if (within(carry_ipv4)) return !within(special_ipv4);
  return global_ipv6.contains(address) && !within(special_ipv6);
}

/// Public addresses are open to all hosts. A private one is open only to a host and port that the user chose.
class AddressRules {
 public:
  /// Lets this host and port be at any address.
  void allow_private(const Url& url) { private_hosts_.emplace(url.host(), url.port()); }

  /// For an address that the user wrote down. Only a number or `localhost` says that a private address is meant: where
  /// any other name leads is up to whoever runs its DNS.
  void note_listed(const Url& url) {
    if (parse_ip_address(url.host()) || url.host() == "localhost" || url.host().ends_with(".localhost"))
      allow_private(url);
  }

  /// Whether a request for `url` may connect to `address`.
  [[nodiscard]] bool permits(const Url& url, const IpAddress& address) const {
    return is_public(address) || private_hosts_.contains({std::string(url.host()), url.port()});
  }

 private:
  std::set<std::pair<std::string, std::uint16_t>> private_hosts_;
};

}  // namespace slant::web
