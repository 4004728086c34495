#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "translator/spirv/editor.h"

namespace clprintf2vk {

struct ShaderFunction {
  std::vector<spirv::Instruction> instructions;
  std::vector<spirv::Id> callees;
  std::vector<spirv::Id> variables;  ///< The module-scope ones that it uses.
};

/// Look-ups in a copy of a Shader module that has not been validated. A question that makes no
/// sense for the module throws Error.
class ShaderIndex {
 public:
  explicit ShaderIndex(const spirv::Editor& module);
  ShaderIndex(const ShaderIndex&) = delete;  // Instructions point into the copy.

  std::span<const spirv::Instruction> operator[](spirv::Section section) const {
    return sections_[spirv::Word(section)];
  }
  const std::map<spirv::Id, ShaderFunction>& functions() const { return functions_; }

  spirv::Instruction Definition(spirv::Id id) const;
  spirv::Instruction TypeOf(spirv::Id value) const { return Definition(Definition(value).type()); }
  /// The type that a pointer or variable points at.
  spirv::Instruction PointeeOf(spirv::Id pointer) const { return Definition(TypeOf(pointer)[3]); }

  /// The value of a scalar constant, with specialization constants at their defaults.
  std::optional<uint64_t> ValueOf(spirv::Id constant) const;
  std::string NameOf(spirv::Id id, uint32_t member = kWhole) const;
  /// A decoration's first literal, or 0 if it has none.
  std::optional<uint32_t> Decoration(spirv::Id id, spv::Decoration decoration,
                                     uint32_t member = kWhole) const;

  /// A function and all that it calls.
  std::vector<spirv::Id> CallTree(spirv::Id root) const;

 private:
  static constexpr uint32_t kWhole = ~0U;

  void IndexAnnotations();
  void IndexFunctions();
  std::optional<uint64_t> Evaluate(const spirv::Instruction& constant) const;

  std::vector<spirv::Words> words_;
  std::vector<std::vector<spirv::Instruction>> sections_;
  std::vector<spirv::Instruction> definitions_;
  std::unordered_map<spirv::Id, uint64_t> values_;
  std::map<std::pair<spirv::Id, uint32_t>, std::string_view> names_;
  std::map<std::tuple<spirv::Id, uint32_t, uint32_t>, uint32_t> decorations_;
  std::map<spirv::Id, ShaderFunction> functions_;
};

/// The operands of an instruction that may be pointers.
std::span<const spirv::Id> PointerOperands(const spirv::Instruction& instruction);

}  // namespace clprintf2vk
