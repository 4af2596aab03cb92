#include "image_backend.hpp"

#include "slant/images/cpu_backend.hpp"

namespace slant::app {

std::unique_ptr<images::Backend> image_backend(const run::Context& context) {
  return std::make_unique<images::CpuBackend>(context.cpu);
}

}  // namespace slant::app
