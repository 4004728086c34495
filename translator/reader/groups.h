#pragma once

#include <cstdint>
#include <spirv/unified1/spirv.hpp11>

namespace clprintf2vk::reader {

/// The value that changes nothing in a reduction by `op`, such as OpGroupNonUniformSMin.
uint64_t CombinerIdentity(spv::Op op, unsigned bits);

}  // namespace clprintf2vk::reader
