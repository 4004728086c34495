#pragma once

#include <cstdint>
#include <set>

#include "clprintf2vk/target.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk::spirv {

/// Asks for OpenCL's arithmetic in an entry point, as far as `limits` offers it: signed zeros,
/// infinities and NaNs, subnormals, and rounding to nearest. It uses floats, and those of `widths`.
void RequestFloatControls(Editor& module, Id entry, const std::set<uint32_t>& widths,
                          const Target::Limits& limits);

/// Requests them anew for the device that will run a module of one entry point. Throws Error if the
/// code computes at a width where the device cannot promise OpenCL's results.
void FitFloatControls(Editor& module, const Target::Limits& limits);

}  // namespace clprintf2vk::spirv
