#include "translator/spirv/validate.h"

#include <spirv-tools/libspirv.hpp>

namespace clprintf2vk::spirv {

std::optional<std::string> FindVulkanViolation(std::span<const uint32_t> module) {
  std::string problem;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
        if (problem.empty()) problem = message;
      });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  // Naming every id for a message that rarely comes takes a third of the validator's time.
  options.SetFriendlyNames(false);
  if (tools.Validate(module.data(), module.size(), options)) return std::nullopt;
  return problem;
}

}  // namespace clprintf2vk::spirv
