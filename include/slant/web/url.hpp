#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <curl/curl.h>
#include <unicode/uidna.h>

#include "slant/core/ascii.hpp"
#include "slant/io/file.hpp"
#include "slant/io/outlet_name.hpp"

namespace slant::web {

inline constexpr std::size_t max_url_bytes = 8192;

namespace detail {

inline void append_escape(std::string& text, unsigned char byte) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  text += {'%', digits[byte >> 4U], digits[byte & 15U]};
}

[[nodiscard]] constexpr bool needs_escape(unsigned char byte) {
  return byte <= ' ' || byte >= 0x7F || byte == '"' || byte == '<' || byte == '>';
}

/// The byte that the `%XX` at the start of the text stands for.
[[nodiscard]] inline std::optional<unsigned char> leading_escape(std::string_view text) {
  unsigned char byte = 0;
  if (text.size() < 3 || text[0] != '%' || std::from_chars(&text[1], &text[2] + 1, byte, 16).ptr != &text[2] + 1)
    return {};
  return byte;
}

/// Repairs a link as browsers do, and drops its fragment.
[[nodiscard]] inline std::string repaired_link(std::string_view link) {
  link = ascii::trim(link.substr(0, link.find('#')));
  const std::size_t query = link.find('?');
  std::string repaired;
  for (std::size_t at = 0; at < link.size(); ++at) {
    const char c = link[at];
    if (c == '\t' || c == '\n' || c == '\r') continue;
    if (at < query && leading_escape(link.substr(at)) == '.') {  // Or "%2e%2e" would climb unseen.
      repaired += '.';
      at += 2;
    } else if (needs_escape(c)) {
      append_escape(repaired, c);
    } else {
      repaired += at < query && c == '\\' ? '/' : c;
    }
  }
  return repaired;
}

/// In lower case and Punycode; empty if it is no name. libcurl's own conversion depends on the locale.
[[nodiscard]] inline std::string ascii_host(const std::string& host) {
  if (std::ranges::none_of(host, needs_escape)) return ascii::lower(host);
  UErrorCode status = U_ZERO_ERROR;
  const io::Handle<UIDNA, uidna_close> idna(
      uidna_openUTS46(std::uint32_t{UIDNA_NONTRANSITIONAL_TO_ASCII} | UIDNA_USE_STD3_RULES, &status));
  UIDNAInfo info = UIDNA_INFO_INITIALIZER;
  std::array<char, 256> name{};
  const int size = uidna_nameToASCII_UTF8(idna.get(), host.c_str(), -1, name.data(), name.size(), &info, &status);
  return U_SUCCESS(status) != 0 && info.errors == 0 ? std::string(name.data(), size) : std::string();
}

}  // namespace detail

/// One spelling for a path and query (RFC 3986, 6.2.2): unreserved characters bare, and escapes in upper case.
[[nodiscard]] inline std::string with_normal_escapes(std::string_view text) {
  std::string normal;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::optional<unsigned char> escaped = detail::leading_escape(text.substr(at));
    const auto c = static_cast<char>(escaped.value_or(text[at]));
    const bool unreserved = ascii::is_letter(c) || ascii::is_digit(c) || c == '-' || c == '.' || c == '_' || c == '~';
    if (escaped ? !unreserved : detail::needs_escape(c))
      detail::append_escape(normal, c);
    else
      normal += c;
    if (escaped) at += 2;
  }
  return normal;
}

/// An absolute http or https address, in ASCII, with no fragment and no password. No other kind can be made.
class Url {
 public:
  [[nodiscard]] static std::optional<Url> parse(std::string_view text) { return read({}, text); }

  /// Where a link on this page leads.
  [[nodiscard]] std::optional<Url> resolve(std::string_view link) const { return read(text_, link); }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool secure() const { return text_.starts_with("https"); }
  /// In lower case. An IPv4 address is in dotted decimal however it was spelt, and an IPv6 address is in brackets.
  [[nodiscard]] std::string_view host() const { return slice(secure() ? 8 : 7, host_end_); }
  [[nodiscard]] std::uint16_t port() const { return port_; }
  /// Scheme, host and any unusual port, as in `https://example.org`.
  [[nodiscard]] std::string_view origin() const { return slice(0, path_begin_); }
  /// The path and the query.
  [[nodiscard]] std::string_view target() const { return slice(path_begin_, text_.size()); }
  [[nodiscard]] std::string_view path() const { return target().substr(0, target().find('?')); }
  /// Without its question mark.
  [[nodiscard]] std::string_view query() const { return target().substr(std::min(path().size() + 1, target().size())); }

