#include "tools/vk-run/run_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <set>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/quote.h"
#include "clprintf2vk/runtime.h"
#include "runner/hosted/settings.h"
#include "runner/platform/process.h"
#include "runner/platform/symbol_names.h"
#include "runner/platform/vulkan_environment.h"
#include "tools/arguments/usage_error.h"
#include "tools/cli/kernel_names.h"
#include "tools/vk-run/launch_options.h"
#include "tools/vk-run/statistics.h"
#include "tools/vk-run/supervisor.h"

namespace clprintf2vk::cli {
namespace {

namespace fs = std::filesystem;
using hosted::Checks;

/// As a shell has it.
constexpr int kCommandNotFound = 127;

std::string MakeCaptureFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) FailUsage("--capture cannot make the folder {}: {}", Quoted(path), error.message());
  if (!fs::is_empty(path))
    FailUsage("--capture needs a new or empty folder, and {} has files", Quoted(path));
  return fs::absolute(path);
}

hosted::Settings ParseSettings(const RunCommand& command) {
  const RunOptions options = ParseRunOptions(command);
  CheckMaskedFeatures(command.masked_features);
  return {.is_supervised = true,
          .runtime = {command.device, command.validate, command.masked_features},
          .uses_layer = options.transport == Transport::kLayer,
          .entries = command.entries,
          .checks = command.input.check ? Checks::kAll
                    : command.no_check  ? Checks::kNone
                                        : Checks::kDefault,
          .only = ParseOnly(command),
          .sort = command.sort,
          .tag = command.tag,
          .json = command.json,
          .timeout_seconds = options.timeout ? options.timeout->count() : 0,
          .stats = command.stats};
}

void WarnOfUnusedEntries(const hosted::Settings& settings, const std::set<std::string>& launched,
                         Console& console) {
  const std::vector<std::string> names(launched.begin(), launched.end());
  for (const std::string& entry : settings.entries) {
    const auto is_meant = [&](const std::string& name) {
      return std::ranges::count(SpellingsOf(name), entry) != 0;
    };
    if (std::ranges::any_of(names, is_meant)) continue;
    console.Warn(fmt::format("the program launched no kernel named {}{}", Quoted(entry),
                             ListKernelNames(names)));
  }
}

std::string DescribeProgram(const hosted::Board& board, const std::string& device) {
  if (device.empty()) return "the program opened no device";
  constexpr double kNanosecond = 1e-9;
  return DescribeRun(
      {.device = fmt::format("{}, in {} launches", device, board.named_launches.load()),
       .calls = board.calls,
       .layer_messages = board.layer_messages,
       .setup_seconds = board.setup_nanoseconds * kNanosecond,
       .compile_seconds = board.compile_nanoseconds * kNanosecond,
       .kernel_seconds = board.kernel_nanoseconds * kNanosecond,
       .output_seconds = board.output_nanoseconds * kNanosecond});
}

}  // namespace

void OfferOpenClDriver() {
  const fs::path own = OwnProgramFolder();
  for (const char* folder : {CLPRINTF2VK_LIBRARY_FOLDER, "../lib", "."}) {
    const fs::path driver = (own / folder / "libclprintf2vk-opencl.so").lexically_normal();
    if (!fs::exists(driver)) continue;
    // ocl-icd loads the first. Khronos's loader finds no folder there, and loads the second.
    setenv("OCL_ICD_VENDORS", driver.c_str(), 1);
    setenv("OCL_ICD_FILENAMES", driver.c_str(), 1);
    return;
  }
  Fail(ErrorCode::kSystem, "cannot find libclprintf2vk-opencl.so in {}, where it is installed",
       (own / CLPRINTF2VK_LIBRARY_FOLDER).lexically_normal().string());
}

int RunProgram(const RunCommand& command, std::vector<std::string> words, Console& console) {
  hosted::Settings settings = ParseSettings(command);
  if (const std::string path = FindProgram(words[0]); path.empty() || fs::is_directory(path)) {
    console.Report("error",
                   fmt::format("there is no program {} that can be run", Quoted(words[0])));
    return kCommandNotFound;
  }
  if (command.capture) settings.capture_folder = MakeCaptureFolder(*command.capture);

  SkipNeedlessVulkanParts();
  std::optional<LayerEnvironment> layer;
  if (settings.uses_layer || command.validate) layer.emplace().SetBufferSize(hosted::kLayerBytes);
  // A program that gets no device may carry on without one, and say nothing.
  if (!command.device.empty()) Runtime{settings.runtime};  // NOLINT(bugprone-unused-raii)

  Supervisor supervisor(settings, console);
  const int status = supervisor.Run(std::move(words));
  const hosted::Board& board = supervisor.board();
  WarnOfUnusedEntries(settings, supervisor.kernel_names(), console);
  if (board.launches == 0 && (command.input.check || command.capture)) {
    console.Warn(
        "the program launched no kernel on our driver\n"
        "  note: a process that is given an environment of its own does not get the driver");
  }
  if (board.hidden_reports != 0) {
    console.Report("note", fmt::format("{} more launches failed, with reports like those above",
                                       board.hidden_reports.load()));
  }
  if (command.stats) console.Report("note", DescribeProgram(board, supervisor.device_name()));
  return status == 0 && board.errors != 0 ? 1 : status;
}

}  // namespace clprintf2vk::cli
