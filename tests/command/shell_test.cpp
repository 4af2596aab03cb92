#include "slant/core/version.hpp"

#include "support/catch.hpp"
#include "support/program.hpp"

using namespace slant;

TEST_CASE("help and version go to standard output") {
  const test::Outcome help = test::run_slant_ok({"--help"});
  CHECK_THAT(help.out, ContainsSubstring("Usage:"));
  CHECK(help.err.empty());
  CHECK(test::run_slant_ok({"--version"}).out == "slant " + std::string(version) + "\n");
}

TEST_CASE("a call with no command, or an unknown one, exits with 2") {
  const test::Outcome bare = test::run_slant({});
  CHECK(bare.exit_code == 2);
  CHECK_THAT(bare.err, ContainsSubstring("name a command"));

  const test::Outcome unknown = test::run_slant({"qoutes\x1B[2J"});
  CHECK(unknown.exit_code == 2);
  CHECK(unknown.out.empty());
  CHECK_THAT(unknown.err, ContainsSubstring("unknown argument 'qoutes [2J'"));
}
