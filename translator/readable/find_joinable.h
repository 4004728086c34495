#pragma once

#include <vector>

#include "translator/spirv/marker.h"

namespace clprintf2vk {

/// For each instruction of the functions, whether it is a marker at which the previous marker's
/// record may be printed too. A work-item then reaches both or neither, at most once, and does
/// nothing between them that orders its output with another's.
std::vector<bool> FindJoinableMarkers(const spirv::ModuleIndex& module,
                                      const spirv::MarkerReader& markers);

}  // namespace clprintf2vk
