#include "runner/platform/subprocess.h"

#include <unistd.h>

#include <utility>

#include "runner/platform/files.h"

namespace clprintf2vk {
namespace {

constexpr uint64_t kMaxCapturedBytes = uint64_t{1} << 30;
/// A compiler spends up to a tenth of its time on faults for new heap pages.
constexpr std::string_view kHeapInLargePages =
    "glibc.malloc.top_pad=4194304:glibc.malloc.hugetlb=1";
/// llvm-spirv 15 aborts on code that is then mended, and naming its frames takes 0.15 s.
constexpr std::string_view kPlainBacktraces = "LLVM_DISABLE_SYMBOLIZATION=1";

std::string Contents(const FileHandle& file) {
  lseek(file.get(), 0, SEEK_SET);
  return ReadAll(file.get(), "the compiler's output", kMaxCapturedBytes);
}

}  // namespace

Subprocess::Subprocess(std::vector<std::string> command, FileHandle input, FileHandle output)
    : output_(MemoryFile()), errors_(MemoryFile()) {
  if (!input) input = MemoryFile();
  process_.emplace(std::move(command),
                   std::array{input.get(), (output ? output : output_).get(), errors_.get()},
                   Process::Lifetime::kWithThread,
                   std::vector{kTunablesVariable + ("=" + TunablesWith(kHeapInLargePages)),
                               std::string(kPlainBacktraces)});
}

Subprocess::Result Subprocess::Wait() {
  return {process_->Wait(), Contents(output_), Contents(errors_)};
}

}  // namespace clprintf2vk
