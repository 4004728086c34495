#include "runner/runtime/launch_queue.h"

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

#include "runner/runtime/host_addresses.h"

namespace clprintf2vk::runtime {
namespace {

constexpr size_t kCommandsPerSubmission = 64;
constexpr size_t kMaxInFlight = 4;
constexpr size_t kMaxTransferredBuffers = 2048;
constexpr uint64_t kScratchBytes = 256 << 10;
constexpr uint64_t kStagingBytes = 4 * LaunchQueue::kMaxStagedBytes;

/// What a launch keeps in memory besides its buffers: its object table, and after that an argument
/// block that does not fit among the push constants.
struct Scratch {
  std::vector<std::array<uint64_t, 2>> object_table;
  std::vector<std::byte> argument_block;
  bool holds_arguments = false;
  std::vector<std::byte> address_map{};
  std::vector<std::byte> shadow_table{};

  uint64_t table_bytes() const { return std::span(object_table).size_bytes(); }
  uint64_t shadow_offset() const { return table_bytes() + std::span(address_map).size_bytes(); }
  uint64_t arguments_offset() const { return shadow_offset() + shadow_table.size(); }
  uint64_t size() const {
    return arguments_offset() + (holds_arguments ? argument_block.size() : 0);
  }
};

/// Of the pointer at `offset` in the argument block: a buffer argument, or part of a struct.
unsigned PointerBitsAt(const Kernel& kernel, uint32_t offset) {
  const bool is_argument = std::ranges::any_of(kernel.parameters, [&](const Parameter& parameter) {
    return parameter.kind == Parameter::Kind::kBuffer && parameter.offset == offset;
  });
  return is_argument ? 64 : kernel.pointer_bits;
}

Scratch MakeScratch(QueuedLaunch& launch) {
  ResidentModule& module = launch.kernel->module();
  const bool checked = module.translated().reflection().checked;
  Scratch scratch{.argument_block = launch.arguments.block,
                  .holds_arguments = !launch.kernel->description().argument_block_offset};
  const Kernel& kernel = launch.kernel->description();
  const bool has_map = std::ranges::count(kernel.launch_fields, LaunchField::Kind::kAddressMap,
                                          &LaunchField::kind) != 0;
  const auto set_map = [&](const auto& rows) {
    const auto bytes = std::as_bytes(std::span(rows));
    scratch.address_map.assign(bytes.begin(), bytes.end());
  };
  if (module.translated().translation().maps_host_addresses) {
    launch.objects = has_map ? ReachableBuffers(module, launch.buffers) : launch.buffers;
    if (has_map) set_map(HostAddressMap(module, launch.objects, launch.buffers.size()));
  } else if (checked || kernel.pointer_bits == 32) {
    launch.objects = module.NumberObjects(launch.buffers);
    if (has_map) set_map(module.AddressMap(launch.objects));
  }
  if (checked) scratch.object_table = module.ObjectTable(launch.objects);
  for (const auto& [offset, number, byte] : launch.arguments.pointers) {
    const SharedBuffer& buffer = launch.buffers[number];
    const unsigned bits = PointerBitsAt(kernel, offset);
    const uint64_t pointer =
        byte + (bits == 32 ? module.AddressOf(buffer) : module.PointerTo(buffer, launch.objects));
    std::memcpy(&scratch.argument_block[offset], &pointer, bits / 8);
  }
  for (const auto& [index, image] : launch.arguments.images) {
    const Parameter& parameter = launch.kernel->description().parameters[index];
    if (parameter.kind != Parameter::Kind::kImage) continue;
    const uint64_t address = launch.buffers[image.buffer]->address();
    std::memcpy(&scratch.argument_block[parameter.offset], &address, sizeof(address));
  }
  return scratch;
}

std::vector<std::byte> PushConstants(const QueuedLaunch& launch, const GroupBlock& groups,
                                     const Scratch& scratch, uint64_t scratch_address) {
  const Kernel& kernel = launch.kernel->description();
  std::vector<std::byte> bytes(kernel.push_constant_size);
  if (kernel.argument_block_offset) {
    std::ranges::copy(scratch.argument_block, bytes.begin() + *kernel.argument_block_offset);
  }
  for (const LaunchField& field : kernel.launch_fields) {
    uint64_t value = 0;
    switch (field.kind) {
      using enum LaunchField::Kind;
      case kGlobalOffset: value = launch.range.offset[field.dimension]; break;
      case kGlobalSize: value = launch.range.global[field.dimension]; break;
      case kGroupCount: value = launch.range.Groups(field.dimension); break;
      case kGroupBase: value = groups.first[field.dimension]; break;
      case kWorkDim: value = launch.range.dimensions; break;
      case kProgramData: value = launch.kernel->module().data_address(); break;
      case kArgumentBlock: value = scratch_address + scratch.arguments_offset(); break;
      case kAddressMap: value = scratch_address + scratch.table_bytes(); break;
      case kShadowTable: value = scratch_address + scratch.shadow_offset(); break;
      case kObjectTable: value = scratch_address; break;
    }
    std::memcpy(&bytes[field.offset], &value, field.size);
  }
  return bytes;
}

void RecordDispatch(VkCommandBuffer commands, const CompiledLaunch& launch, VkPipeline pipeline,
                    const vulkan::DescriptorSet& stream, std::span<const std::byte> push_constants,
                    const Extent& groups) {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  launch.resources->Bind(commands, launch.layout);
  stream.Bind(commands, launch.layout, launch.stream_set);
  if (!push_constants.empty()) {
    vkCmdPushConstants(commands, launch.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       push_constants.size(), push_constants.data());
  }
  vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
}

bool AllReturned(const QueuedLaunch& launch) {
  return CountReturned(launch.plan.options, launch.slot.counters.bytes()) ==
         launch.range.WrappedItems();
}

}  // namespace

LaunchQueue::Work::Work(const std::shared_ptr<vulkan::Context>& device,
                        const OutputStream::Sources& sources)
    : context(device),
      stream(device, sources),
      scratch(device, vulkan::Buffer::Placement::kBetween, kScratchBytes),
      staged(device, vulkan::Buffer::Placement::kHost, kStagingBytes) {}

LaunchQueue::LaunchQueue(const std::shared_ptr<vulkan::Context>& context, StopPoll should_stop,
                         EndCallback on_end, Witness witness)
    : should_stop_(std::move(should_stop)),
      on_end_(std::move(on_end)),
      before_submission_(std::move(witness.before_submission)),
      work_(std::make_shared<Work>(context, witness.sources)) {}

LaunchQueue::~LaunchQueue() {
  recording_.reset();
  idle_.clear();
  if (work_->in_flight.empty()) return;
  // Vulkan cannot stop a kernel, and what it uses must not be freed under it.
  std::thread([work = std::move(work_)] {
    for (const auto& submission : work->in_flight) {
      try {
        submission->Wait();
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost device uses nothing.
      }
    }
  }).detach();
}

void LaunchQueue::Warm(const QueuedLaunch& launch) {
  vulkan::Context& context = *work_->context;
  if (!context.physical().is_cpu()) return;
  const std::vector<std::byte> push_constants(launch.kernel->description().push_constant_size);
  for (const CompiledLaunch::Dispatch& dispatch : launch.compiled.dispatches) {
    if (!dispatch.is_new) continue;
    // Even an empty dispatch needs its images in their layout.
    if (const ShaderResources& resources = *launch.compiled.resources; resources.has_copies())
      vulkan::RunNow(context, std::bind_front(&ShaderResources::RecordCopiesIn, &resources));
    vulkan::RunNow(context, [&](VkCommandBuffer commands) {
      RecordDispatch(commands, launch.compiled, dispatch.pipeline, work_->stream.ParameterSet(0),
                     push_constants, {0, 0, 0});
    });
  }
}

void LaunchQueue::Enqueue(QueuedLaunch launch,
                          const std::function<void(const QueuedLaunch&)>& on_start) {
  Scratch scratch = MakeScratch(launch);
  if (const Kernel& kernel = launch.kernel->description(); kernel.shadow) {
    launch.shadow.emplace(launch.kernel->module(), kernel, launch.range, launch.arguments,
                          scratch.object_table, scratch.argument_block);
    launch.shadow->Place(spare_shadow_);
    scratch.shadow_table = launch.shadow->Table();
  }
  if (!work_->stream.HasRoom(launch.plan, launch.range) ||
      !work_->scratch.HasRoom(scratch.size())) {
    Drain();
  }
  if (breakdown_) return;

  uint64_t scratch_address = 0;
  if (scratch.size() != 0) {
    const Slice slice = work_->scratch.Take(scratch.size());
    auto next = slice.bytes().begin();
    next = std::ranges::copy(std::as_bytes(std::span(scratch.object_table)), next).out;
    next = std::ranges::copy(std::as_bytes(std::span(scratch.address_map)), next).out;
    next = std::ranges::copy(scratch.shadow_table, next).out;
    if (scratch.holds_arguments) std::ranges::copy(scratch.argument_block, next);
    scratch_address = slice.address();
  }
  launch.slot = work_->stream.Reserve(launch.plan, launch.range, launch.destination,
                                      launch.shadow ? launch.shadow->groups_address() : 0);
  QueuedLaunch& queued = work_->launches.emplace_back(std::move(launch));
  if (on_start) on_start(queued);

  const ShaderResources& resources = *queued.compiled.resources;
  if (resources.has_copies()) Record(std::bind_front(&ShaderResources::RecordCopiesIn, &resources));
  for (const CompiledLaunch::Dispatch& dispatch : queued.compiled.dispatches) {
    for (const GroupBlock& groups :
         queued.shadow ? queued.shadow->Batches(dispatch.groups) : std::vector{dispatch.groups}) {
      if (queued.shadow && !breakdown_)
        Record(std::bind_front(&LaunchShadow::RecordClearing, &*queued.shadow));
      if (breakdown_) break;
      const std::vector<std::byte> push_constants =
          PushConstants(queued, groups, scratch, scratch_address);
      Record([&](VkCommandBuffer commands) {
        RecordDispatch(commands, queued.compiled, dispatch.pipeline, *queued.slot.parameters,
                       push_constants, groups.count);
      });
    }
  }
  if (queued.slot.counter_copy.buffer && !breakdown_)
    Record(
        [&](VkCommandBuffer commands) { work_->stream.RecordCounterCopy(queued.slot, commands); });
  queued.submissions_to_end = End().submissions;
  if (resources.has_copies() && !breakdown_)
    Record(std::bind_front(&ShaderResources::RecordCopiesOut, &resources));
}

void LaunchQueue::Transfer(std::initializer_list<SharedBuffer> used,
                           const std::function<void(VkCommandBuffer)>& record) {
  if (breakdown_) return;
  work_->transferred.insert(work_->transferred.end(), used);
  Record(record);
  if (work_->transferred.size() >= kMaxTransferredBuffers) Drain();
}

Slice LaunchQueue::Stage(uint64_t size) {
  if (!work_->staged.HasRoom(size)) Drain();
  // After a breakdown nothing is given back, and the device may still be reading it.
  if (!work_->staged.HasRoom(size)) work_->staged.Abandon();
  return work_->staged.Take(size);
}

LaunchQueue::Position LaunchQueue::End() const {
  return {ended_submissions_ + work_->in_flight.size() + (recording_ ? 1 : 0),
          ended_launches_ + work_->launches.size()};
}

void LaunchQueue::Record(const std::function<void(VkCommandBuffer)>& record) {
  if (!recording_ && idle_.empty()) {
    recording_ = std::make_shared<vulkan::Submission>(*work_->context);
  } else if (!recording_) {
    recording_ = std::move(idle_.back());
    idle_.pop_back();
  }
  recording_->Record(record);
  // The layer allocates its whole buffer for each dispatch that is recorded and has not ended.
  const bool one_at_a_time = work_->context->instance().layer().printf;
  if (++recorded_ < kCommandsPerSubmission && !one_at_a_time) return;
  Flush();
  WaitUntilInFlight(one_at_a_time ? 0 : kMaxInFlight);
}

void LaunchQueue::Flush() {
  if (!recording_ || breakdown_) return;
  recorded_ = 0;
  if (before_submission_) before_submission_();
  std::shared_ptr<vulkan::Submission> submission = std::move(recording_);
  Guarded([&] {
    submission->Submit();
    work_->in_flight.push_back(std::move(submission));
  });
}

void LaunchQueue::WaitUntilInFlight(size_t most) {
  Guarded([&] {
    while (!breakdown_ && work_->in_flight.size() > most) {
      if (work_->in_flight.front()->WaitFor(kPollInterval)) {
        RetireOldest();
      } else {
        breakdown_ = should_stop_();
      }
    }
  });
}

void LaunchQueue::RetireOldest() {
  // One that another thread is waiting for cannot be used again.
  if (work_->in_flight.front().use_count() == 1) idle_.push_back(work_->in_flight.front());
  work_->in_flight.pop_front();
  ++ended_submissions_;
}

void LaunchQueue::Poll() {
  Guarded([&] {
    while (!breakdown_ && !work_->in_flight.empty() && work_->in_flight.front()->WaitFor({}))
      RetireOldest();
  });
  if (breakdown_ || IsEmpty()) return Drain();
  while (CanEndFirstLaunch()) EndFirstLaunch();
}

bool LaunchQueue::CanEndFirstLaunch() const {
  if (work_->launches.empty()) return false;
  const QueuedLaunch& first = work_->launches.front();
  // Reading a spill would wait behind the launches that are running.
  return first.submissions_to_end <= ended_submissions_ &&
         (!first.plan.options.has_spill || work_->in_flight.empty());
}

void LaunchQueue::Guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDeviceLost) throw;
    breakdown_ = {Ending::Kind::kDeviceLost, error.what()};
  }
}

