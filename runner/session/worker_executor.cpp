#include "runner/session/worker_executor.h"

#include <utility>

#include "clprintf2vk/fail.h"
#include "runner/platform/process.h"
#include "runner/session/protocol.h"
#include "runner/session/room_ahead.h"

namespace clprintf2vk::session {
namespace {

using runtime::Ending;

constexpr const char* kProgramName = "clprintf2vk-worker";
/// How long a worker gets to save a hung kernel's records, or to close its device.
constexpr std::chrono::milliseconds kGrace{2000};
/// The layer clears its whole buffer for every dispatch, so one far too large is not worth keeping.
constexpr uint64_t kMaxLayerExcess = 4;

std::string FindWorker(const std::string& fallback) {
  const std::filesystem::path own = OwnProgramFolder();
  for (const std::string& place :
       {(own / kProgramName).string(), (own / "../bin" / kProgramName).string(), fallback,
        std::string(kProgramName)}) {
    std::string path = place.empty() ? "" : FindProgram(place);
    if (!path.empty()) return path;
  }
  Fail(ErrorCode::kSystem,
       "cannot find the program {}, which is installed with vk-run\n"
       "  note: put it in {} or on the PATH",
       kProgramName, own.string());
}

void AddModule(RunRequest& request, const runtime::TranslatedModule& module) {
  const size_t kernel = request.order.kernel;
  request.words = module.Code(kernel).words();
  request.reflection = ToJson(module.ReflectionOf(kernel));
  request.spec_values = module.spec_values();
}

}  // namespace

/// One worker process.
class WorkerExecutor::Worker {
 public:
  Worker(const std::string& program, const OpenRequest& request)
      : Worker(program, Channel::Pair()) {
    Send(channel_, request);
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    AskToQuit();
    if (is_quitting_) channel_.IsReady(kGrace);
  }

  void AskToQuit() {
    if (!is_idle_ || !has_run_) return;
    Send(channel_, QuitRequest{});
    is_idle_ = false;
    is_quitting_ = true;
  }

  /// Whether it is alive and waiting for a request.
  bool is_idle() const { return is_idle_ && !channel_.IsReady({}); }
  bool is_opening() const { return is_opening_; }

  runtime::DeviceFacts AwaitFacts() {
    is_opening_ = false;
    std::optional<WorkerMessage> reply = Receive(channel_);
    if (!reply) FailCrashed("while it was being opened");
    ThrowIfFailure(*reply);
    is_idle_ = true;
    return std::get<runtime::DeviceFacts>(std::move(*reply));
  }

  /// Old layers read the size of their buffer once in a process, when they are first loaded.
  bool CanUseLayer(uint32_t bytes) const {
    return layer_bytes_ == 0 || (bytes <= layer_bytes_ && layer_bytes_ <= kMaxLayerExcess * bytes);
  }
  void NoteLayer(uint32_t bytes) {
    if (layer_bytes_ == 0) layer_bytes_ = bytes;
  }

  bool HasModule(uint64_t number) const { return number == latest_module_; }

  RunTrace Run(RunRequest request, const RunWatcher& watcher, RoomAhead room,
               bool records_are_in_place) {
    is_idle_ = false;
    has_run_ = true;
    const uint64_t module = request.module_number;
    Send(channel_, std::move(request));
    for (bool has_started = false;;) {
      if (!channel_.IsReady(room.Advance() ? std::chrono::milliseconds()
                                           : runtime::kPollInterval)) {
        const std::optional<Ending> ending = watcher.should_stop();
        if (ending) return Stop(*ending, has_started && !records_are_in_place);
        continue;
      }
      std::optional<WorkerMessage> reply = Receive(channel_);
      if (!reply && !has_started) FailCrashed("before the kernel started");
      if (!reply) return {.ending = {Ending::Kind::kCrashed, DescribeStatus(process_.Kill())}};
      if (std::holds_alternative<Started>(*reply)) {
        has_started = true;
        latest_module_ = module;
        watcher.on_start();
        continue;
      }
      is_idle_ = !has_started;
      ThrowIfFailure(*reply);
      auto trace = std::get<RunTrace>(std::move(*reply));
      is_idle_ = trace.ending.kind == Ending::Kind::kFinished;
      return trace;
    }
  }

