#include "slant/core/memory_limit.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"

TEST_CASE("the memory limit is the lowest of the machine's and its control groups'") {
  const slant::test::TempFolder root;
  const double machine = slant::memory_limit(root.path());
  CHECK(machine > 1e8);
  SECTION("version 2") {
    root.write("proc/self/cgroup", "0::/jobs/a:b\n");
    root.write("sys/fs/cgroup/jobs/a:b/memory.max", "max\n");
    root.write("sys/fs/cgroup/other/memory.max", "1000\n");
    CHECK(slant::memory_limit(root.path()) == machine);
    root.write("sys/fs/cgroup/jobs/memory.max", "5000\n");
    CHECK(slant::memory_limit(root.path()) == 5000);
  }
  SECTION("version 1, in a container that sees its own group as the root") {
    root.write("proc/self/cgroup", "5:cpu,cpuacct:/box\n4:memory:/box\n0::/\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    CHECK(slant::memory_limit(root.path()) == machine);
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
    CHECK(slant::memory_limit(root.path()) == 7000);
  }
}
