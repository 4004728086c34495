#include "translator/spirv/module_index.h"

#include <algorithm>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::spirv {

using spv::Op;

uint64_t NumberOf(const Instruction& constant) {
  return constant[3] | (constant.size() > 4 ? uint64_t{constant[4]} << 32 : 0);
}

ModuleIndex::ModuleIndex(std::span<const uint32_t> module) : words_(module) {
  CheckHeader(module);
  Build();
}

ModuleIndex::ModuleIndex(const Editor& module) : copy_(module.Assemble()), words_(copy_) {
  Build();
}

void ModuleIndex::Build() {
  instructions_ = SplitInstructions(words_.subspan(kHeaderWords));
  positions_.assign(bound(), kNowhere);
  std::fill(section_starts_.begin() + 1, section_starts_.end(), size());
  uint32_t section = 0;
  Position open_function = kNowhere;
  for (Position position = 0; position < size(); ++position) {
    const Instruction& instruction = instructions_[position];
    if (const Id id = instruction.result()) Define(id, position);

    const Op op = instruction.op();
    while (section != Word(Section::kFunctions) && section < Word(SectionOf(op))) {
      section_starts_[++section] = position;
    }
    if (op == Op::OpFunction) {
      if (open_function != kNowhere)
        Fail(ErrorCode::kInvalidModule, "malformed module: a function starts inside another");
      open_function = position;
    } else if (op == Op::OpFunctionEnd && open_function != kNowhere) {
      functions_.push_back({open_function, position + 1});
      open_function = kNowhere;
    }
  }
  if (open_function != kNowhere)
    Fail(ErrorCode::kInvalidModule, "the module is truncated: it ends inside a function");
}

void ModuleIndex::Define(Id id, Position position) {
  if (id >= bound()) {
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} is not below the bound {}", id,
         bound());
  }
  if (positions_[id] != kNowhere)
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} is defined twice", id);
  positions_[id] = position;
}

const Instruction& ModuleIndex::Definition(Id id) const {
  if (PositionOf(id) == kNowhere)
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} is never defined", id);
  return instructions_[positions_[id]];
}

std::optional<uint64_t> ModuleIndex::ConstantValue(Id id) const {
  const Instruction constant = Find(id);
  switch (constant.op()) {
    case Op::OpConstant: return NumberOf(constant);
    case Op::OpConstantTrue: return 1;
    case Op::OpConstantFalse:
    case Op::OpConstantNull: return 0;
    default: return std::nullopt;
  }
}

std::string_view ModuleIndex::SetOf(const Instruction& instruction) const {
  return instruction.op() == Op::OpExtInst ? Definition(instruction[3]).String(2) : "";
}

ModuleIndex::Range ModuleIndex::FunctionAt(Position position) const {
  const auto next = std::ranges::upper_bound(functions_, position, {}, &Range::end);
  return next != functions_.end() && next->Contains(position) ? *next : Range{};
}

ModuleIndex::Range ModuleIndex::Function(Id id) const {
  if (Definition(id).op() != Op::OpFunction)
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} is not a function", id);
  return FunctionAt(positions_[id]);
}

bool ModuleIndex::IsLocal(Position position) const {
  if (functions_.empty() || position <= functions_[0].begin) return false;
  const Range function = FunctionAt(position);
  return function.Contains(position) && position != function.begin;
}

}  // namespace clprintf2vk::spirv
