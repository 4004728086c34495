#include "tests/cli/sandbox.h"

#include <cstdlib>

#include "clprintf2vk/fail.h"
#include "runner/platform/files.h"

namespace clprintf2vk {
namespace {

namespace fs = std::filesystem;

fs::path BuildFolder() { return fs::canonical("/proc/self/exe").parent_path().parent_path(); }

/// The prefix whose programs and manual are tested in place of the build's, or null.
const char* Installation() { return std::getenv("CLPRINTF2VK_TEST_INSTALLATION"); }

}  // namespace

fs::path SourceFolder() {
  if (Installation() != nullptr) return fs::path(Installation()) / "share/doc/clprintf2vk";
  return fs::canonical(BuildFolder() / SOURCE_FROM_BUILD);
}

fs::path ProgramFolder() {
  return (Installation() != nullptr ? fs::path(Installation()) : BuildFolder()) / "bin";
}

std::string Slurp(const fs::path& path) { return ReadFile(path, uint64_t{1} << 30); }

Sandbox::Sandbox() {
  std::string name = fs::temp_directory_path() / "clprintf2vk-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) Fail(ErrorCode::kSystem, "cannot make {}", name);
  folder_ = name;
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void Sandbox::Write(const std::string& name, std::string_view bytes) const {
  fs::create_directories((folder_ / name).parent_path());
  const OutputFile file{folder_ / name, bytes};
  WriteFiles({&file, 1});
}

Subprocess::Result Sandbox::Run(const std::string& script,
                                const std::vector<std::string>& words) const {
  std::vector<std::string> command{
      "/bin/bash", "-c",    "cd \"$1\"; PATH=$2:$PATH; shift 2; set -o pipefail\n" + script,
      "bash",      folder_, ProgramFolder()};
  command.insert(command.end(), words.begin(), words.end());
  return Subprocess(std::move(command)).Wait();
}

}  // namespace clprintf2vk
