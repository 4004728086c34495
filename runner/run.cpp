#include "clprintf2vk/run.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <utility>

#include "clprintf2vk/decoder.h"
#include "clprintf2vk/fail.h"
#include "clprintf2vk/faults.h"
#include "runner/child_process.h"
#include "runner/executor.h"
#include "translator/transport/keep_entry_point.h"

namespace clprintf2vk {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Outcome = Report::Outcome;
using transport::LoopProbe;
using transport::Route;
using transport::StreamCounters;

constexpr std::chrono::milliseconds kProgressInterval{100};
constexpr Seconds kRecheckTime{5};
constexpr int kRecheckSlowdown = 10;

constexpr std::string_view kLoopLimitNotes =
    "\n  note: this version of lavapipe silently ends every loop once a work-item has run 65,535 "
    "iterations, so results and output from after that point are withheld"
    "\n  note: run on a GPU or a newer Mesa (26.2 has no limit), or give each work-item less to do";

/// A kernel cut down to what the transports need.
struct Subject {
  explicit Subject(const Program& source)
      : program(source),
        module(KeepEntryPoint(source.translation().module, source.kernel())),
        shape(transport::MeasureKernel(module)) {}

  const Program& program;
  spirv::Words module;
  transport::KernelShape shape;
};

/// An attempt that has ended.
struct Attempt {
  const Subject* subject = nullptr;
  transport::StreamOptions stream;
  std::shared_ptr<Exchange> exchange;
  std::unique_ptr<ChildProcess> child;

  Outcome outcome() const { return exchange->report().outcome; }
  bool HitLoopLimit() const {
    return (exchange->counters().flags & StreamCounters::kLoopLimitHit) != 0;
  }
  bool LostRecords() const {
    const StreamCounters& counters = exchange->counters();
    return counters.lost_words != 0 || counters.cursor > exchange->report().capacity ||
           (counters.flags & StreamCounters::kLostCountsWrapped) != 0;
  }
};

/// One call of Device::Run: as many attempts as it takes, then the output of the best one.
class Session {
 public:
  Session(const DeviceOptions& device, Executor& executor, const Program& program,
          std::span<const Argument> arguments, const Launch& launch, const Output& output,
          const RunOptions& options)
      : device_(device),
        executor_(executor),
        given_(arguments),
        output_(output),
        options_(options),
        subject_(&subjects_.emplace_back(program)) {
    FreezeSpecValues();
    range_ = ResolveRange(subject_->program.kernel(), launch, options);
    ResolveFilter();
  }

  RunResult Run() {
    Attempt attempt = RunWithRoom(options_.transport, LoopProbe::kNone);
    if (attempt.outcome() == Outcome::kFaulted) ExplainCrash(std::move(attempt));
    if (attempt.outcome() == Outcome::kFinished && attempt.HitLoopLimit()) {
      attempt = {};
      attempt = RunWithRoom(options_.transport, LoopProbe::kAtEveryRecord);
    }
    const Clock::time_point printing = Clock::now();
    const DecodeSummary summary = Deliver(attempt);
    const double printing_seconds = SecondsSince(printing);
    ThrowIfUnsound(attempt, summary);

    const BoundArguments arguments = Bind();
    for (size_t i = 0; i < arguments.buffers.size(); ++i) {
      if (!arguments.buffers[i].read_back) continue;
      std::ranges::copy(attempt.exchange->buffers[i].bytes(), arguments.buffers[i].data.begin());
    }
    const Report& report = attempt.exchange->report();
    return {.device = report.device.Get(),
            .calls = summary.calls,
            .layer_messages = report.layer_messages,
            .attempts = attempts_,
            .setup_seconds = report.setup_seconds,
            .compile_seconds = report.compile_seconds,
            .kernel_seconds = report.kernel_seconds,
            .output_seconds = report.fetch_seconds + printing_seconds};
  }

