#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "translator/spirv/annotations.h"
#include "translator/spirv/newer_opcodes.h"

namespace clprintf2vk::reader {

using spirv::Id;
using spirv::Instruction;
using spirv::kOpExtInstWithForwardRefs;
using spirv::kOpFma;
using spirv::kOpTypeUntypedPointer;
using spirv::kOpUntypedAccessChain;
using spirv::kOpUntypedInBoundsAccessChain;
using spirv::kOpUntypedInBoundsPtrAccessChain;
using spirv::kOpUntypedPrefetch;
using spirv::kOpUntypedPtrAccessChain;
using spirv::kOpUntypedVariable;

struct EntryPoint {
  std::string_view name;
  Id function = 0;
};

/// What the reader asks about the input. It checks no more than the index does, because a fault in
/// one kernel must not stop the rest.
class SourceModule {
 public:
  /// Keeps a view of `words`.
  explicit SourceModule(std::span<const uint32_t> words);

  Id bound() const { return index_.bound(); }
  std::span<const Instruction> instructions() const { return index_.instructions(); }
  /// The registered number of the tool that wrote the module.
  uint32_t generator() const { return index_.header()[2] >> 16; }
  bool is_shader() const { return is_shader_; }
  bool has_32_bit_addresses() const { return has_32_bit_addresses_; }
  const std::vector<EntryPoint>& entry_points() const { return entry_points_; }
  /// The variables that have a binding.
  const std::vector<Id>& descriptors() const { return descriptors_; }
  const std::vector<Id>& functions() const { return functions_; }
  const std::vector<Id>& spec_constants() const { return spec_constants_; }

  /// Throws Error if nothing defines `id`.
  const Instruction& Definition(Id id) const { return index_.Definition(id); }
  bool IsAtModuleScope(Id id) const;
  /// From OpFunction up to, but without, OpFunctionEnd.
  std::span<const Instruction> Body(Id function) const;
  /// How many calls and entry points name it.
  uint32_t CallerCount(Id function) const;
  /// The name of the first entry point that it is, or nothing.
  std::string_view EntryName(Id function) const;

  /// The name from OpName or else from linkage, or nothing.
  std::string_view Name(Id id) const;
  std::string_view LinkName(Id id) const;
  /// The OpDecorate, whose values start at word 3, or null. `first_value` picks among several.
  const Instruction* Decoration(Id id, spv::Decoration decoration,
                                std::optional<uint32_t> first_value = {}) const {
    return annotations_.Decoration(id, decoration, first_value);
  }
  /// The stated offsets of a struct's members, by member. Only Shader modules need them.
  std::map<uint32_t, uint32_t> MemberOffsets(Id type) const;
  /// Whether a shader's buffer, or any member of its `block`, is volatile or coherent.
  bool IsVolatileBuffer(Id variable, Id block) const;
  /// The constant that overrides every shader's stated group size, or null.
  const Instruction* group_size_constant() const { return group_size_constant_; }
  /// The OpExecutionMode or OpExecutionModeId, whose values start at word 3, or null.
  const Instruction* ExecutionMode(Id function, spv::ExecutionMode mode) const {
    return annotations_.ExecutionMode(function, mode);
  }

 private:
  struct FunctionFacts {
    uint32_t callers = 0;
    std::string_view entry_name;
  };

  void AddEntryPoint(const Instruction& inst);
  void AddDeclaration(const Instruction& inst);

  spirv::ModuleIndex index_;
  spirv::Annotations annotations_;
  std::vector<Id> descriptors_;
  std::vector<EntryPoint> entry_points_;
  std::vector<Id> functions_;
  std::unordered_map<Id, FunctionFacts> function_facts_;
  std::vector<Id> spec_constants_;
  const Instruction* group_size_constant_ = nullptr;
  bool is_shader_ = false;
  bool has_32_bit_addresses_ = false;
};

}  // namespace clprintf2vk::reader
