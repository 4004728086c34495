// The Queue of clprintf2vk/runtime.h: a LaunchQueue whose records become text and errors.

#include <algorithm>
#include <utility>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/runtime.h"
#include "runner/runtime/handles.h"
#include "runner/runtime/launch_steps.h"
#include "runner/runtime/transfers.h"

namespace clprintf2vk {

using runtime::Ending;
using runtime::Handles;
using runtime::QueuedLaunch;

namespace {

using Clock = std::chrono::steady_clock;

}  // namespace

class Queue::State {
 public:
  State(std::shared_ptr<vulkan::Context> context, Output output, QueueOptions options)
      : context_(std::move(context)),
        device_(runtime::FactsOf(context_->physical())),
        output_(std::move(output)),
        options_(std::move(options)),
        launches_(context_, std::bind_front(&State::ShouldStop, this),
                  std::bind_front(&State::OnEnd, this)) {}

  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    try {
      wait_began_.reset();
      launches_.Drain();
    } catch (...) {  // NOLINT(bugprone-empty-catch): Finish is the way to learn of failures.
    }
  }

  /// The queue, for one call of the caller's, which has the whole timeout to wait in.
  runtime::LaunchQueue& Use() {
    if (launches_.breakdown()) Finish();
    wait_began_.reset();
    AwaitAbandonedWork();
    return launches_;
  }

  void Copy(const runtime::Region& from, const runtime::Region& to) {
    runtime::Copy(Use(), from, to);
    if (launches_.breakdown()) Finish();
  }

  /// Makes it safe for the host to copy to or from a buffer.
  void Settle() {
    Finish();
    AwaitAbandonedWork();
  }

  void Enqueue(const DeviceKernel& kernel, std::span<const DeviceArgument> arguments,
               const Launch& range) {
    QueuedLaunch launch =
        runtime::BindLaunch(*context_, kernel, arguments, range, options_.on_warning);
    launch.plan = PlanStream(launch.kernel->code(), launch.range, output_,
                             {.may_time_out = options_.timeout.has_value(),
                              .max_record_bytes = options_.max_record_bytes},
                             device_);
    Use();
    launch.Compile();
    // Generating code must not count against the timeout.
    if (options_.timeout && launches_.IsEmpty()) Use().Warm(launch);
    Use().Enqueue(std::move(launch));
    if (launches_.breakdown()) Finish();
  }

  void Finish() {
    wait_began_.reset();
    launches_.Drain();
    const uint64_t failed = std::exchange(failed_launches_, 0);
    if (failed == 1) throw Error(*first_failure_);
    if (failed > 1) {
      Fail(first_failure_->code(), "{}\n  note: {} later launches failed too{}",
           first_failure_->what(), failed - 1,
           launches_.breakdown() ? ", and the last of them never ended" : "");
    }
    if (const std::optional<Ending>& breakdown = launches_.breakdown()) {
      Fail(CodeOf(*breakdown), "the queue can no longer be used, because its work never ended");
    }
    const std::string errors = context_->instance().inbox().TakeErrors();
    if (!errors.empty()) Fail(ErrorCode::kDriver, "the validation layer found errors{}", errors);
  }

  runtime::Region Part(const DeviceBuffer& buffer, uint64_t offset, uint64_t size) const {
    return {*context_, Handles::Of(buffer), {offset}, {size}};
  }

 private:
  /// Copies and warm-ups wait with no limit, so first wait, within the timeout, for any kernel
  /// that another queue has left running.
  void AwaitAbandonedWork() {
    const uint64_t abandonments = context_->abandonments();
    if (abandonments == awaited_abandonments_) return;
    const bool was_empty = launches_.IsEmpty();
    launches_.DrainDevice();
    awaited_abandonments_ = abandonments;
    const std::optional<Ending>& breakdown = launches_.breakdown();
    if (!breakdown) return;
    if (!was_empty || breakdown->kind == Ending::Kind::kDeviceLost) Finish();
    Fail(CodeOf(*breakdown), "the device is still running a kernel that another queue abandoned");
  }

  std::optional<Ending> ShouldStop() {
    if (!wait_began_) wait_began_ = Clock::now() - runtime::kPollInterval;
    std::optional<Ending> ending =
        runtime::StopIfDue(options_.cancel, options_.timeout, Clock::now() - *wait_began_);
    if (ending) context_->NoteAbandonment();
    return ending;
  }

  void OnEnd(const QueuedLaunch& launch, const runtime::RecordArea& area, const Ending& ending) {
    ++ended_launches_;
    const std::optional<Error> failure =
        DeliverLaunch(launch, device_, area, ending, output_, options_.on_warning).failure;
    // The caller's callbacks are no part of the wait.
    wait_began_.reset();
    if (failure && failed_launches_++ == 0) {
      first_failure_.emplace(failure->code(),
                             fmt::format("launch {}: {}", ended_launches_, failure->what()));
    }
  }

  std::shared_ptr<vulkan::Context> context_;
  runtime::DeviceFacts device_;
  Output output_;
  QueueOptions options_;
  std::optional<Clock::time_point> wait_began_;
  uint64_t awaited_abandonments_ = 0;
  uint64_t ended_launches_ = 0;
  uint64_t failed_launches_ = 0;  ///< Since Finish last threw.
  std::optional<Error> first_failure_;
  runtime::LaunchQueue launches_;
};

Queue::Queue(const Runtime& runtime, Output output, QueueOptions options)
    : state_(std::make_unique<State>(Handles::Of(runtime), std::move(output), std::move(options))) {
}
Queue::Queue(Queue&&) noexcept = default;
Queue& Queue::operator=(Queue&&) noexcept = default;
Queue::~Queue() = default;

void Queue::Enqueue(const DeviceKernel& kernel, std::span<const DeviceArgument> arguments,
                    const Launch& launch) {
  state_->Enqueue(kernel, arguments, launch);
}

void Queue::Copy(const DeviceBuffer& from, uint64_t from_offset, const DeviceBuffer& to,
                 uint64_t to_offset, uint64_t size) {
  state_->Copy(state_->Part(from, from_offset, size), state_->Part(to, to_offset, size));
}

void Queue::Flush() { state_->Use().Flush(); }

void Queue::Finish() { state_->Finish(); }

void Queue::Write(const DeviceBuffer& buffer, std::span<const std::byte> bytes, uint64_t offset) {
  const runtime::Region part = state_->Part(buffer, offset, bytes.size());
  state_->Settle();
  part.buffer->Write(bytes, offset);
}

void Queue::Read(const DeviceBuffer& buffer, std::span<std::byte> bytes, uint64_t offset) {
  const runtime::Region part = state_->Part(buffer, offset, bytes.size());
  state_->Settle();
  part.buffer->Read(bytes, offset);
}

}  // namespace clprintf2vk
