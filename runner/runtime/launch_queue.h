#pragma once

#include <deque>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <vector>

#include "runner/runtime/ending.h"
#include "runner/runtime/output_stream.h"
#include "runner/runtime/resident_kernel.h"
#include "runner/runtime/shadow_memory.h"
#include "runner/vulkan/submission.h"

namespace clprintf2vk::runtime {

struct QueuedLaunch {
  std::shared_ptr<ResidentKernel> kernel;
  Range range;
  BoundArguments arguments;
  std::vector<SharedBuffer> buffers;  ///< By their numbers in `arguments`.
  StreamPlan plan;
  std::shared_ptr<HostMemory> destination{};  ///< As for OutputStream::Reserve.

  // Set by Compile and by the queue.
  CompiledLaunch compiled{};
  ObjectList objects{};
  std::optional<LaunchShadow> shadow{};
  OutputStream::Slot slot{};
  uint64_t submissions_to_end = 0;  ///< It has ended once this many have.

  void Compile() { compiled = kernel->Compile(range, arguments, buffers, plan.options); }
};

/// Batches launches and copies into submissions, and waits for them. It knows nothing of text: the
/// records of each launch go to its owner as they are.
class LaunchQueue {
 public:
  /// Called for each launch, in order, once the wait for it is over.
  using EndCallback = std::function<void(const QueuedLaunch&, const RecordArea&, const Ending&)>;

  /// For an owner that lets another process finish its work.
  struct Witness {
    OutputStream::Sources sources;
    std::function<void()> before_submission;
  };

  LaunchQueue(const std::shared_ptr<vulkan::Context>& context, StopPoll should_stop,
              EndCallback on_end, Witness witness = {});
  LaunchQueue(const LaunchQueue&) = delete;
  LaunchQueue& operator=(const LaunchQueue&) = delete;
  /// Leaves any work that is in flight running, with all that it uses.
  ~LaunchQueue();

  const std::shared_ptr<vulkan::Context>& context() const { return work_->context; }
  bool HasUnsent() const { return recording_ != nullptr; }
  bool IsEmpty() const { return !recording_ && work_->in_flight.empty(); }

  /// Has a driver that generates code at a pipeline's first dispatch do that now. Needs IsEmpty.
  void Warm(const QueuedLaunch& launch);

  // These wait only if they need room.
  /// `launch` must be compiled. `on_start` is called once it has its memory.
  void Enqueue(QueuedLaunch launch, const std::function<void(const QueuedLaunch&)>& on_start = {});
  /// Adds other commands, and keeps the buffers that they use.
  void Transfer(std::initializer_list<SharedBuffer> used,
                const std::function<void(VkCommandBuffer)>& record);
  /// Mapped memory for the next Transfer, of at most kMaxStagedBytes. It keeps its bytes until
  /// the call after the next Drain.
  Slice Stage(uint64_t size);
  static constexpr uint64_t kMaxStagedBytes = 256 << 10;

  /// A place between two commands.
  struct Position {
    uint64_t submissions = 0;
    uint64_t launches = 0;
  };
  Position End() const;
  /// Whether all before it has run, and each launch among that has been ended.
  bool HasPassed(Position position) const {
    return position.submissions <= ended_submissions_ && position.launches <= ended_launches_;
  }

  void Flush();
  /// Ends the launches that have run, without waiting for any other.
  void Poll();
  /// What Poll is waiting for, or null. Any thread may wait for it while another uses the queue.
  std::shared_ptr<vulkan::Submission> Oldest() const {
    return work_->in_flight.empty() ? nullptr : work_->in_flight.front();
  }
  /// Waits for everything.
  void Wait();
  /// Likewise, and ends each launch.
  void Drain();
  /// Drains, and also waits for all that other queues have given the device.
  void DrainDevice() {
    Record([](VkCommandBuffer) {});
    Drain();
  }

  /// Set once a wait has been stopped or the device lost. The queue then does nothing more.
  const std::optional<Ending>& breakdown() const { return breakdown_; }

 private:
  /// All that the device may be using.
  struct Work {
    Work(const std::shared_ptr<vulkan::Context>& device, const OutputStream::Sources& sources);

    std::shared_ptr<vulkan::Context> context;
    OutputStream stream;
    Arena scratch;
    Arena staged;
    std::deque<QueuedLaunch> launches;
    std::vector<SharedBuffer> transferred;
    std::deque<std::shared_ptr<vulkan::Submission>> in_flight;
  };

  void Record(const std::function<void(VkCommandBuffer)>& record);
  void WaitUntilInFlight(size_t most);
  void RetireOldest();
  bool CanEndFirstLaunch() const;
  /// Runs `action`, and turns the loss of the device into a breakdown.
  void Guarded(const std::function<void()>& action);
  void EndFirstLaunch();
  void EndLaunchesAfterBreakdown();

  StopPoll should_stop_;
  EndCallback on_end_;
  std::function<void()> before_submission_;
  std::shared_ptr<Work> work_;
  std::shared_ptr<vulkan::Submission> recording_;
  SharedBuffer spare_shadow_;
  size_t recorded_ = 0;
  uint64_t ended_submissions_ = 0;
  uint64_t ended_launches_ = 0;
  std::vector<std::shared_ptr<vulkan::Submission>> idle_;
  std::optional<Ending> breakdown_;
  // After a breakdown the launches stay, since the device may still be using them.
  size_t ended_ = 0;
  bool breakdown_was_reported_ = false;
};

}  // namespace clprintf2vk::runtime
