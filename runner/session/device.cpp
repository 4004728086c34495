// The Device of clprintf2vk/run.h. A run copies the caller's buffers in, has an executor run the
// kernel once, delivers its text, and copies the buffers back if all went well.

#include <algorithm>
#include <utility>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/run.h"
#include "runner/runtime/deliver.h"
#include "runner/runtime/layer_records.h"
#include "runner/session/host_arguments.h"
#include "runner/session/local_executor.h"
#include "runner/session/recently_used.h"
#include "runner/session/stopwatch.h"
#include "runner/session/worker_executor.h"

namespace clprintf2vk {
namespace {

using runtime::Ending;
using session::Executor;
using session::HostArguments;
using session::Stopwatch;
using Layer = runtime::StreamWishes::Layer;

constexpr std::chrono::milliseconds kProgressInterval{100};

/// A program's kernel, as it is translated for one device and one set of specialization values.
struct FittedKernel {
  session::SharedModule module;
  size_t index = 0;

  const Kernel& description() const { return module->reflection().kernels[index]; }
};

/// Keeps the time for one run, and tells the caller of its progress.
class Timekeeper {
 public:
  explicit Timekeeper(const RunOptions& options) : options_(options) {}

  session::RunWatcher Watcher() {
    return {[this] { running_.emplace(); }, [this] { return Poll(); }};
  }
  bool has_started() const { return running_.has_value(); }

 private:
  std::optional<Ending> Poll() {
    if (options_.on_progress && since_progress_.Elapsed() >= kProgressInterval) {
      since_progress_.Restart();
      options_.on_progress(
          {running_ ? Progress::Stage::kRunning : Progress::Stage::kPreparing, whole_.Elapsed()});
    }
    if (!running_) return runtime::StopIfDue(options_.cancel, std::nullopt, {});
    return runtime::StopIfDue(options_.cancel, options_.timeout, running_->Elapsed());
  }

  const RunOptions& options_;
  Stopwatch whole_;
  Stopwatch since_progress_;
  std::optional<Stopwatch> running_;
};

std::vector<std::shared_ptr<HostMemory>> CopyIn(const HostArguments& arguments,
                                                HostMemory::Sharing sharing) {
  std::vector<std::shared_ptr<HostMemory>> copies;
  for (const BufferArgument& buffer : arguments.buffers()) {
    copies.push_back(std::make_shared<HostMemory>(buffer.data.size(), sharing));
    copies.back()->PrepareToWrite(copies.back()->bytes());
    std::ranges::copy(buffer.data, copies.back()->bytes().begin());
  }
  return copies;
}

void CopyBack(const session::RunMemory& memory, const HostArguments& arguments) {
  for (size_t i = 0; i < memory.buffers.size(); ++i) {
    const BufferArgument& buffer = arguments.buffers()[i];
    if (buffer.read_back) std::ranges::copy(memory.buffers[i]->bytes(), buffer.data.begin());
  }
}

}  // namespace

class Device::State {
 public:
  explicit State(DeviceOptions options) : options_(std::move(options)) {
    if (options_.isolate) ExecutorFor(true);
  }

  const Target& target() { return ExecutorFor(options_.isolate).Facts().target; }

