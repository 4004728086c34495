#pragma once

#include <cxxabi.h>

#include <string>
#include <type_traits>
#include <utility>

#include "runner/opencl/api.h"
#include "runner/platform/float_modes.h"

// Inside the driver a failure is an exception. It becomes a status here, and nowhere else.

namespace clprintf2vk::opencl {

/// A call that the specification has a status for.
struct Refusal {
  cl_int status;
  std::string reason{};  ///< For the user, where the status alone would leave them guessing.
};

[[noreturn]] inline void Refuse(cl_int status, std::string reason = {}) {
  throw Refusal{status, std::move(reason)};
}

inline void Require(bool condition, cl_int status) {
  if (!condition) Refuse(status);
}

/// The status for the exception that is being handled. Its reason, if it has one, is reported.
cl_int CurrentStatus() noexcept;

/// From its first context on, the driver has threads and locks that a forked child could not use.
void NoteContext();
bool HasMadeContext();
bool IsForkedChild();
void RequireOwnProcess();

/// The body of a function that returns a status.
template <typename Body>
cl_int Guard(const Body& body) {
  try {
    RequireOwnProcess();
    const UsualFloatModes modes;
    body();
    return CL_SUCCESS;
  } catch (const abi::__forced_unwind&) {
    throw;  // The host is cancelling this thread, and would abort if that stopped here.
  } catch (...) {
    return CurrentStatus();
  }
}

/// Sets an output that the caller may leave out.
template <typename T>
void Store(T* output, std::type_identity_t<T> value) {
  if (output != nullptr) *output = value;
}

/// The body of a function that returns a handle or a pointer.
template <typename Body>
auto Guard(cl_int* status, const Body& body) {
  decltype(body()) result = nullptr;
  Store(status, Guard([&] { result = body(); }));
  return result;
}

}  // namespace clprintf2vk::opencl
