#pragma once

#include <limits>
#include <span>
#include <vector>

#include "translator/spirv/instruction.h"

struct spv_parsed_instruction_t;  // NOLINT(readability-identifier-naming)

namespace clprintf2vk::spirv {

/// The number of an instruction in its module.
using Position = uint32_t;

/// Where each id of a module is defined and used. Only the grammar can tell ids from literals, so
/// the module must be one that SPIRV-Tools can parse.
class ModuleIndex {
 public:
  static constexpr Position kNowhere = std::numeric_limits<Position>::max();

  struct Range {
    Position begin = 0;
    Position end = 0;

    bool Contains(Position position) const { return begin <= position && position < end; }
  };

  /// Throws Error unless the module parses, its ids are in bounds and its functions are closed.
  explicit ModuleIndex(std::span<const uint32_t> module);

  std::span<const uint32_t> header() const { return module_.first(kHeaderWords); }
  Id bound() const { return module_[3]; }
  Position size() const { return static_cast<Position>(entries_.size() - 1); }
  Instruction operator[](Position position) const {
    return Instruction(
        {module_.data() + entries_[position].word, module_.data() + entries_[position + 1].word});
  }

  Id ResultOf(Position position) const { return entries_[position].result; }
  /// The ids among an instruction's operands, with its result type first.
  std::span<const Id> UsesOf(Position position) const {
    return {uses_.data() + entries_[position].use, uses_.data() + entries_[position + 1].use};
  }
  /// kNowhere if the id is never defined.
  Position PositionOf(Id id) const { return positions_[id]; }
  /// Empty if the id is never defined.
  Instruction Definition(Id id) const {
    return positions_[id] == kNowhere ? Instruction() : (*this)[positions_[id]];
  }

  /// Each from its OpFunction to just after its OpFunctionEnd.
  const std::vector<Range>& functions() const { return functions_; }
  /// The function that an instruction is part of, or an empty range.
  Range FunctionAt(Position position) const;
  /// Whether it lies in a function, and is not the OpFunction, whose id is the whole module's.
  bool IsLocal(Position position) const;

 private:
  struct Entry {
    uint32_t word = 0;
    uint32_t use = 0;
    Id result = 0;
  };

  void Add(const spv_parsed_instruction_t& parsed);
  void FindDefinitions();

  std::span<const uint32_t> module_;
  std::vector<Entry> entries_;  ///< One more than there are instructions.
  std::vector<Id> uses_;
  std::vector<Position> positions_;
  std::vector<Range> functions_;
};

}  // namespace clprintf2vk::spirv
