#pragma once

#include "translator/spirv/editor.h"

// Faults in integer arithmetic, in a shader that is patched in place and so never becomes IR.

namespace clprintf2vk {

/// The remedy of hide_sign_extensions.h.
void HideShaderSignExtensions(spirv::Editor& module);

/// The remedy of split_wide_compares.h.
void SplitShaderCompares(spirv::Editor& module);

/// The remedies of split_wide_shifts.h: a constant shift left by 31, or right by 32 or more, is
/// made on words.
void SplitShaderShifts(spirv::Editor& module);

}  // namespace clprintf2vk
