#include "runner/opencl/context.h"

#include "runner/opencl/callback_thread.h"
#include "runner/opencl/device.h"
#include "runner/opencl/platform.h"

namespace clprintf2vk::opencl {

Context::Context(const cl_context_properties* properties, ErrorCallback on_error, void* user_data)
    : properties_(properties, {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC},
                  CL_INVALID_PROPERTY),
      on_error_(on_error),
      user_data_(user_data) {
  const auto ours = reinterpret_cast<cl_context_properties>(Platform());
  Require(properties_.Find(CL_CONTEXT_PLATFORM).value_or(ours) == ours, CL_INVALID_PLATFORM);
  const auto synchronizes = properties_.Find(CL_CONTEXT_INTEROP_USER_SYNC).value_or(CL_FALSE);
  Require(synchronizes == CL_FALSE || synchronizes == CL_TRUE, CL_INVALID_PROPERTY);
  Require(on_error != nullptr || user_data == nullptr, CL_INVALID_VALUE);
}

void Context::TellOfError(std::string message) const {
  if (on_error_ == nullptr) return;
  CallbackThread& callbacks = CallbackThread::Get();
  callbacks.Add({.function = [self = shared_from_this(), message = std::move(message)](cl_int) {
    self->on_error_(message.c_str(), nullptr, 0, self->user_data_);
  }});
  callbacks.CatchUp();
}

Answer Context::Info(cl_context_info name) const {
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return ReferenceCount();
    case CL_CONTEXT_NUM_DEVICES: return Uint(1);
    case CL_CONTEXT_DEVICES: return Pointer(&Device::Get());
    case CL_CONTEXT_PROPERTIES: return List(properties_.words());
    default: Refuse(CL_INVALID_VALUE);
  }
}

extern "C" {

cl_context clCreateContext(const cl_context_properties* properties, cl_uint num_devices,
                           const cl_device_id* devices, Context::ErrorCallback pfn_notify,
                           void* user_data, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto context = std::make_shared<Context>(properties, pfn_notify, user_data);
    Require(devices != nullptr && num_devices > 0, CL_INVALID_VALUE);
    for (cl_device_id device : std::span(devices, num_devices)) Device::From(device);
    NoteContext();
    return context->Share();
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties,
                                   cl_device_type device_type, Context::ErrorCallback pfn_notify,
                                   void* user_data, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto context = std::make_shared<Context>(properties, pfn_notify, user_data);
    Device::OfType(device_type);
    NoteContext();
    return context->Share();
  });
}

cl_int clSetContextDestructorCallback(cl_context context, void (*pfn_notify)(cl_context, void*),
                                      void* user_data) {
  return Guard([&] { Context::From(context)->last_calls().Add(pfn_notify, context, user_data); });
}

cl_int clRetainContext(cl_context context) { return Context::Retain(context); }

cl_int clReleaseContext(cl_context context) { return Context::Release(context); }

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size,
                        void* param_value, size_t* param_value_size_ret) {
  return Context::Query(context, param_name, {param_value_size, param_value, param_value_size_ret});
}

}  // extern "C"

}  // namespace clprintf2vk::opencl
