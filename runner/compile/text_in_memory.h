#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <string>
#include <string_view>

#include "runner/platform/files.h"

namespace clprintf2vk {

/// Text that Clang can open by a path, as often as it is run.
class TextInMemory {
 public:
  explicit TextInMemory(std::string_view text) { WriteAll(file_.get(), "source text", text); }

  static bool IsPath(const std::string& path) { return path.starts_with(Folder()); }

  std::string path() const { return Folder() + std::to_string(file_.get()); }

 private:
  static std::string Folder() { return fmt::format("/proc/{}/fd/", getpid()); }

  FileHandle file_ = MemoryFile();
};

/// After an error Clang tries to delete its output, and says so if that is a file in memory.
inline std::string WithoutRemovalError(std::string errors) {
  const size_t at = errors.rfind("error: unable to remove file");
  if (at != std::string::npos) errors.erase(errors.rfind('\n', at) + 1);
  return errors;
}

}  // namespace clprintf2vk
