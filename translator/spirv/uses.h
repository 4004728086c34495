#pragma once

#include <span>
#include <vector>

#include "translator/spirv/module_index.h"

namespace clprintf2vk::spirv {

/// The ids among each instruction's operands. Only the grammar can tell ids from literals, so this
/// is the one question about a module that needs SPIRV-Tools to parse it.
class Uses {
 public:
  /// Throws Error unless the module parses and the ids that it uses are in bounds.
  explicit Uses(const ModuleIndex& module);

  /// Takes every operand that could be an id for one. That needs no grammar and far less time.
  static Uses Overestimate(const ModuleIndex& module);

  /// The result type comes first. The result is not among them.
  std::span<const Id> operator[](Position position) const {
    return {ids_.data() + starts_[position], ids_.data() + starts_[position + 1]};
  }

 private:
  Uses() = default;

  std::vector<Id> ids_;
  std::vector<uint32_t> starts_{0};  ///< One more than there are instructions.
};

/// For each word of the module, whether it is an id, used or defined. Throws Error as Uses does.
std::vector<bool> FindIdWords(const ModuleIndex& module);

}  // namespace clprintf2vk::spirv
