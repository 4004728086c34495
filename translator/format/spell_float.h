#pragma once

#include "translator/format/format.h"

namespace clprintf2vk {

/// Writes a finite, non-negative value as `%f`, `%e`, `%g` or `%a` would, in lower case, with no
/// sign, `0x` or padding. Returns the end.
char* SpellMagnitude(char* out, const Spelling& spelling, double value);

}  // namespace clprintf2vk
