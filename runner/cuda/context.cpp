#include "runner/cuda/context.h"

#include <mutex>
#include <new>
#include <string_view>
#include <utility>

#include "runner/platform/float_modes.h"

namespace clprintf2vk::cuda {
namespace {

using hosted::Session;

thread_local cudaError_t last_error = cudaSuccess;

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

/// What CUDA says of a launch that ends so. It takes no notice of a race or of lost text.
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

void Context::NoteLaunch(hosted::Event launch) { launches_.push_back(std::move(launch)); }

void Context::RequireNoFailure() {
  for (; !launches_.empty() && launches_.front()->has_ended; launches_.pop_front()) {
    const std::optional<Error>& failure = launches_.front()->failure;
    if (failure && failure_ == cudaSuccess) failure_ = StatusOfLaunch(*failure);
  }
  Require(failure_ == cudaSuccess, failure_);
}

void Context::Wait(const hosted::Event& event) {
  Session::Get().Wait(event);
  RequireNoFailure();
}

void Context::Finish() { Wait(Session::Get().Mark()); }

void Context::Reset() {
  Session::Get().Finish();
  launches_.clear();
  failure_ = cudaSuccess;
  allocations.Clear();
  registry.Unload();
  streams.clear();
  events.clear();
  limits.clear();
}

void Context::RequireStream(cudaStream_t stream) const {
  Require(stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread ||
              streams.contains(stream),
          cudaErrorInvalidResourceHandle);
}

cudaError_t Call(const std::function<void(Context&)>& body) {
  // Never destroyed, because the program's own destructors may still call.
  static auto* const context = new Context;
  static auto* const mutex = new std::recursive_mutex;
  const std::scoped_lock lock(*mutex);
  const UsualFloatModes modes;
  try {
    body(*context);
    return cudaSuccess;
  } catch (const Refusal& refusal) {
    return refusal.status == cudaErrorNotReady ? refusal.status : last_error = refusal.status;
  } catch (const Error& error) {
    hosted::ReportError(error.what());
    return last_error = StatusOf(error);
  } catch (const std::bad_alloc&) {
    return last_error = cudaErrorMemoryAllocation;
  }
}

cudaError_t CallOnDevice(const std::function<void(Context&)>& body) {
  return Call([&](Context& context) {
    context.RequireNoFailure();
    body(context);
  });
}

}  // namespace clprintf2vk::cuda

using namespace clprintf2vk::cuda;

cudaError_t cudaPeekAtLastError() {
  CallOnDevice([](Context&) {});
  return last_error;
}

cudaError_t cudaGetLastError() {
  cudaPeekAtLastError();
  return std::exchange(last_error, cudaSuccess);
}

const char* cudaGetErrorName(cudaError_t error) { return TextOf(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return TextOf(error).description; }
