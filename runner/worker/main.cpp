// clprintf2vk-worker does the Vulkan work of an isolated Device, which starts it and talks to it on
// standard input as session/protocol.h says.

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "runner/platform/host_memory.h"
#include "runner/platform/process.h"
#include "runner/platform/vulkan_environment.h"
#include "runner/session/local_executor.h"
#include "runner/session/protocol.h"
#include "runner/session/recently_used.h"

namespace clprintf2vk::worker {
namespace {

using namespace session;

/// Closing the device lets the driver finish writing its shader cache, but unloading the layer can
/// take a fifth of a short run. A worker that has been this quick has compiled nothing worth
/// keeping.
constexpr double kWorthCachingSeconds = 0.02;

void HandleSignals() {
  // The terminal sends Ctrl-C to both processes, and the other decides what it means.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ})
    std::signal(number, SIG_IGN);
  // A faulty kernel is an everyday event, which deserves no crash reporter.
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) {
    std::signal(number, [](int received) { _exit(kSignalStatusBase + received); });
  }
}

class Server {
 public:
  explicit Server(const Channel& channel) : channel_(channel) {}

  /// Returns when asked to quit.
  void Serve() {
    while (std::optional<WorkerMessage> request = Receive(channel_)) {
      if (std::holds_alternative<QuitRequest>(*request)) break;
      try {
        if (const auto* open = std::get_if<OpenRequest>(&*request)) Open(*open);
        if (auto* run = std::get_if<RunRequest>(&*request)) Run(*run);
      } catch (const Error& error) {
        Send(channel_, Failure{error.code(), error.what()});
      } catch (const std::bad_alloc&) {
        Send(channel_, Failure{ErrorCode::kOutOfMemory, "out of memory"});
      } catch (const std::exception& error) {
        Send(channel_,
             Failure{ErrorCode::kInternal, fmt::format("internal error: {}", error.what())});
      }
    }
    if (busy_seconds_ >= kWorthCachingSeconds) executor_.reset();
  }

 private:
  void Open(const OpenRequest& request) {
    validates_ = request.options.validate;
    Send(channel_, executor_.emplace(request.options).Facts());
    if (request.open_early) executor_->OpenEarly();
  }

  void Run(RunRequest& request) {
    const SharedModule module = modules_.Get(request.module_number, [&] {
      return std::make_shared<const runtime::TranslatedModule>(
          std::make_shared<const Translation>(Translation{
              .module = std::move(request.words), .reflection = FromJson(request.reflection)}),
          std::move(request.spec_values));
    });
    if (request.order.plan.options.uses_layer || validates_) {
      environment_.SetBufferSize(LayerBytes(request.order.plan));
    }
    RunMemory memory{.records = std::make_shared<HostMemory>(request.records)};
    for (const HostMemory::Ticket& ticket : request.buffers) {
      memory.buffers.push_back(std::make_shared<HostMemory>(ticket));
    }
    const RunWatcher watcher{[&] { Send(channel_, Started{}); }, [&] { return AskedToStop(); }};
    const RunTrace trace = executor_->Execute(module, request.order, memory, watcher);
    busy_seconds_ += trace.compile_seconds + trace.kernel_seconds;
    Send(channel_, trace);
  }

  std::optional<runtime::Ending> AskedToStop() const {
    if (!channel_.IsReady({})) return std::nullopt;
    const std::optional<WorkerMessage> request = Receive(channel_);
    if (!request) _exit(0);
    return std::get<StopRequest>(*request).ending;
  }

  const Channel& channel_;
  LayerEnvironment environment_;
  std::optional<LocalExecutor> executor_;
  bool validates_ = false;
  RecentlyUsed<uint64_t, SharedModule> modules_;
  double busy_seconds_ = 0;
};

[[noreturn]] void ServeStandardInput() {
  // The host may have left files open, such as pipes whose readers wait for them to close.
  closefrom(STDERR_FILENO + 1);
  HandleSignals();
  PreferLargePagesForHeap();
  SkipNeedlessVulkanParts();
  const Channel channel{FileHandle(STDIN_FILENO)};
  Server server(channel);
  // However the host ends, a kernel that hangs here must end with it.
  std::thread([&channel] {
    channel.WaitUntilClosed();
    _exit(0);
  }).detach();
  server.Serve();
  _exit(0);
}

}  // namespace
}  // namespace clprintf2vk::worker

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == clprintf2vk::session::kProtocolName) {
    clprintf2vk::worker::ServeStandardInput();
  }
  fmt::print(stderr,
             "clprintf2vk-worker: error: only vk-run and the runner library of release {} "
             "start this program\n",
             CLPRINTF2VK_VERSION);
  return 2;
}
