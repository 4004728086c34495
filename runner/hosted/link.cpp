#include "runner/hosted/link.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace clprintf2vk::hosted {
namespace {

using Sharing = HostMemory::Sharing;

/// A process may have outlived vk-run.
std::optional<Channel> TryToConnect(const Settings& settings) {
  try {
    if (settings.is_supervised) return Channel::Connect(settings.listener);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it then runs by itself.
  }
  return std::nullopt;
}

Board* AttachBoard() {
  try {
    const Settings settings = SettingsFromEnvironment();
    if (settings.is_supervised)
      return reinterpret_cast<Board*>((new HostMemory(settings.board))->bytes().data());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): likewise.
  }
  return new Board{};
}

Journal::Place PlaceOf(const runtime::Slice& slice) {
  const HostMemory* pages = slice.buffer->pages();
  return {pages != nullptr ? pages->ticket().id : -1, slice.offset, slice.size};
}

}  // namespace

Board& SharedBoard() {
  // It is never freed, since the program's own destructors may still report.
  static Board* const kBoard = AttachBoard();
  return *kBoard;
}

Link::Link(const Settings& settings, std::shared_ptr<vulkan::Context> context)
    : context_(std::move(context)),
      channel_(TryToConnect(settings)),
      journal_(sizeof(Journal), channel_ ? Sharing::kShared : Sharing::kPrivate) {
  const vulkan::PhysicalDevice& device = context_->physical();
  Ask(DeviceOpened{journal_.ticket(), std::string(device.name()), device.shares_host_memory()});
}

runtime::OutputStream::Sources Link::Sources() {
  if (!channel_) return {};
  return {std::bind_front(&Link::NewSharedBuffer, this, false),
          std::bind_front(&Link::NewSharedBuffer, this, true)};
}

runtime::SharedBuffer Link::NewSharedBuffer(bool holds_counters, uint64_t size) const {
  const auto memory = std::make_shared<HostMemory>(size, Sharing::kShared);
  runtime::SharedBuffer buffer;
  try {
    buffer = std::make_shared<vulkan::Buffer>(context_, memory);
  } catch (const Error&) {
    return nullptr;  // Not every GPU can use such pages. vk-run says so if it misses them.
  }
  Ask(SharedMemory{memory->ticket(), holds_counters});
  return buffer;
}

uint32_t Link::KernelId(const std::shared_ptr<runtime::ResidentKernel>& kernel) {
  // While it is known, a kernel's address cannot become another's.
  if (const auto known = kernels_.find(kernel.get()); known != kernels_.end())
    return known->second.id;
  uint32_t id = kernels_.size();
  const auto gone = std::ranges::find_if(
      kernels_, [](const auto& entry) { return entry.second.kernel.expired(); });
  if (gone != kernels_.end()) {
    id = gone->second.id;
    kernels_.erase(gone);
  }
  kernels_[kernel.get()] = {kernel, id};

  const runtime::TranslatedModule& module = kernel->module().translated();
  Reflection reflection = module.ReflectionOf(kernel->index());
  for (ProgramVariable& variable : reflection.program_variables) variable.initializer.clear();
  if (kernel->code().shape().print_places != 0) reflection.sites = module.reflection().sites;
  Tell(KernelLoaded{id, kernel->description().name, kernel->code().words(), ToJson(reflection)});
  return id;
}

void Link::NoteLaunch(const runtime::QueuedLaunch& launch, uint64_t number, bool is_named) {
  if (channel_) {
    Journal::Launch& entry = journal().launches[journal().queued % Journal::kLaunches];
    entry.number = number;
    entry.kernel = KernelId(launch.kernel);
    entry.is_named = is_named;
    entry.range = launch.range;
    entry.plan = launch.plan;
    entry.window = PlaceOf(launch.slot.window);
    entry.counters = PlaceOf(launch.slot.counters);
    entry.buffer_count = std::min(launch.buffers.size(), entry.buffers.size());
    for (size_t i = 0; i < entry.buffer_count; ++i)
      entry.buffers[i] = {launch.arguments.buffers[i].parameter, launch.buffers[i]->size()};
  }
  ++journal().queued;
}

void Link::Tell(const HostedMessage& message) const {
  if (channel_) Send(*channel_, message);
}

void Link::Ask(const HostedMessage& message) const {
  Tell(message);
  if (channel_) channel_->Receive();
}

}  // namespace clprintf2vk::hosted
