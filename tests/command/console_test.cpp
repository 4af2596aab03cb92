#include "../../apps/console.hpp"

#include <sstream>

#include "support/catch.hpp"

using namespace slant;
using namespace std::chrono_literals;

TEST_CASE("a log shows a long stage's progress and time left, and nothing of a short one") {
  std::ostringstream log;
  app::Console console(log, false);
  const app::Console::Clock::time_point start{};
  console.show({"quick", 0, 10}, start);
  console.show({"quick", 10, 10}, start + 1s);
  console.show({"slow", 0, 100}, start + 1s);
  console.show({"slow", 25, 100}, start + 31s);
  console.show({"slow", 26, 100}, start + 32s);
  console.show({"slow", 100, 100}, start + 121s);
  CHECK(log.str() == "slow: 25%, 1 min 30 s left\nslow: done in 2 min 0 s\n");
}

TEST_CASE("on a terminal a warning first erases the progress line, and carries no control characters") {
  std::ostringstream screen;
  app::Console console(screen, true);
  const app::Console::Clock::time_point start{};
  console.show({"slow", 0, 100}, start);
  console.show({"slow", 50, 100}, start + 1s);
  CHECK_THAT(screen.str(), ContainsSubstring("slow: 50%, 1 s left"));
  screen.str("");
  console.warn("bad \x1B[31m");
  CHECK(screen.str() == "\r\x1B[Kslant: warning: bad  [31m\n");
}
