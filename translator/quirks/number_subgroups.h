#pragma once

#include <cstdint>

#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Gives a shader the true SubgroupId and NumSubgroups on lavapipe 22.3. That driver cuts each row
/// of a group into subgroups of `lanes`, but numbers them as if the group were one row, rounding
/// down: a group of 3x3 has three subgroups, and each is told that it is number 0 of 1.
///
/// Right on no other driver, so it has no portable form.
void NumberSubgroups(spirv::Editor& module, uint32_t lanes);

}  // namespace clprintf2vk
