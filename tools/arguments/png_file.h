#pragma once

#include <string>
#include <string_view>

#include "tools/arguments/array.h"

// Samples pass as they are stored: gamma and colour profiles are ignored.

namespace clprintf2vk {

/// Gives u8, or u16 for a file of 16 bits. Plain grey has the shape [H,W], and everything else is
/// RGBA with the shape [H,W,4]. Throws Error.
Array ParsePng(std::string_view file);

/// What ParsePng gave, with three or four channels in the order that `channels` spells.
Array ArrangeChannels(const Array& picture, std::string_view channels);
/// What ParsePng gave, as floats from 0 to 1.
Array NormalizeSamples(const Array& picture);

/// Throws UsageError unless FormatPng can write the array.
void CheckFitsPng(const Array& array);
/// One to four channels are grey, grey with alpha, RGB and RGBA. Floats are clamped to between 0
/// and 1, and take 16 bits.
std::string FormatPng(const Array& array);

}  // namespace clprintf2vk
