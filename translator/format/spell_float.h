#pragma once

#include <cstdint>

#include "translator/format/format.h"

namespace clprintf2vk {

/// The value of a half, float or double, given its bits.
double FloatValue(uint64_t bits, uint32_t width);

/// Writes a finite, non-negative value as `%f`, `%e`, `%g` or `%a` would, in lower case, with no
/// sign, `0x` or padding. Returns the end.
char* SpellMagnitude(char* out, const Spelling& spelling, double value);

}  // namespace clprintf2vk
