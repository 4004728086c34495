#pragma once

#include "translator/format/format.h"
#include "translator/readable/layer_text.h"

namespace clprintf2vk {

/// Shows a 64-bit integer or a pointer exactly. Every layer reads a bare `%lu` or `%lx`, in a
/// module with Int64. Any other text is made of 32-bit groups of digits.
LayerText ShowWideInteger(const Spelling& spelling, spirv::CodeValue low, spirv::CodeValue high,
                          bool has_int64);

}  // namespace clprintf2vk
