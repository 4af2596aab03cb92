#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "slant/run/accelerator.hpp"

#include "module_interface.hpp"

namespace slant::app {

/// What `--device` means. It opens the GPU when that is first worthwhile, and checks each kind of work once.
class DeviceChoice final : public run::Accelerator {
 public:
  enum class Wish : std::uint8_t { automatic, cpu, cuda };

  /// `Wish::cuda` opens the GPU now, so that a run that cannot have it ends before it reads anything.
  DeviceChoice(Wish wish, Cpu cpu, run::WarningCallback warning);

  [[nodiscard]] void* find(std::string_view work_name, bool worthwhile) override;
  [[nodiscard]] bool demanded() const override { return wish_ == Wish::cuda; }
  [[nodiscard]] std::string gpu_name() const override;

  void note(std::string_view stage, std::string_view device) override;
  [[nodiscard]] std::size_t now() const override;
  [[nodiscard]] std::vector<Use> uses_since(std::size_t time) const override;

 private:
  void open();
  [[nodiscard]] std::shared_ptr<void> checked_work(std::string_view work_name);

  Wish wish_;
  Cpu cpu_;
  run::WarningCallback warning_;
  mutable std::mutex mutex_;
  std::string gpu_name_;
  std::unique_ptr<OpenGpu> gpu_;
  std::map<std::string, std::shared_ptr<void>, std::less<>> work_;
  bool refused_ = false;
  std::vector<Use> uses_;
  std::size_t now_ = 0;
};

}  // namespace slant::app
