#pragma once

#include <string>
#include <vector>

#include "runner/compile/source.h"
#include "runner/platform/subprocess.h"

namespace clprintf2vk {

/// What Clang's front end tells on the way.
struct FrontEndFindings {
  std::string struct_layouts;  ///< For DescribeStructs.
  std::string llvm_text;       ///< For DescribeParameterTypes.
  bool emptied_other_kernels = false;
};

/// Does what `clang_command` does, whose last word is an OpenCL source, but edits the code between
/// the front end and the optimizer: see DropUnusedCode, and for `keeps_arrays` KeepArrays.
/// `front_end_options` go only to the run that reads the source.
Subprocess::Result CompileInSteps(const std::vector<std::string>& clang_command,
                                  const std::vector<std::string>& front_end_options,
                                  const SourceOptions& options, bool keeps_arrays,
                                  FrontEndFindings& findings);

}  // namespace clprintf2vk
