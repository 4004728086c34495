#include "runner/hosted/session.h"

#include <pthread.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "clprintf2vk/fail.h"
#include "runner/hosted/launcher.h"
#include "runner/hosted/process_end.h"
#include "runner/hosted/timed.h"
#include "runner/hosted/timeline.h"
#include "runner/platform/background_thread.h"
#include "runner/runtime/handles.h"
#include "runner/runtime/transfers.h"

namespace clprintf2vk::hosted {
namespace {

using runtime::Handles;

/// How long commands wait for others to share their submission.
constexpr std::chrono::milliseconds kBatchTime{2};
/// How long the program's end waits for kernels that it left running, and before that for the
/// queue.
constexpr std::chrono::seconds kExitPatience{10};
constexpr std::chrono::milliseconds kQueuePatience{500};

/// The forks between the first process and this one.
std::atomic<unsigned> forks = 0;
std::atomic<Session*> current_session = nullptr;

Runtime Open(const Settings& settings) {
  const Timed opening(SharedBoard().setup_nanoseconds, settings.stats);
  return Handles::Wrap(vulkan::OpenContext(
      settings.runtime, {.printf = settings.uses_layer, .validation = settings.runtime.validate}));
}

}  // namespace

class Session::State {
 public:
  State() {
    StartBackgroundThread([this] { FlushInBackground(); });
  }

  const Settings& settings() const { return settings_; }
  const Runtime& runtime() const { return runtime_; }
  Journal& journal() { return launcher_.link().journal(); }
  void BeforeLastWait(void (*release)()) { release_held_ = release; }

  runtime::Region RegionOf(const DeviceBuffer& buffer, const BoxPlace& place,
                           const Box& box) const {
    return {*Handles::Of(runtime_), Handles::Of(buffer), place, box};
  }

  /// Runs `add`, which gives the queue a command whose event is `outcome`.
  Event Add(const auto& add, std::shared_ptr<Outcome> outcome = std::make_shared<Outcome>()) {
    return Use([&] {
      RequireWorking();
      add(launcher_.queue());
      return timeline_.Add(std::move(outcome));
    });
  }

  Event Enqueue(const ModuleKernel& kernel, std::span<const DeviceArgument> arguments,
                const Launch& range) {
    const auto outcome = std::make_shared<Outcome>();
    const auto add = [&](runtime::LaunchQueue&) {
      launcher_.Enqueue(kernel, arguments, range, outcome, [&] {
        timeline_.MoveStart();
        // Our handler must run before those that the driver's compiler has just registered.
        FinishBeforeNewExitHandlers();
      });
      // A destructor's launch may be the last thing that the program does.
      if (launcher_.is_exiting()) launcher_.DrainWithin(kExitPatience);
    };
    return Add(add, outcome);
  }

  Event Mark() {
    return Use([&] { return timeline_.Add(); });
  }
  Event MarkTime(bool is_start) {
    return Use([&] { return timeline_.AddTimed(is_start); });
  }

  void Flush() {
    Use([&] { launcher_.queue().Flush(); });
  }

  /// Ends what has run, and returns what is running.
  std::shared_ptr<vulkan::Submission> Poll() {
    return Use([&] {
      runtime::LaunchQueue& queue = launcher_.queue();
      if (queue.Oldest()) queue.Poll();
      queue.Flush();
      if (queue.IsEmpty()) queue.Poll();
      return queue.Oldest();
    });
  }

  /// Another thread may hold the queue for as long as a kernel runs, and then ends events itself.
  bool IsInUse() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    return !lock && forks == forks_at_start_;
  }

  void Wait(const Event& event) {
    while (!event->has_ended) {
      const std::shared_ptr<vulkan::Submission> running = Poll();
      try {
        if (running && !event->has_ended) running->WaitFor(runtime::kPollInterval);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the queue meets it too.
      }
    }
  }

  static void MakeLastWait() {
    State& state = *current_session.load()->state_;
    if (const auto release = state.release_held_.load()) release();
    // Another thread may hold the queue while a kernel runs, or may have crashed with it.
    std::unique_lock lock(state.mutex_, std::defer_lock);
    const auto deadline = std::chrono::steady_clock::now() + kQueuePatience;
    while (!lock.try_lock()) {
      if (std::chrono::steady_clock::now() > deadline) return;
      std::this_thread::sleep_for(kBatchTime);
    }
    state.launcher_.NoteExit();
    try {
      state.launcher_.DrainWithin(kExitPatience);
      state.Settle();
    } catch (const std::exception& error) {
      ReportError(error.what());
    }
  }

  static void ForgetInChild() {
    const Session* parents = current_session.exchange(nullptr);
    if (parents == nullptr) return;
    ++forks;
    parents->state_->launcher_.link().Drop();
  }

 private:
  /// Runs `action` with the queue to itself.
  template <typename Action>
  std::invoke_result_t<Action> Use(const Action& action) {
    if (forks != forks_at_start_) {
      Fail(ErrorCode::kUnsupported,
           "the device was opened before this process was forked, and cannot be used here");
    }
    const std::lock_guard lock(mutex_);
    if constexpr (std::is_void_v<std::invoke_result_t<Action>>) {
      action();
      Settle();
    } else {
      auto result = action();
      Settle();
      return result;
    }
  }

  void RequireWorking() const {
    if (breakdown_) throw Error(*breakdown_);
  }

