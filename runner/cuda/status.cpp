#include "runner/cuda/status.h"

#include <string_view>
#include <utility>

namespace {

struct ErrorText {
  cudaError_t error;
  const char* name;
  const char* description;
};

ErrorText TextOf(cudaError_t error) {
#define ERROR_TEXT(name, number, description) {cuda##name, "cuda" #name, description},
  constexpr ErrorText kTexts[] = {__CU_ERRORS(ERROR_TEXT)};
#undef ERROR_TEXT
  for (const ErrorText& text : kTexts) {
    if (text.error == error) return text;
  }
  return {error, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

const char* cudaGetErrorName(cudaError_t error) { return TextOf(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return TextOf(error).description; }

namespace clprintf2vk::cuda {

cudaError_t StatusOf(const Error& error) {
  switch (error.code()) {
    case ErrorCode::kInvalidArgument: return cudaErrorInvalidValue;
    case ErrorCode::kOutOfMemory: return cudaErrorMemoryAllocation;
    case ErrorCode::kNoDevice: return cudaErrorNoDevice;
    case ErrorCode::kUnsupported:
    case ErrorCode::kMissingFeature: return cudaErrorNotSupported;
    case ErrorCode::kLimitExceeded: return cudaErrorLaunchOutOfResources;
    case ErrorCode::kTimedOut: return cudaErrorLaunchTimeout;
    case ErrorCode::kDeviceLost:
    case ErrorCode::kUnfinished: return cudaErrorLaunchFailure;
    default: return cudaErrorUnknown;
  }
}

cudaError_t StatusOfLaunch(const Error& failure) {
  if (failure.code() == ErrorCode::kOutputLost) return cudaSuccess;
  if (failure.code() != ErrorCode::kKernelFault) return StatusOf(failure);
  constexpr std::pair<std::string_view, cudaError_t> kSummaries[] = {
      {"failed an assertion", cudaErrorAssert},
      {"out of bounds", cudaErrorIllegalAddress},
      {"misaligned", cudaErrorMisalignedAddress},
      {"trap", cudaErrorLaunchFailure},
      {"unreachable", cudaErrorLaunchFailure}};
  const std::string_view text = failure.what();
  const std::string_view headline = text.substr(0, text.find('\n'));
  const std::string_view summary = headline.substr(headline.rfind('\'') + 1);
  for (const auto& [words, status] : kSummaries) {
    if (summary.find(words) != std::string_view::npos) return status;
  }
  return cudaSuccess;
}

}  // namespace clprintf2vk::cuda
