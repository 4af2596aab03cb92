#pragma once

#include <cstddef>

#include "slant/core/host_device.hpp"
#include "slant/nn/device.hpp"

namespace slant::nn {

namespace detail {
struct AnyJob {
  SLANT_HOST_DEVICE void operator()(std::size_t /*index*/) const {}
};
}  // namespace detail

/// A device that can also run a job, written once for every device, at each index below a count. A job is a plain
/// struct with a `SLANT_HOST_DEVICE` call operator; its calls may run in any order, or at once.
template <class D>
concept MappingDevice = Device<D> && requires(D device, std::size_t count) { device.map(count, detail::AnyJob{}); };

}  // namespace slant::nn
