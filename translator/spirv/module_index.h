#pragma once

#include <array>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "translator/spirv/editor.h"

namespace clprintf2vk::spirv {

/// The number of an instruction in its module.
using Position = uint32_t;

/// The value of an OpConstant or OpSpecConstant.
uint64_t NumberOf(const Instruction& constant);

/// Where a module's instructions, ids, sections and functions are. It checks no more than that they
/// can be found, because real compilers' modules often fail validation or have opcodes that the
/// installed SPIRV-Tools does not know. Annotations and Uses answer further questions about it.
class ModuleIndex {
 public:
  static constexpr Position kNowhere = std::numeric_limits<Position>::max();

  struct Range {
    Position begin = 0;
    Position end = 0;

    bool Contains(Position position) const { return begin <= position && position < end; }
  };

  /// Keeps a view of `module`. Throws Error unless each result is in bounds and defined once, and
  /// each function is closed.
  explicit ModuleIndex(std::span<const uint32_t> module);
  /// Keeps a copy, so the module may be edited while the index is read.
  explicit ModuleIndex(const Editor& module);
  ModuleIndex(const ModuleIndex&) = delete;  // Instructions may point into the copy.

  std::span<const uint32_t> words() const { return words_; }
  std::span<const uint32_t> header() const { return words_.first(kHeaderWords); }
  Id bound() const { return words_[3]; }
  Position size() const { return static_cast<Position>(instructions_.size()); }

  std::span<const Instruction> instructions() const { return instructions_; }
  const Instruction& operator[](Position position) const { return instructions_[position]; }
  std::span<const Instruction> operator[](Range range) const {
    return instructions().subspan(range.begin, range.end - range.begin);
  }
  std::span<const Instruction> operator[](Section section) const {
    return (*this)[RangeOf(section)];
  }
  /// An instruction that comes too late counts as part of the section where it stands.
  Range RangeOf(Section section) const {
    return {section_starts_[Word(section)], section_starts_[Word(section) + 1]};
  }

  /// kNowhere if nothing defines `id`.
  Position PositionOf(Id id) const { return id < bound() ? positions_[id] : kNowhere; }
  /// Empty if nothing defines `id`.
  Instruction Find(Id id) const {
    return PositionOf(id) == kNowhere ? Instruction() : instructions_[positions_[id]];
  }
  // These three throw Error if nothing defines an id that they follow.
  const Instruction& Definition(Id id) const;
  const Instruction& TypeOf(Id value) const { return Definition(Definition(value).type()); }
  const Instruction& PointeeOf(Id pointer) const { return Definition(TypeOf(pointer)[3]); }

  /// The bits of a constant that cannot be specialized: a number, a bool or any null.
  std::optional<uint64_t> ConstantValue(Id id) const;
  /// The name of an OpExtInst's instruction set, and nothing for any other instruction.
  std::string_view SetOf(const Instruction& instruction) const;

  /// Each from its OpFunction to just after its OpFunctionEnd.
  const std::vector<Range>& functions() const { return functions_; }
  /// The function that an instruction is part of, or an empty range.
  Range FunctionAt(Position position) const;
  /// Throws Error if `id` is not a function.
  Range Function(Id id) const;
  /// Whether it lies in a function, and is not the OpFunction, whose id is the whole module's.
  bool IsLocal(Position position) const;

 private:
  void Build();
  void Define(Id id, Position position);

  Words copy_;
  std::span<const uint32_t> words_;
  std::vector<Instruction> instructions_;
  std::vector<Position> positions_;  ///< By id.
  std::array<Position, Word(Section::kFunctions) + 2> section_starts_{};
  std::vector<Range> functions_;
};

}  // namespace clprintf2vk::spirv
