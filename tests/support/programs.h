#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Running built programs in tests. Link with clprintf2vk_test_support.

namespace clprintf2vk::test {

/// A new folder, which is removed with all it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }
  std::string Path(std::string_view name) const { return path_ / name; }
  /// Makes any folders that `name` needs, and returns the file's path.
  std::string Write(std::string_view name, std::string_view bytes) const;
  std::string Read(std::string_view name) const;

 private:
  std::filesystem::path path_;
};

std::string_view BytesOf(std::span<const uint32_t> words);

/// The path of one of our programs, found from the test's own, so that a copied build works.
std::string BuiltProgram(std::string_view name);

struct ProgramSettings {
  std::map<std::string, std::string> environment{};  ///< Added to the test's own.
  std::string input{};
  std::string folder{};  ///< Where it runs. Empty means where the test does.
};

struct ProgramResult {
  int status = 0;  ///< The exit status, or minus the signal that killed it.
  std::string output;
  std::string errors;
};

/// A program that runs in a process group of its own, as it would under a shell.
class RunningProgram {
 public:
  /// `command` starts with a path, or a name to look for in PATH.
  explicit RunningProgram(std::vector<std::string> command, const ProgramSettings& settings = {});
  RunningProgram(const RunningProgram&) = delete;
  RunningProgram& operator=(const RunningProgram&) = delete;
  ~RunningProgram();

  pid_t pid() const { return pid_; }
  ProgramResult Wait();

 private:
  TempFolder streams_;
  pid_t pid_ = 0;
  bool ended_ = false;
};

ProgramResult RunProgram(std::vector<std::string> command, const ProgramSettings& settings = {});

}  // namespace clprintf2vk::test
