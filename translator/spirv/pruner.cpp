#include "translator/spirv/pruner.h"

#include <utility>

#include "translator/spirv/classify.h"

namespace clprintf2vk::spirv {
namespace {

using spv::Op;

/// Whether it says something about its first operand, and means nothing without that.
bool IsAnnotation(Op op) {
  switch (op) {
    case Op::OpName:
    case Op::OpMemberName:
    case Op::OpDecorate:
    case Op::OpDecorateId:
    case Op::OpDecorateString:
    case Op::OpMemberDecorate:
    case Op::OpMemberDecorateString:
    case Op::OpTypeForwardPointer: return true;
    default: return false;
  }
}

bool IsExecutionMode(Op op) { return op == Op::OpExecutionMode || op == Op::OpExecutionModeId; }

/// Enough for the arithmetic behind a work-item's id. The rest is left to the driver.
bool IsSimpleArithmetic(const Instruction& instruction) {
  switch (instruction.op()) {
    case Op::OpLoad: return instruction.size() == 4;  // With memory operands it may be volatile.
    case Op::OpAccessChain:
    case Op::OpCompositeExtract:
    case Op::OpIAdd:
    case Op::OpIMul:
    case Op::OpUDiv:
    case Op::OpUMod:
    case Op::OpIEqual:
    case Op::OpSelect: return true;
    default: return false;
  }
}

/// Follows uses from the roots that it is given, and passes over what has been removed.
class NeededInstructions {
 public:
  NeededInstructions(const ModuleIndex& module, const Uses& uses,
                     const std::vector<uint8_t>& removed)
      : module_(module), uses_(uses), removed_(removed), needed_(module.size()) {}

  void Need(Position at) {
    if (at == ModuleIndex::kNowhere || needed_[at] || removed_[at]) return;
    needed_[at] = true;
    pending_.push_back(at);
  }

  void NeedDefinitions(std::span<const Id> ids) {
    for (const Id id : ids) Need(module_.PositionOf(id));
  }

  /// By position.
  std::vector<uint8_t> Finish() && {
    while (!pending_.empty()) {
      const Position at = pending_.back();
      pending_.pop_back();
      NeedDefinitions(uses_[at]);
      if (module_[at].op() != Op::OpFunction) continue;
      for (Position inner = at + 1, end = module_.FunctionAt(at).end; inner < end; ++inner) {
        if (!IsSimpleArithmetic(module_[inner])) Need(inner);
      }
    }
    return std::move(needed_);
  }

 private:
  const ModuleIndex& module_;
  const Uses& uses_;
  const std::vector<uint8_t>& removed_;
  std::vector<uint8_t> needed_;
  std::vector<Position> pending_;
};

}  // namespace

void Pruner::Remove(Position position) {
  if (removed_[position]) return;
  const bool is_function = module_[position].op() == Op::OpFunction;
  const Position end = is_function ? module_.FunctionAt(position).end : position + 1;
  for (Position at = position; at < end; ++at) removed_[at] = true;
}

void Pruner::RemoveDefinition(Id id) {
  if (module_.PositionOf(id) != ModuleIndex::kNowhere) Remove(module_.PositionOf(id));
}

bool Pruner::IsRemoved(Id id) const {
  return module_.PositionOf(id) != ModuleIndex::kNowhere && removed_[module_.PositionOf(id)];
}

std::unordered_set<Id> Pruner::FindEntryFunctions() const {
  std::unordered_set<Id> functions;
  const ModuleIndex::Range entry_points = module_.RangeOf(Section::kEntryPoints);
  for (Position at = entry_points.begin; at < entry_points.end; ++at) {
    if (module_[at].op() == Op::OpEntryPoint && !removed_[at]) functions.insert(module_[at][2]);
  }
  return functions;
}

void Pruner::RemoveUnneeded(const Uses& uses) {
  const std::unordered_set<Id> entry_functions = FindEntryFunctions();
  NeededInstructions search(module_, uses, removed_);
  for (const Id function : entry_functions) search.Need(module_.PositionOf(function));
  for (Position at = 0; at < module_.size(); ++at) {
    const Instruction& inst = module_[at];
    if (inst.op() == Op::OpFunction) {
      at = module_.FunctionAt(at).end - 1;
    } else if (IsExecutionMode(inst.op())) {
      if (entry_functions.contains(inst[1])) search.Need(at);
    } else if (inst.op() == Op::OpDecorateId) {
      search.NeedDefinitions(inst.From(3));
    } else if (DecoratesBuiltIn(inst, spv::BuiltIn::WorkgroupSize) ||
               (inst.result() == 0 && !IsAnnotation(inst.op()) && inst.op() != Op::OpEntryPoint)) {
      search.Need(at);
    }
  }
  const std::vector<uint8_t> needed = std::move(search).Finish();
  for (Position at = 0; at < module_.size(); ++at) {
    if (!needed[at] && !removed_[at] && module_[at].result() != 0) Remove(at);
  }
}

Words Pruner::Assemble() const {
  const std::unordered_set<Id> entry_functions = FindEntryFunctions();
  Words result(module_.header().begin(), module_.header().end());
  result.reserve(module_.words().size());
  for (Position at = 0; at < module_.size(); ++at) {
    const Instruction& inst = module_[at];
    if (removed_[at]) continue;
    const Op op = inst.op();
    if ((IsAnnotation(op) && IsRemoved(inst[1])) ||
        (IsExecutionMode(op) && !entry_functions.contains(inst[1]))) {
      continue;
    }
    if (op != Op::OpEntryPoint) {
      result.insert(result.end(), inst.words().begin(), inst.words().end());
      continue;
    }
    Words operands{inst[1], inst[2]};
    AppendString(operands, inst.String(3));
    for (const Id variable : inst.From(operands.size() + 1)) {
      if (!IsRemoved(variable)) operands.push_back(variable);
    }
    Append(result, Op::OpEntryPoint, operands);
  }
  return result;
}

}  // namespace clprintf2vk::spirv
