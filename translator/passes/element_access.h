#pragma once

#include "translator/ir/builder.h"

namespace clprintf2vk {

/// One element of a private or local array, or one aligned word of global memory.
struct Element {
  ir::Space space = ir::Space::kGlobal;
  ir::Variable* array = nullptr;  ///< Null for global memory.
  ir::Value where = nullptr;      ///< An index into the array, or an address.
  unsigned bits = 32;
};

/// Carries out a load, store or atomic on the bits of `element` from `shift` up, leaving the others
/// as they are even when other work-items write them. `value` replaces a store's own.
ir::Value AccessElement(ir::Builder& builder, const ir::Inst& access, const Element& element,
                        ir::Value shift = nullptr, ir::Value value = nullptr);

}  // namespace clprintf2vk
