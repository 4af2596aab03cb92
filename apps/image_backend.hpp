#pragma once

#include <memory>

#include "slant/images/backend.hpp"
#include "slant/run/context.hpp"

namespace slant::app {

/// Its kernels are compiled in one file.
std::unique_ptr<images::Backend> cpu_backend(const Cpu& cpu);

/// What the image commands compute on: the CPU, and the context's GPU where that is demanded or faster.
std::unique_ptr<images::Backend> image_backend(const run::Context& context);

}  // namespace slant::app
