#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/compile/source.h"

namespace clprintf2vk {

/// The kernels of a CUDA or HIP file.
LoadedModule CompileCuda(const std::string& path, Language language, const SourceOptions& options);

struct CudaProgram {
  std::string executable;   ///< Its bytes. It holds its kernels, and loads libclprintf2vk-cuda.
  std::string diagnostics;  ///< The compiler's warnings, as it wrote them.
};

/// Whether BuildCudaProgram takes these: CUDA or HIP files, and any C and C++ files beside them.
bool AreCudaSources(const std::vector<std::string>& paths, const SourceOptions& options);

/// No value if none of the files defines `main`.
std::optional<CudaProgram> BuildCudaProgram(const std::vector<std::string>& paths,
                                            const SourceOptions& options);

}  // namespace clprintf2vk