  RunResult Run(const Program& program, std::span<const Argument> given, const Launch& launch,
                const Output& output, const RunOptions& options) {
    Timekeeper timekeeper(options);
    // The layer takes its settings from the environment, which only a worker's own may change.
    const bool isolated = options_.isolate || options.transport == Transport::kLayer;
    Executor& executor = ExecutorFor(isolated);
    const runtime::DeviceFacts& device = executor.Facts();
    const FittedKernel kernel = Fit(program, options.spec_values, device.target);
    const HostArguments arguments(kernel.description(), given);
    session::RunOrder order{.kernel = kernel.index,
                            .range = runtime::ResolveRange(kernel.description(), launch,
                                                           options.spec_values, options.on_warning),
                            .arguments = arguments.bound(),
                            .has_timeout = options.timeout.has_value()};
    for (const BufferArgument& buffer : arguments.buffers())
      order.read_back.push_back(buffer.read_back);

    const auto sharing = isolated ? HostMemory::Sharing::kShared : HostMemory::Sharing::kPrivate;
    session::RunMemory memory{.buffers = CopyIn(arguments, sharing)};
    const auto execute = [&](Layer layer) {
      order.plan =
          PlanStream(kernel.module->Code(kernel.index), order.range, output,
                     {layer, options.timeout.has_value(), options.max_record_bytes}, device);
      memory.records = std::make_shared<HostMemory>(
          runtime::RecordArea::Bytes(order.plan, order.plan.capacity), sharing);
      return executor.Execute(kernel.module, order, memory, timekeeper.Watcher());
    };
    session::RunTrace trace;
    try {
      trace = execute(LayerWish(options));
    } catch (const Error& error) {
      const bool may_be_the_layer =
          error.code() == ErrorCode::kLayerUnavailable || error.code() == ErrorCode::kDriver;
      if (!may_be_the_layer || !order.plan.options.uses_layer || timekeeper.has_started() ||
          options.transport == Transport::kLayer) {
        throw;
      }
      layer_is_unusable_ = true;
      trace = execute(Layer::kNever);
    }

    if (options.is_last) executor.StartClosing();

    Stopwatch printing;
    const runtime::LaunchContext context{*kernel.module, kernel.index,
                                         order.range,    order.plan,
                                         device,         [&] { return arguments.Describe(); }};
    const runtime::Delivery delivery = Deliver(context, {memory.records->bytes(), order.plan},
                                               trace.ending, output, options.on_warning);
    const double printing_seconds = printing.Restart();
    if (delivery.failure) throw Error(*delivery.failure);
    ThrowIfLayerObjects(trace, options.transport);
    CopyBack(memory, arguments);
    return {.device = device.name,
            .calls = delivery.calls,
            .layer_messages = trace.layer_messages,
            .setup_seconds = trace.setup_seconds,
            .compile_seconds = trace.compile_seconds,
            .kernel_seconds = trace.kernel_seconds,
            .output_seconds = trace.fetch_seconds + printing_seconds};
  }

 private:
  Executor& ExecutorFor(bool isolated) {
    std::unique_ptr<Executor>& executor = isolated ? worker_ : local_;
    if (executor) return *executor;
    const RuntimeOptions options{options_.name, options_.validate, options_.masked_features};
    if (isolated) {
      executor =
          std::make_unique<session::WorkerExecutor>(options, options_.worker, options_.open_early);
    } else {
      executor = std::make_unique<session::LocalExecutor>(options);
    }
    return *executor;
  }

  FittedKernel Fit(const Program& program, const runtime::SpecValues& values,
                   const Target& target) {
    return fitted_.Get({program.translation_, values}, [&] {
      std::optional<Program> again;
      if (program.has_original() && (!values.empty() || program.options().target != target)) {
        TranslateOptions options = program.options();
        options.target = target;
        for (const auto& [id, bits] : values) options.spec_values[id] = bits;
        again = program.Retranslate(options);
      }
      const Program& fitted = again ? *again : program;
      runtime::RequireSpecValues(fitted.translation(), values);
      return FittedKernel{std::make_shared<runtime::TranslatedModule>(fitted.translation_, values),
                          fitted.kernel_};
    });
  }

  Layer LayerWish(const RunOptions& options) const {
    if (options.transport == Transport::kLayer) return Layer::kAlways;
    // The layer delivers nothing from a kernel that hangs, as one with a timeout may well do.
    const bool may_use = options.transport == Transport::kAuto && options_.isolate &&
                         !options.timeout && !layer_is_unusable_;
    return may_use ? Layer::kWhileQuick : Layer::kNever;
  }

  void ThrowIfLayerObjects(const session::RunTrace& trace, Transport transport) const {
    if (trace.layer_fell_short && transport == Transport::kLayer) {
      throw runtime::LayerShortfall(trace.layer_errors);
    }
    if (options_.validate && !trace.layer_errors.empty()) {
      Fail(ErrorCode::kDriver, "the validation layer found errors{}", trace.layer_errors);
    }
  }

  DeviceOptions options_;
  session::RecentlyUsed<std::pair<std::shared_ptr<const Translation>, runtime::SpecValues>,
                        FittedKernel>
      fitted_;
  std::unique_ptr<Executor> local_;
  std::unique_ptr<Executor> worker_;
  bool layer_is_unusable_ = false;
};

Device::Device(DeviceOptions options) : state_(std::make_unique<State>(std::move(options))) {}
Device::Device(Device&&) noexcept = default;
Device& Device::operator=(Device&&) noexcept = default;
Device::~Device() = default;

const Target& Device::target() { return state_->target(); }

RunResult Device::Run(const Program& program, std::span<const Argument> arguments,
                      const Launch& launch, const Output& output, const RunOptions& options) {
  return state_->Run(program, arguments, launch, output, options);
}

}  // namespace clprintf2vk
