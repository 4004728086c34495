#pragma once

#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Rewrites the instructions that round a float or a double to a whole number.
///
/// Where the processor has no rounding instruction as wide as lavapipe's vectors, both 22.3 and
/// 26.2 go through an integer, with limits that are meant for floats. For doubles, RoundEven(1.5)
/// is then 1, and Trunc leaves everything above 2^24 alone. At both widths a zero result may lose
/// its sign. Floor and Ceil of doubles take another path, which is right. Version 26.2 also
/// makes a Trunc of a conversion to an integer and back, and skips a rounding to float before it.
///
/// It works on words, so that it serves shaders and stored modules too.
void MendRounding(spirv::Editor& module);

}  // namespace clprintf2vk
