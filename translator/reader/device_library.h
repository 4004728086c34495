#pragma once

#include <map>
#include <memory>
#include <string>

#include "translator/reader/module_reader.h"

namespace clprintf2vk::reader {

/// The GLSL functions of shaders/library, read into a module as they are needed.
class DeviceLibrary {
 public:
  explicit DeviceLibrary(ir::Module& module) : module_(module) {}

  /// Null if there is no such function.
  ir::Function* Find(std::string_view name);
  /// Calls a function that must exist. Halves travel in 32-bit parameters and results, so values
  /// are resized on the way in and, to `result_bits`, on the way out.
  ir::Value Call(ir::Builder& builder, std::string_view name, unsigned result_bits,
                 ir::Values arguments);

 private:
  ir::Module& module_;
  std::unique_ptr<ModuleReader> reader_;
  std::map<std::string_view, Id> functions_;
};

}  // namespace clprintf2vk::reader
