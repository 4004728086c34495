#include "runner/hosted/launcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "runner/hosted/report.h"
#include "runner/runtime/launch_steps.h"

namespace clprintf2vk::hosted {
namespace {

using runtime::QueuedLaunch;
using Clock = std::chrono::steady_clock;

constexpr size_t kGatheredBytes = 32 << 10;
constexpr uint64_t kMostRepeats = 10;
constexpr size_t kMostRemembered = 4096;

/// The work-item that --only means in this range, if the range has it.
std::optional<WorkItem> FindOnly(const std::vector<uint64_t>& only, const runtime::Range& range) {
  WorkItem item = range.offset;
  for (size_t i = 0; i < only.size(); ++i) {
    if (only[i] - range.offset[i] >= range.global[i]) return std::nullopt;
    item[i] = only[i];
  }
  return item;
}

}  // namespace

Launcher::Launcher(const Settings& settings, const std::shared_ptr<vulkan::Context>& context)
    : settings_(settings),
      device_(runtime::FactsOf(context->physical())),
      plain_output_{.on_text = std::bind_front(&Launcher::GatherText, this)},
      named_output_{.on_text = plain_output_.on_text,
                    .sort = settings.sort,
                    .tag = settings.tag,
                    .json = settings.json},
      on_warning_(std::bind_front(&Launcher::Warn, this)),
      queue_(
          context,
          [this] { return runtime::StopIfDue(nullptr, timeout_, Clock::now() - timeout_began_); },
          std::bind_front(&Launcher::OnEnd, this)) {}

runtime::StreamPlan Launcher::Plan(const QueuedLaunch& launch, bool is_named) const {
  const auto plan = [&](const Output& output) {
    return PlanStream(launch.kernel->code(), launch.range, output,
                      {.may_time_out = is_named && settings_.timeout_seconds != 0}, device_);
  };
  if (!is_named || settings_.only.empty()) return plan(is_named ? named_output_ : plain_output_);
  const std::optional<WorkItem> only = FindOnly(settings_.only, launch.range);
  Output output = named_output_;
  output.only = only.value_or(launch.range.offset);
  runtime::StreamPlan filtered = plan(output);
  if (!only) filtered.only.fill(UINT32_MAX);
  return filtered;
}

bool Launcher::Enqueue(const ModuleKernel& kernel, std::span<const DeviceArgument> arguments,
                       const Launch& range, std::shared_ptr<Outcome> outcome) {
  QueuedLaunch launch =
      runtime::BindLaunch(*queue_.context(), kernel.on_device(), arguments, range, on_warning_);
  launch.plan = Plan(launch, kernel.is_named());
  launch.Compile();

  // Generating code must count neither as the kernel's time nor against a timeout.
  const bool generates_code =
      device_.is_cpu &&
      std::ranges::any_of(launch.compiled.dispatches, &runtime::CompiledLaunch::Dispatch::is_new);
  const bool is_timed = kernel.is_named() && settings_.timeout_seconds != 0;
  if (generates_code || is_timed) queue_.Wait();
  if (generates_code && !queue_.breakdown()) queue_.Warm(launch);

  queue_.Enqueue(std::move(launch), [&] {
    pending_.push_back({++launches_, kernel.is_named(), std::move(outcome)});
    if (is_timed) SetTimeout(runtime::Seconds(settings_.timeout_seconds));
  });
  if (is_timed) {
    queue_.Wait();
    SetTimeout(std::nullopt);
  }
  return generates_code;
}

void Launcher::SetTimeout(std::optional<runtime::Seconds> timeout) {
  timeout_ = timeout;
  timeout_began_ = Clock::now();
}

void Launcher::OnEnd(const QueuedLaunch& launch, const runtime::RecordArea& area,
                     const runtime::Ending& ending) {
  const Pending ended = std::move(pending_.front());
  pending_.pop_front();
  const runtime::Delivery delivery = DeliverLaunch(
      launch, device_, area, ending, ended.is_named ? named_output_ : plain_output_, on_warning_);
  if (!delivery.failure) return;
  ended.outcome->failure = delivery.failure;
  ReportFailure(ended.number, *delivery.failure);
}

void Launcher::GatherText(std::string_view text) {
  if (text_.size() + text.size() > kGatheredBytes) WriteText();
  if (text.size() > kGatheredBytes) return PrintText(text);
  text_ += text;
}

void Launcher::WriteText() {
  PrintText(text_);
  text_.clear();
}

void Launcher::Warn(std::string_view warning) {
  WriteText();
  ReportWarning(warning);
}

void Launcher::ReportFailure(uint64_t number, const Error& failure) {
  if (repeats_.size() == kMostRemembered) repeats_.clear();
  const uint64_t repeats = ++repeats_[std::hash<std::string_view>()(failure.what())];
  if (repeats > kMostRepeats) return;
  WriteText();
  ReportError(fmt::format("launch {}: {}{}", number, failure.what(),
                          repeats == kMostRepeats
                              ? "\n  note: further launches with this very report are not shown"
                              : ""));
}

}  // namespace clprintf2vk::hosted
