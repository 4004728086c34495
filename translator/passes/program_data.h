#pragma once

#include <unordered_map>

#include "clprintf2vk/reflection.h"
#include "translator/ir/module.h"

namespace clprintf2vk {

/// Lays out the program-scope variables whose addresses kernels really need. Most constants never
/// get here: their loads are folded, and their strings travel in the print sites.
class ProgramData {
 public:
  explicit ProgramData(Reflection& reflection, bool has_32_bit_addresses = false,
                       bool has_host_addresses = false)
      : reflection_(reflection),
        has_32_bit_addresses_(has_32_bit_addresses),
        has_gaps_(has_32_bit_addresses || has_host_addresses) {}

  /// The variable's index in the reflection, where it is added with all that it points to.
  uint32_t IndexOf(const ir::Variable* variable);
  uint64_t OffsetOf(const ir::Variable* variable) {
    return reflection_.program_variables[IndexOf(variable)].offset;
  }

  /// Keeps the variables added so far, for a kernel that is accepted.
  void Commit() { committed_ = variables_.size(); }
  /// Removes those added since the last Commit, for a kernel that is refused.
  void RollBack();

 private:
  uint32_t Reserve(const ir::Variable* variable);

  Reflection& reflection_;
  bool has_32_bit_addresses_;
  bool has_gaps_;
  std::unordered_map<const ir::Variable*, uint32_t> indices_;
  std::vector<const ir::Variable*> variables_;
  size_t linked_ = 0;
  size_t committed_ = 0;
};

}  // namespace clprintf2vk
