#include "slant/stats/proportion.hpp"

#include "support/catch.hpp"

namespace slant::stats {
namespace {

TEST_CASE("Wilson's interval and the sign test give the figures of SciPy's binomtest") {
  CHECK(sign_test(3, 12) == Approx(0.03515625));
  CHECK(sign_test(1550, 1450) == Approx(0.070669045));
  CHECK(sign_test(4, 4) == 1);
  CHECK(sign_test(0, 0) == 1);
  CHECK(wilson_interval(0.7, 10).low == Approx(0.39677815));
  CHECK(wilson_interval(0.7, 10).high == Approx(0.89220873));
  CHECK(wilson_interval(1, 3).low == Approx(0.43850297));
  CHECK(wilson_interval(1, 3).high == 1);
  CHECK_THROWS_AS(wilson_interval(0.5, 0), InvalidArgument);
}

}  // namespace
}  // namespace slant::stats
