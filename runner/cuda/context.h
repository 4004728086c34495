#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>

#include "runner/cuda/allocations.h"
#include "runner/cuda/registry.h"
#include "runner/cuda/status.h"
#include "runner/hosted/session.h"

struct CUstream_st {};

struct CUevent_st {
  bool has_timing = true;
  clprintf2vk::hosted::Event mark{};  ///< Null until it is recorded.
};

namespace clprintf2vk::cuda {

/// What the process has made through the API.
class Context {
 public:
  Allocations allocations;
  Registry registry;
  std::map<cudaStream_t, std::unique_ptr<CUstream_st>> streams;
  std::map<cudaEvent_t, std::unique_ptr<CUevent_st>> events;
  std::map<cudaLimit, size_t> limits;

  void NoteLaunch(hosted::Event launch);
  /// As in CUDA, once a kernel has failed every call does, until the device is reset.
  void RequireNoFailure();
  /// Each waits, and then calls RequireNoFailure.
  void Wait(const hosted::Event& event);
  void Finish();
  void Reset();

  void RequireStream(cudaStream_t stream) const;

 private:
  std::deque<hosted::Event> launches_;  ///< Those not yet seen to end.
  cudaError_t failure_ = cudaSuccess;
};

/// Runs the body of an API function, one thread at a time, and returns its status. An Error is a
/// limit or a fault of ours, so it is also reported.
cudaError_t Call(const std::function<void(Context&)>& body);

/// Likewise, unless a kernel has failed.
cudaError_t CallOnDevice(const std::function<void(Context&)>& body);

/// Calls with a body that sets `*place` to what `answer` returns.
template <typename T, typename Answer>
cudaError_t Query(T* place, Answer answer) {
  return Call([&](Context& context) {
    Require(place != nullptr);
    *place = answer(context);
  });
}

}  // namespace clprintf2vk::cuda
