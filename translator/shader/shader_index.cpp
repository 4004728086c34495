#include "translator/shader/shader_index.h"

#include <algorithm>
#include <unordered_set>

#include "clprintf2vk/fail.h"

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

ShaderIndex::ShaderIndex(const spirv::Editor& module) : definitions_(module.bound()) {
  for (uint32_t section = 0; section <= spirv::Word(Section::kFunctions); ++section) {
    const spirv::Words& words = words_.emplace_back(module[static_cast<Section>(section)]);
    for (const Instruction& instruction : sections_.emplace_back(spirv::SplitInstructions(words))) {
      const Id id = instruction.result();
      if (id == 0) continue;
      if (definitions_.at(id))
        Fail(ErrorCode::kInvalidModule, "malformed module: id {} is defined twice", id);
      definitions_[id] = instruction;
    }
  }
  for (const Instruction& global : (*this)[Section::kGlobals]) {
    if (const std::optional<uint64_t> value = Evaluate(global)) values_[global[2]] = *value;
  }
  IndexAnnotations();
  IndexFunctions();
}

void ShaderIndex::IndexAnnotations() {
  for (const Instruction& name : (*this)[Section::kNames]) {
    if (name.op() == Op::OpName) names_[{name[1], kWhole}] = name.String(2);
    if (name.op() == Op::OpMemberName) names_[{name[1], name[2]}] = name.String(3);
  }
  for (const Instruction& decoration : (*this)[Section::kDecorations]) {
    const Op op = decoration.op();
    if (op == Op::OpDecorationGroup) {
      Fail(ErrorCode::kUnsupported,
           "decoration groups are not supported in shaders\n  note: run spirv-opt "
           "--flatten-decorations");
    }
    if (op != Op::OpDecorate && op != Op::OpMemberDecorate) continue;
    const size_t kind = op == Op::OpDecorate ? 2 : 3;
    decorations_[{decoration[1], op == Op::OpDecorate ? kWhole : decoration[2], decoration[kind]}] =
        decoration.size() > kind + 1 ? decoration[kind + 1] : 0;
  }
}

void ShaderIndex::IndexFunctions() {
  ShaderFunction* function = nullptr;
  for (const Instruction& instruction : (*this)[Section::kFunctions]) {
    if (instruction.op() == Op::OpFunction) function = &functions_[instruction[2]];
    function->instructions.push_back(instruction);
    if (instruction.op() == Op::OpFunctionCall) function->callees.push_back(instruction[3]);
    for (const Id id : PointerOperands(instruction)) {
      if (id < definitions_.size() && definitions_[id].op() == Op::OpVariable &&
          definitions_[id][3] != spirv::Word(spv::StorageClass::Function)) {
        function->variables.push_back(id);
      }
    }
  }
  for (auto& [id, indexed] : functions_) {
    RemoveRepeats(indexed.callees);
    RemoveRepeats(indexed.variables);
  }
}

std::optional<uint64_t> ShaderIndex::Evaluate(const Instruction& constant) const {
  switch (constant.op()) {
    case Op::OpConstant:
    case Op::OpSpecConstant:
      return constant[3] | (constant.size() > 4 ? uint64_t{constant[4]} << 32 : 0);
    case Op::OpConstantTrue:
    case Op::OpSpecConstantTrue: return 1;
    case Op::OpConstantNull:
    case Op::OpConstantFalse:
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

Instruction ShaderIndex::Definition(Id id) const {
  if (id >= definitions_.size() || !definitions_[id]) {
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} is used but not defined", id);
  }
  return definitions_[id];
}

std::optional<uint64_t> ShaderIndex::ValueOf(Id constant) const {
  const auto found = values_.find(constant);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::string ShaderIndex::NameOf(Id id, uint32_t member) const {
  const auto found = names_.find({id, member});
  return found == names_.end() ? std::string() : std::string(found->second);
}

std::optional<uint32_t> ShaderIndex::Decoration(Id id, spv::Decoration decoration,
                                                uint32_t member) const {
  const auto found = decorations_.find({id, member, spirv::Word(decoration)});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Id> ShaderIndex::CallTree(Id root) const {
  std::vector<Id> tree{root};
  std::unordered_set<Id> seen{root};
  for (size_t i = 0; i < tree.size(); ++i) {
    const auto function = functions_.find(tree[i]);
    if (function == functions_.end())
      Fail(ErrorCode::kInvalidModule, "malformed module: id {} is not a function", tree[i]);
    for (const Id callee : function->second.callees) {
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
