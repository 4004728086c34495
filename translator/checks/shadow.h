#pragma once

#include "clprintf2vk/shadow.h"
#include "translator/ir/builder.h"

// How checks reach the memory of clprintf2vk/shadow.h. All of it is global, so that a kernel may
// fill local memory to the brim.

namespace clprintf2vk::checks {

/// The kernel's needs, which start as none.
Shadow& ShadowOf(Kernel& kernel);

/// Gives each group `bytes` bytes of zeros, and `factor` more for each of LocalArgumentBytes.
/// Returns the device address of this group's, aligned to kShadowUnit.
ir::Value ReserveForGroup(ir::Builder& builder, Kernel& kernel, uint64_t bytes,
                          uint32_t factor = 0);

/// The 64-bit sum of the local arguments' sizes, each rounded up to kShadowUnit.
ir::Value LocalArgumentBytes(ir::Builder& builder, const Kernel& kernel);

/// The 64 bits at `offset` in the table: a member of its ShadowHeader, or of a row.
ir::Value ReadShadowTable(ir::Builder& builder, ir::Value offset);

/// A relaxed atomic on shadow memory, as wide as its operand.
ir::Value UpdateShadow(ir::Builder& builder, spv::Op atomic, ir::Value address, ir::Value operand);
ir::Value LoadShadow(ir::Builder& builder, ir::Value address, unsigned bits);

/// The 32-bit index of this group in the whole range, x fastest.
ir::Value GroupIndex(ir::Builder& builder);
/// How many work-items a full group has, in 32 bits.
ir::Value FullGroupItems(ir::Builder& builder);

}  // namespace clprintf2vk::checks
