#include "clprintf2vk/translate.h"

#include "translator/error.h"
#include "translator/metadata/embed.h"
#include "translator/printf/add_readable_prints.h"
#include "translator/shader/mark_shader_prints.h"
#include "translator/spirv/editor.h"
#include "translator/spirv/validate.h"

namespace clprintf2vk {

Translation Translate(std::span<const uint32_t> module, const TranslateOptions& options) {
  Translation result;
  if (std::optional<Reflection> stored = ReadReflection(module)) {
    result.module.assign(module.begin(), module.end());
    result.reflection = std::move(*stored);
    return result;
  }
  spirv::Editor editor(module);
  MarkShaderPrints(editor, options, result);
  if (options.standalone) {
    result.inexact_calls = AddReadablePrints(editor, result.reflection.sites);
    EmbedReflection(editor, result.reflection);
  }
  result.module = editor.Assemble();
  if (const auto violation = spirv::FindVulkanViolation(result.module)) {
    Fail("the translated module is not valid for Vulkan: {}", *violation);
  }
  return result;
}

}  // namespace clprintf2vk
