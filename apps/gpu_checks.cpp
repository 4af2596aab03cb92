#include "gpu_checks.hpp"

namespace slant::app {

// A source file check_NAME.cpp defines `GpuCheck NAME_check();`, which is declared and listed here.

std::vector<GpuCheck> gpu_checks() {
  std::vector<GpuCheck> checks;
  return checks;
}

}  // namespace slant::app
