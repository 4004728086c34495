#include "runner/executor.h"

#include <future>
#include <thread>

#include "clprintf2vk/fail.h"
#include "runner/dispatch.h"
#include "runner/fit_device.h"
#include "translator/transport/keep_entry_point.h"

namespace clprintf2vk {
namespace {

using Outcome = Report::Outcome;
using transport::Route;

/// The layer clears its whole buffer for every dispatch, so one far too large is not worth keeping.
constexpr uint64_t kMaxLayerExcess = 4;

/// Runs the kernel on another thread, because neither a driver's wait nor an old layer's
/// vkQueueSubmit can be interrupted. Returns false if it was left running.
bool RunUnlessStopped(const std::shared_ptr<Dispatch>& dispatch, const StopPoll& should_stop) {
  std::promise<void> promise;
  std::future<void> done = promise.get_future();
  std::thread thread([dispatch, promise = std::move(promise)]() mutable {
    try {
      dispatch->Run();
      promise.set_value();
    } catch (...) {
      promise.set_exception(std::current_exception());
    }
  });
  try {
    while (done.wait_for(kPollInterval) != std::future_status::ready) {
      if (!should_stop()) continue;
      thread.detach();
      return false;
    }
  } catch (...) {
    thread.detach();
    throw;
  }
  thread.join();
  done.get();
  return true;
}

}  // namespace

std::shared_ptr<vulkan::Context> Executor::ContextFor(const StreamPlan& plan) {
  if (plan.layer_bytes != 0 || options_.validate) {
    const uint64_t wanted = std::max(plan.layer_bytes, kSmallLayerBytes);
    const uint64_t present = layered_ ? layered_->layer()->printf_bytes : 0;
    try {
      if (present < wanted || present > kMaxLayerExcess * wanted) {
        layered_.reset();
        layered_ = vulkan::Context::Open(
            options_, vulkan::LayerSettings{static_cast<uint32_t>(wanted), options_.validate});
      }
      return layered_;
    } catch (const Error&) {
      if (plan.options.route == Route::kLayer || options_.validate) throw;
    }
  }
  if (!plain_) plain_ = vulkan::Context::Open(options_, std::nullopt);
  return plain_;
}

Outcome Executor::Attempt(const Job& portable, const std::shared_ptr<Exchange>& exchange,
                          const StopPoll& should_stop) {
  Report& report = exchange->report();
  const auto began = std::chrono::steady_clock::now();
  const std::shared_ptr<vulkan::Context> context = ContextFor(portable.plan);
  report.device.Set(context->physical().name());
  if (NeedsWideTypes(portable, context->physical())) return Outcome::kNeedsWideTypes;
  TranslateOptions options = portable.program.options();
  options.target = context->physical().target();
  const Program program =
      portable.program.has_original() ? portable.program.Retranslate(options) : portable.program;
  const spirv::Words module = KeepEntryPoint(program.translation().module, program.kernel());
  const Job job{program,
                module,
                portable.arguments,
                portable.range,
                portable.spec_values,
                portable.has_loops,
                portable.plan,
                portable.only};
  auto dispatch = std::make_shared<Dispatch>(context, exchange, job);
  report.setup_seconds = SecondsSince(began) - report.compile_seconds;

  report.started = true;
  if (should_stop()) return Outcome::kStopped;
  const auto started = std::chrono::steady_clock::now();
  try {
    if (!RunUnlessStopped(dispatch, should_stop)) {
      dispatch->Salvage();
      return Outcome::kStopped;
    }
    report.kernel_seconds = SecondsSince(started);
    dispatch->Collect(job);
  } catch (const vulkan::CallFailed& failure) {
    if (failure.result() != VK_ERROR_DEVICE_LOST) throw;
    dispatch->Salvage();
    report.message.Set(failure.what());
    return Outcome::kFaulted;
  }
  dispatch.reset();
  const std::string errors = context->inbox().TakeErrors();
  if (options_.validate && !errors.empty())
    Fail(ErrorCode::kSystem, "the validation layer found errors{}", errors);
  return Outcome::kFinished;
}

void Executor::Execute(const Job& job, const std::shared_ptr<Exchange>& exchange,
                       const StopPoll& should_stop) {
  // Unless the attempt ends in good order, its device may be busy or lost.
  const auto forget_devices = [&] { plain_ = layered_ = nullptr; };
  Report& report = exchange->report();
  Outcome outcome = Outcome::kFailed;
  try {
    outcome = Attempt(job, exchange, should_stop);
  } catch (const Error& error) {
    report.message.Set(error.what());
  } catch (const std::bad_alloc&) {
    report.message.Set("out of memory");
  } catch (...) {
    forget_devices();
    throw;
  }
  report.outcome = outcome;
  if (outcome != Outcome::kFinished && report.started) forget_devices();
}

}  // namespace clprintf2vk
