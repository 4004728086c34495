#include "runner/dispatch.h"

#include <cstring>
#include <utility>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/pointer.h"
#include "runner/fit_device.h"
#include "translator/abi/record.h"

namespace clprintf2vk {
namespace {

using transport::Route;
using vulkan::Buffer;
using vulkan::BufferBinding;

constexpr uint64_t kProgramDataAlignment = 4096;

template <typename T>
std::span<const std::byte> BytesOf(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

void Put(std::vector<std::byte>& bytes, size_t offset, uint64_t value,
         size_t size = sizeof(uint64_t)) {
  std::memcpy(&bytes[offset], &value, size);
}

size_t SpecSize(const SpecConstant& constant, const Kernel& kernel) {
  if (constant.bits > 32) return sizeof(uint64_t);
  const bool as_declared = kernel.is_shader && constant.kind != ScalarKind::kBool;
  return as_declared ? constant.bits / 8 : sizeof(uint32_t);
}

vulkan::Specialization Specialize(const Job& job, const GroupBlock& block, const Target& target) {
  const Kernel& kernel = job.program.kernel();
  vulkan::Specialization values;
  for (const SpecConstant& constant : job.program.translation().reflection.spec_constants) {
    const auto value = job.spec_values.find(constant.id);
    if (value == job.spec_values.end() || constant.frozen) continue;
    values[constant.id] = {value->second & (~uint64_t{0} >> (64 - constant.bits)),
                           SpecSize(constant, kernel)};
  }
  for (const auto& [parameter, size] : job.arguments.local_sizes) {
    values[kernel.parameters[parameter].spec_id] = {size};
  }
  for (const LaunchConstant& constant : kernel.launch_constants) {
    uint64_t& bits = values[constant.spec_id].bits;
    switch (constant.kind) {
      using enum LaunchConstant::Kind;
      case kGroupItems: bits = Volume(block.local); break;
      case kLocalSize: bits = block.local[constant.dimension]; break;
      case kEnqueuedLocalSize: bits = job.range.local[constant.dimension]; break;
      default: bits = DeviceConstant(constant.kind, target).value_or(0); break;
    }
  }
  return values;
}

}  // namespace

Dispatch::Dispatch(std::shared_ptr<vulkan::Context> context, std::shared_ptr<Exchange> exchange,
                   const Job& job)
    : context_(std::move(context)),
      exchange_(std::move(exchange)),
      in_place_(context_->physical().is_cpu() &&
                context_->physical().Has(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME)),
      stream_options_(FitStream(job, context_->physical(), context_->layer().has_value())),
      receiver_(exchange_->stream.As<uint32_t>()) {
  const vulkan::PhysicalDevice& device = context_->physical();
  const Kernel& kernel = job.program.kernel();
  const Reflection& reflection = job.program.translation().reflection;
  CheckLaunch(job, device);
  const spirv::Words module = FitModule(job, device, stream_options_);

  std::vector<BufferBinding> bindings;
  PlaceStream(job, bindings);
  PlaceBuffers(job, bindings);
  const std::vector<std::byte> block = ArgumentBlock(job);
  Addresses addresses{.program_data = PlaceProgramData(reflection)};
  if (reflection.checked) addresses.object_table = PlaceObjectTable(job, addresses.program_data);
  if (!kernel.argument_block_offset && !block.empty()) {
    addresses.argument_block = Upload(block).address();
  }

  const auto compiling = std::chrono::steady_clock::now();
  const std::optional<uint32_t> lanes = kernel.required_subgroup_size;
  shader_.emplace(context_->device(), module, kernel.name, bindings, kernel.push_constant_size,
                  lanes && device.CanRequireSubgroupSize(*lanes) ? lanes : std::nullopt);
  PlanSteps(job, addresses, block);
  exchange_->report().compile_seconds = SecondsSince(compiling);
  context_->inbox().SetReceiver([this](std::string_view text) { receiver_.Receive(text); });
}

Dispatch::~Dispatch() { context_->inbox().SetReceiver(nullptr); }

Buffer& Dispatch::Upload(std::span<const std::byte> bytes) {
  Buffer& buffer = buffers_.emplace_back(
      *context_, bytes.size(), in_place_ ? Buffer::Placement::kHost : Buffer::Placement::kDevice);
  buffer.Write(bytes);
  return buffer;
}

Buffer& Dispatch::Mirror(const HostMemory& memory) {
  if (in_place_) return buffers_.emplace_back(*context_, memory.pages());
  return buffers_.emplace_back(*context_, memory.bytes().size(), Buffer::Placement::kDevice);
}

void Dispatch::PlaceStream(const Job& job, std::vector<BufferBinding>& bindings) {
  transport::StreamParameters parameters{
      .capacity = in_place_ ? job.plan.capacity : job.plan.allocated_capacity,
      .layer_words = job.plan.layer_words};
  std::ranges::copy(job.only, parameters.only.begin());
  exchange_->report().capacity = parameters.capacity;
  if (stream_options_.Stores()) {
    if (in_place_) {
      stream_ = &Mirror(exchange_->stream);
    } else {
      // In host memory, where it can still be read if the device hangs or is lost.
      stream_ = &buffers_.emplace_back(*context_, parameters.capacity * sizeof(uint32_t),
                                       Buffer::Placement::kHost);
      std::ranges::fill(stream_->mapped(), std::byte{0});
    }
    parameters.stream_address = stream_->address();
  }
  counters_ = &Mirror(exchange_->counters_memory);
  if (!in_place_) counters_->Clear();
  parameters.counters_address = counters_->address();
  bindings.push_back({stream_options_.descriptor_set,
                      0,
                      VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                      {Upload(BytesOf(parameters)).get(), 0, sizeof(parameters)}});
}

void Dispatch::PlaceBuffers(const Job& job, std::vector<BufferBinding>& bindings) {
  for (size_t i = 0; i < job.arguments.buffers.size(); ++i) {
    arguments_.push_back(&Mirror(exchange_->buffers[i]));
    arguments_.back()->Write(job.arguments.buffers[i].data);
  }
  for (const auto& [index, buffer] : job.arguments.descriptors) {
    const Parameter& parameter = job.program.kernel().parameters[index];
    bindings.push_back({parameter.set,
                        parameter.binding,
                        parameter.kind == Parameter::Kind::kUniformBuffer
                            ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                            : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                        {arguments_[buffer]->get(), 0, job.arguments.buffers[buffer].data.size()}});
  }
}

uint64_t Dispatch::PlaceProgramData(const Reflection& reflection) {
  if (reflection.program_variables.empty()) return 0;
  Buffer& buffer =
      buffers_.emplace_back(*context_, reflection.program_data_size + kProgramDataAlignment,
                            in_place_ ? Buffer::Placement::kHost : Buffer::Placement::kDevice);
  const uint64_t padding = -buffer.address() % kProgramDataAlignment;
  const uint64_t base = buffer.address() + padding;
  std::vector<std::byte> image(reflection.program_data_size);
  for (const ProgramVariable& variable : reflection.program_variables) {
    std::ranges::copy(std::as_bytes(std::span(variable.initializer)),
                      image.data() + variable.offset);
    for (const ProgramVariable::Relocation& relocation : variable.relocations) {
      const uint64_t target = reflection.checked
                                  ? ObjectPointer(0, relocation.target + 1)
                                  : base + reflection.program_variables[relocation.target].offset;
      Put(image, variable.offset + relocation.offset, target + relocation.addend);
    }
  }
  buffer.Write(image, padding);
  return base;
}

uint64_t Dispatch::PlaceObjectTable(const Job& job, uint64_t program_data) {
  std::vector<std::array<uint64_t, 2>> table(1);
  for (const ProgramVariable& variable : job.program.translation().reflection.program_variables) {
    table.push_back({program_data + variable.offset, variable.size});
  }
  for (size_t i = 0; i < arguments_.size(); ++i) {
    table.push_back({arguments_[i]->address(), job.arguments.buffers[i].data.size()});
  }
  table[0] = {table.size(), 0};
  return Upload(std::as_bytes(std::span(table))).address();
}

std::vector<std::byte> Dispatch::ArgumentBlock(const Job& job) const {
  const Reflection& reflection = job.program.translation().reflection;
  std::vector<std::byte> block = job.arguments.block;
  for (const auto& [offset, buffer] : job.arguments.pointers) {
    Put(block, offset,
        reflection.checked ? ObjectPointer(0, reflection.program_variables.size() + buffer + 1)
                           : arguments_[buffer]->address());
  }
  return block;
}

void Dispatch::PlanSteps(const Job& job, const Addresses& addresses,
                         std::span<const std::byte> block) {
  const vulkan::PhysicalDevice& device = context_->physical();
  const Kernel& kernel = job.program.kernel();
  const uint32_t* const limit = device.limits().maxComputeWorkGroupCount;
  for (const GroupBlock& groups : SplitRange(job.range, {limit[0], limit[1], limit[2]})) {
    Step step{.pipeline = shader_->Specialize(Specialize(job, groups, device.target())),
              .push_constants = std::vector<std::byte>(kernel.push_constant_size),
              .groups = groups.count};
    if (kernel.argument_block_offset) {
      std::ranges::copy(block, step.push_constants.begin() + *kernel.argument_block_offset);
    }
    for (const LaunchField& field : kernel.launch_fields) {
      uint64_t value = 0;
      switch (field.kind) {
        using enum LaunchField::Kind;
        case kGlobalOffset: value = job.range.offset[field.dimension]; break;
        case kGlobalSize: value = job.range.global[field.dimension]; break;
        case kGroupCount: value = job.range.Groups(field.dimension); break;
        case kGroupBase: value = groups.first[field.dimension]; break;
        case kWorkDim: value = job.range.dimensions; break;
        case kProgramData: value = addresses.program_data; break;
        case kArgumentBlock: value = addresses.argument_block; break;
        case kObjectTable: value = addresses.object_table; break;
      }
      Put(step.push_constants, field.offset, value, field.size);
    }
    // llvmpipe generates code at a pipeline's first dispatch, even an empty one. Doing that now
    // keeps it out of the kernel's time, and so out of a timeout.
    const bool is_new = std::ranges::count(steps_, step.pipeline, &Step::pipeline) == 0;
    if (is_new && device.is_cpu() && !context_->layer()) Submit(step, {0, 0, 0});
    steps_.push_back(std::move(step));
  }
}

void Dispatch::Submit(const Step& step, const Extent& groups) {
  context_->Submit([&](VkCommandBuffer commands) {
    shader_->Bind(commands, step.pipeline, step.push_constants);
    vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
  });
}

void Dispatch::Run() {
  // One at a time, since the layer allocates its whole buffer for each dispatch in flight.
  for (const Step& step : steps_) Submit(step, step.groups);
}

void Dispatch::Collect(const Job& job) {
  const auto fetching = std::chrono::steady_clock::now();
  counters_->Read(exchange_->counters_memory.bytes());
  const transport::StreamCounters& counters = exchange_->counters();
  exchange_->report().layer_messages = receiver_.messages();
  const bool undisturbed = counters.lost_words == 0 && counters.flags == 0;
  if (stream_options_.route == Route::kLayer && undisturbed &&
      receiver_.layer_words() != counters.cursor) {
    Fail(ErrorCode::kSystem,
         "the validation layer did not deliver all of the kernel's output{}\n"
         "  note: the direct transport needs no layer",
         context_->inbox().TakeErrors());
  }
  const bool layer_had_all =
      stream_options_.route == Route::kLayer ||
      (counters.cursor <= job.plan.layer_words && receiver_.stream_words() == counters.cursor);
  if (stream_ != nullptr && !layer_had_all) {
    stream_->Read(std::as_writable_bytes(exchange_->records()));
  }
  exchange_->report().fetch_seconds = SecondsSince(fetching);
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (job.arguments.buffers[i].read_back) arguments_[i]->Read(exchange_->buffers[i].bytes());
  }
}

void Dispatch::Salvage() {
  context_->inbox().SetReceiver(nullptr);
  if (in_place_ || stream_ == nullptr) return;
  // The cursor is out of reach, but the stream is zero beyond it. So may a record's operands be.
  exchange_->counters().cursor = exchange_->report().capacity;
  stream_->Read(std::as_writable_bytes(exchange_->records()));
  const std::span<const uint32_t> words = exchange_->records();
  exchange_->counters().cursor = std::min<size_t>(
      words.size(), std::find_if(words.rbegin(), words.rend(), std::identity()).base() -
                        words.begin() + kMaxFixedWords);
}

}  // namespace clprintf2vk
