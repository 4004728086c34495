#pragma once

#include <string>
#include <vector>

#include "runner/compile/opencl_toolchain.h"
#include "runner/compile/source.h"

// What compiling CUDA and HIP for the device and for the host have in common.

namespace clprintf2vk {

/// The option for the user's version of C++, with GNU's extensions as in nvcc.
std::string StandardOption(const SourceOptions& options);

/// The compilers for OpenCL C, if they are new enough.
OpenClToolchain FindCudaToolchain();

/// The path of our runtime API.
std::string FindCudaLibrary();

/// Clang, with the user's options and our headers on its path. It is to compile C or C++.
std::vector<std::string> PlainCommand(const OpenClToolchain& tools, const SourceOptions& options);

/// Likewise for one side of a CUDA or HIP file, whose path is to follow.
std::vector<std::string> CudaCommand(const OpenClToolchain& tools, const SourceOptions& options,
                                     Language language);

/// Throws the Error for Clang's `log`. Where the cause is a part of CUDA that is left out, it says
/// so in place of all that follows from it.
[[noreturn]] void FailToCompileCuda(std::string log);

}  // namespace clprintf2vk
