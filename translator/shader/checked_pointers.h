#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "translator/shader/shader_module.h"
#include "translator/spirv/code.h"

namespace clprintf2vk {

/// What the checks know of a shader's pointer, from the access chains that made it.
struct CheckedPointer {
  /// The first index that may be out of bounds.
  struct Stray {
    spirv::CodeValue has_failed;
    spirv::CodeValue index;
    spirv::CodeValue length;
  };

  spirv::Id root = 0;  ///< The variable, or the pointer that no chain made.
  std::string name;    ///< Such as "particles.position".
  std::optional<Stray> stray;
  /// In a shared variable, where scalars lie without padding.
  std::optional<spirv::CodeValue> offset;
  std::optional<spirv::CodeValue> runtime_length;  ///< If it points to a buffer's last array.
};

/// Follows access chains as they are copied to `code`.
class CheckedPointers {
 public:
  CheckedPointers(const ShaderModule& module, spirv::Code& code) : module_(module), code_(code) {}

  /// Appends the chain, with zero in place of each index that is out of bounds.
  void AppendChain(const spirv::Instruction& chain);
  void NoteCopy(spirv::Id copy, spirv::Id pointer) { known_[copy] = Of(pointer); }
  CheckedPointer Of(spirv::Id pointer) const;

  /// In bytes without padding. It is code, because specialization constants may size an array.
  spirv::CodeValue SizeOf(const spirv::Instruction& type) const;
  spirv::CodeValue LengthOf(const spirv::Instruction& type) const;

 private:
  spirv::CodeValue Widen(spirv::Id integer) const;
  spirv::Id Bound(CheckedPointer& pointer, const spirv::Instruction& type, spirv::Id index) const;

  const ShaderModule& module_;
  spirv::Code& code_;
  std::unordered_map<spirv::Id, CheckedPointer> known_;
};

/// Of a number, a bool or a pointer. Zero for a composite.
uint32_t ScalarBytes(const spirv::Instruction& type);

}  // namespace clprintf2vk
