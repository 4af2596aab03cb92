#pragma once

// Polite and guarded downloads. Every hop of every request passes robots.txt, the host's rate and the address rules.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/core/version.hpp"
#include "slant/io/detail/http.hpp"
#include "slant/web/address_rules.hpp"
#include "slant/web/hosts.hpp"

namespace slant::web {

/// The name by which robots.txt addresses Slant.
inline constexpr std::string_view product_token = "slant";

struct FetchOptions {
  /// Seconds for one request.
  double timeout = 60;
  std::size_t max_redirects = 10;
  /// Tries of a request that fails for a passing reason.
  std::size_t attempts = 3;
  /// An e-mail or web address, which sites see in the User-Agent header.
  std::string contact{};

  [[nodiscard]] std::string user_agent() const {
    return message(product_token, '/', version, " (media research crawler", contact.empty() ? "" : "; ", contact, ')');
  }
};

/// What lets a server say that nothing has changed.
struct Validators {
  std::string etag{}, last_modified{};
};

struct Request {
  Url url;
  /// Of the body, unpacked.
  std::size_t max_bytes;
  Validators known{};
  /// May give a reason not to follow a redirect.
  std::function<std::string(const Url&)> vet_redirect{};
  /// Nothing said that it exists, so an error page is no sign of a failing host.
  bool guessed = false;
};

enum class Outcome : std::uint8_t {
  fetched,
  unchanged,
  /// Asking again would not help.
  failed,
  /// Asking again later may help.
  postponed,
  /// A rule kept the request from being sent. The rule may change.
  withheld
};

struct Fetched {
  /// After any redirects.
  Url url;
  Outcome outcome = Outcome::fetched;
  std::string problem{};
  std::string body{}, content_type{};
  Validators validators{};
  /// No server answered at all.
  bool unconnected = false;
};

/// One thread's connections. The hosts and the rules must outlive it.
class Fetcher {
 public:
  Fetcher(Hosts& hosts, const AddressRules& rules, const FetchOptions& options)
      : hosts_(&hosts),
        options_(options),
        client_({.user_agent = options.user_agent(),
                 .timeout = std::chrono::ceil<std::chrono::milliseconds>(Hosts::Seconds(options.timeout)),
                 .compression = true,
                 .may_connect =
                     [this, &rules](const sockaddr& peer) {
                       const bool permitted = rules.permits(*asked_, ip_address_of(peer));
                       (permitted ? permitted_ : refused_) = true;
                       return permitted;
                     },
                 .cancelled = [&hosts] { return hosts.stopped(); }}) {}

  /// Throws only `CrawlStopped`.
  [[nodiscard]] Fetched get(const Request& request) {
    return follow(request, [&](const Url& url) -> Hop {
      const std::shared_ptr<const RobotsAnswer> answer = robots(url);
      if (!answer->problem.empty())
        return {
            {.url = url, .outcome = Outcome::withheld, .problem = answer->problem, .unconnected = answer->unconnected}};
      if (!answer->rules.allows(url.target())) return {{url, Outcome::withheld, "robots.txt forbids it"}};
      return ask(url, request);
    });
  }

  /// The rules of this address's origin.
  [[nodiscard]] std::shared_ptr<const RobotsAnswer> robots(const Url& url) {
    return hosts_->robots(url, [&] { return fetch_robots(url); });
  }

  [[nodiscard]] bool stopped() const { return hosts_->stopped(); }
  /// So far, robots.txt and retries included.
  [[nodiscard]] std::size_t requests() const { return requests_; }

 private:
  struct Hop {
    Fetched result;
    std::string location{};
    bool worth_retrying = false;
  };

  RobotsAnswer fetch_robots(const Url& url) {
    const Request request{url.resolve("/robots.txt").value_or(url), max_robots_bytes};
    const Fetched file = follow(request, [&](const Url& hop) { return ask(hop, request); });
    // A file that is missing or closed to us sets no rules, and one that is too long counts as far as it was read.
    if (file.outcome == Outcome::fetched || file.outcome == Outcome::failed) return {Robots(file.body, product_token)};
    if (file.outcome == Outcome::withheld) return {.problem = file.problem};
    return {.problem = message(request.url.text(), " cannot be read, so nothing there may be fetched: ", file.problem),
            .unconnected = file.unconnected};
  }

