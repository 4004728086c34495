#pragma once

#include <array>
#include <functional>
#include <unordered_set>

#include "translator/spirv/code.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk {

/// Receives an instruction and a copy of its operands, where `operands[0]` is its word 1. It may
/// append code ahead of the instruction and change the operands. It returns whether to keep it.
using Patch = std::function<bool(spirv::Code&, const spirv::Instruction&, spirv::Words& operands)>;

/// Writes the functions of `module` anew from `index`, which must be a snapshot of it.
void PatchCode(spirv::Editor& module, const spirv::ModuleIndex& index, const Patch& patch);

/// Makes each conditional branch to one of the blocks in `loop_merges` go there as well if `never`
/// yields true. The driver can then conclude no more about the loop than about that value.
void DisguiseLoopTests(spirv::Editor& module, const std::unordered_set<spirv::Id>& loop_merges,
                       const std::function<spirv::Id(spirv::Code&)>& never);

/// The work-group's size in each dimension, which is a constant once the module is specialized.
std::array<spirv::CodeValue, 3> GroupSize(spirv::Code& code, const spirv::ModuleIndex& index);

/// Lets `module` read the subgroup's built-ins.
void UseSubgroups(spirv::Editor& module);

}  // namespace clprintf2vk
