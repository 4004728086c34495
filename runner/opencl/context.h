#pragma once

#include "runner/opencl/last_calls.h"
#include "runner/opencl/object.h"
#include "runner/opencl/properties.h"
#include "runner/opencl/unified_memory.h"

namespace clprintf2vk::opencl {

/// Every context has the one device.
class Context : public Object<Context, _cl_context, CL_INVALID_CONTEXT> {
 public:
  explicit Context(const cl_context_properties* properties);

  Answer Info(cl_context_info name) const;
  LastCalls& last_calls() { return last_calls_; }
  UnifiedMemory& unified_memory() { return unified_memory_; }

 private:
  LastCalls last_calls_;
  Properties<cl_context_properties> properties_;
  UnifiedMemory unified_memory_;
};

}  // namespace clprintf2vk::opencl
