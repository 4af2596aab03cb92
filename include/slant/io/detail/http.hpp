#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <curl/curl.h>
#include <sys/socket.h>

#include "slant/core/ascii.hpp"
#include "slant/io/file.hpp"

namespace slant::io::detail {

/// The first of the variables that is set and not empty.
[[nodiscard]] inline std::string environment(std::initializer_list<const char*> names) {
  for (const char* name : names)
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  return {};
}

struct HttpResponse {
  long status = 0;
  std::map<std::string, std::string, std::less<>> headers;  // by lower-case name
  std::string redirect;                                     // an absolute address, or empty
  std::chrono::seconds retry_after{};

  [[nodiscard]] std::string header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string() : found->second;
  }
};

using BodySink = std::function<void(std::string_view)>;

struct HttpOptions {
  std::string user_agent = "slant";
  /// For a whole request. With none, only a stalled one ends.
  std::chrono::milliseconds timeout{};
  /// Whether to accept compressed bodies, which reach the sink unpacked.
  bool compression = false;
  /// Asked of each address after DNS, just before connecting to it. With it no proxy is used, as a proxy would choose
  /// the address unseen.
  std::function<bool(const sockaddr&)> may_connect{};
  /// Asked about once a second.
  std::function<bool()> cancelled{};
};

/// No whole answer arrived.
class TransferError : public IoError {
 public:
  TransferError(CURLcode code, const char* text) : IoError(text), code_(code) {}
  [[nodiscard]] CURLcode code() const { return code_; }

 private:
  CURLcode code_;
};

/// Single requests over a kept connection; the caller follows redirects. libcurl itself reads the proxy variables.
class HttpClient {
 public:
  explicit HttpClient(HttpOptions options = {}) : options_(std::move(options)) {
    require<IoError>(curl_ != nullptr, "libcurl cannot start");
    set(CURLOPT_USERAGENT, options_.user_agent.c_str());
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(options_.timeout.count()));
    if (options_.compression) set(CURLOPT_ACCEPT_ENCODING, "");
    if (options_.may_connect) {
      set(CURLOPT_PROXY, "");
      set(CURLOPT_OPENSOCKETFUNCTION, &open_socket);
      set(CURLOPT_OPENSOCKETDATA, &options_);
    }
    if (options_.cancelled) {
      set(CURLOPT_XFERINFOFUNCTION, &ask_to_stop);
      set(CURLOPT_XFERINFODATA, &options_);
      set(CURLOPT_NOPROGRESS, 0L);
    }
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, 30L);
    set(CURLOPT_LOW_SPEED_LIMIT, 1000L);  // bytes a second
    set(CURLOPT_LOW_SPEED_TIME, 120L);
    set(CURLOPT_BUFFERSIZE, 256L << 10U);
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_HEADERFUNCTION, &receive<&HttpClient::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &receive<&HttpClient::take_body>);
    set(CURLOPT_WRITEDATA, this);
    if (const auto file = environment({"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}); !file.empty())
      set(CURLOPT_CAINFO, file.c_str());
    if (const auto folder = environment({"SSL_CERT_DIR"}); !folder.empty()) set(CURLOPT_CAPATH, folder.c_str());
  }
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient() = default;

  /// GET, or HEAD if `sink` is empty. Only the body of a 200 or 203 reaches the sink, which may throw.
  HttpResponse request(const std::string& url, const std::vector<std::string>& header_lines, const BodySink& sink) {
    require<IoError>(url.starts_with("https://") || url.starts_with("http://"),
                     "only http:// and https:// addresses can be fetched");
    Handle<curl_slist, curl_slist_free_all> headers;
    for (const std::string& line : header_lines) headers.reset(curl_slist_append(headers.release(), line.c_str()));
    response_ = {};
    sink_ = &sink;
    failure_ = nullptr;
    ignored_ = 0;
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_HTTPHEADER, headers.get());
    set(sink ? CURLOPT_HTTPGET : CURLOPT_NOBODY, 1L);
    const CURLcode code = curl_easy_perform(curl_.get());
    if (failure_) std::rethrow_exception(failure_);
    if (code != CURLE_OK) throw TransferError(code, error_[0] != '\0' ? error_.data() : curl_easy_strerror(code));
    const char* redirect = nullptr;
    curl_easy_getinfo(curl_.get(), CURLINFO_REDIRECT_URL, &redirect);
    if (redirect != nullptr) response_.redirect = redirect;
    curl_off_t wait = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RETRY_AFTER, &wait);
    response_.retry_after = std::chrono::seconds(wait);
    response_.status = status();
    return response_;
  }

  [[nodiscard]] static bool carries_body(long status) { return status == 200 || status == 203; }

  /// Of the last request, even if it failed.
  [[nodiscard]] long status() const {
    long code = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = curl_easy_setopt(curl_.get(), option, value);
    require<IoError>(code == CURLE_OK, "libcurl refused a setting: ", curl_easy_strerror(code));
  }

  static curl_socket_t open_socket(void* options, curlsocktype /*purpose*/, curl_sockaddr* peer) {
    if (!static_cast<HttpOptions*>(options)->may_connect(peer->addr)) return CURL_SOCKET_BAD;
    return ::socket(peer->family, peer->socktype, peer->protocol);
  }

  static int ask_to_stop(void* options, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
                         curl_off_t /*sent*/) {
    return static_cast<HttpOptions*>(options)->cancelled() ? 1 : 0;
  }

  /// An exception must not cross libcurl, so it is kept until the request returns.
  template <void (HttpClient::*Take)(std::string_view)>
  static std::size_t receive(const char* data, std::size_t /*always_one*/, std::size_t size, void* self) {
    auto& client = *static_cast<HttpClient*>(self);
    try {
      (client.*Take)({data, size});
      return size;
    } catch (...) {
      client.failure_ = std::current_exception();
      return 0;
    }
  }

  void count_ignored(std::string_view bytes) {
    ignored_ += bytes.size();
    require<IoError>(ignored_ <= std::size_t{1} << 20U, "the server sent over 1 MiB of headers or error page");
  }

  void take_header(std::string_view line) {
    count_ignored(line);
    if (const std::size_t colon = line.find(':'); colon != std::string_view::npos)
      response_.headers[ascii::lower(line.substr(0, colon))] = ascii::trim(line.substr(colon + 1));
  }

  void take_body(std::string_view bytes) {
    if (carries_body(status()))
      (*sink_)(bytes);
    else
      count_ignored(bytes);
  }

  HttpOptions options_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  HttpResponse response_;
  const BodySink* sink_ = nullptr;
  std::exception_ptr failure_;
  std::size_t ignored_ = 0;
  Handle<CURL, curl_easy_cleanup> curl_{curl_easy_init()};
};

}  // namespace slant::io::detail
