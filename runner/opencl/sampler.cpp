#include "runner/opencl/sampler.h"

namespace clprintf2vk::opencl {

// OpenCL numbers the addressing modes in SPIR-V's order, from CL_ADDRESS_NONE.

SamplerObject::SamplerObject(std::shared_ptr<Context> context, cl_ulong normalized,
                             cl_ulong addressing, cl_ulong filter,
                             Properties<cl_sampler_properties> properties)
    : context_(std::move(context)),
      modes_{normalized == CL_TRUE, static_cast<Sampler::Addressing>(addressing - CL_ADDRESS_NONE),
             filter == CL_FILTER_LINEAR},
      properties_(std::move(properties)) {
  Require(normalized <= CL_TRUE && addressing >= CL_ADDRESS_NONE &&
              addressing <= CL_ADDRESS_MIRRORED_REPEAT &&
              (filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR),
          CL_INVALID_VALUE);
}

Answer SamplerObject::Info(cl_sampler_info name) const {
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return ReferenceCount();
    case CL_SAMPLER_CONTEXT: return Pointer(context_->handle());
    case CL_SAMPLER_NORMALIZED_COORDS: return Bool(modes_.normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
      return Uint(CL_ADDRESS_NONE + static_cast<cl_uint>(modes_.addressing));
    case CL_SAMPLER_FILTER_MODE: return Uint(modes_.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
    case CL_SAMPLER_PROPERTIES: return List(properties_.words());
    default: Refuse(CL_INVALID_VALUE);
  }
}

extern "C" {

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords,
                           cl_addressing_mode addressing_mode, cl_filter_mode filter_mode,
                           cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    return std::make_shared<SamplerObject>(Context::From(context), normalized_coords,
                                           addressing_mode, filter_mode)
        ->Share();
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties* sampler_properties,
                                         cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto owner = Context::From(context);
    const Properties<cl_sampler_properties> given(
        sampler_properties,
        {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE},
        CL_INVALID_VALUE);
    return std::make_shared<SamplerObject>(
               owner, given.Find(CL_SAMPLER_NORMALIZED_COORDS).value_or(CL_TRUE),
               given.Find(CL_SAMPLER_ADDRESSING_MODE).value_or(CL_ADDRESS_CLAMP),
               given.Find(CL_SAMPLER_FILTER_MODE).value_or(CL_FILTER_NEAREST), given)
        ->Share();
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return SamplerObject::Retain(sampler); }

cl_int clReleaseSampler(cl_sampler sampler) { return SamplerObject::Release(sampler); }

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param_name, size_t param_value_size,
                        void* param_value, size_t* param_value_size_ret) {
  return SamplerObject::Query(sampler, param_name,
                              {param_value_size, param_value, param_value_size_ret});
}

}  // extern "C"

}  // namespace clprintf2vk::opencl
