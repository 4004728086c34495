#include "translator/reader/source_module.h"

#include "clprintf2vk/fail.h"

namespace clprintf2vk::reader {
namespace {

using spirv::Word;
using spv::Op;

/// Far more than any compiler puts on one id; it keeps decoration groups from multiplying.
constexpr size_t kMaxAnnotations = 256;

}  // namespace

Id ResultOf(const Instruction& inst) {
  const Op op = inst.op();
  if (op == kOpTypeUntypedPointer) return inst[1];
  const bool is_untyped = (op >= kOpUntypedVariable && op <= kOpUntypedInBoundsAccessChain) ||
                          op == kOpUntypedPtrAccessChain || op == kOpUntypedInBoundsPtrAccessChain;
  return is_untyped || op == kOpFma ? inst[2] : inst.result();
}

SourceModule::SourceModule(std::span<const uint32_t> words)
    : instructions_(spirv::SplitModule(words)), positions_(words[3]) {
  first_function_ = instructions_.size();
  bool in_function = false;
  for (size_t i = 0; i < instructions_.size(); ++i) {
    const Instruction& inst = instructions_[i];
    if (const Id id = ResultOf(inst)) {
      if (id >= bound())
        Fail(ErrorCode::kInvalidModule, "malformed module: id {} is not below the bound {}", id,
             bound());
      if (positions_[id] != 0)
        Fail(ErrorCode::kInvalidModule, "malformed module: id {} is defined twice", id);
      positions_[id] = static_cast<uint32_t>(i + 1);
    }
    if (inst.op() == Op::OpFunction) {
      if (in_function)
        Fail(ErrorCode::kInvalidModule, "malformed module: a function starts inside another");
      in_function = true;
      first_function_ = std::min(first_function_, i);
      functions_.push_back(inst[2]);
    } else if (inst.op() == Op::OpFunctionEnd) {
      if (in_function) function_facts_[functions_.back()].end = static_cast<uint32_t>(i);
      in_function = false;
    } else if (!in_function) {
      Index(inst);
    } else if (inst.op() == Op::OpFunctionCall && inst.size() > 3) {
      ++function_facts_[inst[3]].callers;
    }
  }
  if (in_function)
    Fail(ErrorCode::kInvalidModule, "the module is truncated: it ends inside a function");
  for (const EntryPoint& entry : entry_points_) {
    if (entry.function >= bound() || positions_[entry.function] == 0) {
      Fail(ErrorCode::kInvalidModule,
           "the module is truncated: it ends before the code of kernel '{}'", entry.name);
    }
  }
}

void SourceModule::Index(const Instruction& inst) {
  const auto annotate = [&](Id target, const Instruction* annotation) {
    std::vector<const Instruction*>& list = annotations_[target];
    if (list.size() == kMaxAnnotations) {
      Fail(ErrorCode::kLimitExceeded, "id {} has more decorations than the limit of {}", target,
           kMaxAnnotations);
    }
    list.push_back(annotation);
  };
  switch (inst.op()) {
    case Op::OpMemoryModel:
      has_32_bit_addresses_ = inst[1] == Word(spv::AddressingModel::Physical32);
      break;
    case Op::OpEntryPoint:
      if (inst[1] == Word(spv::ExecutionModel::Kernel) ||
          inst[1] == Word(spv::ExecutionModel::GLCompute)) {
        const bool is_shader = inst[1] != Word(spv::ExecutionModel::Kernel);
        if (!entry_points_.empty() && is_shader != is_shader_)
          Fail(ErrorCode::kUnsupported, "a module cannot hold both kernels and shaders");
        is_shader_ = is_shader;
        entry_points_.push_back({inst.String(3), inst[2]});
        FunctionFacts& facts = function_facts_[inst[2]];
        if (facts.callers++ == 0) facts.entry_name = inst.String(3);
      }
      break;
    case Op::OpName: names_.emplace(inst[1], inst.String(2)); break;
    case Op::OpMemberDecorate:
      if (inst[3] == Word(spv::Decoration::Offset)) member_offsets_[inst[1]][inst[2]] = inst[4];
      break;
    case Op::OpVariable:
      if (Decoration(inst[2], spv::Decoration::Binding) != nullptr) descriptors_.push_back(inst[2]);
      break;
    case Op::OpDecorate:
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId: annotate(inst[1], &inst); break;
    case Op::OpGroupDecorate: {
      const std::vector<const Instruction*> group = annotations_[inst[1]];
      for (const Id target : inst.From(2)) {
        for (const Instruction* decoration : group) annotate(target, decoration);
      }
      break;
    }
    case Op::OpSpecConstant:
    case Op::OpSpecConstantTrue:
    case Op::OpSpecConstantFalse: spec_constants_.push_back(inst[2]); break;
    default: break;
  }
}

const Instruction& SourceModule::Definition(Id id) const {
  if (id >= bound() || positions_[id] == 0)
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} is never defined", id);
  return instructions_[positions_[id] - 1];
}

bool SourceModule::IsAtModuleScope(Id id) const {
  return static_cast<size_t>(&Definition(id) - instructions_.data()) < first_function_;
}

std::span<const Instruction> SourceModule::Body(Id function) const {
  const Instruction* begin = &Definition(function);
  if (begin->op() != Op::OpFunction)
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} is not a function", function);
  return {begin, &instructions_[function_facts_.at(function).end]};
}

std::string_view SourceModule::EntryName(Id function) const {
  const auto facts = function_facts_.find(function);
  return facts != function_facts_.end() ? facts->second.entry_name : "";
}

std::string_view SourceModule::Name(Id id) const {
  const auto name = names_.find(id);
  return name != names_.end() ? name->second : LinkName(id);
}

std::string_view SourceModule::LinkName(Id id) const {
  const Instruction* linkage = Decoration(id, spv::Decoration::LinkageAttributes);
  return linkage != nullptr ? linkage->String(3) : "";
}

const Instruction* SourceModule::Decoration(Id id, spv::Decoration decoration,
                                            std::optional<uint32_t> first_value) const {
  const auto list = annotations_.find(id);
  if (list == annotations_.end()) return nullptr;
  for (const Instruction* inst : list->second) {
    if (inst->op() == Op::OpDecorate && (*inst)[2] == Word(decoration) &&
        (!first_value || (*inst)[3] == *first_value)) {
      return inst;
    }
  }
  return nullptr;
}

std::map<uint32_t, uint32_t> SourceModule::MemberOffsets(Id type) const {
  const auto offsets = member_offsets_.find(type);
  if (!is_shader_ || offsets == member_offsets_.end()) return {};
  return offsets->second;
}

const Instruction* SourceModule::ExecutionMode(Id function, spv::ExecutionMode mode) const {
  const auto list = annotations_.find(function);
  if (list == annotations_.end()) return nullptr;
  for (const Instruction* inst : list->second) {
    if (inst->op() != Op::OpDecorate && (*inst)[2] == Word(mode)) return inst;
  }
  return nullptr;
}

}  // namespace clprintf2vk::reader
