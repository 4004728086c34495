#include <spirv-tools/libspirv.hpp>

#include "clprintf2vk/fail.h"
#include "runner/compile/source.h"

namespace clprintf2vk {
namespace {

constexpr uint32_t kVersion15 = 0x00010500;

}  // namespace

std::vector<uint32_t> Assemble(std::string_view text, const std::string& path) {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  std::string log;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t& at, const char* message) {
        log += fmt::format("\n{}:{}:{}: error: {}", path, at.line + 1, at.column + 1, message);
      });
  std::vector<uint32_t> module;
  if (!tools.Assemble(text.data(), text.size(), &module, SPV_TEXT_TO_BINARY_OPTION_NONE)) {
    Fail(ErrorCode::kInvalidSource, "the text does not assemble{}", log);
  }
  // The text has no version of its own. Before 1.4 an entry point lists only its Input and Output
  // variables, so the version that spirv-dis noted matters; without one, take Vulkan 1.2's.
  constexpr std::string_view kVersionNote = "; Version: 1.";
  const std::string_view head = text.substr(0, 100);
  const size_t note = head.find(kVersionNote);
  module[1] = kVersion15;
  if (note != std::string_view::npos && note + kVersionNote.size() < head.size()) {
    const char minor = head[note + kVersionNote.size()];
    if (minor >= '0' && minor <= '6') module[1] = 0x00010000 | (minor - '0') << 8;
  }
  return module;
}

std::string Disassemble(std::span<const uint32_t> module) {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  std::string cause;
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                               const char* message) { cause = message; });
  std::string text;
  if (!tools.Disassemble(
          module.data(), module.size(), &text,
          SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES)) {
    Fail(ErrorCode::kInvalidSource, "cannot disassemble the module: {}", cause);
  }
  return text;
}

}  // namespace clprintf2vk
