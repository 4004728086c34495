#include "tools/vk-run/run_command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "runner/compile/compile_cuda.h"
#include "runner/platform/process.h"
#include "runner/platform/vulkan_environment.h"
#include "tools/arguments/usage_error.h"
#include "tools/cli/kernel_names.h"
#include "tools/cli/process.h"
#include "tools/vk-run/buffer_outputs.h"
#include "tools/vk-run/cuda_program.h"
#include "tools/vk-run/kernel_arguments.h"
#include "tools/vk-run/kernel_text.h"
#include "tools/vk-run/launch_options.h"
#include "tools/vk-run/listing.h"
#include "tools/vk-run/loop_limit_retry.h"
#include "tools/vk-run/run_program.h"
#include "tools/vk-run/statistics.h"

namespace clprintf2vk::cli {
namespace {

constexpr std::chrono::seconds kQuietTime(1);

/// Half of an old layer's time for each message goes to malloc, unless the worker keeps more freed
/// blocks at hand. That would slow a CPU device's own threads, so other runs go without.
void TuneHeapForMessages() {
  setenv(kTunablesVariable, TunablesWith("glibc.malloc.tcache_count=512").c_str(), 1);
}

void ShowProgress(const Progress& progress, Console& console) {
  if (progress.elapsed < kQuietTime) return;
  console.ShowStatus(
      fmt::format("{}, {:.0f} s (Ctrl-C stops it)",
                  progress.stage == Progress::Stage::kPreparing ? "compiling" : "running",
                  progress.elapsed.count()));
}

void RefuseImpossibleChecks(const RunCommand& command, const Program& program) {
  if (command.no_check && program.translation().reflection.checked) {
    FailUsage(
        "--no-check cannot take the checks out of a translated module\n  note: run the original");
  }
}

void RunKernel(const RunCommand& command, Console& console) {
  RunOptions options = ParseRunOptions(command);
  CheckMaskedFeatures(command.masked_features);
  console.SetSubject(command.input.path);
  if (options.transport == Transport::kLayer) TuneHeapForMessages();
  // First, so that its worker loads the driver while the kernel is compiled.
  Device device({.name = command.device,
                 .isolate = true,
                 .validate = command.validate,
                 .masked_features = command.masked_features,
                 .open_early = RulesOutLayer(command, options)});
  InputOptions wanted = command.input;
  // A kernel may be called from another file.
  if (wanted.paths().size() == 1) wanted.source.only_kernel = wanted.entry;
  const Input input = LoadInput(wanted, console, std::bind_front(&Device::target, &device));
  if (input.entry.empty() && input.kernel_names.size() > 1) {
    FailUsage("the module has {} kernels; choose one with --entry{}", input.kernel_names.size(),
              ListKernelNames(input.kernel_names));
  }
  // Checks are the default wherever they can be added.
  const Program program(input.words, {.entry = input.entry,
                                      .check_bounds = !command.no_check,
                                      .standalone = false,
                                      .target = device.target(),
                                      .may_spend_iterations = true,
                                      .check_all = command.input.check});
  RefuseImpossibleChecks(command, program);
  for (const std::string& warning : program.translation().warnings) console.Warn(warning);

  const Launch launch = ParseLaunch(command, program.kernel());
  Output output = ParseOutput(command, launch);
  options.spec_values = ParseSpecValues(command.input.specs, program.translation().reflection);
  options.on_progress = [&](const Progress& progress) { ShowProgress(progress, console); };
  options.on_warning = [&](std::string_view warning) { console.Warn(warning); };

  std::vector<ParsedArgument> parsed = ParseArguments(command, input, program.kernel(), console);
  const BufferOutputs buffer_outputs(command, program.kernel(), parsed, console);
  std::vector<Argument> arguments;
  arguments.reserve(parsed.size());
  for (const ParsedArgument& argument : parsed) arguments.push_back(argument.argument);

  RunResult result;
  {
    const InterruptScope interrupts;
    options.cancel = &interrupts.flag();
    options.is_last = true;
    KernelText text(console, interrupts);
    output.on_text = std::bind_front(&KernelText::Print, &text);
    try {
      result = RunWithinLoopLimit(device, program, arguments, launch, output, options);
    } catch (const Error&) {
      text.Finish();
      throw;
    }
    text.Finish();
    if (interrupts.flag()) Fail(ErrorCode::kCancelled, "interrupted");
  }
  if (command.stats) console.Report("note", DescribeRun(result));
  buffer_outputs.Deliver(console);
}

void ShowKernels(const InputOptions& options, bool json, Console& console) {
  const Input input = LoadInput(options, console);
  const Translation translation =
      Translate(input.words, {.entry = input.entry, .standalone = false});
  console.Print(json ? KernelsAsJson(options, input, translation.reflection)
                     : DescribeKernels(options, input, translation.reflection));
}

void ShowDevices(bool json, Console& console) {
  SkipNeedlessVulkanParts();
  const std::vector<DeviceInfo> devices = ListDevices();
  if (devices.empty()) {
    Fail(ErrorCode::kNoDevice,
         "there is no Vulkan device\n  note: the package mesa-vulkan-drivers has one for any CPU");
  }
  console.Print(json ? DevicesAsJson(devices) : DescribeDevices(devices));
}

}  // namespace

void VkRunMain(std::vector<std::string> words, Console& console) {
  const auto parsed = ParseRunCommand(std::move(words));
  if (const auto* reply = std::get_if<Reply>(&parsed)) return console.Print(reply->text);
  const auto& command = std::get<RunCommand>(parsed);
  if (command.list_devices) return ShowDevices(command.json, console);
  if (command.list) return ShowKernels(command.input, command.json, console);
  if (AreCudaSources(command.input.paths(), command.input.source)) {
    if (const int status = RunCudaFiles(command, console, RunKernel); status != 0)
      std::exit(status);
    return;
  }
  if (const std::string& path = command.input.path; !path.empty()) {
    if (access(path.c_str(), F_OK) != 0 && !FindProgram(path).empty())
      FailUsage("{0} is no module here\n  note: a program follows --, as in vk-run -- {0}", path);
    return RunKernel(command, console);
  }
  OfferOpenClDriver();
  std::exit(RunProgram(command, command.program, console));
}

}  // namespace clprintf2vk::cli
