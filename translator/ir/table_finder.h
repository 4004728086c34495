#pragma once

#include <unordered_map>

#include "translator/ir/module.h"

namespace clprintf2vk::ir {

/// Finds the values that are made of nothing but one constant variable's address, or on some paths
/// of zeros, so that as pointers they are that address or are not valid. A struct that holds one
/// across a shared call leaves it so: it is copied in words, and seems to be unset on some paths.
class TableFinder {
 public:
  explicit TableFinder(const Function& function);

  /// Null if `value` may be anything else.
  Variable* TableOf(Value value) const;

 private:
  void Meet(Value value, Variable* table);

  std::unordered_map<Value, Variable*> tables_;
  Values changed_;
};

}  // namespace clprintf2vk::ir
