#include "translator/spirv/module_index.h"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::spirv {

ModuleIndex::ModuleIndex(std::span<const uint32_t> module)
    : module_(module), entries_{{.word = kHeaderWords}} {
  CheckHeader(module);
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  const auto add = [](void* self, const spv_parsed_instruction_t* parsed) {
    static_cast<ModuleIndex*>(self)->Add(*parsed);
    return SPV_SUCCESS;
  };
  spv_diagnostic raw = nullptr;
  const spv_result_t result =
      spvBinaryParse(context.get(), this, module.data(), module.size(), nullptr, add, &raw);
  const std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> diagnostic(
      raw, spvDiagnosticDestroy);
  if (result != SPV_SUCCESS)
    Fail(ErrorCode::kInvalidModule, "malformed module: {}", raw ? raw->error : "it does not parse");
  FindDefinitions();
}

void ModuleIndex::Add(const spv_parsed_instruction_t& parsed) {
  for (const auto& operand : std::span(parsed.operands, parsed.num_operands)) {
    if (operand.type == SPV_OPERAND_TYPE_ID || operand.type == SPV_OPERAND_TYPE_TYPE_ID ||
        operand.type == SPV_OPERAND_TYPE_SCOPE_ID ||
        operand.type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID) {
      uses_.push_back(parsed.words[operand.offset]);
    }
  }
  entries_.back().result = parsed.result_id;
  entries_.push_back(
      {entries_.back().word + parsed.num_words, static_cast<uint32_t>(uses_.size())});
}

void ModuleIndex::FindDefinitions() {
  const auto check = [&](Id id) {
    if (id >= bound())
      Fail(ErrorCode::kInvalidModule, "malformed module: id {} is not below the bound {}", id,
           bound());
  };
  std::ranges::for_each(uses_, check);
  positions_.assign(bound(), kNowhere);
  Position open = kNowhere;
  for (Position position = 0; position < size(); ++position) {
    if (const Id result = ResultOf(position)) {
      check(result);
      positions_[result] = position;
    }
    const spv::Op op = (*this)[position].op();
    if (op != spv::Op::OpFunction && op != spv::Op::OpFunctionEnd) continue;
    if ((op == spv::Op::OpFunction) != (open == kNowhere)) {
      Fail(ErrorCode::kInvalidModule, "malformed module: {} is out of place", OpName(op));
    }
    if (open != kNowhere) functions_.push_back({open, position + 1});
    open = open == kNowhere ? position : kNowhere;
  }
  if (open != kNowhere)
    Fail(ErrorCode::kInvalidModule, "the module is truncated: it ends inside a function");
}

ModuleIndex::Range ModuleIndex::FunctionAt(Position position) const {
  const auto next = std::ranges::upper_bound(functions_, position, {}, &Range::end);
  return next != functions_.end() && next->Contains(position) ? *next : Range{};
}

bool ModuleIndex::IsLocal(Position position) const {
  if (functions_.empty() || position <= functions_[0].begin) return false;
  const Range function = FunctionAt(position);
  return function.Contains(position) && position != function.begin;
}

}  // namespace clprintf2vk::spirv
