#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <mutex>
#include <ostream>
#include <string>
#include <string_view>

#include "slant/core/error.hpp"
#include "slant/core/progress.hpp"

namespace slant::app {

/// Messages quote users' files, whose control characters must not reach the terminal.
inline std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char c) { return (c < ' ' && c != '\n') || c == '\x7F'; }, ' ');
  return result;
}

/// Shows progress and warnings: on a terminal as one line that is redrawn, in a log as a line now and then.
/// Stages that end quickly show nothing. Its calls may run concurrently.
class Console {
 public:
  using Clock = std::chrono::steady_clock;

  Console(std::ostream& stream, bool terminal) : stream_(&stream), terminal_(terminal) {}
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { erase(); }

  void tell(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    erase();
    *stream_ << printable(text) + '\n';
  }
  void warn(std::string_view text) { tell(message("slant: warning: ", text)); }

  void show(const Progress& progress, Clock::time_point now = Clock::now()) {
    using std::chrono::milliseconds;
    const std::scoped_lock lock(mutex_);
    if (progress.stage != stage_ || progress.done < last_done_) {
      erase();
      stage_ = progress.stage;
      start_ = now;
      first_done_ = progress.done;
      due_ = now + milliseconds(terminal_ ? 200 : 2000);
      shown_ = false;
    }
    last_done_ = progress.done;
    const double elapsed = std::chrono::duration<double>(now - start_).count();
    if (progress.total > 0 && progress.done >= progress.total) {
      erase();
      if (shown_) *stream_ << printable(stage_) + ": done in " + duration_text(elapsed) + '\n';
      stage_.clear();
    } else if (now >= due_) {
      const std::string line = printable(stage_) + ": " + status(progress, elapsed);
      // Wrapping is off while the line is drawn, or a narrow terminal would scroll.
      *stream_ << (terminal_ ? "\r\x1B[?7l" + line + "\x1B[K\x1B[?7h\r" : line + '\n') << std::flush;
      drawn_ = terminal_;
      shown_ = true;
      due_ = now + (terminal_ ? milliseconds(100) : log_interval(now - start_));
    }
  }

  /// Removes the progress line, before something else is printed.
  void clear() {
    const std::scoped_lock lock(mutex_);
    erase();
  }

 private:
  /// Grows with the stage, so that a day's training does not fill the log.
  static Clock::duration log_interval(Clock::duration elapsed) {
    return std::clamp<Clock::duration>(elapsed / 10, std::chrono::seconds(10), std::chrono::minutes(5));
  }

  [[nodiscard]] std::string status(const Progress& progress, double elapsed) const {
    if (progress.total == 0) return message(progress.done, " so far, in ", duration_text(elapsed));
    const auto done = static_cast<double>(progress.done), total = static_cast<double>(progress.total);
    std::string text = message(static_cast<int>(100 * done / total), "%");
    if (progress.done > first_done_)
      text += ", " + duration_text(elapsed * (total - done) / (done - static_cast<double>(first_done_))) + " left";
    return text;
  }

  void erase() {
    if (drawn_) *stream_ << "\r\x1B[K" << std::flush;
    drawn_ = false;
  }

  std::ostream* stream_;
  bool terminal_;
  std::mutex mutex_;
  std::string stage_;
  Clock::time_point start_, due_;
  std::size_t first_done_ = 0, last_done_ = 0;
  bool shown_ = false, drawn_ = false;
};

}  // namespace slant::app
