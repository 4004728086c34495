#pragma once

#include <cstdint>
#include <vector>

namespace clprintf2vk {

/// HLSL copies images, samplers and buffers like any value, and Vulkan needs each use to name its
/// descriptor. Optimizes such copies away, and leaves a module that has none alone.
///
/// Throws Error if a copy remains, because the shader chooses a resource as it runs.
void LegalizeHlsl(std::vector<uint32_t>& module);

}  // namespace clprintf2vk
