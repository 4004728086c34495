#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Replaces a constant zero in float arithmetic with a zero that the driver cannot see through.
/// Mesa 22.3's lavapipe takes x / 0.0 to be undefined, x * 0.0 and 0.0 / x to be 0.0, and x + 0.0
/// to be x, whatever the shader asks for, which loses infinities, NaNs and signs.
void HideZeros(ir::Function& kernel);

}  // namespace clprintf2vk
