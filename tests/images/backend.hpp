#pragma once

#include "slant/images/cpu_backend.hpp"

namespace slant::images::testing {

inline Backend& backend() {
  static CpuBackend cpu{Cpu(2)};
  return cpu;
}

}  // namespace slant::images::testing
