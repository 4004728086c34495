#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "clprintf2vk/image.h"
#include "translator/reader/value_reader.h"

namespace clprintf2vk::reader {

/// Reads a kernel's OpTypeImage. Throws Error for a kind of image that is refused.
ImageType ReadImageType(const Instruction& inst);
/// Such as "read_only image2d_t".
std::string DescribeImageType(const ImageType& type);

/// Only a shader that is patched in place keeps its images, which are Vulkan's own.
[[noreturn]] void FailImageInShader();

/// Reads a call to one of the image functions that LLVM's back end leaves as imports. Gives no
/// value for any other name.
std::optional<Values> ReadImportedImageCall(ValueReader& reader, const Instruction& call,
                                            std::string_view name);

}  // namespace clprintf2vk::reader
