#pragma once

#include <cstdint>
#include <vector>

namespace slant::nn {

struct AdamOptions {
  double learning_rate = 1e-4;  ///< The image paper's. Kingma and Ba's, and PyTorch's, is 1e-3.
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0;  ///< An L2 penalty: this times each value is added to its gradient.
};

/// All that Adam remembers between steps, on the host.
template <class T>
struct AdamState {
  std::uint64_t steps = 0;
  std::vector<T> means{};
  std::vector<T> squares{};
  bool operator==(const AdamState&) const = default;
};

}  // namespace slant::nn
