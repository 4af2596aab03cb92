#include "slant/images/cpu_backend.hpp"

#include "image_backend.hpp"

namespace slant::app {

std::unique_ptr<images::Backend> cpu_backend(const Cpu& cpu) { return std::make_unique<images::CpuBackend>(cpu); }

}  // namespace slant::app