 private:
  const Program& program() const { return subject_->program; }
  const std::string& name() const { return program().kernel().name; }
  BoundArguments Bind() const { return BindArguments(program().kernel(), given_); }
  std::string Describe(std::span<const FaultRecord> faults) const {
    const BoundArguments bound = Bind();
    LaunchObjects objects{.local_sizes = bound.local_sizes};
    for (const auto& buffer : bound.buffers)
      objects.buffers.push_back({buffer.name, buffer.data.size()});
    return DescribeFaults(program().translation().reflection, program().kernel(), objects, faults);
  }
  bool Cancelled() const { return options_.cancel != nullptr && *options_.cancel; }

  void Retranslate(const std::function<void(TranslateOptions&)>& change) {
    TranslateOptions translation = program().options();
    change(translation);
    subject_ = &subjects_.emplace_back(programs_.emplace_back(program().Retranslate(translation)));
  }

  void ResolveFilter() {
    if (!output_.only) return;
    for (size_t i = 0; i < only_.size(); ++i) {
      only_[i] = (*output_.only)[i] - range_.offset[i];
      if (only_[i] >= range_.global[i]) {
        Fail(ErrorCode::kSystem,
             "work-item {} is outside the range, which has size {} and offset {}",
             ToText(*output_.only), ToText(range_.global), ToText(range_.offset));
      }
    }
  }

  /// A constant that sizes an array or initializes a variable can change only in translation.
  void FreezeSpecValues() {
    const std::vector<SpecConstant>& constants = program().translation().reflection.spec_constants;
    bool stale = false;
    for (const auto& [id, bits] : options_.spec_values) {
      const auto constant = std::ranges::find(constants, id, &SpecConstant::id);
      if (constant == constants.end())
        Fail(ErrorCode::kSystem, "the module has no specialization constant {}", id);
      // Any of a shader's constants may decide its group size or the size of its shared memory.
      stale |= program().kernel().is_shader && program().has_original();
      if (!constant->frozen || constant->value == bits) continue;
      if (!program().has_original()) {
        Fail(ErrorCode::kSystem,
             "specialization constant {} was fixed when the module was translated\n"
             "  note: run the original module",
             id);
      }
      stale = true;
    }
    if (stale)
      Retranslate([&](auto& translation) { translation.spec_values = options_.spec_values; });
  }

  StreamDemand Demand(Transport transport) const {
    const bool checked = program().translation().reflection.checked;
    const bool work_items = checked || output_.sort || output_.tag || output_.json ||
                            static_cast<bool>(output_.on_message);
    if ((work_items || output_.only) &&
        std::ranges::max(range_.global) - 1 > std::numeric_limits<uint32_t>::max()) {
      Fail(ErrorCode::kSystem,
           "output cannot be told apart by work-item in a range with a side above 2^32");
    }
    return {.transport = transport,
            .shape = subject_->shape,
            .module_bytes = subject_->module.size() * sizeof(uint32_t),
            .items = Volume(range_.global),
            .work_items = work_items,
            .filter = output_.only.has_value(),
            .may_not_finish = checked || options_.timeout.has_value(),
            .max_bytes = options_.max_record_bytes};
  }

  StopPoll Watch(const Report& report) {
    return [this, &report, started = std::optional<Clock::time_point>()]() mutable {
      const Clock::time_point now = Clock::now();
      if (report.started && !started) started = now;
      if (options_.on_progress && now - last_progress_ >= kProgressInterval) {
        last_progress_ = now;
        options_.on_progress(
            {started ? Progress::Stage::kRunning : Progress::Stage::kPreparing, now - began_});
      }
      return Cancelled() || (started && timeout_ && now - *started >= *timeout_);
    };
  }

  Attempt RunOnce(const StreamPlan& plan) {
    ++attempts_;
    const BoundArguments arguments = Bind();
    const Job job{program(),
                  subject_->module,
                  arguments,
                  range_,
                  options_.spec_values,
                  subject_->shape.has_loops,
                  plan,
                  only_};
    Attempt attempt{subject_, plan.options, std::make_shared<Exchange>(job, device_.isolate)};
    const StopPoll should_stop = Watch(attempt.exchange->report());
    if (device_.isolate) {
      attempt.child = std::make_unique<ChildProcess>(device_, job, attempt.exchange);
      attempt.child->Wait(should_stop);
    } else {
      executor_.Execute(job, attempt.exchange, should_stop);
    }
    return attempt;
  }