  /// Passes on what the queue has done.
  void Settle() {
    runtime::LaunchQueue& queue = launcher_.queue();
    if (queue.breakdown() && !breakdown_) {
      queue.Drain();
      breakdown_.emplace(CodeOf(*queue.breakdown()),
                         "the device can no longer be used, because its work never ended");
    }
    launcher_.WriteText();
    if (settings_.runtime.validate) {
      const std::string errors = queue.context()->instance().inbox().TakeErrors();
      if (!errors.empty()) ReportError("the validation layer found errors" + errors);
    }
    if (breakdown_) return timeline_.EndAll(*breakdown_);
    timeline_.EndPassed();
    if (queue.HasUnsent() && std::exchange(flusher_sleeps_, false)) has_unsent_.notify_one();
  }

  /// It writes no text, whose place among the program's own then depends on no clock.
  void FlushInBackground() {
    runtime::LaunchQueue& queue = launcher_.queue();
    for (uint64_t submissions = 0;;) {
      std::this_thread::sleep_for(kBatchTime);
      std::unique_lock lock(mutex_, std::try_to_lock);
      if (!lock) continue;
      const uint64_t before = std::exchange(submissions, queue.End().submissions);
      // A program that fills batches by itself needs no help.
      if (submissions != before) continue;
      try {
        queue.Flush();
      } catch (const Error& error) {
        ReportError(error.what());
      }
      flusher_sleeps_ = true;
      has_unsent_.wait(lock, [&] { return !flusher_sleeps_; });
    }
  }

  const unsigned forks_at_start_ = forks;
  const Settings settings_ = SettingsFromEnvironment();
  const Runtime runtime_ = Open(settings_);
  std::mutex mutex_;
  Launcher launcher_{settings_, Handles::Of(runtime_)};
  Timeline timeline_{launcher_.queue()};
  std::optional<Error> breakdown_;
  std::condition_variable has_unsent_;
  bool flusher_sleeps_ = false;
  std::atomic<void (*)()> release_held_ = nullptr;
};

Session::Session() {
  const SignalsBlocked blocked;
  state_ = std::make_unique<State>();
}

Session::~Session() = default;

Session& Session::Get() {
  if (Session* session = current_session) return *session;
  static std::mutex opening;
  const std::lock_guard lock(opening);
  if (Session* session = current_session) return *session;
  // It is never destroyed: the program's own destructors may still use it.
  auto* const session = new Session;
  pthread_atfork(nullptr, nullptr, State::ForgetInChild);
  current_session = session;
  FinishBeforeProcessEnds(State::MakeLastWait, session->state_->journal());
  return *session;
}

bool Session::WasOpenInParent() { return forks != 0; }

const Settings& Session::settings() const { return state_->settings(); }

const Runtime& Session::runtime() const { return state_->runtime(); }

bool Session::has_checks() const {
  return settings().checks != Checks::kNone || !settings().entries.empty();
}

Event Session::Enqueue(const ModuleKernel& kernel, std::span<const DeviceArgument> arguments,
                       const Launch& launch) {
  return state_->Enqueue(kernel, arguments, launch);
}

Event Session::Fill(const DeviceBuffer& buffer, uint64_t offset, uint64_t size,
                    std::span<const std::byte> pattern) {
  const runtime::Region region = state_->RegionOf(buffer, {offset}, {size});
  return state_->Add([&](runtime::LaunchQueue& queue) { runtime::Fill(queue, region, pattern); });
}

Event Session::Copy(const DeviceBuffer& from, const BoxPlace& from_place, const DeviceBuffer& to,
                    const BoxPlace& to_place, const Box& box) {
  const runtime::Region source = state_->RegionOf(from, from_place, box);
  const runtime::Region target = state_->RegionOf(to, to_place, box);
  return state_->Add([&](runtime::LaunchQueue& queue) { runtime::Copy(queue, source, target); });
}

Event Session::Write(const void* from, const BoxPlace& from_place, const DeviceBuffer& to,
                     const BoxPlace& to_place, const Box& box) {
  const runtime::Region target = state_->RegionOf(to, to_place, box);
  return state_->Add([&](runtime::LaunchQueue& queue) {
    runtime::Write(queue, static_cast<const std::byte*>(from), from_place, target);
  });
}

void Session::Read(const DeviceBuffer& from, const BoxPlace& from_place, void* to,
                   const BoxPlace& to_place, const Box& box) {
  const runtime::Region source = state_->RegionOf(from, from_place, box);
  // Other threads can use the queue during this wait, but on a GPU it would cost a round trip.
  if (!from.mapped().empty()) Finish();
  const Event read = state_->Add([&](runtime::LaunchQueue& queue) {
    runtime::Read(queue, source, static_cast<std::byte*>(to), to_place);
  });
  if (read->failure) throw Error(*read->failure);
}

Event Session::Mark() { return state_->Mark(); }

Event Session::MarkTime() { return state_->MarkTime(false); }

Event Session::MarkStart() { return state_->MarkTime(true); }

void Session::Flush() { state_->Flush(); }

bool Session::HasEnded(const Event& event) {
  if (!event->has_ended && !state_->IsInUse()) state_->Poll();
  return event->has_ended;
}

void Session::Wait(const Event& event) { state_->Wait(event); }

void Session::SetHeldLaunches(uint64_t count) { state_->journal().held_back = count; }

void Session::BeforeLastWait(void (*release)()) { state_->BeforeLastWait(release); }

}  // namespace clprintf2vk::hosted