 private:
  // Standard output is for the kernel's text, whatever a driver or layer may want to say.
  Worker(const std::string& program, std::pair<Channel, Channel> ends)
      : channel_(std::move(ends.first)),
        process_({program, kProtocolName}, {ends.second.number(), kStandardError, kStandardError},
                 Process::Lifetime::kOwnChoice) {}

  static void ThrowIfFailure(const WorkerMessage& reply) {
    if (const auto* failure = std::get_if<Failure>(&reply))
      throw Error(failure->code, failure->text);
  }

  [[noreturn]] void FailCrashed(std::string_view when) {
    Fail(ErrorCode::kDriver, "the Vulkan driver crashed {}: {}", when,
         DescribeStatus(process_.Kill()));
  }

  RunTrace Stop(const Ending& ending, bool must_save_records) {
    if (must_save_records) {
      Send(channel_, StopRequest{ending});
      channel_.IsReady(kGrace);
    }
    process_.Kill();
    return {.ending = ending};
  }

  static constexpr int kStandardError = 2;

  Channel channel_;
  Process process_;
  bool is_opening_ = true;
  bool is_idle_ = false;
  bool has_run_ = false;
  bool is_quitting_ = false;
  uint32_t layer_bytes_ = 0;
  uint64_t latest_module_ = 0;
};

WorkerExecutor::WorkerExecutor(RuntimeOptions options, const std::string& program, bool open_early)
    : options_(std::move(options)),
      program_(FindWorker(program)),
      worker_(std::make_unique<Worker>(program_, OpenRequest{options_, open_early})) {}

WorkerExecutor::~WorkerExecutor() = default;

WorkerExecutor::Worker& WorkerExecutor::Opened() {
  if (worker_ && !worker_->is_opening() && !worker_->is_idle()) worker_.reset();
  if (!worker_) worker_ = std::make_unique<Worker>(program_, OpenRequest{options_});
  if (worker_->is_opening()) {
    runtime::DeviceFacts facts = worker_->AwaitFacts();
    if (!facts_) facts_ = std::move(facts);
  }
  return *worker_;
}

void WorkerExecutor::StartClosing() {
  if (worker_) worker_->AskToQuit();
}

const runtime::DeviceFacts& WorkerExecutor::Facts() {
  if (!facts_) Opened();
  return *facts_;
}

RunTrace WorkerExecutor::Execute(const SharedModule& module, const RunOrder& order,
                                 const RunMemory& memory, const RunWatcher& watcher) {
  const uint32_t layer_bytes = LayerBytes(order.plan);
  const bool prints_through_layer = order.plan.options.uses_layer;
  if (worker_ && prints_through_layer && !worker_->CanUseLayer(layer_bytes)) worker_.reset();
  Worker& worker = Opened();
  if (prints_through_layer || options_.validate) worker.NoteLayer(layer_bytes);

  RunRequest request{
      .module_number = module_numbers_.Get({module, order.kernel}, [&] { return ++last_number_; }),
      .order = order,
      .records = memory.records->ticket()};
  for (const auto& buffer : memory.buffers) request.buffers.push_back(buffer->ticket());
  if (!worker.HasModule(request.module_number)) AddModule(request, *module);
  request.order.kernel = 0;
  try {
    RunTrace trace = worker.Run(std::move(request), watcher, {*memory.records, order},
                                facts_->shares_host_memory);
    if (trace.ending.kind != Ending::Kind::kFinished) worker_.reset();
    return trace;
  } catch (...) {
    // The caller's own callback may have thrown while the kernel runs.
    if (!worker.is_idle()) worker_.reset();
    throw;
  }
}

}  // namespace clprintf2vk::session
