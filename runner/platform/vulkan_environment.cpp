#include "runner/platform/vulkan_environment.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "clprintf2vk/error.h"
#include "runner/platform/environment.h"
#include "runner/platform/files.h"

namespace clprintf2vk {
namespace {

constexpr std::string_view kSettingPrefixes[] = {
    "VK_LAYER_",         "VK_KHRONOS_VALIDATION_",
    "VK_VALIDATION_",    "VK_PRINTF_",
    "DEBUG_PRINTF_",     "VK_INSTANCE_LAYERS=",
    "VK_LOADER_LAYERS_", "VK_QUEUE_THREAD_DEFAULT_TIMEOUT="};

constexpr const char* kDriverChoices[] = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES",
                                          "VK_ADD_DRIVER_FILES"};
/// The manifests of Mesa's drivers that reach their devices through /dev/dri alone.
constexpr const char* kDriversOfRenderNodes = "intel_*,radeon_*,nouveau_*,asahi_*";

constexpr uint64_t kMaxSettingsBytes = 4096;

bool IsLayerSetting(std::string_view variable) {
  return !variable.starts_with("VK_LAYER_PATH=") &&
         std::ranges::any_of(kSettingPrefixes,
                             [&](std::string_view prefix) { return variable.starts_with(prefix); });
}

void HideUserSettings() {
  std::vector<std::string> names;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view variable(*entry);
    if (IsLayerSetting(variable)) names.emplace_back(variable.substr(0, variable.find('=')));
  }
  for (const std::string& name : names) unsetenv(name.c_str());

  // A settings file under XDG_DATA_HOME outranks ours. The loader also looks there for drivers and
  // layers, so the folder moves to a list that the loader reads and the layer does not.
  const std::string home = VariableOr("XDG_DATA_HOME", VariableOr("HOME", "") + "/.local/share");
  if (access((home + "/vulkan/settings.d").c_str(), F_OK) != 0) return;
  const std::string others = VariableOr("XDG_DATA_DIRS", "/usr/local/share:/usr/share");
  setenv("XDG_DATA_DIRS", (home + ":" + others).c_str(), 1);
  setenv("XDG_DATA_HOME", "/dev/null", 1);
}

}  // namespace

void SkipNeedlessVulkanParts() {
  // Mesa's implicit layer only reorders devices, but it connects to the display server to do so,
  // and complains on standard error where there is none.
  setenv("NODEVICE_SELECT", "1", 1);
  const bool drivers_are_chosen = std::ranges::any_of(
      kDriverChoices, [](const char* name) { return std::getenv(name) != nullptr; });
  if (drivers_are_chosen || access("/dev/dri", F_OK) == 0) return;
  setenv("VK_LOADER_DRIVERS_DISABLE", kDriversOfRenderNodes, 0);
}

LayerEnvironment::LayerEnvironment() : settings_(MemoryFile()) {
  HideUserSettings();
  setenv("VK_LAYER_SETTINGS_PATH", fmt::format("/proc/{}/fd/{}", getpid(), settings_.get()).c_str(),
         1);
}

void LayerEnvironment::SetBufferSize(uint32_t bytes) {
  if (has_size_) return;
  try {
    WriteAll(settings_.get(), "the layer's settings",
             fmt::format("khronos_validation.printf_buffer_size = {}\n"
                         "khronos_validation.printf_to_stdout = false\n"
                         "khronos_validation.printf_verbose = false\n",
                         bytes));
    // With its default buffer, an old layer would corrupt memory.
    ReadFile(std::getenv("VK_LAYER_SETTINGS_PATH"), kMaxSettingsBytes);
  } catch (const Error& error) {
    throw Error(ErrorCode::kLayerUnavailable, error.what());
  }
  has_size_ = true;
}

}  // namespace clprintf2vk
