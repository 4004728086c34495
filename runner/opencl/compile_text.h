#pragma once

#include <span>
#include <string>
#include <string_view>

#include "runner/compile/source.h"

namespace clprintf2vk::opencl {

/// What stands for a program's source where a message would name a file.
inline constexpr std::string_view kSourceName = "<source>";

/// A header that the host holds in memory.
struct EmbeddedHeader {
  std::string name;
  std::string text;
};

/// An #include looks among `headers`, then in the options' folders, and last in the current one.
LoadedModule CompileText(std::string_view text, std::span<const EmbeddedHeader> headers,
                         SourceOptions options);

}  // namespace clprintf2vk::opencl
