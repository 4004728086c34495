#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "clprintf2vk/error.h"
#include "translator/ir/builder.h"
#include "translator/reader/parameter_hints.h"
#include "translator/reader/source_module.h"
#include "translator/reader/types.h"

namespace clprintf2vk::reader {

class DeviceLibrary;

/// An Error that already says which function it arose in.
class LocatedError : public Error {
 public:
  using Error::Error;
};

/// Turns the parts of one SPIR-V module into IR as they are asked for.
class ModuleReader {
 public:
  /// `library` is null when this is the device library itself.
  ModuleReader(std::span<const uint32_t> words, ir::Module& module, DeviceLibrary* library);

  const SourceModule& source() const { return source_; }
  ir::Module& module() const { return module_; }
  TypeTable& types() { return types_; }
  ParameterHints& hints() { return hints_; }
  bool is_library() const { return library_ == nullptr; }
  /// Whether the module's debug information says so.
  bool is_optimized();
  DeviceLibrary& library() const { return *library_; }

  /// Reads a function and all that it calls. `call_location` is for reporting recursion.
  ir::Function* FunctionOf(Id id, uint32_t call_location = 0);
  /// A module-scope variable that is not a built-in.
  ir::Variable* VariableOf(Id id);
  /// A new constant variable that holds the constant `id`.
  ir::Variable* VariableHolding(Id id);
  /// The module-scope private variables that a function, already read, or its callees use.
  std::vector<ir::Variable*> PrivateVariablesOf(Id function);
  /// An OpVariable's size, alignment and name.
  ir::Variable DescribeVariable(const Instruction& inst, ir::Space space);
  /// The value of an integer constant that has to be known now.
  uint64_t Evaluate(Id id);
  uint32_t Location(Id file, uint32_t line);

  /// Records the input's specialization constants, with `values` in place of their defaults.
  void DeclareSpecConstants(const std::map<uint32_t, uint64_t>& values);
  /// The record for an OpSpecConstant, or null if it has no id and so is a plain constant.
  SpecConstant* SpecConstantOf(Id id);
  std::vector<SpecConstant> spec_constants() const;

  /// Keeps what has been read so far, for a kernel that is accepted.
  void Commit();
  /// Forgets what was read since the last Commit, for a kernel that is refused. A limit may have
  /// stopped its work anywhere, even in a function that a later kernel shares.
  void RollBack();

  /// Shared by all readers of constants, whose recursion passes through types and back.
  int& constant_depth() { return constant_depth_; }

 private:
  struct Frame {
    Id function;
    uint32_t call_location;
  };

  [[noreturn]] void FailRecursion(Id id, uint32_t call_location) const;
  void NotePrivateVariables(const std::set<Id>& variables);
  void Initialize(ir::Variable* variable, Id initializer, Id owner);
  void WriteConstant(ir::Variable* variable, uint64_t offset, Id id);

  SourceModule source_;
  ir::Module& module_;
  DeviceLibrary* library_;
  TypeTable types_;
  ParameterHints hints_;
  std::optional<bool> is_optimized_;

  std::unordered_map<Id, ir::Function*> functions_;
  std::unordered_map<Id, std::set<Id>> private_variables_;  ///< By function.
  std::vector<Frame> call_stack_;
  int call_depth_ = 0;
  int constant_depth_ = 0;

  struct PendingInitializer {
    ir::Variable* variable;
    Id initializer;
    Id owner;
  };
  std::unordered_map<Id, ir::Variable*> variables_;
  std::vector<Id> uncommitted_variables_;
  std::vector<PendingInitializer> pending_;
  ir::Function* scratch_;  ///< Where constant expressions are folded.

  std::map<std::pair<Id, uint32_t>, uint32_t> locations_;
  std::map<uint32_t, SpecConstant> spec_constants_;
  std::set<uint32_t> uncommitted_spec_constants_;  ///< Read while they were not yet frozen.
};

/// The initializer of an OpVariable or OpUntypedVariableKHR, or 0.
Id InitializerOf(const Instruction& variable);

/// The bits of an OpConstant or OpSpecConstant from its `limb`th 64 bits on, or of a boolean.
uint64_t LiteralOf(const Instruction& constant, size_t limb = 0);

}  // namespace clprintf2vk::reader
