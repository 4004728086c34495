#pragma once

#include <unordered_set>
#include <vector>

#include "translator/spirv/uses.h"

namespace clprintf2vk::spirv {

/// Takes instructions out of a module. What is only about a removed id goes with it: names,
/// decorations and places in interfaces. So do the modes of a removed entry point, and the body of
/// a removed function. Any other use of a removed id is the caller's to remove.
class Pruner {
 public:
  /// Keeps a reference to `module`, whose sections must be in order.
  explicit Pruner(const ModuleIndex& module) : module_(module), removed_(module.size()) {}

  /// Does nothing if no instruction defines `id`.
  void RemoveDefinition(Id id);
  void RemoveIf(const auto& matches) { RemoveIf({0, module_.size()}, matches); }
  void RemoveIf(Section section, const auto& matches) {
    RemoveIf(module_.RangeOf(section), matches);
  }
  /// Removes the functions, declarations and simple arithmetic that the remaining entry points
  /// do not need. Being named, decorated or listed in an interface is not being needed.
  void RemoveUnneeded(const Uses& uses);

  bool IsRemoved(Id id) const;
  Words Assemble() const;

 private:
  void RemoveIf(ModuleIndex::Range range, const auto& matches) {
    for (Position at = range.begin; at < range.end; ++at) {
      if (!removed_[at] && matches(module_[at])) Remove(at);
    }
  }
  void Remove(Position position);
  /// The functions of the remaining entry points.
  std::unordered_set<Id> FindEntryFunctions() const;

  const ModuleIndex& module_;
  std::vector<uint8_t> removed_;  ///< By position.
};

}  // namespace clprintf2vk::spirv
