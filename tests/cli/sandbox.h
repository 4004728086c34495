#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runner/platform/subprocess.h"

namespace clprintf2vk {

std::filesystem::path SourceFolder();
std::filesystem::path ProgramFolder();

/// The bytes of a file.
std::string Slurp(const std::filesystem::path& path);

/// A temporary folder in which a test runs the programs as a user does, from a shell.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  ~Sandbox();

  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }
  void Write(const std::string& name, std::string_view bytes) const;

  /// Runs a bash script, with both programs on the PATH and `words` as its "$@".
  Subprocess::Result Run(const std::string& script,
                         const std::vector<std::string>& words = {}) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace clprintf2vk