  /// Each attempt starts from the caller's arguments, and none but the last is printed.
  Attempt RunWithRoom(Transport transport, LoopProbe probe) {
    StreamDemand demand = Demand(transport);
    while (true) {
      StreamPlan plan = PlanStream(demand);
      plan.options.probe = probe;
      Attempt attempt = RunOnce(plan);
      const Report& report = attempt.exchange->report();
      if (attempt.outcome() == Outcome::kNeedsWideTypes) {
        Retranslate([](auto& translation) { translation.narrow_types = false; });
        demand = Demand(transport);
        continue;
      }
      if (attempt.outcome() == Outcome::kFailed) {
        if (plan.options.route != Route::kBoth || device_.validate || report.started) {
          throw Error(report.message.Get());
        }
        // The layer may be to blame, and if it is not, the same error comes again.
        demand.transport = Transport::kDirect;
        continue;
      }
      if (attempt.outcome() != Outcome::kFinished || !attempt.LostRecords() ||
          report.capacity >= CapacityLimit(demand)) {
        return attempt;
      }
      const StreamCounters& counters = attempt.exchange->counters();
      const bool wrapped = (counters.flags & StreamCounters::kLostCountsWrapped) != 0;
      demand.counted_calls = counters.lost_calls;
      demand.counted_words =
          wrapped ? CapacityLimit(demand) : uint64_t{report.capacity} + counters.lost_words;
    }
  }

  /// A checked run does not crash, so it prints more and can name the access.
  [[noreturn]] void ExplainCrash(Attempt crashed) {
    const std::string cause = crashed.exchange->report().message.Get();
    const bool checked = program().translation().reflection.checked;
    const bool can_check = program().has_original() && !program().kernel().is_shader && !checked;
    if (can_check) {
      // Work-items that wait for one that has stopped would make the checked run hang.
      const Seconds patience = kRecheckTime + kRecheckSlowdown * (Clock::now() - began_);
      timeout_ = std::min(timeout_.value_or(patience), patience);
      Attempt again;
      try {
        Retranslate([](auto& translation) { translation.check_bounds = true; });
        again = RunWithRoom(Transport::kDirect, LoopProbe::kAtEveryRecord);
      } catch (const Error& error) {
        if (options_.on_warning) {
          options_.on_warning(fmt::format("could not run again with checks: {}", error.what()));
        }
      }
      if (again.exchange && !Decoder(again).Summarize(Records(again)).faults.empty()) {
        Fail(ErrorCode::kSystem,
             "kernel '{}' faulted ({}), so it was run again with memory checks\n  {}", name(),
             cause, Describe(Deliver(again).faults));
      }
      subject_ = crashed.subject;
    }
    if (crashed.stream.route == Route::kLayer && !crashed.stream.Stores()) {
      crashed = RunWithRoom(Transport::kDirect, LoopProbe::kNone);
    }
    Deliver(crashed);
    Fail(ErrorCode::kSystem,
         "kernel '{}' faulted ({})\n  note: the output is what it printed before that{}", name(),
         cause,
         program().has_original() || program().kernel().is_shader
             ? ""
             : "\n  note: run the original module to have the bad access named");
  }

  static RecordDecoder Decoder(const Attempt& attempt) {
    return {attempt.subject->program.translation().reflection.sites, attempt.stream.work_items};
  }

  std::span<const uint32_t> Records(const Attempt& attempt) {
    const std::span<const uint32_t> records = attempt.exchange->records();
    if (attempt.outcome() != Outcome::kStopped || attempt.child) return records;
    // The abandoned kernel may still be writing.
    snapshot_.assign(records.begin(), records.end());
    return snapshot_;
  }

  DecodeSummary Deliver(const Attempt& attempt) {
    const DecodeOptions decoding{.sort = output_.sort,
                                 .global_offset = range_.offset,
                                 .style = output_.json  ? TextStyle::kJson
                                          : output_.tag ? TextStyle::kTagged
                                                        : TextStyle::kPlain};
    // A request that stopped the kernel must not also stop its output.
    const bool heed_cancel = !Cancelled();
    const auto unless_cancelled = [&](const auto& callback) {
      return [&](const auto& item) {
        if (heed_cancel && Cancelled()) Fail(ErrorCode::kCancelled, "interrupted while printing");
        callback(item);
      };
    };
    const RecordDecoder decoder = Decoder(attempt);
    const std::span<const uint32_t> records = Records(attempt);
    if (output_.on_message) {
      return decoder.ForEachMessage(records, decoding, unless_cancelled(output_.on_message));
    }
    if (output_.on_text)
      return decoder.WriteText(records, decoding, unless_cancelled(output_.on_text));
    return decoder.Summarize(records, decoding);
  }

