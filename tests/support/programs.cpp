#include "tests/support/programs.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "runner/platform/files.h"
#include "runner/platform/system_call.h"

namespace clprintf2vk::test {

namespace fs = std::filesystem;

TempFolder::TempFolder() {
  std::string pattern = fs::temp_directory_path() / "clprintf2vk-XXXXXX";
  CheckSystem(mkdtemp(pattern.data()) == nullptr ? -1 : 0, "mkdtemp");
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::Write(std::string_view name, std::string_view bytes) const {
  const fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush)) {
    Fail(ErrorCode::kSystem, "cannot write {}", file.string());
  }
  return file;
}

std::string TempFolder::Read(std::string_view name) const {
  return ReadFile(Path(name), std::numeric_limits<uint32_t>::max());
}

std::string_view BytesOf(std::span<const uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

std::string BuiltProgram(std::string_view name) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "bin" / name;
}

RunningProgram::RunningProgram(std::vector<std::string> command, const ProgramSettings& settings) {
  const std::string files[] = {streams_.Write("input", settings.input),
                               streams_.Write("output", ""), streams_.Write("errors", "")};
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  pid_ = CheckSystem(fork(), "fork");
  setpgid(pid_, pid_);
  if (pid_ != 0) return;
  for (int stream = 0; stream < 3; ++stream) {
    dup2(open(files[stream].c_str(), (stream == 0 ? O_RDONLY : O_WRONLY) | O_CLOEXEC), stream);
  }
  for (const auto& [name, value] : settings.environment) setenv(name.c_str(), value.c_str(), 1);
  std::signal(SIGINT, SIG_DFL);
  if (settings.folder.empty() || chdir(settings.folder.c_str()) == 0) {
    execvp(arguments[0], arguments.data());
  }
  _exit(127);
}

RunningProgram::~RunningProgram() {
  if (ended_) return;
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

ProgramResult RunningProgram::Wait() {
  int status = 0;
  CheckSystem(waitpid(pid_, &status, 0), "waitpid");
  ended_ = true;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), streams_.Read("output"),
          streams_.Read("errors")};
}

ProgramResult RunProgram(std::vector<std::string> command, const ProgramSettings& settings) {
  return RunningProgram(std::move(command), settings).Wait();
}

}  // namespace clprintf2vk::test
