#pragma once

#include <memory_resource>
#include <optional>
#include <unordered_map>

#include "translator/ir/builder.h"
#include "translator/reader/module_reader.h"

namespace clprintf2vk::reader {

using ir::Value;
using ir::Values;

/// A SPIR-V value taken apart.
struct Operand {
  const Type* type = nullptr;
  Values scalars;
};

/// What an instruction requires of an operand. Signedness and pointee types are left out, because
/// real producers are loose about both and neither changes the meaning.
struct Shape {
  Type::Kind kind = Type::Kind::kVoid;
  uint32_t bits = 0;  ///< Zero for any.
  uint32_t count = 1;

  static Shape Of(const Type& type) {
    return {type.component().kind, type.component().bits, type.component_count()};
  }
  Shape With(Type::Kind other_kind, uint32_t other_bits = 0) const {
    return {other_kind, other_bits, count};
  }
  Shape Times(uint32_t other_count) const { return {kind, bits, other_count}; }
};

/// Reads the instructions that compute values, inside one function. The families of instructions
/// in instructions.h are written against it.
class ValueReader {
 public:
  enum class SpecConstants { kKeep, kFreeze };

  /// Constants that need instructions get them in `prologue`.
  ValueReader(ModuleReader& module_reader, ir::Function& function, ir::Block* prologue,
              SpecConstants spec_constants);

  ModuleReader& module() const { return module_; }
  const SourceModule& source() const { return module_.source(); }
  TypeTable& types() const { return module_.types(); }
  ir::Builder& builder() { return builder_; }
  ir::Block* prologue() const { return prologue_; }
  /// Otherwise it folds a constant, such as an initializer.
  bool is_in_function() const { return spec_constants_ == SpecConstants::kKeep; }

  /// Reads an instruction that is no phi and no terminator, and returns its value's scalars.
  Values Read(const Instruction& inst);
  /// Reads an instruction that stands for another, or for a call to an import.
  Values Read(spv::Op op, const spirv::Words& operands);

  void Define(Id id, const Type& type, Values scalars);
  /// An id beyond the module's for a value of our own making.
  Id Temporary(const Type& type, Values scalars);
  Id Temporary(Value integer);

  const Operand& Get(Id id);
  const Type& TypeOf(Id id) { return *Get(id).type; }
  /// These throw Error if the operand is not what they ask for.
  const Values& Get(Id id, Shape shape);
  const Values& Get(Id id, const Type& like);
  Value Integer(Id id) { return Get(id, Shape{Type::Kind::kInt})[0]; }
  Value Pointer(Id id) { return Get(id, Shape{Type::Kind::kPointer})[0]; }
  uint64_t Constant(Id id);
  Shape ShapeOf(const Type& type, Type::Kind kind);
  Shape ResultShape(const Instruction& inst, Type::Kind kind) {
    return ShapeOf(types().Get(inst[1]), kind);
  }

 private:
  [[noreturn]] void FailType(const Type& found, const std::string& wanted);
  Values Materialize(const Instruction& inst);
  Values ReadConstant(const Instruction& inst);
  Value ReadSpecConstant(SpecConstant& constant);
  Value AddressOfBuiltin(const Instruction& variable, spv::BuiltIn builtin);

  ModuleReader& module_;
  ir::Builder builder_;
  ir::Block* prologue_;
  bool in_prologue_ = false;
  SpecConstants spec_constants_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<Id, Operand> operands_{&arena_};
  Id next_temporary_;
};

/// Calls `make` with each index below `count`.
template <typename Make>
Values PerComponent(size_t count, Make make) {
  Values result;
  result.reserve(count);
  for (uint32_t i = 0; i < count; ++i) result.push_back(make(i));
  return result;
}

}  // namespace clprintf2vk::reader