  bool operator==(const Url&) const = default;

 private:
  Url() = default;

  [[nodiscard]] std::string_view slice(std::size_t begin, std::size_t end) const {
    return std::string_view(text_).substr(begin, end - begin);
  }

  static std::optional<Url> read(const std::string& base, std::string_view link) {
    if (link.size() > max_url_bytes) return {};
    const io::Handle<CURLU, curl_url_cleanup> parts(curl_url());
    for (const std::string& step : {base, detail::repaired_link(link)})
      if (!step.empty() && curl_url_set(parts.get(), CURLUPART_URL, step.c_str(), CURLU_DISALLOW_USER) != CURLUE_OK)
        return {};
    const auto part = [&](CURLUPart which, unsigned flags = 0) {
      return io::detail::url_part(parts.get(), which, flags);
    };
    const std::string scheme = part(CURLUPART_SCHEME), host = detail::ascii_host(part(CURLUPART_HOST));
    if ((scheme != "http" && scheme != "https") || host.empty() || !part(CURLUPART_ZONEID).empty()) return {};
    Url url;
    url.text_ = scheme + "://" + host;
    url.host_end_ = static_cast<std::uint16_t>(url.text_.size());
    url.port_ = static_cast<std::uint16_t>(std::stoul(part(CURLUPART_PORT, CURLU_DEFAULT_PORT)));
    if (url.port_ != (url.secure() ? 443 : 80)) url.text_ += ':' + std::to_string(url.port_);
    url.path_begin_ = static_cast<std::uint16_t>(url.text_.size());
    url.text_ += part(CURLUPART_PATH);
    if (const std::string query = part(CURLUPART_QUERY); !query.empty()) url.text_ += '?' + query;
    if (url.text_.size() > max_url_bytes) return {};
    return url;
  }

  std::string text_;
  std::uint16_t host_end_ = 0, path_begin_ = 0, port_ = 0;
};

/// The absolute http or https address of a link, or nothing. `base` may be empty.
[[nodiscard]] inline std::string resolve_url(std::string_view base, std::string_view link) {
  const std::optional<Url> page = Url::parse(base), url = page ? page->resolve(link) : Url::parse(link);
  return url ? url->text() : std::string();
}

/// Whether a query's `name=value` only tells where a reader came from.
[[nodiscard]] inline bool is_tracking_parameter(std::string_view parameter) {
  static constexpr auto starts = std::to_array<std::string_view>(
      {"utm_",  "mc_",   "ns_",   "at_",  "fbclid=", "gclid=", "msclkid=", "igshid=", "cmp=",  "cmpid=",
       "ocid=", "ncid=", "icid=", "ito=", "smid=",   "smtyp=", "emc=",     "ftag=",   "xtor=", "_ga="});
  const std::string lower = ascii::lower(parameter);
  return std::ranges::any_of(starts, [&](std::string_view start) { return lower.starts_with(start); });
}

/// The host without `www.`, and any unusual port.
[[nodiscard]] inline std::string_view site_of(const Url& url) {
  const std::string_view site = url.origin().substr(url.origin().find("//") + 2);
  return site.substr(site.starts_with("www.") ? 4 : 0);
}

/// The same for addresses that differ only in scheme, `www.`, a last slash, escapes, the order of parameters, or
/// tracking. It is for telling whether a page is known, not for fetching.
[[nodiscard]] inline std::string page_key(const Url& url) {
  std::string_view path = url.path();
  if (path.ends_with('/')) path.remove_suffix(1);
  std::vector<std::string> parameters;
  for (std::string_view rest = url.query(); !rest.empty();) {
    const std::string_view parameter = rest.substr(0, rest.find('&'));
    if (!parameter.empty() && !is_tracking_parameter(parameter)) parameters.push_back(with_normal_escapes(parameter));
    rest.remove_prefix(std::min(parameter.size() + 1, rest.size()));
  }
  std::ranges::sort(parameters);
  std::string key = std::string(site_of(url)) + with_normal_escapes(path);
  for (std::size_t i = 0; i < parameters.size(); ++i) key += (i == 0 ? '?' : '&') + parameters[i];
  return key;
}

}  // namespace slant::web
