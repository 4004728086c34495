#pragma once

#include <vector>

#include "translator/spirv/uses.h"

namespace clprintf2vk::validation {

/// Cuts a module into small modules, such that it is valid if they all are.
///
/// A piece has some entry points, or a stretch of a long one, with all that they use. A function
/// with plain control flow is flattened into one block, and a value that it gets from a phi or from
/// an earlier stretch becomes an OpUndef. The last piece also has whatever nothing uses.
class PieceCutter {
 public:
  /// A piece has about `piece_words` that no earlier piece had. Throws Error if the module breaks a
  /// rule that no single piece would show, or is of a form that cannot be cut.
  PieceCutter(std::span<const uint32_t> module, size_t piece_words);

  /// Returns false when no piece is left.
  bool Next(spirv::Words& piece);

 private:
  using Position = spirv::Position;
  using Range = spirv::ModuleIndex::Range;

  enum class Form : uint8_t {
    kWhole,
    kUndefined,     ///< Only its type and result are kept.
    kDropped,       ///< Control flow that has been checked.
    kFlattenedEnd,  ///< An OpFunctionEnd whose function has lost its terminators.
  };
  struct State {
    uint32_t piece = 0;  ///< The last one that took it, counting from 1.
    Position next_attachment = spirv::ModuleIndex::kNowhere;
    Form form = Form::kWhole;
  };

  void IndexModuleScope();
  void Flatten(Range function);
  /// Takes as much of the current entry point as fits. Returns whether that was the rest of it.
  bool TakeStretch();
  void TakeLeftovers();
  void Take(Position position);
  void TakeDependencies();
  void TakeDefinition(spirv::Id id, Position user);
  bool IsFull() const;
  void Write(spirv::Words& piece);

  spirv::ModuleIndex module_;
  spirv::Uses uses_;
  size_t piece_words_;
  std::vector<State> states_;
  /// By id, the first of the decorations, names, modes and entry points that come with it.
  std::vector<Position> attachments_;
  std::vector<Position> common_;  ///< What every piece has.
  std::vector<Range> entry_functions_;

  size_t entry_ = 0;
  Position resume_at_ = 0;

  uint32_t piece_ = 0;
  std::vector<Position> members_;
  size_t followed_ = 0;  ///< How many members have had their dependencies taken.
  size_t new_words_ = 0;
  size_t repeated_words_ = 0;
};

}  // namespace clprintf2vk::validation