  std::string DescribeStop(const Attempt& attempt) const {
    std::string text =
        Cancelled() || !options_.timeout
            ? fmt::format("kernel '{}' was interrupted", name())
            : fmt::format("kernel '{}' timed out after {} s", name(), options_.timeout->count());
    if (attempt.stream.route == Route::kLayer && !attempt.stream.Stores()) {
      text +=
          "\n  note: the layer delivers nothing until a kernel ends; the default transport shows a "
          "hung kernel's output";
    } else if (attempt.LostRecords()) {
      text += "\n  note: it had filled the room for output, so its last calls are missing";
    }
    return text;
  }

  std::string DescribeLoss(const Attempt& attempt, uint64_t printed) const {
    const StreamCounters& counters = attempt.exchange->counters();
    const bool wrapped = (counters.flags & StreamCounters::kLostCountsWrapped) != 0;
    return fmt::format(
        "kernel '{}' printed more than the limit of {} bytes of records: {} calls are shown, and "
        "{}{} more are not\n"
        "  note: print from one work-item with --only, or run a smaller range{}",
        name(), attempt.exchange->report().capacity * sizeof(uint32_t), printed,
        wrapped ? "at least " : "", counters.lost_calls,
        attempt.stream.route == Route::kLayer ? "\n  note: the default transport has more room"
                                              : "");
  }

  void ThrowIfUnsound(const Attempt& attempt, const DecodeSummary& summary) const {
    std::vector<std::string> problems;
    if (!summary.faults.empty()) problems.push_back(Describe(summary.faults));
    if (attempt.outcome() == Outcome::kStopped) {
      problems.push_back(DescribeStop(attempt));
    } else if (attempt.outcome() != Outcome::kFinished) {
      problems.push_back(fmt::format("kernel '{}' faulted ({})", name(),
                                     attempt.exchange->report().message.Get()));
    } else if (attempt.HitLoopLimit()) {
      problems.push_back(fmt::format("kernel '{}' hit the loop limit of {}{}", name(),
                                     attempt.exchange->report().device.Get(), kLoopLimitNotes));
    } else if (attempt.LostRecords()) {
      problems.push_back(DescribeLoss(attempt, summary.calls));
    } else if (summary.damaged_words != 0) {
      problems.push_back(fmt::format(
          "kernel '{}' overwrote some of its own output\n  note: --check finds the bad access",
          name()));
    }
    if (problems.empty()) return;
    throw Error(problems.size() == 1 ? problems[0] : problems[0] + "\n  " + problems[1]);
  }

  const DeviceOptions& device_;
  Executor& executor_;
  std::span<const Argument> given_;
  const Output& output_;
  const RunOptions& options_;
  std::optional<Seconds> timeout_ = options_.timeout;
  Range range_;
  Extent only_{};
  std::deque<Program> programs_;
  std::deque<Subject> subjects_;
  const Subject* subject_;
  std::vector<uint32_t> snapshot_;
  uint32_t attempts_ = 0;
  Clock::time_point began_ = Clock::now();
  Clock::time_point last_progress_ = began_;
};

}  // namespace

struct Device::State {
  DeviceOptions options;
  Executor executor{options};
};

Device::Device(DeviceOptions options)
    : state_(std::make_unique<State>(State{std::move(options)})) {}
Device::Device(Device&&) noexcept = default;
Device& Device::operator=(Device&&) noexcept = default;
Device::~Device() = default;

RunResult Device::Run(const Program& program, std::span<const Argument> arguments,
                      const Launch& launch, const Output& output, const RunOptions& options) {
  return Session(state_->options, state_->executor, program, arguments, launch, output, options)
      .Run();
}

}  // namespace clprintf2vk
