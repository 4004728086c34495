#include "translator/shader/prepare_shader.h"

#include <algorithm>

#include "clprintf2vk/fail.h"
#include "translator/format/call_plan.h"
#include "translator/shader/integer_matrices.h"
#include "translator/shader/shader_module.h"
#include "translator/spirv/newer_opcodes.h"

namespace clprintf2vk {
namespace {

using spirv::Append;
using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spirv::Word;
using spirv::Words;
using spv::Op;

/// The first with the StorageBuffer class and subgroup operations, which transports use.
constexpr uint32_t kOldestVersion = 0x00010300;
constexpr uint32_t kNewestVersion = 0x00010500;

void SetSpecDefaults(spirv::Editor& module, const ShaderModule& index,
                     const TranslateOptions& options) {
  Words globals;
  for (const Instruction& global : index[Section::kGlobals]) {
    const std::optional<uint32_t> id =
        index.annotations().DecorationValue(global.result(), spv::Decoration::SpecId);
    const auto given = id ? options.spec_values.find(*id) : options.spec_values.end();
    if (given == options.spec_values.end()) {
      Append(globals, global.op(), global.From(1));
      continue;
    }
    const Instruction type = index.Definition(global.type());
    Words operands{global[1], global[2]};
    if (type.op() == Op::OpTypeBool) {
      Append(globals, given->second != 0 ? Op::OpSpecConstantTrue : Op::OpSpecConstantFalse,
             operands);
      continue;
    }
    const uint64_t value = ExtendInteger(given->second, std::clamp(type[2], 1U, 64U),
                                         type.op() == Op::OpTypeInt && type[3] != 0);
    operands.push_back(static_cast<uint32_t>(value));
    if (type[2] > 32) operands.push_back(static_cast<uint32_t>(value >> 32));
    Append(globals, Op::OpSpecConstant, operands);
  }
  module[Section::kGlobals] = std::move(globals);
}

/// LocalSizeId needs Vulkan 1.3.
void ReplaceLocalSizeId(spirv::Editor& module, const ShaderModule& index) {
  Words modes;
  for (const Instruction& mode : index[Section::kExecutionModes]) {
    if (mode[2] != Word(spv::ExecutionMode::LocalSizeId)) {
      Append(modes, mode.op(), mode.From(1));
      continue;
    }
    Words literal{mode[1], Word(spv::ExecutionMode::LocalSize)};
    bool is_special = false;
    for (const Id size : {mode[3], mode[4], mode[5]}) {
      is_special |= index.Definition(size).op() != Op::OpConstant;
      literal.push_back(static_cast<uint32_t>(index.ValueOf(size).value_or(1)));
    }
    if (is_special) {
      if (index[Section::kEntryPoints].size() > 1) {
        Fail(ErrorCode::kUnsupported,
             "a LocalSizeId with specialization constants needs a module with one entry point");
      }
      const Id type = module.Type(Op::OpTypeVector, {index.Definition(mode[3]).type(), 3});
      const Id size = module.NewId();
      Append(module[Section::kGlobals], Op::OpSpecConstantComposite,
             {type, size, mode[3], mode[4], mode[5]});
      module.Decorate(size, spv::Decoration::BuiltIn, {Word(spv::BuiltIn::WorkgroupSize)});
    }
    Append(modes, Op::OpExecutionMode, literal);
  }
  module[Section::kExecutionModes] = std::move(modes);
}

}  // namespace

void PrepareShader(spirv::Editor& module, const TranslateOptions& options) {
  ReplaceIntegerMatrices(module);
  const ShaderModule index(module);
  SetSpecDefaults(module, index, options);
  ReplaceLocalSizeId(module, index);
  module.set_version(std::clamp(module.version(), kOldestVersion, kNewestVersion));
  // SPIR-V 1.6 does not have to declare this.
  module.Extension("SPV_KHR_non_semantic_info");
}

void RemoveRelaxedDebugInfo(const spirv::ModuleIndex& module, spirv::Pruner& pruner) {
  const auto is_relaxation = [](const Instruction& inst) {
    return inst.op() == Op::OpExtension && inst.String(1) == "SPV_KHR_relaxed_extended_instruction";
  };
  if (std::ranges::none_of(module[Section::kExtensions], is_relaxation)) return;
  pruner.RemoveIf([&](const Instruction& inst) {
    const std::string_view set =
        inst.op() == Op::OpExtInstImport ? inst.String(2) : module.SetOf(inst);
    return is_relaxation(inst) || inst.op() == spirv::kOpExtInstWithForwardRefs ||
           set.starts_with(kShaderDebugInfoSet);
  });
}

}  // namespace clprintf2vk
