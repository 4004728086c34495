#include "translator/reader/source_module.h"

#include "clprintf2vk/fail.h"

namespace clprintf2vk::reader {

using spirv::Word;
using spv::Op;

SourceModule::SourceModule(std::span<const uint32_t> words) : index_(words), annotations_(index_) {
  bool in_function = false;
  for (const Instruction& inst : index_.instructions()) {
    if (inst.op() == Op::OpFunction) {
      in_function = true;
      functions_.push_back(inst[2]);
    } else if (inst.op() == Op::OpFunctionEnd) {
      in_function = false;
    } else if (!in_function) {
      AddDeclaration(inst);
    } else if (inst.op() == Op::OpFunctionCall && inst.size() > 3) {
      ++function_facts_[inst[3]].callers;
    }
  }
}

void SourceModule::AddDeclaration(const Instruction& inst) {
  switch (inst.op()) {
    case Op::OpMemoryModel:
      has_32_bit_addresses_ = inst[1] == Word(spv::AddressingModel::Physical32);
      break;
    case Op::OpEntryPoint: AddEntryPoint(inst); break;
    case Op::OpVariable:
      if (Decoration(inst[2], spv::Decoration::Binding) != nullptr) descriptors_.push_back(inst[2]);
      break;
    case Op::OpConstantComposite:
    case Op::OpSpecConstantComposite:
      if (is_shader_ && Decoration(inst[2], spv::Decoration::BuiltIn,
                                   Word(spv::BuiltIn::WorkgroupSize)) != nullptr)
        group_size_constant_ = &inst;
      break;
    case Op::OpSpecConstant:
    case Op::OpSpecConstantTrue:
    case Op::OpSpecConstantFalse: spec_constants_.push_back(inst[2]); break;
    default: break;
  }
}

void SourceModule::AddEntryPoint(const Instruction& inst) {
  const bool is_shader = inst[1] == Word(spv::ExecutionModel::GLCompute);
  if (!is_shader && inst[1] != Word(spv::ExecutionModel::Kernel)) return;
  if (!entry_points_.empty() && is_shader != is_shader_)
    Fail(ErrorCode::kUnsupported, "a module cannot hold both kernels and shaders");
  is_shader_ = is_shader;
  const EntryPoint& entry = entry_points_.emplace_back(EntryPoint{inst.String(3), inst[2]});
  if (!index_.Find(entry.function)) {
    Fail(ErrorCode::kInvalidModule,
         "the module is truncated: it ends before the code of kernel '{}'", entry.name);
  }
  FunctionFacts& facts = function_facts_[entry.function];
  if (facts.callers++ == 0) facts.entry_name = entry.name;
}

bool SourceModule::IsAtModuleScope(Id id) const {
  const std::span<const Instruction> functions = index_[spirv::Section::kFunctions];
  return &Definition(id) < functions.data();
}

std::span<const Instruction> SourceModule::Body(Id function) const {
  const std::span<const Instruction> whole = index_[index_.Function(function)];
  return whole.first(whole.size() - 1);
}

uint32_t SourceModule::CallerCount(Id function) const {
  const auto facts = function_facts_.find(function);
  return facts != function_facts_.end() ? facts->second.callers : 0;
}

std::string_view SourceModule::EntryName(Id function) const {
  const auto facts = function_facts_.find(function);
  return facts != function_facts_.end() ? facts->second.entry_name : "";
}

std::string_view SourceModule::Name(Id id) const {
  const std::string_view name = annotations_.Name(id);
  return name.empty() ? LinkName(id) : name;
}

std::string_view SourceModule::LinkName(Id id) const {
  const Instruction* linkage = Decoration(id, spv::Decoration::LinkageAttributes);
  return linkage != nullptr ? linkage->String(3) : "";
}

bool SourceModule::IsVolatileBuffer(Id variable, Id block) const {
  const size_t members = Definition(block).From(2).size();
  for (const auto decoration : {spv::Decoration::Volatile, spv::Decoration::Coherent}) {
    if (Decoration(variable, decoration) != nullptr) return true;
    for (uint32_t member = 0; member < members; ++member) {
      if (annotations_.MemberDecorationValue(block, member, decoration)) return true;
    }
  }
  return false;
}

std::map<uint32_t, uint32_t> SourceModule::MemberOffsets(Id type) const {
  std::map<uint32_t, uint32_t> offsets;
  const size_t members = is_shader_ ? Definition(type).From(2).size() : 0;
  for (uint32_t member = 0; member < members; ++member) {
    const auto offset = annotations_.MemberDecorationValue(type, member, spv::Decoration::Offset);
    if (offset) offsets[member] = *offset;
  }
  return offsets;
}

}  // namespace clprintf2vk::reader
