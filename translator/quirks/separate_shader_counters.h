#pragma once

#include "translator/spirv/editor.h"

// The fault of separate_counters.h, in a shader that is patched in place and so never becomes IR.

namespace clprintf2vk {

/// In a shader that has an exchange or a compare-exchange, makes the test of every loop seem to
/// differ between lanes. Any loop may call the one that retries.
///
/// Needs: one entry point.
void SeparateShaderCounters(spirv::Editor& module);

}  // namespace clprintf2vk
