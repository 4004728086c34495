#pragma once

#include "clprintf2vk/image.h"
#include "runner/opencl/context.h"

namespace clprintf2vk::opencl {

class SamplerObject : public Object<SamplerObject, _cl_sampler, CL_INVALID_SAMPLER> {
 public:
  SamplerObject(std::shared_ptr<Context> context, cl_ulong normalized, cl_ulong addressing,
                cl_ulong filter, Properties<cl_sampler_properties> properties = {});

  Answer Info(cl_sampler_info name) const;
  const std::shared_ptr<Context>& context() const { return context_; }
  const Sampler& modes() const { return modes_; }

 private:
  std::shared_ptr<Context> context_;
  Sampler modes_;
  Properties<cl_sampler_properties> properties_;
};

}  // namespace clprintf2vk::opencl
