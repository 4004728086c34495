#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "runner/hosted/event.h"
#include "runner/hosted/link.h"
#include "runner/hosted/module.h"
#include "runner/runtime/launch_queue.h"
#include "runner/runtime/layer_records.h"

namespace clprintf2vk::hosted {

/// A queue whose launches follow the settings: it numbers and captures them, and writes their text
/// and their failures. Use it from one thread at a time.
class Launcher {
 public:
  Launcher(const Settings& settings, const std::shared_ptr<vulkan::Context>& context);

  runtime::LaunchQueue& queue() { return queue_; }
  Link& link() { return link_; }

  /// `outcome` gets the launch's failure. `on_compiled` is called if it needed a new pipeline.
  /// It waits for a kernel that gained loops, which may have to run again without them.
  void Enqueue(const ModuleKernel& kernel, std::span<const DeviceArgument> arguments,
               const Launch& range, std::shared_ptr<Outcome> outcome,
               const std::function<void()>& on_compiled);

  /// Text is gathered from several launches, until this is called.
  void WriteText();

  /// The queue breaks down if its work takes longer.
  void DrainWithin(runtime::Seconds timeout);

  /// From here on the exit handlers of a CPU driver's compiler may have run, so a launch that needs
  /// it is refused, and so is every launch after that one.
  void NoteExit() { is_exiting_ = true; }
  bool is_exiting() const { return is_exiting_; }

 private:
  struct Pending {
    uint64_t number = 0;
    bool is_named = false;
    std::shared_ptr<Outcome> outcome;
    bool is_trial = false;  ///< If it hits the loop limit, nothing of it is delivered.
  };

  runtime::StreamPlan Plan(const runtime::QueuedLaunch& launch, bool is_named) const;
  bool RunsAlone(bool is_named) const;
  /// Plans and compiles.
  void Prepare(runtime::QueuedLaunch& launch, bool is_named,
               const std::function<void()>& on_compiled);
  void Start(runtime::QueuedLaunch launch, Pending pending);
  /// Runs a launch to its end. If it hits the loop limit, undoes it and returns false.
  bool Try(runtime::QueuedLaunch launch, Pending pending);
  /// Returns whether it made a pipeline.
  bool Compile(runtime::QueuedLaunch& launch, bool is_named);
  void RequireUsablePipelines() const;
  void CaptureLaunch(const runtime::QueuedLaunch& launch, uint64_t number,
                     const ModuleKernel& kernel);
  void StartTimeout(runtime::Seconds timeout);
  void OnEnd(const runtime::QueuedLaunch& launch, const runtime::RecordArea& area,
             const runtime::Ending& ending);
  void GatherText(std::string_view text);
  void Warn(std::string_view warning);
  void ReportFailure(uint64_t number, const Error& failure);

  const Settings& settings_;
  Board& board_ = SharedBoard();
  runtime::DeviceFacts device_;
  Output plain_output_;
  Output named_output_;
  WarningCallback on_warning_;
  Link link_;
  std::deque<Pending> pending_;
  std::optional<runtime::LayerRecords> layer_records_;
  std::map<size_t, uint64_t> repeats_;  ///< By the hash of a failure's text.
  bool trial_failed_ = false;
  bool missed_a_capture_ = false;
  bool is_exiting_ = false;
  bool has_unusable_pipeline_ = false;
  std::optional<runtime::Seconds> timeout_;
  std::chrono::steady_clock::time_point wait_began_;
  runtime::LaunchQueue queue_;
};

}  // namespace clprintf2vk::hosted
