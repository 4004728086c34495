#include "runner/opencl/status.h"

#include <pthread.h>

#include <atomic>
#include <exception>
#include <new>

#include "clprintf2vk/error.h"
#include "runner/hosted/session.h"

namespace clprintf2vk::opencl {
namespace {

std::atomic<bool> has_made_context = false;
std::atomic<bool> is_forked_child = false;

cl_int Report(const Error& error) {
  switch (error.code()) {
    case ErrorCode::kOutOfMemory: return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    // The session said so when it happened.
    case ErrorCode::kTimedOut:
    case ErrorCode::kCancelled:
    case ErrorCode::kDeviceLost: break;
    // A program that tunes itself tries launches until one is refused.
    case ErrorCode::kLimitExceeded: hosted::ReportWarning(error.what()); break;
    default: hosted::ReportError(error.what());
  }
  return error.code() == ErrorCode::kInvalidArgument ? CL_INVALID_VALUE : CL_OUT_OF_RESOURCES;
}

cl_int ReportCurrent() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    if (!refusal.reason.empty()) hosted::ReportWarning(refusal.reason);
    return refusal.status;
  } catch (const Error& error) {
    return Report(error);
  } catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    hosted::ReportError(error.what());
    return CL_OUT_OF_HOST_MEMORY;
  }
}

}  // namespace

cl_int CurrentStatus() noexcept {
  try {
    return ReportCurrent();
  } catch (...) {
    return CL_OUT_OF_HOST_MEMORY;
  }
}

void NoteContext() {
  if (!has_made_context.exchange(true))
    pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
}

bool HasMadeContext() { return has_made_context; }

bool IsForkedChild() { return is_forked_child; }

void RequireOwnProcess() {
  if (!is_forked_child) return;
  static std::atomic_flag has_told;
  if (has_told.test_and_set()) Refuse(CL_OUT_OF_RESOURCES);
  Refuse(CL_OUT_OF_RESOURCES,
         "OpenCL cannot be used in a process that was forked after a context had been made\n"
         "  note: fork first; in Python, use multiprocessing's start method 'spawn'");
}

}  // namespace clprintf2vk::opencl
