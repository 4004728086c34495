#include "runner/compile/linker.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <utility>
#include <vector>

#include "clprintf2vk/fail.h"
#include "runner/compile/replace_all.h"
#include "runner/platform/process.h"
#include "runner/platform/system_call.h"

namespace clprintf2vk {
namespace {

constexpr uint64_t kMaxProgramBytes = uint64_t{2} << 30;

}  // namespace

Linker::Linker(const std::string& clang, const std::string& library) {
  const std::string folder = std::filesystem::path(library).parent_path();
  std::vector<std::string> command{clang, "--driver-mode=g++", "-pthread", "-o", program_.path()};
  command.insert(command.end(), {"@/dev/stdin", library, "-Xlinker", "-rpath", "-Xlinker", folder});
  // It takes less than half the time of the default linker.
  if (!FindProgram("ld.gold").empty()) command.emplace_back("-fuse-ld=gold");
  std::array<int, 2> ends{};
  CheckSystem(pipe2(ends.data(), O_CLOEXEC), "pipe2");
  object_names_ = FileHandle(ends[1]);
  process_.emplace(std::move(command), FileHandle(ends[0]));
}

void Linker::Add(std::string source_path, std::string_view object) {
  objects_.emplace_back(std::move(source_path), object);
}

std::string Linker::Link() {
  for (const auto& [source_path, object] : objects_)
    WriteAll(object_names_.get(), "the linker's input", object.path() + "\n");
  object_names_ = FileHandle();
  const Subprocess::Result result = process_->Wait();
  if (result.succeeded()) return ReadFile(program_.path(), kMaxProgramBytes);
  std::string messages = WithoutRemovalError(result.errors);
  for (const auto& [source_path, object] : objects_)
    ReplaceAll(messages, object.path() + ":", source_path + ":");
  if (messages.find("undefined reference") != std::string::npos)
    messages += "  note: name all of its source files";
  if (messages.ends_with('\n')) messages.pop_back();
  Fail(ErrorCode::kInvalidSource, "the program does not link\n{}", messages);
}

}  // namespace clprintf2vk
