#include "runner/compile/clang_arguments.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "clprintf2vk/fail.h"

namespace clprintf2vk {

std::string AsPath(const std::string& path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

void AddPreprocessorOptions(std::vector<std::string>& command, const SourceOptions& options) {
  const auto add = [&](std::initializer_list<std::string> words) {
    command.insert(command.end(), words);
  };
  // The space keeps a leading @ from naming a file, and means nothing to the preprocessor.
  for (const std::string& define : options.defines)
    add({"-D", define.starts_with('@') ? " " + define : define});
  for (const std::string& folder : options.include_folders) add({"-I", AsPath(folder)});
  for (const std::string& file : options.forced_includes) add({"-include", AsPath(file)});
  if (options.hide_warnings) add({"-w"});
  if (options.warnings_are_errors) add({"-Werror"});
}

void RequireReadable(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0)
    Fail(ErrorCode::kSystem, "cannot read {}: {}", path, std::strerror(errno));
}

}  // namespace clprintf2vk
