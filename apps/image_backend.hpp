#pragma once

#include <memory>

#include "slant/images/backend.hpp"
#include "slant/run/context.hpp"

namespace slant::app {

/// The device that the image commands compute on. Its kernels are compiled in one file.
std::unique_ptr<images::Backend> image_backend(const run::Context& context);

}  // namespace slant::app
