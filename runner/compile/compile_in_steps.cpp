#include "runner/compile/compile_in_steps.h"

#include <utility>

#include "runner/compile/convert_bitcode.h"
#include "runner/compile/describe_parameters.h"
#include "runner/compile/keep_arrays.h"
#include "runner/compile/text_in_memory.h"
#include "runner/compile/unused_code.h"

namespace clprintf2vk {
namespace {

constexpr uint64_t kMaxCodeBytes = uint64_t{1} << 30;
/// Less code is optimized quickly, and is better cached once for all of its kernels.
constexpr size_t kLargeCodeBytes = 256 << 10;

}  // namespace

Subprocess::Result CompileInSteps(const std::vector<std::string>& clang_command,
                                  const std::vector<std::string>& front_end_options,
                                  const SourceOptions& options, bool keeps_arrays,
                                  FrontEndFindings& findings) {
  // The layouts take standard output.
  const TextInMemory code_file("");
  std::vector<std::string> first = clang_command;
  std::erase(first, "-c");
  first.insert(first.end(), {"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
                             "-fno-temp-file", "-o", code_file.path()});
  first.insert(first.end(), kDumpLayouts.begin(), kDumpLayouts.end());
  first.insert(first.end(), front_end_options.begin(), front_end_options.end());
  std::vector<std::string> second(clang_command.begin(), clang_command.end() - 1);
  second.insert(second.end(), {"-Qunused-arguments", "-x", "ir", "-"});

  Subprocess front_end(std::move(first));
  Filter optimizer(std::move(second));
  Subprocess::Result read = front_end.Wait();
  std::string layouts = std::exchange(read.output, ReadFile(code_file.path(), kMaxCodeBytes));
  if (!read.succeeded()) {
    read.errors = WithoutRemovalError(std::move(read.errors));
    return read;
  }
  const bool empties = !options.for_linking && read.output.size() >= kLargeCodeBytes &&
                       DropUnusedCode(read.output, options.only_kernel);
  Subprocess::Result optimized =
      optimizer.Run(keeps_arrays ? KeepArrays(read.output) : read.output);
  optimized.errors.insert(0, read.errors);
  findings = {std::move(layouts), std::move(read.output), empties};
  return optimized;
}

}  // namespace clprintf2vk
