#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include <unistd.h>

namespace slant {

/// The bytes of memory that this process may use: the machine's, or the limit that a container or a batch scheduler
/// sets on its control group or one above it. `root` holds `proc` and `sys`.
[[nodiscard]] inline double memory_limit(const std::filesystem::path& root = "/") {
  double limit = static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::sysconf(_SC_PAGESIZE));
  std::ifstream groups(root / "proc/self/cgroup");
  std::string number, controllers, group;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group)) {
    if (!controllers.empty() && controllers != "memory") continue;  // Version 2 names none.
    const char* name = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
    std::filesystem::path folder = root / "sys/fs/cgroup" / controllers;
    for (const std::filesystem::path& part : std::filesystem::path(group)) {
      folder /= part.relative_path();
      if (std::uint64_t bytes = 0; std::ifstream(folder / name) >> bytes)
        limit = std::min(limit, static_cast<double>(bytes));
    }
  }
  return limit;
}

}  // namespace slant
