#include "runner/cuda/context.h"

#include <atomic>
#include <exception>
#include <mutex>
#include <new>
#include <utility>

#include "runner/platform/float_modes.h"

namespace clprintf2vk::cuda {
namespace {

using hosted::Session;

thread_local cudaError_t last_error = cudaSuccess;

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
  for (const DeviceBuffer& variable : registry.ManagedVariables())
    allocations.Add(variable, MemoryKind::kManaged);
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
  // As in CUDA. The parent's launches never end here, and another of its threads may hold the lock.
  if (Session::WasOpenInParent()) {
    static std::atomic_flag has_told;
    if (!has_told.test_and_set())
      hosted::ReportWarning("CUDA cannot be used in a process that was forked after it had begun");
    return last_error = cudaErrorInitializationError;
  }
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
  } catch (const std::exception& error) {
    hosted::ReportError(error.what());
    return last_error = cudaErrorUnknown;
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
