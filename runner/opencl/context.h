#pragma once

#include <string>

#include "clprintf2vk/error.h"
#include "runner/opencl/last_calls.h"
#include "runner/opencl/object.h"
#include "runner/opencl/properties.h"
#include "runner/opencl/unified_memory.h"

namespace clprintf2vk::opencl {

/// Every context has the one device.
class Context : public Object<Context, _cl_context, CL_INVALID_CONTEXT> {
 public:
  using ErrorCallback = void (*)(const char*, const void*, size_t, void*);

  Context(const cl_context_properties* properties, ErrorCallback on_error, void* user_data);

  Answer Info(cl_context_info name) const;
  LastCalls& last_calls() { return last_calls_; }
  UnifiedMemory& unified_memory() { return unified_memory_; }

  /// Passes a message to the host's error callback, if it gave one. Hold no lock.
  void TellOfError(std::string message) const;

  /// Also does that for a failure of `body` that has a message.
  template <typename Body>
  auto TellingOfErrors(const Body& body) const {
    try {
      return body();
    } catch (const Refusal& refusal) {
      if (!refusal.reason.empty()) TellOfError(refusal.reason);
      throw;
    } catch (const Error& error) {
      TellOfError(error.what());
      throw;
    }
  }

 private:
  LastCalls last_calls_;
  Properties<cl_context_properties> properties_;
  UnifiedMemory unified_memory_;
  ErrorCallback on_error_;
  void* user_data_;
};

}  // namespace clprintf2vk::opencl
