#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "translator/spirv/instruction.h"

namespace clprintf2vk::reader {

using spirv::Id;
using spirv::Instruction;

/// Opcodes that are newer than the oldest SPIRV-Headers we build with.
inline constexpr auto kOpTypeUntypedPointer = static_cast<spv::Op>(4417);
inline constexpr auto kOpUntypedVariable = static_cast<spv::Op>(4418);
inline constexpr auto kOpUntypedAccessChain = static_cast<spv::Op>(4419);
inline constexpr auto kOpUntypedInBoundsAccessChain = static_cast<spv::Op>(4420);
inline constexpr auto kOpUntypedPtrAccessChain = static_cast<spv::Op>(4423);
inline constexpr auto kOpUntypedInBoundsPtrAccessChain = static_cast<spv::Op>(4424);
inline constexpr auto kOpUntypedPrefetch = static_cast<spv::Op>(4426);
inline constexpr auto kOpFma = static_cast<spv::Op>(4427);
inline constexpr auto kOpExtInstWithForwardRefs = static_cast<spv::Op>(4433);

/// The result id of an instruction, those above included, or 0.
Id ResultOf(const Instruction& inst);

struct EntryPoint {
  std::string_view name;
  Id function = 0;
};

/// An index over the input's instructions. It checks no more than that they can be found, because
/// real compilers' modules often fail validation, and a fault in one kernel must not stop the rest.
class SourceModule {
 public:
  /// Keeps a view of `words`.
  explicit SourceModule(std::span<const uint32_t> words);

  Id bound() const { return static_cast<Id>(positions_.size()); }
  std::span<const Instruction> instructions() const { return instructions_; }
  bool is_shader() const { return is_shader_; }
  bool has_32_bit_addresses() const { return has_32_bit_addresses_; }
  const std::vector<EntryPoint>& entry_points() const { return entry_points_; }
  /// The variables that have a binding.
  const std::vector<Id>& descriptors() const { return descriptors_; }
  const std::vector<Id>& functions() const { return functions_; }
  const std::vector<Id>& spec_constants() const { return spec_constants_; }

  /// Throws Error if nothing defines `id`.
  const Instruction& Definition(Id id) const;
  bool IsAtModuleScope(Id id) const;
  /// From OpFunction up to, but without, OpFunctionEnd.
  std::span<const Instruction> Body(Id function) const;
  /// How many calls and entry points name it.
  uint32_t CallerCount(Id function) const { return function_facts_.at(function).callers; }
  /// The name of the first entry point that it is, or nothing.
  std::string_view EntryName(Id function) const;

  /// The name from OpName or else from linkage, or nothing.
  std::string_view Name(Id id) const;
  std::string_view LinkName(Id id) const;
  /// The OpDecorate, whose values start at word 3, or null. `first_value` picks among several.
  const Instruction* Decoration(Id id, spv::Decoration decoration,
                                std::optional<uint32_t> first_value = {}) const;
  /// The stated offsets of a struct's members, by member. Only Shader modules need them.
  std::map<uint32_t, uint32_t> MemberOffsets(Id type) const;
  /// The OpExecutionMode or OpExecutionModeId, whose values start at word 3, or null.
  const Instruction* ExecutionMode(Id function, spv::ExecutionMode mode) const;

 private:
  struct FunctionFacts {
    uint32_t end = 0;  ///< The position of its OpFunctionEnd.
    uint32_t callers = 0;
    std::string_view entry_name;
  };

  void Index(const Instruction& inst);

  std::vector<Instruction> instructions_;
  std::vector<uint32_t> positions_;  ///< By id, one more than the definition's position.
  size_t first_function_ = 0;
  std::unordered_map<Id, std::string_view> names_;
  std::unordered_map<Id, std::vector<const Instruction*>> annotations_;
  std::unordered_map<Id, std::map<uint32_t, uint32_t>> member_offsets_;
  std::vector<Id> descriptors_;
  std::vector<EntryPoint> entry_points_;
  std::vector<Id> functions_;
  std::unordered_map<Id, FunctionFacts> function_facts_;
  std::vector<Id> spec_constants_;
  bool is_shader_ = false;
  bool has_32_bit_addresses_ = false;
};

}  // namespace clprintf2vk::reader
