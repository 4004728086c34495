#include "translator/spirv/annotations.h"

#include "clprintf2vk/fail.h"

namespace clprintf2vk::spirv {
namespace {

using spv::Op;

/// Far more than any compiler puts on one id; it keeps decoration groups from multiplying.
constexpr size_t kMaxAnnotations = 256;

uint32_t WordOrZero(const Instruction& instruction, size_t index) {
  return index < instruction.size() ? instruction[index] : 0;
}

}  // namespace

Annotations::Annotations(const ModuleIndex& module) {
  for (const Instruction& inst : module.instructions()) {
    switch (inst.op()) {
      case Op::OpName: names_.emplace(inst[1], inst.String(2)); break;
      case Op::OpMemberName: member_names_[{inst[1], inst[2]}] = inst.String(3); break;
      case Op::OpMemberDecorate:
        member_decorations_[{inst[1], inst[2], inst[3]}] = WordOrZero(inst, 4);
        break;
      case Op::OpDecorate:
      case Op::OpExecutionMode:
      case Op::OpExecutionModeId: Attach(inst[1], &inst); break;
      case Op::OpGroupDecorate: {
        // A copy, because a group may name itself as a target.
        const std::vector<const Instruction*> group = attached_[inst[1]];
        for (const Id target : inst.From(2)) {
          for (const Instruction* decoration : group) Attach(target, decoration);
        }
        break;
      }
      default: break;
    }
  }
}

void Annotations::Attach(Id target, const Instruction* annotation) {
  std::vector<const Instruction*>& list = attached_[target];
  if (list.size() == kMaxAnnotations) {
    Fail(ErrorCode::kLimitExceeded, "id {} has more decorations than the limit of {}", target,
         kMaxAnnotations);
  }
  list.push_back(annotation);
}

std::span<const Instruction* const> Annotations::AttachedTo(Id id) const {
  const auto list = attached_.find(id);
  if (list == attached_.end()) return {};
  return list->second;
}

std::string_view Annotations::Name(Id id) const {
  const auto name = names_.find(id);
  return name != names_.end() ? name->second : "";
}

std::string_view Annotations::MemberName(Id type, uint32_t member) const {
  const auto name = member_names_.find({type, member});
  return name != member_names_.end() ? name->second : "";
}

const Instruction* Annotations::Decoration(Id id, spv::Decoration decoration,
                                           std::optional<uint32_t> first_value) const {
  for (const Instruction* inst : AttachedTo(id)) {
    if (inst->op() == Op::OpDecorate && (*inst)[2] == Word(decoration) &&
        (!first_value || (*inst)[3] == *first_value)) {
      return inst;
    }
  }
  return nullptr;
}

std::optional<uint32_t> Annotations::DecorationValue(Id id, spv::Decoration decoration) const {
  const Instruction* found = Decoration(id, decoration);
  return found != nullptr ? std::optional(WordOrZero(*found, 3)) : std::nullopt;
}

std::optional<uint32_t> Annotations::MemberDecorationValue(Id type, uint32_t member,
                                                           spv::Decoration decoration) const {
  const auto found = member_decorations_.find({type, member, Word(decoration)});
  return found != member_decorations_.end() ? std::optional(found->second) : std::nullopt;
}

const Instruction* Annotations::ExecutionMode(Id function, spv::ExecutionMode mode) const {
  for (const Instruction* inst : AttachedTo(function)) {
    if (inst->op() != Op::OpDecorate && (*inst)[2] == Word(mode)) return inst;
  }
  return nullptr;
}

}  // namespace clprintf2vk::spirv