void LaunchQueue::Wait() {
  Flush();
  WaitUntilInFlight(0);
}

void LaunchQueue::Drain() {
  Flush();
  // Early launches are ended while later ones run.
  while (!breakdown_ && !work_->launches.empty()) {
    if (CanEndFirstLaunch() || work_->in_flight.empty()) {
      EndFirstLaunch();
    } else {
      WaitUntilInFlight(work_->in_flight.size() - 1);
    }
  }
  WaitUntilInFlight(0);
  if (breakdown_) return EndLaunchesAfterBreakdown();
  work_->transferred.clear();
  work_->staged.GiveAllBack();
  work_->scratch.GiveAllBack();
  work_->stream.FreeAllSlots();
}

void LaunchQueue::EndFirstLaunch() {
  const QueuedLaunch launch = std::move(work_->launches.front());
  work_->launches.pop_front();
  ++ended_launches_;
  work_->stream.Collect(launch.slot, true,
                        [&](const RecordArea& area) { on_end_(launch, area, {}); });
}

void LaunchQueue::EndLaunchesAfterBreakdown() {
  const std::deque<QueuedLaunch>& launches = work_->launches;
  // The first launch that is not complete is the one that was running, and later ones never began.
  while (!breakdown_was_reported_ && ended_ < launches.size()) {
    const QueuedLaunch& launch = launches[ended_++];
    breakdown_was_reported_ = ended_ == launches.size() || !AllReturned(launch);
    const Ending ending = breakdown_was_reported_ ? *breakdown_ : Ending{};
    work_->stream.Collect(launch.slot, false,
                          [&](const RecordArea& area) { on_end_(launch, area, ending); });
  }
}

}  // namespace clprintf2vk::runtime
