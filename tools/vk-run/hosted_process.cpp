#include "tools/vk-run/hosted_process.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <functional>
#include <utility>

#include "runner/platform/process.h"
#include "runner/runtime/deliver.h"
#include "runner/runtime/tallies.h"
#include "tools/vk-run/kernel_text.h"

namespace clprintf2vk::cli {
namespace {

using hosted::Journal;
using runtime::Ending;

LaunchObjects DescribeObjects(const Journal::Launch& launch, const Kernel& kernel) {
  LaunchObjects objects;
  for (const auto& [parameter, size] : std::span(launch.buffers).first(launch.buffer_count))
    objects.buffers.push_back({ArgumentName(kernel, parameter), size});
  return objects;
}

/// A kernel with checks cannot have crashed its process, and neither can one on a GPU.
Ending EndingOfRunning(const runtime::TranslatedModule& module, const runtime::DeviceFacts& device,
                       int status) {
  const int signal = status - kSignalStatusBase;
  const bool is_crash =
      signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL;
  if (is_crash && device.shares_host_memory && !module.reflection().checked)
    return {Ending::Kind::kCrashed, DescribeStatus(status)};
  return {Ending::Kind::kProcessEnded};
}

}  // namespace

void HostedProcess::Add(const hosted::DeviceOpened& opened, pid_t process) {
  struct stat ours{};
  struct stat theirs{};
  if (fstat(STDOUT_FILENO, &ours) == 0 &&
      stat(fmt::format("/proc/{}/fd/1", process).c_str(), &theirs) == 0)
    shares_our_output_ = ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
  device_ = {.name = opened.name, .shares_host_memory = opened.shares_host_memory};
  journal_ = std::make_unique<HostMemory>(opened.journal);
}

void HostedProcess::Add(const hosted::SharedMemory& shared) {
  memories_[shared.holds_counters ? 1 : 0] = std::make_unique<HostMemory>(shared.memory);
}

void HostedProcess::Add(const hosted::KernelLoaded& kernel) { kernels_[kernel.id] = {kernel}; }

const runtime::TranslatedModule& HostedProcess::Module(uint32_t kernel) {
  auto& [message, module] = kernels_.at(kernel);
  if (!module) {
    module = std::make_unique<runtime::TranslatedModule>(
        std::make_shared<const Translation>(
            Translation{.module = message.words, .reflection = FromJson(message.reflection)}),
        runtime::SpecValues{});
  }
  return *module;
}

std::span<std::byte> HostedProcess::BytesAt(const Journal::Place& place) const {
  for (const std::unique_ptr<HostMemory>& memory : memories_) {
    if (memory && memory->ticket().id == place.memory)
      return memory->bytes().subspan(place.offset, place.size);
  }
  return {};
}

HostedProcess::Verdict HostedProcess::Deliver(const Journal::Launch& launch, int status,
                                              const Output& output,
                                              const WarningCallback& on_warning) {
  const runtime::TranslatedModule& module = Module(launch.kernel);
  const Kernel& kernel = module.reflection().kernels[0];
  const std::span<std::byte> window = BytesAt(launch.window);
  if (window.empty()) {
    return {Error(ErrorCode::kOutputLost,
                  fmt::format("whatever kernel '{}' printed was lost with the memory of {}",
                              kernel.name, device_.name)),
            true};
  }
  const runtime::RecordArea area(window, launch.plan);
  runtime::RecordArea::Header& header = area.header();
  // A GPU's counters went with the process.
  const std::span<std::byte> counters = BytesAt(launch.counters);
  header.counters_may_lag = counters.empty();
  header.returned = counters.empty() ? launch.range.WrappedItems()
                                     : runtime::CountReturned(launch.plan.options, counters);
  const bool was_running = header.returned != launch.range.WrappedItems();
  const runtime::LaunchContext context{
      module,      0,       launch.range,
      launch.plan, device_, [&] { return DescribeObjects(launch, kernel); }};
  const Ending ending = was_running ? EndingOfRunning(module, device_, status) : Ending{};
  return {runtime::Deliver(context, area, ending, output, on_warning).failure, was_running};
}

uint64_t HostedProcess::AwaitedLaunch() const {
  if (!journal_) return 0;
  const uint64_t ended = journal().ended;
  return ended < journal().sent ? journal().launches[ended % Journal::kLaunches].number : 0;
}

bool HostedProcess::DeliverRemains(const hosted::Settings& settings, int status, Console& console) {
  if (!journal_) return true;
  const Journal& journal = this->journal();
  const InterruptScope interrupts;
  KernelText text(console, interrupts);
  bool must_explain = !shares_our_output_;
  const auto print = [&](std::string_view block) {
    if (!block.empty() && std::exchange(must_explain, false))
      console.Warn(
          "a process ended before it wrote this text, so it comes here and not where that "
          "process's output went");
    text.Print(block);
  };
  print({journal.text.data(), std::min<size_t>(journal.text_size, journal.text.size())});
  bool succeeded = true;
  uint64_t next = journal.ended;
  while (next < journal.sent) {
    const Journal::Launch& launch = journal.launches[next++ % Journal::kLaunches];
    Output output = launch.is_named ? settings.StyleOfNamed() : Output{};
    output.on_text = print;
    const Verdict verdict =
        Deliver(launch, status, output, std::bind_front(&Console::Warn, &console));
    if (verdict.failure) {
      succeeded = false;
      console.Report("error", fmt::format("launch {}: {}", launch.number, verdict.failure->what()));
    }
    if (verdict.was_running) break;
  }
  text.Finish();
  if (!device_.shares_host_memory && AwaitedLaunch() != 0) {
    console.Warn(
        fmt::format("the process ended without waiting for launch {}, so text may be missing",
                    AwaitedLaunch()));
  }
  if (next < journal.queued) {
    console.Warn(fmt::format("launch {} and any after it never ran, as their process ended first",
                             journal.launches[next % Journal::kLaunches].number));
  } else if (journal.held_back != 0) {
    console.Warn("a launch that followed other commands never ran, as its process ended first");
  }
  return succeeded;
}

}  // namespace clprintf2vk::cli
