#include "runner/platform/subprocess.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "clprintf2vk/fail.h"
#include "runner/platform/files.h"

namespace clprintf2vk {
namespace {

constexpr int kCannotStart = 127;
constexpr uint64_t kMaxCapturedBytes = uint64_t{1} << 30;

FileHandle MemoryFile() {
  FileHandle file(memfd_create("clprintf2vk", MFD_CLOEXEC));
  if (!file) Fail(ErrorCode::kSystem, "memfd_create failed: {}", std::strerror(errno));
  return file;
}

std::string Contents(const FileHandle& file) {
  lseek(file.get(), 0, SEEK_SET);
  return ReadAll(file.get(), "the compiler's output", kMaxCapturedBytes);
}

int Reap(pid_t pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

Subprocess::Subprocess(std::vector<std::string> command, FileHandle input, FileHandle output)
    : output_(MemoryFile()), errors_(MemoryFile()) {
  if (!input) input = MemoryFile();
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  // posix_spawn cannot tie the child's life to ours, nor keep it from leaving a core file.
  pid_ = fork();
  if (pid_ < 0)
    Fail(ErrorCode::kSystem, "cannot start {}: {}", command.front(), std::strerror(errno));
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(input.get(), STDIN_FILENO);
  dup2((output ? output : output_).get(), STDOUT_FILENO);
  dup2(errors_.get(), STDERR_FILENO);
  execv(arguments.front(), arguments.data());
  _exit(kCannotStart);
}

Subprocess::~Subprocess() {
  if (pid_ < 0) return;
  kill(pid_, SIGKILL);
  Reap(pid_);
}

Subprocess::Result Subprocess::Wait() {
  const int status = Reap(std::exchange(pid_, -1));
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), Contents(output_),
          Contents(errors_)};
}

Pipe::Pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    Fail(ErrorCode::kSystem, "pipe2 failed: {}", std::strerror(errno));
  reader = FileHandle(ends[0]);
  writer = FileHandle(ends[1]);
}

}  // namespace clprintf2vk
