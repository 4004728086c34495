#include "translator/spirv/uses.h"

#include <spirv-tools/libspirv.h>

#include <memory>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::spirv {
namespace {

bool IsUse(spv_operand_type_t type) {
  return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
         type == SPV_OPERAND_TYPE_SCOPE_ID || type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

void Parse(const ModuleIndex& module, void* state, spv_parsed_instruction_fn_t visit) {
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  spv_diagnostic raw = nullptr;
  const spv_result_t result = spvBinaryParse(context.get(), state, module.words().data(),
                                             module.words().size(), nullptr, visit, &raw);
  const std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> diagnostic(
      raw, spvDiagnosticDestroy);
  if (result != SPV_SUCCESS)
    Fail(ErrorCode::kInvalidModule, "malformed module: {}", raw ? raw->error : "it does not parse");
}

void CheckBound(Id id, const ModuleIndex& module) {
  if (id >= module.bound()) {
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} is not below the bound {}", id,
         module.bound());
  }
}

}  // namespace

Uses::Uses(const ModuleIndex& module) {
  starts_.reserve(module.size() + 1);
  const auto add = [](void* self, const spv_parsed_instruction_t* parsed) {
    Uses& uses = *static_cast<Uses*>(self);
    for (const auto& operand : std::span(parsed->operands, parsed->num_operands)) {
      if (IsUse(operand.type)) uses.ids_.push_back(parsed->words[operand.offset]);
    }
    uses.starts_.push_back(static_cast<uint32_t>(uses.ids_.size()));
    return SPV_SUCCESS;
  };
  Parse(module, this, add);
  for (const Id id : ids_) CheckBound(id, module);
}

std::vector<bool> FindIdWords(const ModuleIndex& module) {
  std::vector<bool> is_id(kHeaderWords);
  Parse(module, &is_id, [](void* state, const spv_parsed_instruction_t* parsed) {
    std::vector<bool>& words = *static_cast<std::vector<bool>*>(state);
    const size_t start = words.size();
    words.resize(start + parsed->num_words);
    for (const auto& operand : std::span(parsed->operands, parsed->num_operands)) {
      words[start + operand.offset] =
          IsUse(operand.type) || operand.type == SPV_OPERAND_TYPE_RESULT_ID;
    }
    return SPV_SUCCESS;
  });
  for (size_t i = 0; i < is_id.size(); ++i) {
    if (is_id[i]) CheckBound(module.words()[i], module);
  }
  return is_id;
}

Uses Uses::Overestimate(const ModuleIndex& module) {
  Uses uses;
  uses.ids_.reserve(module.words().size());
  uses.starts_.reserve(module.size() + 1);
  const Id bound = module.bound();
  for (const Instruction& instruction : module.instructions()) {
    const Id result = instruction.result();
    // The values of constants are most of the literals that look like ids.
    const bool is_constant = instruction.op() == spv::Op::OpConstant;
    for (const uint32_t word : is_constant ? instruction.From(1).first(1) : instruction.From(1)) {
      if (word != result && word < bound) uses.ids_.push_back(word);
    }
    uses.starts_.push_back(static_cast<uint32_t>(uses.ids_.size()));
  }
  return uses;
}

}  // namespace clprintf2vk::spirv
