#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/runtime.h"
#include "runner/hosted/settings.h"

namespace clprintf2vk::hosted {

class PlainForm;

/// A module on the session's device, with the checks that the settings ask for. It is a handle.
class Module {
 public:
  /// Pointers in memory hold DeviceBuffer::address. Only a checked kernel can follow those of a
  /// GPU's mapped buffers, so there `follows_host_pointers` keeps the default checks on.
  explicit Module(std::span<const uint32_t> words,
                  const std::map<uint32_t, uint64_t>& spec_values = {},
                  bool follows_host_pointers = false);

  /// Its reflection lists the kernels, and those that were refused.
  const Translation& translation() const { return named_.translation(); }
  std::optional<DeviceBuffer> FindVariable(std::string_view name) const {
    return named_.FindVariable(name);
  }

 private:
  friend class ModuleKernel;

  DeviceModule named_;   ///< For the kernels that the settings apply to.
  DeviceModule others_;  ///< It has the same variables.
  std::shared_ptr<const std::vector<uint32_t>> original_;
  std::shared_ptr<PlainForm> plain_form_;
};

class ModuleKernel {
 public:
  /// Throws Error, with the reason, if the kernel is missing or was refused.
  ModuleKernel(const Module& module, const std::string& name);

  const Kernel& description() const { return kernel_.description(); }
  const DeviceKernel& on_device() const { return kernel_; }
  /// Null unless on_device() gained loops, which may make it hit the driver's loop limit.
  PlainForm* plain_form() const { return plain_form_.get(); }
  /// Whether the settings apply to it.
  bool is_named() const { return is_named_; }
  /// The module as it was given, if launches are being captured.
  std::span<const uint32_t> original() const { return *original_; }

 private:
  bool is_named_;
  DeviceKernel kernel_;
  std::shared_ptr<const std::vector<uint32_t>> original_;
  std::shared_ptr<PlainForm> plain_form_;
};

}  // namespace clprintf2vk::hosted
