#include "tools/vk-run/cuda_program.h"

#include <string>
#include <vector>

#include "runner/compile/compile_cuda.h"
#include "runner/compile/text_in_memory.h"
#include "tools/arguments/usage_error.h"
#include "tools/cli/fit_on_screen.h"
#include "tools/vk-run/run_program.h"

namespace clprintf2vk::cli {
namespace {

bool DescribesLaunch(const RunCommand& command) {
  return command.global || command.local || command.offset || command.grid || command.shared ||
         command.seed || !command.arguments.empty() || !command.saves.empty() ||
         !command.prints.empty() || !command.expectations.empty() || !command.input.specs.empty();
}

}  // namespace

std::optional<int> RunCudaProgram(const RunCommand& command, Console& console) {
  const InputOptions& input = command.input;
  if (!AreCudaSources(input.paths(), input.source)) return std::nullopt;
  const bool needs_main = !command.program.empty() || command.capture;
  if (needs_main && DescribesLaunch(command))
    FailUsage("give the options of one launch, or those of a program, and not both");
  if (DescribesLaunch(command) || (!input.entry.empty() && !needs_main)) return std::nullopt;

  console.SetSubject(input.path);
  const std::optional<CudaProgram> program = BuildCudaProgram(input.paths(), input.source);
  if (!program) {
    if (needs_main) FailUsage("--capture and the words after -- are for a file that has a main");
    return std::nullopt;
  }
  console.Relay(FitOnScreen(program->diagnostics));
  const TextInMemory executable(program->executable);
  std::vector<std::string> words = command.program;
  words.insert(words.begin(), executable.path());
  return RunProgram(command, std::move(words), console);
}

}  // namespace clprintf2vk::cli
