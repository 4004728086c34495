#include "translator/transport/keep_entry_point.h"

#include <algorithm>
#include <set>

#include "clprintf2vk/fail.h"
#include "translator/abi/record.h"
#include "translator/readable/add_readable_prints.h"
#include "translator/spirv/classify.h"
#include "translator/spirv/editor.h"
#include "translator/spirv/features.h"
#include "translator/spirv/uses.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::ModuleIndex;
using spirv::Position;
using spirv::Words;
using spv::Op;

class Pruner {
 public:
  Pruner(std::span<const uint32_t> module, const Kernel& kernel)
      : module_(module),
        uses_(module_),
        kernel_(kernel),
        live_(module_.bound()),
        foreign_set_(module_.bound()) {}

  Words Run() {
    FindRoots();
    while (!pending_.empty()) {
      const Position definition = module_.PositionOf(pending_.back());
      pending_.pop_back();
      if (definition == ModuleIndex::kNowhere || module_.IsLocal(definition)) continue;
      const Position end = std::max(module_.FunctionAt(definition).end, definition + 1);
      for (Position i = definition; i < end; ++i) Visit(i);
    }
    Words result(module_.header().begin(), module_.header().end());
    bool in_live_function = false;
    for (Position i = 0; i < module_.size(); ++i) {
      const Instruction instruction = module_[i];
      if (instruction.op() == Op::OpFunction) in_live_function = IsLive(instruction.result());
      if (instruction.words().data() == entry_point_.words().data()) {
        AppendEntryPoint(result);
      } else if (!IsDebugInformation(instruction) && (in_live_function || Keeps(instruction))) {
        result.insert(result.end(), instruction.words().begin(), instruction.words().end());
      }
      if (instruction.op() == Op::OpFunctionEnd) in_live_function = false;
    }
    return result;
  }

 private:
  void FindRoots() {
    for (Position i = 0; i < module_.size(); ++i) {
      const Instruction instruction = module_[i];
      switch (instruction.op()) {
        case Op::OpExtInstImport: {
          const std::string_view name = instruction.String(2);
          foreign_set_[instruction[1]] = name.starts_with("NonSemantic.") && name != kMarkerSet;
          break;
        }
        case Op::OpEntryPoint:
          if (instruction[1] == spirv::Word(spv::ExecutionModel::GLCompute) &&
              instruction.String(3) == kernel_.name) {
            entry_point_ = instruction;
            MarkLive(instruction[2]);
          }
          break;
        case Op::OpExecutionModeId:
          if (entry_point_ && instruction[1] == entry_point_[2]) Visit(i);
          break;
        case Op::OpDecorate:
          if (spirv::DecoratesBuiltIn(instruction, spv::BuiltIn::WorkgroupSize)) Visit(i);
          break;
        case Op::OpDecorateId:
          for (const Id id : uses_[i].subspan(1)) MarkLive(id);
          break;
        case Op::OpGroupDecorate:
        case Op::OpGroupMemberDecorate: Visit(i); break;
        default: break;
      }
    }
    if (!entry_point_)
      Fail(ErrorCode::kInvalidArgument, "the module has no entry point named '{}'", kernel_.name);
  }

  void Visit(Position position) {
    const Instruction instruction = module_[position];
    if (IsDebugInformation(instruction)) return;
    if (instruction.op() == Op::OpTypeFloat) float_widths_.insert(instruction[2]);
    MarkLive(instruction.result());
    for (const Id id : uses_[position]) MarkLive(id);
  }

  void MarkLive(Id id) {
    if (live_[id]) return;
    live_[id] = true;
    pending_.push_back(id);
  }

  bool IsLive(Id id) const { return id != 0 && live_[id]; }

  bool IsDebugInformation(const Instruction& instruction) const {
    if (spirv::IsLine(instruction.op())) return true;
    return instruction.op() == Op::OpExtInst && foreign_set_[instruction[3]];
  }

  bool Keeps(const Instruction& instruction) const {
    switch (instruction.op()) {
      case Op::OpCapability: return Needs(static_cast<spv::Capability>(instruction[1]));
      case Op::OpExtension:
      case Op::OpMemoryModel:
      case Op::OpGroupDecorate:
      case Op::OpGroupMemberDecorate: return true;
      case Op::OpExecutionMode:
      case Op::OpExecutionModeId:
        if (instruction[2] == spirv::Word(spv::ExecutionMode::SignedZeroInfNanPreserve) &&
            !float_widths_.contains(instruction[3])) {
          return false;
        }
        return instruction[1] == entry_point_[2];
      case Op::OpDecorate:
      case Op::OpDecorateId:
      case Op::OpDecorateString:
      case Op::OpMemberDecorate:
      case Op::OpMemberDecorateString:
      case Op::OpTypeForwardPointer: return IsLive(instruction[1]);
      default: return IsLive(instruction.result());
    }
  }

  bool Needs(spv::Capability capability) const {
    if (capability == spv::Capability::Float64) return float_widths_.contains(64);
    return spirv::IsGranted(capability, kernel_.features);
  }

  void AppendEntryPoint(Words& result) const {
    Words operands{entry_point_[1], entry_point_[2]};
    spirv::AppendString(operands, kernel_.name);
    for (const Id id : entry_point_.From(operands.size() + 1)) {
      if (IsLive(id)) operands.push_back(id);
    }
    spirv::Append(result, Op::OpEntryPoint, operands);
  }

  ModuleIndex module_;
  spirv::Uses uses_;
  const Kernel& kernel_;
  std::vector<bool> live_;
  std::vector<bool> foreign_set_;
  std::vector<Id> pending_;
  std::set<uint32_t> float_widths_;
  Instruction entry_point_;
};

}  // namespace

Words KeepEntryPoint(std::span<const uint32_t> module, const Kernel& kernel) {
  spirv::Editor editor(module);
  RemoveReadablePrints(editor);
  const Words words = editor.Assemble();
  return Pruner(words, kernel).Run();
}

}  // namespace clprintf2vk
