#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace slant::test {

/// A web server on a free loopback port. `answer` maps the head of a request to the bytes of the whole response.
class HttpServer {
 public:
  explicit HttpServer(std::function<std::string(const std::string&)> answer) : answer_(std::move(answer)) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(listener_, generic, size) != 0 || ::listen(listener_, 16) != 0 ||
        ::getsockname(listener_, generic, &size) != 0)
      throw std::runtime_error("cannot listen on a loopback port");
    url_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    thread_ = std::thread([this] {
      for (int connection = 0; (connection = ::accept(listener_, nullptr, nullptr)) >= 0; ::close(connection))
        serve(connection);
    });
  }
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer() {
    ::shutdown(listener_, SHUT_RDWR);
    thread_.join();
    ::close(listener_);
  }

  [[nodiscard]] const std::string& url() const { return url_; }

  [[nodiscard]] std::vector<std::string> requests() const {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

 private:
  void serve(int connection) {
    std::string request;
    std::array<char, 4096> block{};
    while (!request.ends_with("\r\n\r\n")) {
      const auto count = ::read(connection, block.data(), block.size());
      if (count <= 0 || (request.empty() && block[0] < 'A')) return;  // The latter is no HTTP, but such as TLS.
      request.append(block.data(), static_cast<std::size_t>(count));
    }
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    std::string response = answer_(request);
    if (request.starts_with("HEAD")) response.resize(response.find("\r\n\r\n") + 4);
    ::send(connection, response.data(), response.size(), MSG_NOSIGNAL);
  }

  std::function<std::string(const std::string&)> answer_;
  int listener_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string url_;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::thread thread_;
};

/// Each of `headers` ends in CR LF.
inline std::string http_response(int status, const std::string& headers = {}, const std::string& body = {}) {
  return "HTTP/1.1 " + std::to_string(status) +
         " Status\r\nConnection: close\r\nContent-Length: " + std::to_string(body.size()) + "\r\n" + headers + "\r\n" +
         body;
}

}  // namespace slant::test
