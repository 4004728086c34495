#pragma once

#include <string_view>

#include "translator/format/format.h"
#include "translator/readable/layer_text.h"
#include "translator/readable/shared_functions.h"

namespace clprintf2vk {

/// Shows a double through floats and 32-bit integers, which are all that every layer reads.
LayerText ShowDouble(const Spelling& spelling, spirv::CodeValue low, spirv::CodeValue high,
                     SharedFunctions& functions);

/// Why that may differ from printf's text, or nothing if it cannot.
std::string_view DoubleShortfall(const Spelling& spelling);

/// `~` and seven digits, with plain conversions alone.
LayerText ShowDoublePlainly(spirv::CodeValue low, spirv::CodeValue high,
                            SharedFunctions& functions);

}  // namespace clprintf2vk
