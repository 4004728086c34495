#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runner/runtime/bound_arguments.h"
#include "runner/runtime/range.h"
#include "runner/runtime/resident_module.h"
#include "runner/runtime/shader_resources.h"
#include "runner/vulkan/pipeline.h"

namespace clprintf2vk::runtime {

/// What a queue needs to record one launch.
struct CompiledLaunch {
  struct Dispatch {
    GroupBlock groups;
    VkPipeline pipeline = VK_NULL_HANDLE;
    bool is_new = false;  ///< The pipeline has never been dispatched.
  };

  VkPipelineLayout layout = VK_NULL_HANDLE;
  uint32_t stream_set = 0;
  std::shared_ptr<const ShaderResources> resources;
  std::vector<Dispatch> dispatches;
};

/// A kernel on a device, with every pipeline that it has needed. Any thread may use it.
class ResidentKernel {
 public:
  ResidentKernel(std::shared_ptr<ResidentModule> module, size_t index);

  ResidentModule& module() const { return *module_; }
  size_t index() const { return index_; }
  const Kernel& description() const { return description_; }
  const KernelCode& code() const { return code_; }

  /// Compiles what is not yet compiled. Throws Error if the device cannot do the launch.
  CompiledLaunch Compile(const Range& range, const BoundArguments& arguments,
                         std::span<const SharedBuffer> buffers, StreamOptions stream);

 private:
  vulkan::ComputeShader& Shader(const StreamOptions& stream, const BoundArguments& arguments);
  vulkan::Specialization Specialize(const Range& range, const BoundArguments& arguments,
                                    const GroupBlock& groups) const;
  std::shared_ptr<const ShaderResources> Resources(const BoundArguments& arguments,
                                                   std::span<const SharedBuffer> buffers);

  std::shared_ptr<ResidentModule> module_;
  size_t index_;
  const Kernel& description_;
  const KernelCode& code_;
  const vulkan::PhysicalDevice& device_;
  /// The kernel's own, in the order of its parameters, and last the stream's.
  std::vector<vulkan::Binding> bindings_;

  std::mutex mutex_;
  /// By the stream, and the ImageFormat::bits of each format that had to be declared.
  std::map<std::pair<StreamOptions, std::vector<uint32_t>>, vulkan::ComputeShader> shaders_;
  // The latest launch's resources serve the next, if that has the same buffers and no images.
  std::vector<std::weak_ptr<vulkan::Buffer>> latest_buffers_;
  std::shared_ptr<const ShaderResources> latest_resources_;
};

}  // namespace clprintf2vk::runtime
