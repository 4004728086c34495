#include "runner/session/local_executor.h"

#include <optional>
#include <utility>

#include "runner/runtime/launch_queue.h"
#include "runner/runtime/layer_records.h"
#include "runner/session/recently_used.h"
#include "runner/session/stopwatch.h"

namespace clprintf2vk::session {

using runtime::Ending;
using runtime::QueuedLaunch;
using runtime::RecordArea;
using runtime::ResidentKernel;

/// An open device, with its queue and the kernels that it has lately run.
class LocalExecutor::Station {
 public:
  explicit Station(const std::shared_ptr<vulkan::Context>& context)
      : context_(context),
        queue_(
            context, [this] { return watcher_->should_stop(); },
            std::bind_front(&Station::OnEnd, this)) {}

  bool is_broken() const { return is_running_ || queue_.breakdown(); }

  RunTrace Execute(const SharedModule& module, const RunOrder& order, const RunMemory& memory,
                   const RunWatcher& watcher) {
    trace_ = {};
    stopwatch_ = {};
    watcher_ = &watcher;
    QueuedLaunch launch{.kernel = FreshKernel(module, order.kernel),
                        .range = order.range,
                        .arguments = order.arguments,
                        .buffers = Upload(memory.buffers),
                        .plan = order.plan,
                        .destination = memory.records};
    const std::vector<runtime::SharedBuffer> buffers = launch.buffers;
    trace_.setup_seconds = stopwatch_.Restart();
    launch.Compile();
    // Generating code must not count as the kernel's time, nor against a timeout. The layer
    // prepares its whole buffer even for an empty dispatch, which only the timeout is worth.
    if (!order.plan.options.uses_layer || order.has_timeout) queue_.Warm(launch);
    trace_.compile_seconds = stopwatch_.Restart();

    vulkan::LayerInbox& inbox = context_->instance().inbox();
    if (order.plan.options.uses_layer) layer_records_.emplace(inbox, order.plan);
    is_running_ = true;
    queue_.Enqueue(std::move(launch), [&](const QueuedLaunch&) {
      trace_.setup_seconds += stopwatch_.Restart();
      watcher.on_start();
    });
    queue_.Wait();
    trace_.kernel_seconds = stopwatch_.Restart();
    queue_.Drain();
    is_running_ = false;
    trace_.fetch_seconds = stopwatch_.Restart();
    if (is_broken()) return trace_;

    for (size_t i = 0; i < buffers.size() && !shares_memory(); ++i) {
      if (order.read_back[i]) buffers[i]->Read(memory.buffers[i]->bytes());
    }
    trace_.layer_errors = inbox.TakeErrors();
    return trace_;
  }

 private:
  bool shares_memory() const { return context_->physical().shares_host_memory(); }

  std::shared_ptr<ResidentKernel> FreshKernel(const SharedModule& module, size_t index) {
    bool is_new = false;
    std::shared_ptr<ResidentKernel> kernel = kernels_.Get({module, index}, [&] {
      is_new = true;
      return std::make_shared<ResidentKernel>(
          std::make_shared<runtime::ResidentModule>(context_, module), index);
    });
    if (!is_new) kernel->module().Reset();
    return kernel;
  }

  std::vector<runtime::SharedBuffer> Upload(std::span<const std::shared_ptr<HostMemory>> sources) {
    std::vector<runtime::SharedBuffer> buffers;
    for (const std::shared_ptr<HostMemory>& source : sources) {
      if (shares_memory()) {
        buffers.push_back(std::make_shared<vulkan::Buffer>(context_, source));
        continue;
      }
      buffers.push_back(std::make_shared<vulkan::Buffer>(context_, source->bytes().size(),
                                                         vulkan::Buffer::Placement::kDevice));
      buffers.back()->Write(source->bytes());
    }
    return buffers;
  }

  void OnEnd(const QueuedLaunch&, const RecordArea& area, const Ending& ending) {
    trace_.ending = ending;
    if (ending.kind == Ending::Kind::kFinished && layer_records_) {
      trace_.layer_messages = layer_records_->messages();
      trace_.layer_fell_short = !layer_records_->Replace(area);
    }
    layer_records_.reset();
  }

  std::shared_ptr<vulkan::Context> context_;
  RecentlyUsed<std::pair<SharedModule, size_t>, std::shared_ptr<ResidentKernel>> kernels_;
  runtime::LaunchQueue queue_;

  // The current run.
  const RunWatcher* watcher_ = nullptr;
  bool is_running_ = false;
  std::optional<runtime::LayerRecords> layer_records_;
  Stopwatch stopwatch_;
  RunTrace trace_;
};

LocalExecutor::LocalExecutor(RuntimeOptions options) : options_(std::move(options)) {}

LocalExecutor::~LocalExecutor() = default;

const runtime::DeviceFacts& LocalExecutor::Facts() {
  if (facts_) return *facts_;
  instance_ = std::make_shared<vulkan::Instance>(vulkan::LayerUse{});
  physical_ = std::make_unique<vulkan::PhysicalDevice>(ChooseDevice(*instance_, options_));
  return facts_.emplace(runtime::FactsOf(*physical_));
}

LocalExecutor::Station& LocalExecutor::StationFor(bool prints_through_layer) {
  Facts();
  const vulkan::LayerUse layer{.printf = prints_through_layer, .validation = options_.validate};
  std::unique_ptr<Station>& station = layer.printf ? layered_ : direct_;
  if (!station || station->is_broken()) {
    station =
        std::make_unique<Station>(layer.printf || layer.validation
                                      ? OpenContext(options_, layer)
                                      : std::make_shared<vulkan::Context>(instance_, *physical_));
  }
  return *station;
}

void LocalExecutor::OpenEarly() {
  try {
    if (!options_.validate) StationFor(false);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): Execute tries again.
  }
}

RunTrace LocalExecutor::Execute(const SharedModule& module, const RunOrder& order,
                                const RunMemory& memory, const RunWatcher& watcher) {
  Stopwatch stopwatch;
  Station& station = StationFor(order.plan.options.uses_layer);
  const double opening_seconds = stopwatch.Restart();
  RunTrace trace = station.Execute(module, order, memory, watcher);
  trace.setup_seconds += opening_seconds;
  return trace;
}

}  // namespace clprintf2vk::session
