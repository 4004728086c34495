#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "clprintf2vk/reflection.h"
#include "translator/ir/module.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk::writer {

using spirv::Id;

/// What a function, with all that it calls, asks of its entry point and of the device.
struct Needs {
  std::set<spv::Capability> capabilities;
  std::set<Id> globals;
  std::set<std::string> features;  ///< Those that do not follow from the capabilities.
};

/// Writes fully lowered kernels as one Vulkan module.
class ModuleWriter {
 public:
  ModuleWriter(const ir::Module& module, spirv::Editor& output);

  /// Fills in the features and the local memory of `kernel`.
  void AddKernel(const ir::Function& function, Kernel& kernel);

  // The rest serves the function writer.
  spirv::Editor& output() const { return output_; }
  /// Bool for one bit, and otherwise an unsigned integer.
  Id BitsType(unsigned bits);
  Id Uint(uint32_t value) { return output_.Constant(BitsType(32), 32, value); }
  Id FloatType(unsigned bits);
  Id ArrayType(const ir::Variable& array);
  Id SpecConstant(uint32_t spec_id, unsigned bits);
  Id GlslSet();
  /// These add the variable to `needs`.
  Id Global(Needs& needs, spv::StorageClass storage, Id type, Id initializer = 0);
  Id Builtin(Needs& needs, spv::BuiltIn builtin, Id type);
  Id PushConstants(Needs& needs, uint32_t size);
  /// A buffer as words: one array of them, rows of four if it is uniform, or texels.
  Id BoundBuffer(Needs& needs, const ir::Variable& buffer);
  Id TexelBufferType();
  /// Writes the function if it is new, and adds its needs to the caller's.
  Id Callee(Needs& needs, const ir::Function& function);

 private:
  void DeclareGroupSize(Id function, const Kernel& kernel);
  Id BufferVariable(Needs& needs, const ir::Variable& buffer);
  /// A block that holds one array; a `length` of zero leaves that open.
  Id BlockOf(Id element, uint32_t stride, uint32_t length);
  Id SpecOp(spv::Op op, Id type, std::initializer_list<Id> operands);

  const ir::Module& module_;
  spirv::Editor& output_;
  std::array<Id, 65> bits_types_{};
  std::array<Id, 65> float_types_{};
  bool has_group_size_ = false;
  Id glsl_set_ = 0;
  std::map<uint32_t, Id> spec_constants_;
  std::map<spv::BuiltIn, Id> builtins_;
  std::map<uint32_t, Id> push_constant_types_;
  std::unordered_map<const ir::Function*, std::pair<Id, Needs>> callees_;
};

/// Writes one function, and returns its id. `push_constant_size` is that of its kernel.
Id WriteFunction(ModuleWriter& module, const ir::Function& function, uint32_t push_constant_size,
                 Needs& needs);

}  // namespace clprintf2vk::writer
