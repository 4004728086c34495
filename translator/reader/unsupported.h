#pragma once

#include <spirv/unified1/spirv.hpp11>

namespace clprintf2vk::reader {

/// Refuses an instruction or type by name, with the feature it belongs to and what to do instead.
[[noreturn]] void FailUnsupported(spv::Op op);

}  // namespace clprintf2vk::reader
