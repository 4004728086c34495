#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "clprintf2vk/interface.h"
#include "runner/hosted/session.h"

namespace clprintf2vk::opencl {

/// The kernels of a built program. Each is translated when it is first needed, so a large program
/// pays only for those that it launches. Any thread may use it.
class Executable {
 public:
  /// Throws Error if a kernel needs a function or variable that nothing defines.
  explicit Executable(std::vector<uint32_t> module);

  const ModuleInterface& interface() const { return interface_; }

  /// Throws Error, with the reason, if the kernel cannot be translated.
  const hosted::ModuleKernel& Translated(size_t kernel);

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<hosted::ModuleKernel> kernel;
  };

  /// The module of all the kernels that share program-scope variables.
  const hosted::Module& SharingModule();

  std::vector<uint32_t> module_;
  ModuleInterface interface_;
  std::vector<Slot> slots_;  ///< One for each kernel.
  std::mutex sharing_mutex_;
  std::optional<hosted::Module> sharing_module_;
};

}  // namespace clprintf2vk::opencl
