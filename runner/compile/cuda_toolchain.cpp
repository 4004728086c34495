#include "runner/compile/cuda_toolchain.h"

#include <algorithm>
#include <filesystem>

#include "clprintf2vk/fail.h"
#include "runner/compile/clang_arguments.h"
#include "runner/platform/process.h"

namespace clprintf2vk {
namespace {

constexpr int kOldestVersion = 15;

struct Omission {
  std::string_view what;
  std::string_view remedy;
  /// What Clang's first error has in it.
  std::vector<std::string_view> marks;
};

const std::vector<Omission>& Omissions() {
  constexpr std::string_view kOwnKernel = "write the operation as a kernel";
  static const std::vector<Omission> omissions{
      {"cuBLAS is", kOwnKernel, {"cublas", "hipblas", "rocblas"}},
      {"Thrust is", "use cudaMalloc, and write the algorithm as a kernel", {"thrust/", "'thrust'"}},
      {"CUB is", kOwnKernel, {"cub/", "'cub'"}},
      {"cuRAND is",
       "make the numbers on the host, or with a generator of your own",
       {"curand", "hiprand"}},
      {"NVIDIA's libraries are",
       kOwnKernel,
       {"cufft", "cusparse", "cusolver", "cudnn", "nccl", "'npp", "nvrtc", "nvml", "nvtx",
        "nvToolsExt"}},
      {"libcu++ is", "use the atomic functions and __syncthreads", {"'cuda/", "/cuda/std/"}},
      {"tensor cores, bfloat16 and 8-bit floats are",
       "compute in float, or in half from cuda_fp16.h",
       {"mma.h", "nvcuda", "cuda_bf16", "bfloat16", "cuda_fp8"}},
      {"cooperative groups are",
       "use __syncthreads for a block, and the _sync functions for a warp",
       {"cooperative_groups", "LaunchCooperative"}},
      {"textures and surfaces are",
       "read the data through a pointer to device memory",
       {"cudaTexture", "hipTexture", "'texture'", "'tex1D", "'tex2D", "'tex3D", "cudaArray",
        "cudaChannelFormat", "ChannelDesc", "cudaResourceDesc", "cudaSurface", "'surface'",
        "'surf2D", "BindTexture", "texture_"}},
      {"dynamic parallelism is",
       "launch each kernel from the host",
       {"reference to __global__ function", "__hipPushCallConfiguration",
        "call to __global__ function from __"}},
      {"graphs are", "launch the kernels one by one", {"cudaGraph", "hipGraph", "BeginCapture"}},
      {"the driver API is",
       "use the runtime API, whose names start with cuda",
       {"'CUdevice", "'CUcontext", "'CUresult", "'CUmodule", "'CUfunction", "'cuInit"}},
  };
  return omissions;
}

std::string_view FirstError(std::string_view log) {
  const size_t at = log.find("error: ");
  if (at == std::string_view::npos) return {};
  const size_t start = log.rfind('\n', at) + 1;
  return log.substr(start, log.find('\n', at) - start);
}

/// `folders` lead there from that of the programs, in a build and in an installation.
std::string FindInstalled(std::initializer_list<const char*> folders, const char* name) {
  std::filesystem::path path;
  for (const char* folder : folders) {
    path = (OwnProgramFolder() / folder / name).lexically_normal();
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored)) return path;
  }
  Fail(ErrorCode::kSystem, "this installation lacks {}", path.string());
}

std::string FindHeaders() {
  return FindInstalled({"../include", CLPRINTF2VK_TO_INCLUDE}, "clprintf2vk/cuda");
}

}  // namespace

std::string StandardOption(const SourceOptions& options) {
  return "-std=gnu" + options.cuda_standard.substr(1);
}

OpenClToolchain FindCudaToolchain() {
  OpenClToolchain tools = FindOpenClToolchain();
  if (tools.version < kOldestVersion) {
    Fail(ErrorCode::kNoCompiler, "CUDA and HIP take Clang {} or later, and {} is older",
         kOldestVersion, tools.clang);
  }
  return tools;
}

std::string FindCudaLibrary() {
  return FindInstalled({"../lib", CLPRINTF2VK_TO_LIB}, "libclprintf2vk-cuda.so");
}

std::vector<std::string> PlainCommand(const OpenClToolchain& tools, const SourceOptions& options) {
  // Our folder is first, so that a toolkit's headers are not found in place of ours.
  std::vector<std::string> command{tools.clang, "-fno-crash-diagnostics", "-I", FindHeaders()};
  AddPreprocessorOptions(command, options);
  return command;
}

std::vector<std::string> CudaCommand(const OpenClToolchain& tools, const SourceOptions& options,
                                     Language language) {
  SourceOptions with_header = options;
  with_header.forced_includes.insert(
      with_header.forced_includes.begin(),
      FindHeaders() + (language == Language::kHip ? "/hip/hip_runtime.h" : "/cuda_runtime.h"));
  if (language == Language::kHip) with_header.defines.emplace_back("__CLPRINTF2VK_HIP__");
  std::vector<std::string> command = PlainCommand(tools, with_header);
  command.insert(command.end(), {"-x", "hip", "--offload=spirv64", "-nogpuinc", "-nogpulib",
                                 "-fuse-cuid=none", "-fdeclspec", StandardOption(options)});
  // nvcc accepts these, and Clang does not.
  command.insert(command.end(), {"-Wno-error=c++11-narrowing", "-Wno-register", "-Wno-empty-body",
                                 "-Wno-reserved-user-defined-literal"});
  return command;
}

void FailToCompileCuda(std::string log) {
  const std::string_view error = FirstError(log);
  const size_t place_end = std::min(error.find(": "), error.size());
  for (const Omission& omission : Omissions()) {
    const auto is_in_error = [&](std::string_view mark) {
      return error.find(mark, place_end) != std::string_view::npos;
    };
    if (std::ranges::none_of(omission.marks, is_in_error)) continue;
    Fail(ErrorCode::kUnsupported, "{} not supported\n  {}\n  note: {}", omission.what, error,
         omission.remedy);
  }
  if (log.ends_with('\n')) log.pop_back();
  Fail(ErrorCode::kInvalidSource, "the file does not compile\n{}", log);
}

}  // namespace clprintf2vk
