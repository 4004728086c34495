#pragma once

#include <string>
#include <string_view>

#include "runner/compile/source.h"

namespace clprintf2vk {

/// A compute shader in GLSL or HLSL.
struct ShaderText {
  Language language = Language::kGlsl;
  std::string_view text;
  std::string path;  ///< Names it in messages and anchors its #includes.
  std::string entry = "main";
};

/// Compiles with the linked glslang. Throws an Error that carries its messages.
LoadedModule RunGlslang(const ShaderText& source, const SourceOptions& options);

/// The text with its macros expanded and its files included.
std::string PreprocessShader(const ShaderText& source, const SourceOptions& options);

}  // namespace clprintf2vk
