#include "gpu_checks.hpp"

namespace slant::app {

// A source file check_NAME.cpp defines `GpuCheck NAME_check();`, which is declared and listed here.
GpuCheck alignment_check();
GpuCheck bf16_networks_check();
GpuCheck completion_check();
GpuCheck fp32_networks_check();
GpuCheck neighbors_check();
GpuCheck doc2vec_check();

std::vector<GpuCheck> gpu_checks() {
  std::vector<GpuCheck> checks{bf16_networks_check(), fp32_networks_check(), neighbors_check()};
  checks.push_back(completion_check());
  checks.push_back(alignment_check());
  checks.push_back(doc2vec_check());
  return checks;
}

}  // namespace slant::app
