#pragma once

#include "translator/spirv/uses.h"

namespace clprintf2vk::validation {

/// Whether a function is sure to keep SPIR-V's rules for blocks, branches, phis and the dominance
/// of definitions. Takes linear time.
///
/// It accepts only the plain nesting that our writer and glslang make: paths join nowhere but at
/// merge blocks, continue targets and cases. So false does not mean that the function is invalid.
bool HasPlainControlFlow(const spirv::ModuleIndex& module, const spirv::Uses& uses,
                         spirv::ModuleIndex::Range function);

/// Whether an instruction does nothing but shape the control flow.
bool IsControlFlow(spv::Op op);

/// Bools, numbers of 32 or 64 bits and vectors of them, which are all that a phi may hold here.
/// SPIR-V has no rule about which instruction such a value comes from.
bool IsPlainType(const spirv::ModuleIndex& module, spirv::Id type);

}  // namespace clprintf2vk::validation
