#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// CUDA rounds a float's quotient and square root correctly, and a GPU's Vulkan driver may be two
/// units off. Where the device fuses fma, the exact remainder corrects the result. A CPU's is right
/// as it is.
///
/// Does nothing unless Module::is_cuda.
///
/// Needs: InlineCalls.
void RoundAsCuda(ir::Function& function);

}  // namespace clprintf2vk
