#include "device_choice.hpp"

#include <algorithm>

#include "gpu_checks.hpp"
#include "module_loader.hpp"

namespace slant::app {

DeviceChoice::DeviceChoice(Wish wish, Cpu cpu, run::WarningCallback warning)
    : wish_(wish), cpu_(cpu), warning_(std::move(warning)) {
  try {
    if (wish == Wish::cuda) open();
  } catch (const NoGpu& error) {
    throw InvalidArgument(message("--device cuda: ", error.what()));
  } catch (const DeviceError& error) {
    throw DeviceError(message("--device cuda: ", error.what()));
  }
}

void DeviceChoice::open() {
  const auto [module, gpus] = load_module();
  require<DeviceError>(gpus.front().problem.empty(), gpus.front().name, " cannot be used: ", gpus.front().problem);
  gpu_ = module->open_gpu();
  gpu_name_ = gpus.front().name;
}

std::shared_ptr<void> DeviceChoice::checked_work(std::string_view work_name) {
  const std::vector<GpuCheck> checks = gpu_checks();
  const auto check = std::ranges::find(checks, work_name, &GpuCheck::work_name);
  require(check != checks.end(), "no check proves a GPU's ", work_name);
  try {
    std::shared_ptr<void> work = gpu_->make(work_name);
    require<DeviceError>(work != nullptr, "the CUDA module was built without it");
    check->run(cpu_, work.get());
    return work;
  } catch (const Error& error) {  // Wrong numbers can also surface as bad data.
    throw DeviceError(message(gpu_name_, " failed the check of ", work_name, ": ", error.what()));
  }
}

void* DeviceChoice::find(std::string_view work_name, bool worthwhile) {
  const std::scoped_lock lock(mutex_);
  if (!demanded() && (wish_ == Wish::cpu || refused_ || !worthwhile)) return nullptr;
  try {
    if (!gpu_) open();
    auto found = work_.find(work_name);
    if (found == work_.end()) found = work_.emplace(work_name, checked_work(work_name)).first;
    return found->second.get();
  } catch (const NoGpu&) {
    refused_ = true;
  } catch (const DeviceError& error) {
    if (demanded()) throw;
    refused_ = true;
    warning_(message(error.what(), "; using the CPU instead"));
  }
  return nullptr;
}

std::string DeviceChoice::gpu_name() const {
  const std::scoped_lock lock(mutex_);
  return gpu_name_;
}

void DeviceChoice::note(std::string_view stage, std::string_view device) {
  const std::scoped_lock lock(mutex_);
  const auto same =
      std::ranges::find_if(uses_, [&](const Use& use) { return use.stage == stage && use.device == device; });
  (same == uses_.end() ? uses_.emplace_back(Use{std::string(stage), std::string(device)}) : *same).time = now_++;
}

std::size_t DeviceChoice::now() const {
  const std::scoped_lock lock(mutex_);
  return now_;
}

std::vector<run::Accelerator::Use> DeviceChoice::uses_since(std::size_t time) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Use> uses = uses_;
  std::erase_if(uses, [&](const Use& use) { return use.time < time; });
  return uses;
}

}  // namespace slant::app
