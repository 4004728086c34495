#include "runner/vulkan/environment.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "runner/platform/system_call.h"

namespace clprintf2vk::vulkan {
namespace {

constexpr std::string_view kSettingPrefixes[] = {"VK_LAYER_",
                                                 "VK_KHRONOS_VALIDATION_",
                                                 "VK_VALIDATION_",
                                                 "DEBUG_PRINTF_",
                                                 "VK_INSTANCE_LAYERS=",
                                                 "VK_LOADER_LAYERS_",
                                                 "VK_QUEUE_THREAD_DEFAULT_TIMEOUT="};

bool IsLayerSetting(std::string_view variable) {
  return !variable.starts_with("VK_LAYER_PATH=") &&
         std::ranges::any_of(kSettingPrefixes,
                             [&](std::string_view prefix) { return variable.starts_with(prefix); });
}

std::string VariableOr(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

std::mutex& EnvironmentMutex() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace

SettingsScope::SettingsScope(const std::optional<LayerSettings>& layer)
    : lock_(EnvironmentMutex()) {
  // The file lives in memory, so that not even a crash leaves it behind.
  if (layer) {
    file_ = FileHandle(CheckSystem(memfd_create("settings", MFD_CLOEXEC), "memfd_create"));
    const std::string text = fmt::format(
        "khronos_validation.printf_buffer_size = {}\n"
        "khronos_validation.printf_to_stdout = false\n"
        "khronos_validation.printf_verbose = false\n",
        layer->printf_bytes);
    CheckSystem(write(file_.get(), text.data(), text.size()), "write");
    const std::string path = fmt::format("/proc/self/fd/{}", file_.get());
    CheckSystem(access(path.c_str(), R_OK), "reading the layer's settings through /proc");
    HideUserSettings();
    Set("VK_LAYER_SETTINGS_PATH", path.c_str());
  }
  // Mesa's implicit layer only reorders devices, but it connects to the display server to do so,
  // and complains on standard error where there is none.
  Set("NODEVICE_SELECT", "1");
}

SettingsScope::~SettingsScope() {
  for (const auto& [name, value] : saved_) {
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }
}

void SettingsScope::Set(const std::string& name, const char* value) {
  const char* old = std::getenv(name.c_str());
  saved_.try_emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
  value != nullptr ? setenv(name.c_str(), value, 1) : unsetenv(name.c_str());
}

void SettingsScope::HideUserSettings() {
  std::vector<std::string> names;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view variable(*entry);
    if (IsLayerSetting(variable)) names.emplace_back(variable.substr(0, variable.find('=')));
  }
  for (const std::string& name : names) Set(name, nullptr);

  // A settings file under XDG_DATA_HOME outranks ours. The loader also looks there for drivers and
  // layers, so the folder moves to a list that the loader reads and the layer does not.
  const std::string home = VariableOr("XDG_DATA_HOME", VariableOr("HOME", "") + "/.local/share");
  const std::string others = VariableOr("XDG_DATA_DIRS", "/usr/local/share:/usr/share");
  Set("XDG_DATA_DIRS", (home + ":" + others).c_str());
  Set("XDG_DATA_HOME", "/dev/null");
}

}  // namespace clprintf2vk::vulkan
