#include "translator/shader/shader_module.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>
#include <unordered_set>

#include "clprintf2vk/fail.h"
#include "translator/shader/prepare_shader.h"

namespace clprintf2vk {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spv::Op;

namespace {

void RemoveRepeats(std::vector<Id>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace

ShaderModule::ShaderModule(const spirv::Editor& module) : ModuleIndex(module), annotations_(*this) {
  for (const Instruction& decoration : (*this)[Section::kDecorations]) {
    if (decoration.op() == Op::OpDecorationGroup) {
      Fail(ErrorCode::kUnsupported,
           "decoration groups are not supported in shaders\n  note: run spirv-opt "
           "--flatten-decorations");
    }
  }
  for (const Instruction& global : (*this)[Section::kGlobals]) {
    if (const std::optional<uint64_t> value = EvaluateDefault(global))
      defaults_[global[2]] = *value;
  }
  for (const Range function : functions()) {
    summaries_[(*this)[function.begin][2]] = Summarize(function);
  }
}

ShaderFunction ShaderModule::Summarize(Range function) const {
  ShaderFunction summary;
  for (const Instruction& instruction : (*this)[function]) {
    if (instruction.op() == Op::OpFunctionCall) summary.callees.push_back(instruction[3]);
    for (const Id id : PointerOperands(instruction)) {
      const Instruction pointer = Find(id);
      if (pointer.op() == Op::OpVariable && pointer[3] != spirv::Word(spv::StorageClass::Function))
        summary.variables.push_back(id);
    }
  }
  RemoveRepeats(summary.callees);
  RemoveRepeats(summary.variables);
  return summary;
}

std::optional<uint64_t> ShaderModule::EvaluateDefault(const Instruction& constant) const {
  switch (constant.op()) {
    case Op::OpSpecConstant: return spirv::NumberOf(constant);
    case Op::OpSpecConstantTrue: return 1;
    case Op::OpSpecConstantFalse: return 0;
    case Op::OpSpecConstantOp: break;
    default: return std::nullopt;
  }
  // Enough to size the usual shared array.
  if (constant.size() != 6) return std::nullopt;
  const auto op = static_cast<Op>(constant[3]);
  if (op == Op::OpCompositeExtract) {
    const Instruction composite = Definition(constant[4]);
    if (composite.op() != Op::OpSpecConstantComposite) return std::nullopt;
    return ValueOf(composite[size_t{3} + constant[5]]);
  }
  const std::optional<uint64_t> a = ValueOf(constant[4]);
  const std::optional<uint64_t> b = ValueOf(constant[5]);
  if (!a || !b || *a > INT32_MAX || *b > INT32_MAX) return std::nullopt;
  if (op == Op::OpIAdd) return *a + *b;
  if (op == Op::OpISub && *a >= *b) return *a - *b;
  if (op == Op::OpIMul) return *a * *b;
  if ((op == Op::OpUDiv || op == Op::OpSDiv) && *b != 0) return *a / *b;
  return std::nullopt;
}

std::optional<uint64_t> ShaderModule::ValueOf(Id constant) const {
  const auto found = defaults_.find(constant);
  return found != defaults_.end() ? found->second : ConstantValue(constant);
}

std::optional<SourceLocation> ShaderModule::LocationSetBy(const Instruction& instruction) const {
  const auto text = [&](Id string) { return std::string(Definition(string).String(2)); };
  if (instruction.op() == Op::OpNoLine) return SourceLocation{};
  if (instruction.op() == Op::OpLine) return SourceLocation{text(instruction[1]), instruction[2]};
  if (!SetOf(instruction).starts_with(kShaderDebugInfoSet) ||
      instruction[4] != NonSemanticShaderDebugInfo100DebugLine)
    return std::nullopt;
  return SourceLocation{text(Definition(instruction[5])[5]),
                        static_cast<uint32_t>(ValueOf(instruction[6]).value_or(0))};
}

const ShaderFunction& ShaderModule::SummaryOf(Id function) const {
  const auto found = summaries_.find(function);
  if (found == summaries_.end())
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} is not a function", function);
  return found->second;
}

std::vector<Id> ShaderModule::CallTree(Id root) const {
  std::vector<Id> tree{root};
  std::unordered_set<Id> seen{root};
  for (size_t i = 0; i < tree.size(); ++i) {
    for (const Id callee : SummaryOf(tree[i]).callees) {
      if (seen.insert(callee).second) tree.push_back(callee);
    }
  }
  return tree;
}

std::span<const Id> PointerOperands(const Instruction& instruction) {
  const auto some = [&](size_t first, size_t count) {
    const std::span<const Id> rest = instruction.From(first);
    return rest.first(std::min(count, rest.size()));
  };
  const Op op = instruction.op();
  switch (op) {
    case Op::OpReturnValue:
    case Op::OpAtomicStore: return some(1, 1);
    case Op::OpStore:
    case Op::OpCopyMemory: return some(1, 2);
    case Op::OpLoad:
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain:
    case Op::OpPtrAccessChain:
    case Op::OpInBoundsPtrAccessChain:
    case Op::OpArrayLength:
    case Op::OpImageTexelPointer:
    case Op::OpCopyObject:
    case Op::OpBitcast:
    case Op::OpAtomicFAddEXT:
    case Op::OpAtomicFMinEXT:
    case Op::OpAtomicFMaxEXT: return some(3, 1);
    case Op::OpFunctionCall:
    case Op::OpSelect:
    case Op::OpPhi: return instruction.From(3);
    case Op::OpExtInst: return instruction.From(5);
    default: return op >= Op::OpAtomicLoad && op <= Op::OpAtomicXor ? some(3, 1) : some(1, 0);
  }
}

}  // namespace clprintf2vk
