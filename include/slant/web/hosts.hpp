#pragma once

// What the threads of a crawl share: whose turn it is at each host, and each origin's robots.txt.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "slant/core/error.hpp"
#include "slant/core/progress.hpp"
#include "slant/web/robots.hpp"
#include "slant/web/url.hpp"

namespace slant::web {

/// Times are in seconds.
struct Politeness {
  /// From the end of one request to a host to the start of the next. A longer Crawl-delay replaces it.
  double delay = 1;
  /// A host that asks for a longer wait is left for a later run.
  double max_wait = 600;
  /// A host that fails or refuses this many requests in a row is left for a later run.
  std::size_t max_failures = 15;
};

/// The crawl was told to stop.
class CrawlStopped : public Error {
 public:
  CrawlStopped() : Error("the crawl was stopped") {}
};

/// An origin's rules, or why it must be taken to forbid everything for now.
struct RobotsAnswer {
  Robots rules{};
  std::string problem{};
  /// The problem is that no server answered at all.
  bool unconnected = false;
};

/// Its calls may run concurrently.
class Hosts {
 public:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  /// Hears of a wait that a host asked for, so that it can outlast the run.
  using PauseCallback = std::function<void(const std::string& host, double seconds)>;

  /// What a request showed of its host.
  struct Report {
    /// It failed, or refused to serve.
    bool failed = false;
    /// It said that requests come too fast.
    bool overloaded = false;
    double retry_after = 0;
    /// The next request waits this many times the usual.
    double backoff = 1;
  };

  explicit Hosts(Politeness politeness, PauseCallback on_pause = {})
      : politeness_(politeness), on_pause_(std::move(on_pause)) {}

  /// Waits until the host is free and rested, and makes the request. If the host must be left alone, returns why.
  [[nodiscard]] std::string take_turn(const Url& url, const std::function<Report()>& request) {
    const std::string name(site_of(url));
    std::unique_lock lock(mutex_);
    Host& host = hosts_[name];
    for (;;) {
      if (stopped_) throw CrawlStopped();
      if (host.failures >= politeness_.max_failures)
        return message(name, " failed or refused ", host.failures, " requests in a row; try again later");
      const double wait = seconds_to_wait(host), asked = std::max(host.crawl_delay, host.paused_until - now());
      if (wait > 0 && asked > politeness_.max_wait)
        return message(name, " asks for a wait of ", duration_text(asked), "; try again later, or raise --max-wait");
      if (!host.busy && wait <= 0) break;
      host.changed.wait_for(lock, Seconds(host.busy ? 60 : wait));
    }
    host.busy = true;
    lock.unlock();
    Report report;
    try {
      report = request();
    } catch (...) {
      end_turn(host, report);
      throw;
    }
    end_turn(host, report);
    if (report.retry_after > 0 && on_pause_) on_pause_(name, std::min(report.retry_after, longest_pause));
    return {};
  }

  /// `host` is a `site_of`.
  void pause(const std::string& host, double seconds) {
    const std::scoped_lock lock(mutex_);
    hosts_[host].paused_until = now() + seconds;
  }

  /// Calls `fetch` if the origin's robots.txt is not known or too old. Others who need it wait.
  [[nodiscard]] std::shared_ptr<const RobotsAnswer> robots(const Url& url, const std::function<RobotsAnswer()>& fetch) {
    std::unique_lock lock(mutex_);
    Origin& origin = origins_[std::string(url.origin())];
    lock.unlock();
    const std::scoped_lock fetching(origin.mutex);
    if (origin.answer && now() < origin.expiry) return origin.answer;
    origin.answer = std::make_shared<const RobotsAnswer>(fetch());
    constexpr double day = 86'400, quarter_hour = 900;
    origin.expiry = now() + (origin.answer->problem.empty() ? day : quarter_hour);
    lock.lock();
    double& delay = hosts_[std::string(site_of(url))].crawl_delay;
    delay = std::clamp(origin.answer->rules.crawl_delay(), delay, longest_pause);
    return origin.answer;
  }

  /// Makes every turn, waiting or to come, throw `CrawlStopped`.
  void stop() {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    for (auto& [name, host] : hosts_) host.changed.notify_all();
  }
  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  static constexpr double longest_pause = 7 * 86'400, longest_backoff = 60, shortest_backoff = 0.05;

  struct Host {
    std::condition_variable changed;
    bool busy = false;
    double last_end = -longest_pause, paused_until = 0;
    /// `slowed` grows when the host is overloaded and fades after; `backoff` lasts one request.
    double crawl_delay = 0, slowed = 0, backoff = 0;
    std::size_t failures = 0;
  };
  struct Origin {
    std::mutex mutex;
    std::shared_ptr<const RobotsAnswer> answer;
    double expiry = 0;
  };

  [[nodiscard]] double now() const { return Seconds(Clock::now() - start_).count(); }

  [[nodiscard]] double gap(const Host& host) const {
    return std::max({politeness_.delay, host.crawl_delay, host.slowed});
  }

  [[nodiscard]] double seconds_to_wait(const Host& host) const {
    return std::max(host.paused_until, host.last_end + std::max(gap(host), host.backoff)) - now();
  }

  void end_turn(Host& host, const Report& report) {
    const std::scoped_lock lock(mutex_);
    const auto longer = [&](double factor) {
      return std::min(factor * std::max(gap(host), shortest_backoff), longest_backoff);
    };
    host.busy = false;
    host.last_end = now();
    host.paused_until = host.last_end + std::min(report.retry_after, longest_pause);
    host.backoff = report.backoff > 1 ? longer(report.backoff) : 0;
    host.slowed = report.overloaded ? longer(2) : 0.9 * host.slowed;
    host.failures = report.failed ? host.failures + 1 : 0;
    host.changed.notify_all();
  }

  Politeness politeness_;
  PauseCallback on_pause_;
  Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  std::map<std::string, Host> hosts_;
  std::map<std::string, Origin> origins_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace slant::web
