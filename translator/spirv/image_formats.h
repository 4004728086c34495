#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "clprintf2vk/image.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk::spirv {

/// A format that a shader's storage image can declare.
struct DeclaredFormat {
  std::string_view name;                ///< GLSL's. Empty stands for no format.
  std::optional<ImageFormat> format{};  ///< No value if no argument has it.
};

/// By SPIR-V's number. Null for one that is not known.
const DeclaredFormat* FindFormat(uint32_t number);

/// By set and binding.
using FormatsByBinding = std::map<std::pair<uint32_t, uint32_t>, ImageFormat>;

/// Declares the formats of storage images that have none: those of `formats`, and for an image
/// that atomics use, the one that Vulkan requires. Once all have one, the module no longer needs
/// the capabilities to read and write without.
///
/// Throws Error for a format that SPIR-V cannot name, and if one function is passed two formats.
Words DeclareImageFormats(std::span<const uint32_t> module, const FormatsByBinding& formats);

}  // namespace clprintf2vk::spirv
