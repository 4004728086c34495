#pragma once

#include <functional>
#include <span>
#include <vector>

#include "translator/spirv/code.h"

namespace clprintf2vk::spirv {

/// Adds functions and variables to a module that has one entry point.
class Generator {
 public:
  using Body = std::function<void(Code&, std::span<const Id> parameters)>;

  explicit Generator(spirv::Editor& module) : module_(module) {}

  spirv::Editor& module() { return module_; }

  /// A function that takes 32-bit unsigned values and returns nothing.
  Id Function(size_t parameter_count, const Body& body);
  Id Variable(spv::StorageClass storage, Id type);
  /// A 32-bit unsigned variable of each invocation.
  Id PrivateWord(uint32_t initial = 0);
  /// Loads a built-in of 32-bit integers as unsigned, through the module's own variable if it has
  /// one.
  Id LoadBuiltIn(Code& code, spv::BuiltIn built_in, uint32_t components);

  /// Gives the entry point a new function, whose `body` is handed the old one to call, and lists
  /// the new variables in its interface. Call it after the last is made.
  void WrapEntryPoint(const std::function<void(Code&, Id original)>& body);

 private:
  Id Declare(spv::StorageClass storage, Id type, Id initializer);

  spirv::Editor& module_;
  std::vector<Id> interface_;
};

}  // namespace clprintf2vk::spirv
