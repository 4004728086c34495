#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "translator/shader/shader_module.h"

namespace clprintf2vk {

/// A Shader module's constant strings: OpString, and the initialized UniformConstant byte arrays
/// that OpenCL.std printf takes, which Vulkan does not allow.
class ShaderStrings {
 public:
  explicit ShaderStrings(const ShaderModule& module);

  /// The text of an OpString, or what a pointer to a fixed place in such an array points at.
  std::optional<std::string> Find(spirv::Id id) const;

  bool IsPointer(spirv::Id id) const { return places_.contains(id); }
  /// The arrays' variables and every pointer to a fixed place in one.
  std::unordered_set<spirv::Id> Pointers() const;

 private:
  struct Place {
    spirv::Id initializer = 0;
    uint64_t offset = 0;
  };

  void AddVariable(const spirv::Instruction& variable);
  void AddPointer(const spirv::Instruction& pointer);

  const ShaderModule& module_;
  std::unordered_map<spirv::Id, std::string> arrays_;  ///< By initializer.
  std::unordered_map<spirv::Id, Place> places_;
};

}  // namespace clprintf2vk
