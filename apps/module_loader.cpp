#include "module_loader.hpp"

#include <filesystem>

#include <dlfcn.h>

namespace slant::app {
namespace {

bool has_driver() { return ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) != nullptr; }

const Module& open_module() {
  // A whole path, so that neither the working directory nor a search path has a say.
  const std::string file = std::filesystem::read_symlink("/proc/self/exe").replace_filename("libslant_cuda.so");
  require<NoGpu>(std::filesystem::exists(file), "this build has no CUDA module: there is no ", file);
  void* library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const std::string reason = message("the CUDA module cannot be loaded: ", ::dlerror());
    require<NoGpu>(has_driver(), "no NVIDIA driver is installed, and ", reason);
    throw DeviceError(reason);
  }
  const auto entry = reinterpret_cast<decltype(&slant_module)>(::dlsym(library, "slant_module"));
  require<DeviceError>(entry != nullptr, file, " is not Slant's CUDA module");
  const char* its_version = "";
  const Module* module = entry(&its_version);
  require<DeviceError>(its_version == module_version(), file, " has version ", its_version, ", and the program ",
                       module_version(), "; build both again");
  return *module;
}

}  // namespace

LoadedModule load_module() {
  const Module& module = open_module();
  try {
    return {&module, module.list_gpus()};
  } catch (const DeviceError& error) {
    throw NoGpu(error.what());
  }
}

NamedGpu open_first_gpu() {
  const auto [module, gpus] = load_module();
  require<DeviceError>(gpus.front().problem.empty(), gpus.front().name, " cannot be used: ", gpus.front().problem);
  return {gpus.front().name, module->open_gpu()};
}

}  // namespace slant::app
