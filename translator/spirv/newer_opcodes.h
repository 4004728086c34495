#pragma once

#include "translator/spirv/instruction.h"

// Opcodes that are newer than the oldest SPIRV-Headers we build with. Instruction::result knows
// which of them have a result.

namespace clprintf2vk::spirv {

inline constexpr auto kOpTypeUntypedPointer = static_cast<spv::Op>(4417);
inline constexpr auto kOpUntypedVariable = static_cast<spv::Op>(4418);
inline constexpr auto kOpUntypedAccessChain = static_cast<spv::Op>(4419);
inline constexpr auto kOpUntypedInBoundsAccessChain = static_cast<spv::Op>(4420);
inline constexpr auto kOpUntypedPtrAccessChain = static_cast<spv::Op>(4423);
inline constexpr auto kOpUntypedInBoundsPtrAccessChain = static_cast<spv::Op>(4424);
inline constexpr auto kOpUntypedPrefetch = static_cast<spv::Op>(4426);
inline constexpr auto kOpFma = static_cast<spv::Op>(4427);
inline constexpr auto kOpExtInstWithForwardRefs = static_cast<spv::Op>(4433);

}  // namespace clprintf2vk::spirv
