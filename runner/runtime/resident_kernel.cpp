#include "runner/runtime/resident_kernel.h"

#include <algorithm>

#include "clprintf2vk/fail.h"
#include "runner/runtime/fit_device.h"
#include "runner/runtime/fit_texture.h"
#include "runner/runtime/shadow_memory.h"

namespace clprintf2vk::runtime {
namespace {

std::vector<vulkan::Binding> ListBindings(const Kernel& kernel) {
  std::vector<vulkan::Binding> bindings = ListDescriptors(kernel);
  uint32_t free_set = 0;
  while (std::ranges::count(bindings, free_set, &vulkan::Binding::set) != 0) ++free_set;
  bindings.push_back({free_set, 0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER});
  return bindings;
}

size_t SpecSize(const SpecConstant& constant, const Kernel& kernel) {
  if (constant.bits > 32) return sizeof(uint64_t);
  const bool as_declared = kernel.is_shader && constant.kind != ScalarKind::kBool;
  return as_declared ? constant.bits / 8 : sizeof(uint32_t);
}

void Check32BitSizes(const Kernel& kernel, const Range& range, const BoundArguments& arguments,
                     std::span<const SharedBuffer> buffers) {
  for (size_t d = 0; d < 3; ++d) {
    if (range.global[d] > UINT32_MAX || range.offset[d] > UINT32_MAX - range.global[d] + 1)
      Fail(ErrorCode::kLimitExceeded, "the range passes what a 32-bit module's size_t holds");
  }
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i]->size() <= kMax32BitBufferBytes) continue;
    Fail(ErrorCode::kLimitExceeded, "{} passes a 32-bit module's limit of {} bytes",
         BufferName(kernel, arguments.buffers[i]), kMax32BitBufferBytes);
  }
}

}  // namespace

ResidentKernel::ResidentKernel(std::shared_ptr<ResidentModule> module, size_t index)
    : module_(std::move(module)),
      index_(index),
      description_(module_->translated().reflection().kernels[index]),
      code_(module_->translated().Code(index)),
      device_(module_->context()->physical()),
      bindings_(ListBindings(description_)) {
  CheckLayout(description_, bindings_, device_);
}

CompiledLaunch ResidentKernel::Compile(const Range& range, const BoundArguments& arguments,
                                       std::span<const SharedBuffer> buffers,
                                       StreamOptions stream) {
  CheckGroups(description_, range, arguments, device_);
  CheckDescriptors(description_, arguments, buffers, device_);
  if (description_.pointer_bits == 32) Check32BitSizes(description_, range, arguments, buffers);
  stream.descriptor_set = bindings_.back().set;

  const std::lock_guard lock(mutex_);
  vulkan::ComputeShader& shader = Shader(stream, arguments);
  CompiledLaunch launch{shader.layout(), stream.descriptor_set, Resources(arguments, buffers), {}};
  const uint32_t* const limit = device_.limits().maxComputeWorkGroupCount;
  for (const GroupBlock& groups : SplitRange(range, {limit[0], limit[1], limit[2]})) {
    const vulkan::Specialization specialization = Specialize(range, arguments, groups);
    VkPipeline known = shader.Find(specialization);
    const bool is_new = known == VK_NULL_HANDLE;
    launch.dispatches.push_back({groups, is_new ? shader.Compile(specialization) : known, is_new});
  }
  return launch;
}

vulkan::ComputeShader& ResidentKernel::Shader(const StreamOptions& stream,
                                              const BoundArguments& arguments) {
  const std::map<size_t, ImageFormat> formats = FormatsToDeclare(description_, arguments, device_);
  std::pair<StreamOptions, std::vector<uint32_t>> key{stream, {}};
  for (const auto& [parameter, format] : formats) key.second.push_back(format.bits());
  if (const auto known = shaders_.find(key); known != shaders_.end()) return known->second;
  const KernelCode::Loadable loadable =
      code_.ForDevice(description_, device_.target(), stream, formats);
  CheckFeatures(description_, loadable.features, device_);
  return shaders_
      .try_emplace(key, module_->context()->device(), loadable.words, description_.name, bindings_,
                   description_.push_constant_size)
      .first->second;
}

vulkan::Specialization ResidentKernel::Specialize(const Range& range,
                                                  const BoundArguments& arguments,
                                                  const GroupBlock& groups) const {
  vulkan::Specialization specialization;
  std::map<uint32_t, vulkan::SpecValue>& values = specialization.constants;
  const SpecValues& given = module_->translated().spec_values();
  for (const SpecConstant& constant : module_->translated().reflection().spec_constants) {
    const auto value = given.find(constant.id);
    if (value == given.end() || constant.frozen) continue;
    values[constant.id] = {value->second & (~uint64_t{0} >> (64 - constant.bits)),
                           SpecSize(constant, description_)};
  }
  for (const auto& [parameter, size] : arguments.local_sizes) {
    values[description_.parameters[parameter].spec_id] = {size};
  }
  for (const auto& [parameter, uses] : BufferUses(description_, arguments)) {
    values[description_.parameters[parameter].spec_id] = {uses};
  }
  if (!description_.is_shader) {
    for (const auto& [parameter, image] : arguments.images) {
      values[description_.parameters[parameter].spec_id] = {image.shape.format.bits()};
    }
    for (const auto& [parameter, sampler] : arguments.samplers) {
      values[description_.parameters[parameter].spec_id] = {sampler.bits()};
    }
  }
  const uint64_t items = Volume(groups.local);
  for (const LaunchConstant& constant : description_.launch_constants) {
    uint64_t& bits = values[constant.spec_id].bits;
    switch (constant.kind) {
      using enum LaunchConstant::Kind;
      case kGroupItems: bits = items; break;
      case kLocalSize: bits = groups.local[constant.dimension]; break;
      case kEnqueuedLocalSize: bits = range.local[constant.dimension]; break;
      default: bits = DeviceConstant(constant.kind, device_.target()).value_or(0); break;
    }
  }

  // Partial groups get the size of the full ones, so that a launch has one.
  const uint32_t lanes = ChooseSubgroupSize(description_, Volume(range.local), device_);
  const uint64_t width = description_.is_shader ? groups.local[0] : items;
  specialization.subgroup_size = lanes;
  specialization.full_subgroups =
      lanes != 0 && width % lanes == 0 && device_.Has("computeFullSubgroups");
  return specialization;
}

std::shared_ptr<const ShaderResources> ResidentKernel::Resources(
    const BoundArguments& arguments, std::span<const SharedBuffer> buffers) {
  const auto make = [&] {
    return std::make_shared<ShaderResources>(*module_, description_, arguments, buffers);
  };
  if (description_.is_shader && (!arguments.images.empty() || !arguments.samplers.empty()))
    return make();
  const auto is_latest = [&](const BoundArguments::Descriptor& descriptor, const auto& latest) {
    return buffers[descriptor.buffer] == latest.lock();
  };
  if (latest_resources_ && std::ranges::equal(arguments.descriptors, latest_buffers_, is_latest)) {
    return latest_resources_;
  }

  latest_resources_ = make();
  latest_buffers_.clear();
  for (const auto& descriptor : arguments.descriptors)
    latest_buffers_.push_back(buffers[descriptor.buffer]);
  return latest_resources_;
}

}  // namespace clprintf2vk::runtime
