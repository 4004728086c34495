#include "runner/compile/clang_arguments.h"

#include "clprintf2vk/fail.h"
#include "runner/platform/subprocess.h"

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

std::string ListPrerequisites(std::vector<std::string> command) {
  command.insert(command.end(), {"-MM", "-MT", "target"});
  const Subprocess::Result clang = Subprocess(std::move(command)).Wait();
  if (!clang.succeeded())
    Fail(ErrorCode::kInvalidSource, "cannot list the included files\n{}", clang.errors);
  const std::string list = clang.output.substr(clang.output.find(':') + 1);
  return list.substr(0, list.rfind('\n'));
}

}  // namespace clprintf2vk
