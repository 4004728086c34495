#pragma once

#include <span>
#include <vector>

#include "clprintf2vk/translate.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Puts beside each record marker the DebugPrintf that a stock layer shows as readable text.
/// Returns the calls whose text is not exact there. See TranslateOptions::plain_printf.
///
/// Needs:  a valid Vulkan module with record markers.
/// Leaves: the markers in place, NonSemantic.DebugPrintf imported, and no new capability.
std::vector<InexactCall> AddReadablePrints(spirv::Editor& module, std::span<const PrintSite> sites,
                                           bool plain_only = false);

}  // namespace clprintf2vk
