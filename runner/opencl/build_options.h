#pragma once

#include <string_view>

#include "runner/compile/source.h"

namespace clprintf2vk::opencl {

struct CompileOptions {
  SourceOptions source;
  bool asks_uniform_groups = false;
  bool asks_argument_names = false;

  /// Before OpenCL C 2.0 the local size must divide the global size.
  bool has_old_standard() const { return source.standard.starts_with("CL1."); }
};

struct LinkOptions {
  bool creates_library = false;
};

// Each throws an Error that names the option that is wrong.

/// The options of clBuildProgram and clCompileProgram, on top of `base`.
CompileOptions ParseCompileOptions(std::string_view text, SourceOptions base);
LinkOptions ParseLinkOptions(std::string_view text);

}  // namespace clprintf2vk::opencl
