// Streams and events. All streams share the session's one queue, which keeps every order that they
// could ask for.

#include <chrono>
#include <memory>

#include "runner/cuda/context.h"

using namespace clprintf2vk::cuda;
using clprintf2vk::hosted::Session;

namespace {

template <typename Object>
Object* Keep(std::map<Object*, std::unique_ptr<Object>>& objects, Object object) {
  auto owned = std::make_unique<Object>(std::move(object));
  Object* handle = owned.get();
  objects.emplace(handle, std::move(owned));
  return handle;
}

CUevent_st& EventOf(Context& context, cudaEvent_t event) {
  Require(context.events.contains(event), cudaErrorInvalidResourceHandle);
  return *event;
}

void RequireEnded(Context& context, const clprintf2vk::hosted::Event& mark) {
  const bool has_ended = mark == nullptr || Session::Get().HasEnded(mark);
  context.RequireNoFailure();
  Require(has_ended, cudaErrorNotReady);
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return Query(stream, [](Context& context) { return Keep(context.streams, {}); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return Call([&](Context& context) {
    Require(context.streams.erase(stream) != 0, cudaErrorInvalidResourceHandle);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return Call([&](Context& context) {
    context.RequireStream(stream);
    context.Finish();
  });
}

// Waiting gives an answer that the program must be ready for anyway.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  const cudaError_t status = cudaStreamSynchronize(stream);
  if (status == cudaSuccess) function(data);
  return status;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned) {
  const cudaError_t status = cudaStreamSynchronize(stream);
  if (status == cudaErrorInvalidResourceHandle) return status;
  callback(stream, status, data);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return Query(event, [&](Context& context) {
    return Keep(context.events, {.has_timing = (flags & cudaEventDisableTiming) == 0});
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return Call([&](Context& context) {
    Require(context.events.erase(event) != 0, cudaErrorInvalidResourceHandle);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return CallOnDevice([&](Context& context) {
    context.RequireStream(stream);
    CUevent_st& recorded = EventOf(context, event);
    recorded.mark = recorded.has_timing ? Session::Get().MarkTime() : Session::Get().Mark();
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return Call([&](Context& context) { RequireEnded(context, EventOf(context, event).mark); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return Call([&](Context& context) {
    if (const auto& mark = EventOf(context, event).mark) context.Wait(mark);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return Query(milliseconds, [&](Context& context) {
    for (cudaEvent_t handle : {start, end}) {
      const CUevent_st& event = EventOf(context, handle);
      Require(event.has_timing && event.mark != nullptr, cudaErrorInvalidResourceHandle);
      RequireEnded(context, event.mark);
    }
    return std::chrono::duration<float, std::milli>(end->mark->time - start->mark->time).count();
  });
}
