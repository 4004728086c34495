#include "runner/hosted/launcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "clprintf2vk/fail.h"
#include "runner/hosted/capture.h"
#include "runner/hosted/plain_form.h"
#include "runner/hosted/report.h"
#include "runner/hosted/saved_buffers.h"
#include "runner/hosted/timed.h"
#include "runner/runtime/launch_steps.h"

namespace clprintf2vk::hosted {
namespace {

using runtime::QueuedLaunch;
using Clock = std::chrono::steady_clock;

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
      named_output_(settings.StyleOfNamed()),
      on_warning_(std::bind_front(&Launcher::Warn, this)),
      link_(settings, context),
      queue_(context,
             [this] { return runtime::StopIfDue(nullptr, timeout_, Clock::now() - wait_began_); },
             std::bind_front(&Launcher::OnEnd, this),
             {link_.Sources(), [this] { link_.journal().sent = link_.journal().queued.load(); }}) {
  named_output_.on_text = plain_output_.on_text;
}

runtime::StreamPlan Launcher::Plan(const QueuedLaunch& launch, bool is_named) const {
  using Layer = runtime::StreamWishes::Layer;
  const runtime::StreamWishes wishes{
      .layer = is_named && settings_.uses_layer ? Layer::kAlways : Layer::kNever,
      .may_time_out = is_named && settings_.timeout_seconds != 0,
      .max_layer_bytes = kLayerBytes};
  const auto plan = [&](const Output& output) {
    return PlanStream(launch.kernel->code(), launch.range, output, wishes, device_);
  };
  if (!is_named || settings_.only.empty()) return plan(is_named ? named_output_ : plain_output_);
  const std::optional<WorkItem> only = FindOnly(settings_.only, launch.range);
  Output output = named_output_;
  output.only = only.value_or(launch.range.offset);
  runtime::StreamPlan filtered = plan(output);
  if (!only) filtered.only.fill(UINT32_MAX);
  return filtered;
}

void Launcher::Enqueue(const ModuleKernel& kernel, std::span<const DeviceArgument> arguments,
                       const Launch& range, std::shared_ptr<Outcome> outcome,
                       const std::function<void()>& on_compiled) {
  const bool is_named = kernel.is_named();
  QueuedLaunch launch =
      runtime::BindLaunch(*queue_.context(), kernel.on_device(), arguments, range, on_warning_);
  PlainForm* const plain = kernel.plain_form();
  const bool is_trial = plain != nullptr && plain->MaySpare(launch, arguments);
  if (plain != nullptr && !is_trial) launch.kernel = plain->Get();
  Prepare(launch, is_named, on_compiled);

  Pending pending{++board_.launches, is_named, std::move(outcome)};
  if (is_named && !settings_.capture_folder.empty()) CaptureLaunch(launch, pending.number, kernel);
  if (is_trial) {
    QueuedLaunch again{
        .range = launch.range, .arguments = launch.arguments, .buffers = launch.buffers};
    if (Try(std::move(launch), pending)) return;
    launch = std::move(again);
    launch.kernel = plain->Get();
    Prepare(launch, is_named, on_compiled);
  }
  Start(std::move(launch), std::move(pending));
}

bool Launcher::RunsAlone(bool is_named) const {
  return is_named && (settings_.timeout_seconds != 0 || settings_.stats || settings_.uses_layer ||
                      !settings_.capture_folder.empty());
}

void Launcher::Prepare(QueuedLaunch& launch, bool is_named,
                       const std::function<void()>& on_compiled) {
  launch.plan = Plan(launch, is_named);
  if (RunsAlone(is_named)) queue_.Wait();
  if (Compile(launch, is_named)) on_compiled();
}

bool Launcher::Try(QueuedLaunch launch, Pending pending) {
  queue_.Wait();
  if (queue_.breakdown()) return true;
  const SavedBuffers saved(launch.buffers);
  pending.is_trial = true;
  Start(std::move(launch), std::move(pending));
  queue_.Drain();
  if (!std::exchange(trial_failed_, false)) return true;
  saved.Restore();
  return false;
}

void Launcher::Start(QueuedLaunch launch, Pending pending) {
  const bool runs_alone = RunsAlone(pending.is_named);
  if (launch.plan.options.uses_layer) {
    queue_.Drain();
    layer_records_.emplace(queue_.context()->instance().inbox(), launch.plan);
  }
  // Under the layer, queueing a launch also waits for it.
  std::optional<Timed> running;
  queue_.Enqueue(std::move(launch), [&](const QueuedLaunch& queued) {
    link_.NoteLaunch(queued, pending.number, pending.is_named);
    pending_.push_back(std::move(pending));
    if (!runs_alone) return;
    running.emplace(board_.kernel_nanoseconds, settings_.stats);
    if (settings_.timeout_seconds != 0) StartTimeout(runtime::Seconds(settings_.timeout_seconds));
  });
  if (!runs_alone) return;
  queue_.Wait();
  running.reset();
  timeout_.reset();
  if (queue_.breakdown() && queue_.breakdown()->kind == runtime::Ending::Kind::kTimedOut) {
    queue_.Drain();
    WriteText();
    link_.Ask(KernelAbandoned{});
  }
}

bool Launcher::Compile(QueuedLaunch& launch, bool is_named) {
  const Timed compiling(board_.compile_nanoseconds, is_named && settings_.stats);
  RequireUsablePipelines();
  launch.Compile();
  // Generating code must count neither as the kernel's time nor against a timeout.
  const auto is_new = &runtime::CompiledLaunch::Dispatch::is_new;
  if (std::ranges::none_of(launch.compiled.dispatches, is_new)) return false;
  if (!device_.is_cpu) return true;
  has_unusable_pipeline_ = is_exiting_;
  RequireUsablePipelines();
  queue_.Wait();
  if (!queue_.breakdown()) queue_.Warm(launch);
  return true;
}

void Launcher::RequireUsablePipelines() const {
  if (!has_unusable_pipeline_) return;
  Fail(ErrorCode::kUnsupported,
       "a launch needs new code while the program exits, when the driver's compiler is gone\n"
       "  note: launch the kernel before main returns, and not from a global's destructor");
}

void Launcher::CaptureLaunch(const QueuedLaunch& launch, uint64_t number,
                             const ModuleKernel& kernel) {
  if (queue_.breakdown()) return;
  std::string problem;
  try {
    if (auto captured = Capture(settings_.capture_folder, number, launch, kernel.original())) {
      captured->kernel = link_.KernelId(launch.kernel);
      return link_.Tell(*captured);
    }
    problem = fmt::format(
        "it would pass the limit of {} bytes or of {} launches\n"
        "  note: choose kernels with --entry",
        kMaxCapturedBytes, kMaxCapturedLaunches);
  } catch (const Error& error) {
    problem = error.what();
  }
  if (std::exchange(missed_a_capture_, true)) return;
  WriteText();
  ReportError(
      fmt::format("launch {} is not captured, and later ones may not be: {}", number, problem));
}

void Launcher::StartTimeout(runtime::Seconds timeout) {
  timeout_ = timeout;
  wait_began_ = Clock::now();
}

void Launcher::DrainWithin(runtime::Seconds timeout) {
  StartTimeout(timeout);
  queue_.Wait();
  timeout_.reset();
  queue_.Drain();
}

void Launcher::OnEnd(const QueuedLaunch& launch, const runtime::RecordArea& area,
                     const runtime::Ending& ending) {
  const Pending ended = std::move(pending_.front());
  pending_.pop_front();
  if (ended.is_trial && ending.kind == runtime::Ending::Kind::kFinished &&
      area.header().counters.hit_loop_limit != 0) {
    trial_failed_ = true;
    layer_records_.reset();
    ++link_.journal().ended;
    return;
  }
  const bool is_counted = ended.is_named && settings_.stats;
  const Timed printing(board_.output_nanoseconds, is_counted);
  if (launch.plan.options.uses_layer) {
    if (ending.kind == runtime::Ending::Kind::kFinished && !layer_records_->Replace(area))
      ReportFailure(ended.number, runtime::LayerShortfall({}));
    board_.layer_messages += layer_records_->messages();
    layer_records_.reset();
  }
  // If the process dies from here on, vk-run must not write this launch's text a second time.
  ++link_.journal().ended;
  const runtime::Delivery delivery = DeliverLaunch(
      launch, device_, area, ending, ended.is_named ? named_output_ : plain_output_, on_warning_);
  if (is_counted) {
    ++board_.named_launches;
    board_.calls += delivery.calls;
  }
  if (!delivery.failure) return;
  ended.outcome->failure = delivery.failure;
  ReportFailure(ended.number, *delivery.failure);
}

void Launcher::GatherText(std::string_view text) {
  Journal& journal = link_.journal();
  if (journal.text_size + text.size() > journal.text.size()) WriteText();
  if (text.size() > journal.text.size()) return PrintText(text);
  std::ranges::copy(text, &journal.text[journal.text_size]);
  journal.text_size += text.size();
}

void Launcher::WriteText() {
  Journal& journal = link_.journal();
  if (journal.text_size == 0) return;
  PrintText({journal.text.data(), journal.text_size});
  journal.text_size = 0;
}

void Launcher::Warn(std::string_view warning) {
  WriteText();
  ReportWarning(warning);
}

void Launcher::ReportFailure(uint64_t number, const Error& failure) {
  if (repeats_.size() == kMostRemembered) repeats_.clear();
  const uint64_t repeats = ++repeats_[std::hash<std::string_view>()(failure.what())];
  if (repeats > kMostRepeats) {
    ++board_.hidden_reports;
    return;
  }
  WriteText();
  ReportError(fmt::format("launch {}: {}{}", number, failure.what(),
                          repeats == kMostRepeats
                              ? "\n  note: further launches with this very report are not shown"
                              : ""));
}

}  // namespace clprintf2vk::hosted