  Fetched follow(const Request& request, const std::function<Hop(const Url&)>& step) const {
    Url url = request.url;
    for (std::size_t redirects = 0;; ++redirects) {
      Hop hop = step(url);
      if (redirects > 0 && hop.result.outcome == Outcome::withheld) hop.result.outcome = Outcome::postponed;
      if (hop.location.empty()) return std::move(hop.result);
      if (redirects == options_.max_redirects)
        return {url, Outcome::failed, message("it redirects more than ", redirects, " times")};
      const std::optional<Url> next = url.resolve(hop.location);
      if (!next) return {url, Outcome::failed, "it redirects to something other than an http or https address"};
      if (const std::string reason = request.vet_redirect ? request.vet_redirect(*next) : ""; !reason.empty())
        return {url, Outcome::failed, message("it redirects to ", next->text(), ", ", reason)};
      url = *next;
    }
  }

  Hop ask(const Url& url, const Request& request) {
    Hop hop{{url}};
    double backoff = 2;
    for (std::size_t attempt = 1; attempt <= options_.attempts; ++attempt, backoff *= 2) {
      const std::string objection = hosts_->take_turn(url, [&] {
        hop = {{url}};
        Hosts::Report report = send(hop, request);
        if (hop.worth_retrying && attempt < options_.attempts) report.backoff = backoff;
        return report;
      });
      if (!objection.empty()) return {{url, attempt == 1 ? Outcome::withheld : Outcome::postponed, objection}};
      if (!hop.worth_retrying) break;
    }
    return hop;
  }

  Hosts::Report send(Hop& hop, const Request& request) {
    Fetched& result = hop.result;
    std::vector<std::string> headers;
    const auto add_header = [&](const char* name, const std::string& value) {
      if (!value.empty() && ascii::find_any<'\r', '\n'>(value) == std::string::npos) headers.push_back(name + value);
    };
    add_header("If-None-Match: ", request.known.etag);
    add_header("If-Modified-Since: ", request.known.last_modified);
    asked_ = &result.url;
    permitted_ = refused_ = false;
    ++requests_;
    try {
      const io::detail::HttpResponse response =
          client_.request(result.url.text(), headers, [&](std::string_view bytes) {
            result.body += bytes;
            require<DataError>(result.body.size() <= request.max_bytes, "it is larger than ", request.max_bytes >> 20U,
                               " MiB");
          });
      if (response.status == 304 && !headers.empty()) {
        result.outcome = Outcome::unchanged;
        return {};
      }
      if (!response.redirect.empty()) hop.location = response.header("location");
      result.content_type = response.header("content-type");
      result.validators = {response.header("etag"), response.header("last-modified")};
      Hosts::Report report = judge_status(hop, response.status);
      report.failed = report.failed && !request.guessed;
      if (response.status >= 300) report.retry_after = static_cast<double>(response.retry_after.count());
      return report;
    } catch (const DataError& error) {
      result.outcome = Outcome::failed;
      result.problem = error.what();
      return {};
    } catch (const io::detail::TransferError& error) {
      return judge_failure(hop, error.code(), error.what());
    } catch (const io::IoError& error) {  // Endless headers, or an endless error page.
      if (client_.status() >= 400) return judge_status(hop, client_.status());
      return judge_failure(hop, CURLE_WEIRD_SERVER_REPLY, error.what());
    }
  }

  static Hosts::Report judge_status(Hop& hop, long status) {
    if (io::detail::HttpClient::carries_body(status) || !hop.location.empty()) return {};
    hop.worth_retrying = status == 408 || status == 425 || status == 429 || status >= 500;
    const bool turned_away = status == 401 || status == 403;
    hop.result.outcome = hop.worth_retrying ? Outcome::postponed : Outcome::failed;
    hop.result.problem = message("the server answered ", status, turned_away ? ", refusing access" : "");
    return {.failed = hop.worth_retrying || turned_away, .overloaded = status == 429};
  }

  Hosts::Report judge_failure(Hop& hop, CURLcode code, const char* cause) const {
    if (hosts_->stopped()) throw CrawlStopped();
    const Url& url = hop.result.url;
    if (refused_ && !permitted_) {
      hop.result.outcome = Outcome::withheld;
      hop.result.problem =
          message(url.host(), ':', url.port(), " is at a private address that you did not list; if you",
                  " mean to collect from it, name it with --private-host");
      return {};
    }
    const bool no_encryption = code == CURLE_SSL_CONNECT_ERROR || code == CURLE_PEER_FAILED_VERIFICATION;
    hop.result.outcome = Outcome::postponed;
    hop.result.problem = cause;
    hop.result.unconnected = no_encryption || code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST;
    hop.worth_retrying = !no_encryption;
    return {.failed = !no_encryption};
  }

  Hosts* hosts_;
  FetchOptions options_;
  const Url* asked_ = nullptr;
  bool permitted_ = false, refused_ = false;
  std::size_t requests_ = 0;
  io::detail::HttpClient client_;
};

}  // namespace slant::web
