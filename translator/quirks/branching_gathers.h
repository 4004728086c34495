#pragma once

#include "clprintf2vk/target.h"
#include "translator/spirv/code.h"
#include "translator/spirv/module_index.h"

// lavapipe 26.2 makes a load whose address differs between lanes a masked gather. Where LLVM does
// not use the processor's own, that is a branch for each lane, and compile time grows with the
// square of the branches: on a Zen 3, 200 loads take 2.4 s and 800 take 31 s.
//
// The remedy broadcasts each lane's address in turn, which makes plain loads that need no branch.
// It reads the lanes that are not active as well. Vulkan leaves those undefined, but this version
// computes every lane of every value.

namespace clprintf2vk {

/// Whether the target has the quirk, and the features that the remedy needs.
bool LoadsLaneByLane(const Target& target);

/// Appends what takes the place of `load`, which gives a scalar or a vector. `lane` is the number
/// of the lane that runs it. `address` must be readable in every lane, active or not.
void LoadLaneByLane(spirv::Code& code, const spirv::ModuleIndex& index,
                    const spirv::Instruction& load, spirv::Id address, spirv::CodeValue lane,
                    uint32_t lane_count);

}  // namespace clprintf2vk
