#include "clprintf2vk/translate.h"

#include <algorithm>

#include "clprintf2vk/demangle.h"
#include "clprintf2vk/fail.h"
#include "translator/abi/quirk.h"
#include "translator/quirks/adapt_to_driver.h"
#include "translator/quirks/mend_rounding.h"
#include "translator/readable/add_readable_prints.h"
#include "translator/shader/check_shader.h"
#include "translator/shader/damaged_strings.h"
#include "translator/shader/mark_shader_prints.h"
#include "translator/spirv/editor.h"
#include "translator/spirv/embed_reflection.h"
#include "translator/spirv/image_formats.h"
#include "translator/translate/lower_kernels.h"
#include "translator/validation/validate.h"

namespace clprintf2vk {
namespace {

bool HasShaderEntryPoint(std::span<const uint32_t> module) {
  return std::ranges::any_of(spirv::SplitModule(module), [](const spirv::Instruction& inst) {
    return inst.op() == spv::Op::OpEntryPoint &&
           inst[1] != spirv::Word(spv::ExecutionModel::Kernel);
  });
}

spirv::Editor Lower(std::span<const uint32_t> module, const TranslateOptions& options,
                    Translation& result) {
  if (HasShaderEntryPoint(module)) {
    const std::optional<spirv::Words> mended = MendDamagedStrings(module);
    spirv::Editor shader(spirv::DeclareImageFormats(mended ? std::span(*mended) : module, {}));
    if (CanMarkInPlace(shader)) {
      MarkShaderPrints(shader, options, result);
      return shader;
    }
  }
  spirv::Editor output;
  LowerKernels(module, options, output, result);
  const std::vector<Kernel>& kernels = result.reflection.kernels;
  if (options.check_all && !kernels.empty() && kernels.front().is_shader)
    CheckShader(output, result.reflection);
  if (options.target.is_portable) AdaptToAnyDriver(output, options.target);
  return output;
}

[[noreturn]] void FailWithoutKernels(const Reflection& reflection, const std::string& entry) {
  if (reflection.refused.empty()) {
    if (!entry.empty())
      Fail(ErrorCode::kInvalidArgument, "the module has no kernel named '{}'", entry);
    Fail(ErrorCode::kInvalidModule,
         "the module has no kernel: it is a library, or it is truncated");
  }
  std::string message;
  for (const RefusedKernel& kernel : reflection.refused) {
    message += fmt::format("{}kernel '{}': {}", message.empty() ? "" : "\n", ShownName(kernel.name),
                           kernel.reason);
  }
  throw Error(ErrorCode::kUnsupported, message);
}

}  // namespace

Translation Translate(std::span<const uint32_t> module, const TranslateOptions& options) {
  Translation result;
  if (std::optional<metadata::Versioned> stored = ReadEmbedded(module)) {
    result.module.assign(module.begin(), module.end());
    result.reflection = std::move(stored->reflection);
    result.was_translated = true;
    if (stored->version == 1 &&
        !std::ranges::all_of(result.reflection.kernels, &Kernel::is_shader)) {
      result.warnings.emplace_back(
          "clprintf2vk 0.1.0 translated this module, so it lacks workarounds without which some "
          "drivers give wrong results\n  note: translate the original again");
    }
  } else {
    spirv::Editor output = Lower(module, options, result);
    if (result.reflection.kernels.empty()) FailWithoutKernels(result.reflection, options.entry);
    if (options.standalone) {
      // The runner does this as it loads a module.
      if (options.target.Has(Quirk::kWrongRounding)) MendRounding(output);
      result.inexact_calls =
          AddReadablePrints(output, result.reflection.sites, options.plain_printf);
      EmbedReflection(output, result.reflection);
    }
    if (output.bound() >= spirv::kMaxIdBound) {
      Fail(
          ErrorCode::kLimitExceeded,
          "the translated module needs {} ids, and the limit is {}\n"
          "  note: turn repeated calls into a loop, or translate one kernel at a time with --entry",
          output.bound(), spirv::kMaxIdBound - 1);
    }
    result.module = output.Assemble();
  }
  if (const auto violation = FindVulkanViolation(result.module)) {
    if (result.was_translated)
      Fail(ErrorCode::kInvalidModule, "the translated module is damaged: {}", *violation);
    // What is patched in place has mostly the input's own faults.
    if (HasShaderEntryPoint(module))
      Fail(ErrorCode::kInvalidModule, "the shader is not valid for Vulkan 1.2: {}", *violation);
    Fail(ErrorCode::kInternal, "the translated module is not valid for Vulkan: {}", *violation);
  }
  return result;
}

}  // namespace clprintf2vk
