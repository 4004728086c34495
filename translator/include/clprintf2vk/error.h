#pragma once

#include <stdexcept>
#include <string>

namespace clprintf2vk {

/// What kind of failure an Error is, for a program that must tell them apart.
enum class ErrorCode {
  kOther,  ///< Thrown by the caller's own code.

  // The input.
  kInvalidArgument,  ///< A call, launch or command line that breaks the interface's rules.
  kInvalidSource,    ///< Source text that does not compile.
  kInvalidModule,    ///< Bytes that are not SPIR-V, or a malformed or damaged module.
  kInvalidData,      ///< A data file that cannot be read as it stands.
  kUnsupported,      ///< Valid input that uses something that is refused.
  kLimitExceeded,    ///< Beyond a limit of ours or of the device.

  // The machine.
  kSystem,            ///< A file, a process or another call to the operating system.
  kOutOfMemory,       ///< On the host or on the device.
  kNoCompiler,        ///< No Clang for OpenCL C.
  kNoDevice,          ///< No Vulkan device that can run kernels, or none of the name asked for.
  kMissingFeature,    ///< The device lacks something that the kernel needs.
  kLayerUnavailable,  ///< The validation layer is missing, or does not deliver.
  kDriver,            ///< The Vulkan driver failed.
  kDeviceLost,        ///< The device was reset, or its driver crashed, while a kernel ran.

  // The run. The output so far has been delivered.
  kKernelFault,  ///< A bad access, a trap, a failed assertion or unreachable code.
  kUnfinished,   ///< Some work-items never returned, or the driver cut their loops.
  kTimedOut,
  kCancelled,
  kOutputLost,  ///< More was printed than can be kept.

  kInternal,  ///< A fault of ours.
};

/// Any failure that input or the environment can cause. `what()` is written for the user: it says
/// what went wrong, and any further lines, indented, say where and what to do.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : Error(ErrorCode::kOther, message) {}
  Error(ErrorCode code, const std::string& message) : runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace clprintf2vk
