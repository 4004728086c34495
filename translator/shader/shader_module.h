#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "clprintf2vk/reflection.h"
#include "translator/spirv/annotations.h"

namespace clprintf2vk {

/// What a function uses from module scope, sorted and without repeats.
struct ShaderFunction {
  std::vector<spirv::Id> callees;
  std::vector<spirv::Id> variables;
};

/// The index of a copy of a Shader module that has not been validated, with what marking and
/// reflecting ask about it. A question that makes no sense for the module throws Error.
class ShaderModule : public spirv::ModuleIndex {
 public:
  explicit ShaderModule(const spirv::Editor& module);

  const spirv::Annotations& annotations() const { return annotations_; }
  /// The value of a scalar constant, with specialization constants at their defaults.
  std::optional<uint64_t> ValueOf(spirv::Id constant) const;

  /// The source line of the code that follows, if this instruction says it.
  std::optional<SourceLocation> LocationSetBy(const spirv::Instruction& instruction) const;

  const ShaderFunction& SummaryOf(spirv::Id function) const;
  /// A function and all that it calls.
  std::vector<spirv::Id> CallTree(spirv::Id root) const;

 private:
  ShaderFunction Summarize(Range function) const;
  std::optional<uint64_t> EvaluateDefault(const spirv::Instruction& constant) const;

  spirv::Annotations annotations_;
  std::unordered_map<spirv::Id, uint64_t> defaults_;
  std::unordered_map<spirv::Id, ShaderFunction> summaries_;
};

/// The operands of an instruction that may be pointers.
std::span<const spirv::Id> PointerOperands(const spirv::Instruction& instruction);

}  // namespace clprintf2vk
