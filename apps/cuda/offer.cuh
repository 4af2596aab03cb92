#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "slant/cuda/gpu.cuh"

namespace slant::app {

using MakeWork = std::shared_ptr<void> (*)(cuda::Gpu& gpu);

/// By `work_name`.
inline std::map<std::string_view, MakeWork>& offered_work() {
  static std::map<std::string_view, MakeWork> makers;
  return makers;
}

/// One of these at namespace scope adds a kind of work to the module. `Implementation` is made from a `cuda::Gpu&`.
template <class Work, class Implementation>
struct Offer {
  Offer() noexcept {
    offered_work()[Work::work_name] = [](cuda::Gpu& gpu) -> std::shared_ptr<void> {
      return std::shared_ptr<Work>(std::make_shared<Implementation>(gpu));
    };
  }
};

}  // namespace slant::app
