#pragma once

#include "translator/spirv/instruction.h"

namespace clprintf2vk::spirv {

inline bool IsLine(spv::Op op) { return op == spv::Op::OpLine || op == spv::Op::OpNoLine; }

/// The terminators that compute code has.
inline bool EndsBlock(spv::Op op) {
  using spv::Op;
  return op == Op::OpBranch || op == Op::OpBranchConditional || op == Op::OpSwitch ||
         op == Op::OpReturn || op == Op::OpReturnValue || op == Op::OpUnreachable;
}

inline bool DecoratesBuiltIn(const Instruction& inst, spv::BuiltIn built_in) {
  return inst.op() == spv::Op::OpDecorate && inst[2] == Word(spv::Decoration::BuiltIn) &&
         inst[3] == Word(built_in);
}

}  // namespace clprintf2vk::spirv
