#include "tests/stock_layer/show.h"

#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/programs.h"

namespace clprintf2vk::test {

Shown Show(const Module& module, const std::vector<std::string>& arguments, uint32_t items,
           const TranslateOptions& options) {
  Translation translation = Translate(module, options);
  const TempFolder folder;
  std::vector<std::string> command{BuiltProgram("stock_host"),
                                   "--end-messages",
                                   folder.Write("module.spv", BytesOf(translation.module)),
                                   folder.Write("module.json", ToJson(translation.reflection)),
                                   translation.reflection.kernels.at(0).name,
                                   std::to_string(items),
                                   "1",
                                   "1"};
  for (const std::string& bytes : arguments) {
    command.push_back(folder.Write(std::to_string(command.size()), bytes));
  }
  // The default buffer holds about twenty lines.
  const std::string settings =
      folder.Write("vk_layer_settings.txt", "khronos_validation.printf_buffer_size = 4000000\n");
  const ProgramResult result = RunProgram(
      command,
      {.environment = {{"VK_LAYER_SETTINGS_PATH", settings}, {"XDG_DATA_HOME", folder.path()}}});
  EXPECT_EQ(result.status, 0) << result.errors;
  Shown shown{.warnings = result.errors, .translation = std::move(translation)};
  std::istringstream output(result.output);
  for (std::string message; std::getline(output, message, '\0');) {
    shown.text += message;
    shown.messages.push_back(message);
  }
  return shown;
}

}  // namespace clprintf2vk::test
