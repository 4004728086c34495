#pragma once

#include <string>

#include "clprintf2vk/image.h"
#include "translator/reader/source_module.h"

namespace clprintf2vk::reader {

/// Reads a kernel's OpTypeImage. Throws Error for a kind of image that is refused.
ImageType ReadImageType(const Instruction& inst);
/// Such as "read_only image2d_t".
std::string DescribeImageType(const ImageType& type);

/// Only a shader that is patched in place keeps its images, which are Vulkan's own.
[[noreturn]] void FailImageInShader();

/// What OpenCL C adds to SPIR-V's numbers for a channel order and a channel type.
inline constexpr uint32_t kFirstOpenclOrder = 0x10B0;
inline constexpr uint32_t kFirstOpenclType = 0x10D0;

}  // namespace clprintf2vk::reader
