#include "tools/vk-run/cuda_program.h"

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "runner/compile/compile_cuda.h"
#include "runner/compile/readable_again.h"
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

int RunCudaFiles(RunCommand command, Console& console,
                 const std::function<void(const RunCommand&, Console&)>& run_kernel) {
  InputOptions& input = command.input;
  const bool needs_main = !command.program.empty() || command.capture;
  if (needs_main && DescribesLaunch(command))
    FailUsage("give the options of one launch, or those of a program, and not both");

  std::list<TextInMemory> texts;
  std::optional<CudaProgram> program;
  if (needs_main || (!DescribesLaunch(command) && input.entry.empty())) {
    console.SetSubject(input.path);
    input.path = ReadableAgain(input.path, input.source, texts);
    program = BuildCudaProgram(input.paths(), input.source);
  }
  if (!program) {
    if (needs_main) FailUsage("--capture and the words after -- are for a file that has a main");
    run_kernel(command, console);
    return 0;
  }
  console.Relay(FitOnScreen(program->diagnostics));
  std::vector<std::string> words = command.program;
  words.insert(words.begin(), texts.emplace_back(program->executable).path());
  return RunProgram(command, std::move(words), console);
}

}  // namespace clprintf2vk::cli
