#include "translator/quirks/guard_shader_loops.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "translator/quirks/patch_code.h"
#include "translator/spirv/classify.h"
#include "translator/spirv/generator.h"
#include "translator/spirv/uses.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::Id;
using spirv::Instruction;
using spirv::Position;
using spirv::Words;
using spv::Op;

/// No device allows this many groups in the third dimension.
constexpr uint32_t kNoSuchGroup = 0x80000000;

struct Block {
  Id label = 0;
  Position terminator = 0;
  std::vector<Block*> predecessors{};
  bool is_reached = false;
  Block* loop = nullptr;  ///< The header of the innermost loop around it, which may be itself.

  // For a loop's header.
  Instruction loop_merge{};
  Block* outer = nullptr;
  bool has_stored = false;
  bool needs_guard = false;
  bool cannot_be_guarded = false;
  Id second_half = 0;           ///< The label of what follows the new exit.
  std::map<Id, Id> carriers{};  ///< The phi at the merge block for each value that leaves.

  // For a loop's merge block.
  Block* ended_loop = nullptr;

  bool is_guarded() const { return needs_guard && !cannot_be_guarded; }
};

bool Encloses(const Block* header, const Block* block) {
  const Block* loop = block->loop;
  while (loop != nullptr && loop != header) loop = loop->outer;
  return loop != nullptr;
}

class ShaderLoopGuard {
 public:
  explicit ShaderLoopGuard(spirv::Editor& module)
      : module_(module),
        generator_(module),
        index_(module),
        uses_(index_),
        block_at_(index_.size()) {
    for (const spirv::ModuleIndex::Range& function : index_.functions()) ReadBlocks(function);
  }

  /// No phi can carry a pointer or an image, so one that outlives its loop is made again where it
  /// is used. Returns whether the module has changed, and so needs a new guard.
  bool RemakeHandles() {
    bool is_needed = false;
    for (Position i = 0; i < index_.size(); ++i) {
      if (block_at_[i] == nullptr) continue;
      ForEachUse(i, [&](size_t word, const Block* user) {
        is_needed |= IsEscapingHandle(index_[i][word], user);
      });
    }
    if (!is_needed) return false;
    PatchCode(module_, index_, [&](Code& code, const Instruction& inst, Words& operands) {
      if (block_at_[PositionOf(inst)] == nullptr || inst.op() == Op::OpPhi) return true;
      ForEachUse(PositionOf(inst), [&](size_t word, const Block* user) {
        operands[word - 1] = Remade(code, inst[word], user);
      });
      return true;
    });
    return true;
  }

  void Run() {
    ChooseLoops();
    if (std::ranges::none_of(blocks_, [](const auto& entry) { return entry.second.is_guarded(); }))
      return;
    group_ = generator_.PrivateWord();
    Rewrite();
    generator_.WrapEntryPoint([&](Code& code, Id original) {
      code.Store(group_,
                 code.Extract(generator_.LoadBuiltIn(code, spv::BuiltIn::WorkgroupId, 3), 2).id);
      code.Call(original);
    });
  }

 private:
  Position PositionOf(const Instruction& inst) const {
    return static_cast<Position>(&inst - index_.instructions().data());
  }

  std::vector<Block*> SuccessorsOf(const Block* block) {
    std::vector<Block*> successors;
    for (const Id id : uses_[block->terminator]) {
      if (index_.Definition(id).op() == Op::OpLabel) successors.push_back(&blocks_[id]);
    }
    return successors;
  }

  void ReadBlocks(spirv::ModuleIndex::Range function) {
    std::vector<Block*> all;
    for (Position i = function.begin; i + 1 < function.end; ++i) {
      const Instruction& inst = index_[i];
      if (inst.op() == Op::OpLabel)
        all.emplace_back(&blocks_[inst.result()])->label = inst.result();
      if (all.empty()) continue;
      block_at_[i] = all.back();
      if (inst.op() == Op::OpLoopMerge) all.back()->loop_merge = inst;
      if (spirv::EndsBlock(inst.op())) all.back()->terminator = i;
    }
    for (Block* block : all) {
      for (Block* next : SuccessorsOf(block)) {
        if (next->predecessors.empty() || next->predecessors.back() != block)
          next->predecessors.push_back(block);
      }
    }
    if (!all.empty()) FindNesting(all[0]);
  }

  /// A loop is left only through its merge block, so any other block lies where its predecessor
  /// does.
  void FindNesting(Block* entry) {
    std::vector<Block*> pending;
    const auto reach = [&](Block* block, Block* loop) {
      if (std::exchange(block->is_reached, true)) return;
      block->outer = loop;
      block->loop = block->loop_merge ? block : loop;
      pending.push_back(block);
    };
    for (reach(entry, nullptr); !pending.empty();) {
      Block* block = pending.back();
      pending.pop_back();
      if (block->loop_merge) {
        Block* merge = &blocks_[block->loop_merge[1]];
        merge->ended_loop = block;
        reach(merge, block->outer);
      }
      for (Block* next : SuccessorsOf(block)) reach(next, block->loop);
    }
  }

  /// Calls `visit` with the number of each word that uses a value, and the block where it counts as
  /// used.
  void ForEachUse(Position position, const auto& visit) {
    const Instruction& inst = index_[position];
    size_t word = inst.result() == 0 ? 0 : inst.type() == 0 ? 1 : 2;
    for (const Id id : uses_[position].subspan(inst.type() != 0 ? 1 : 0)) {
      if (inst.op() == Op::OpExtInst && word == 3) ++word;  // The literal could pass for an id.
      while (inst[++word] != id) {
      }
      const Position definition = index_.PositionOf(id);
      if (block_at_[definition] == nullptr || index_[definition].op() == Op::OpLabel) continue;
      const Block* user = inst.op() == Op::OpPhi ? &blocks_[inst[word + 1]] : block_at_[position];
      if (user->is_reached) visit(word, user);
    }
  }

  /// The loops that `value` leaves on its way to `user`, from the inside out. A header's own phi
  /// outlives its loop unharmed.
  std::vector<Block*> LoopsLeft(Id value, const Block* user) const {
    const Position definition = index_.PositionOf(value);
    const Block* block = block_at_[definition];
    std::vector<Block*> loops;
    for (Block* loop = block->loop; loop != nullptr && !Encloses(loop, user); loop = loop->outer) {
      if (loop != block || index_[definition].op() != Op::OpPhi) loops.push_back(loop);
    }
    return loops;
  }

  bool IsHandle(Id value) const {
    const Instruction& type = index_.TypeOf(value);
    if (type.op() == Op::OpTypePointer)
      return type[2] != spirv::Word(spv::StorageClass::PhysicalStorageBuffer);
    return type.op() == Op::OpTypeImage || type.op() == Op::OpTypeSampler ||
           type.op() == Op::OpTypeSampledImage;
  }

  /// Any other instruction that makes a handle needs variable pointers, which a phi can carry.
  bool IsEscapingHandle(Id value, const Block* user) const {
    const Op op = index_.Definition(value).op();
    const bool can_be_remade = op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain ||
                               op == Op::OpCopyObject || op == Op::OpImageTexelPointer ||
                               op == Op::OpImage || op == Op::OpSampledImage ||
                               (op == Op::OpLoad && index_.TypeOf(value).op() != Op::OpTypePointer);
    return can_be_remade && block_at_[index_.PositionOf(value)] != nullptr && IsHandle(value) &&
           !LoopsLeft(value, user).empty();
  }

  Id Remade(Code& code, Id value, const Block* user) {
    if (!IsEscapingHandle(value, user)) return value;
    const Instruction& inst = index_.Definition(value);
    Words operands(inst.words().begin() + 3, inst.words().end());
    // Only the first two can be handles, and a load's second is a literal.
    operands[0] = Remade(code, operands[0], user);
    if (inst.op() == Op::OpSampledImage) operands[1] = Remade(code, operands[1], user);
    return code.Value(inst.op(), inst.type(), operands);
  }

  void ChooseLoops() {
    for (Position i = 0; i < index_.size(); ++i) {
      Block* block = block_at_[i];
      if (block == nullptr) continue;
      const Instruction& inst = index_[i];
      ForEachUse(i, [&](size_t word, const Block* user) {
        for (Block* loop : LoopsLeft(inst[word], user)) loop->needs_guard = true;
      });
      Block* loop = block->loop;
      if (loop == nullptr) continue;
      const Op op = inst.op();
      loop->has_stored |= op == Op::OpStore || op == Op::OpCopyMemory || op == Op::OpFunctionCall;
      if (op == Op::OpLoopMerge) {
        if (loop->outer != nullptr) loop->outer->has_stored = true;
        loop->cannot_be_guarded |= !CanTakeAnotherExit(loop);
      }
      if (i != block->terminator) continue;
      loop->needs_guard |=
          op == Op::OpReturnValue ||
          (loop->has_stored && std::ranges::count(uses_[i], loop->loop_merge[1]) != 0);
    }
  }

  bool CanTakeAnotherExit(const Block* header) {
    const Block& merge = blocks_[header->loop_merge[1]];
    // Dead code after an endless loop need not be valid once it can be reached.
    return !merge.predecessors.empty() || index_[merge.terminator].op() == Op::OpUnreachable;
  }

  /// Away from the header, a choice that does not end the lap needs a merge block of its own.
  bool NeedsOwnMerge(const Block* header) const {
    const Instruction& branch = index_[header->terminator];
    const auto ends_lap = [&](Id label) {
      return label == header->loop_merge[1] || label == header->loop_merge[2];
    };
    return branch.op() != Op::OpBranch && !ends_lap(branch[2]) && !ends_lap(branch[3]);
  }

  /// `value`, through a phi at the end of each guarded loop that it leaves on its way to `user`.
  Id CarriedTo(const Block* user, Id value) {
    const Id type = index_.Definition(value).type();
    for (Block* loop : LoopsLeft(value, user)) {
      if (!loop->is_guarded()) continue;
      Id& carrier = loop->carriers[value];
      if (carrier == 0) carrier = module_.NewId();
      carried_types_[value] = type;
      value = carrier;
    }
    return value;
  }

  void Rewrite() {
    for (Position i = 0; i < index_.size(); ++i) {
      Block* block = block_at_[i];
      if (block == nullptr) continue;
      if (block->is_guarded() && block->second_half == 0) block->second_half = module_.NewId();
      ForEachUse(i, [&](size_t word, const Block* user) { CarriedTo(user, index_[i][word]); });
    }
    const Block* unsplit = nullptr;
    PatchCode(module_, index_, [&](Code& code, const Instruction& inst, Words& operands) {
      const Position position = PositionOf(inst);
      const Block* block = block_at_[position];
      if (block == nullptr) return true;
      if (inst.op() == Op::OpLabel) {
        code.Effect(Op::OpLabel, {block->label});
        if (const Block* loop = GuardedLoopEndedBy(block)) AppendCarriers(code, loop, block);
        if (block->is_guarded()) unsplit = block;
        return false;
      }
      ForEachUse(position, [&](size_t word, const Block* user) {
        operands[word - 1] = CarriedTo(user, inst[word]);
      });
      if (inst.op() == Op::OpPhi) {
        for (size_t i = 3; i < operands.size(); i += 2) operands[i] = TailOf(&blocks_[operands[i]]);
        if (const Block* loop = GuardedLoopEndedBy(block)) {
          operands.insert(operands.end(), {Undefined(inst.type()), loop->label});
        }
      } else if (unsplit != nullptr && !spirv::IsLine(inst.op())) {
        AppendExit(code, std::exchange(unsplit, nullptr));
      }
      if (!block->is_guarded()) return true;
      if (position != block->terminator || !NeedsOwnMerge(block))
        return inst.op() != Op::OpLoopMerge;
      const Id merge = module_.NewId();
      code.Effect(Op::OpSelectionMerge, {merge, spirv::Word(spv::SelectionControlMask::MaskNone)});
      spirv::Append(code.words(), inst.op(), operands);
      code.Effect(Op::OpLabel, {merge});
      code.Effect(Op::OpUnreachable, {});
      return false;
    });
  }

  static const Block* GuardedLoopEndedBy(const Block* block) {
    const Block* loop = block->ended_loop;
    return loop != nullptr && loop->is_guarded() ? loop : nullptr;
  }

  static Id TailOf(const Block* block) {
    return block->is_guarded() ? block->second_half : block->label;
  }

  Id Undefined(Id type) {
    Id& id = undefined_[type];
    if (id == 0) {
      id = module_.NewId();
      spirv::Append(module_[spirv::Section::kGlobals], Op::OpUndef, {type, id});
    }
    return id;
  }

  void AppendCarriers(Code& code, const Block* loop, const Block* merge) {
    for (const auto& [value, carrier] : loop->carriers) {
      const Id type = carried_types_.at(value);
      Words phi{type, carrier, Undefined(type), loop->label};
      for (const Block* from : merge->predecessors) {
        phi.insert(phi.end(), {Encloses(loop, from) ? value : carrier, TailOf(from)});
      }
      spirv::Append(code.words(), Op::OpPhi, phi);
    }
  }

  /// Each loop has a test of its own, since the driver would drop one that an outer loop has made.
  void AppendExit(Code& code, const Block* header) {
    const Id never =
        code.Bool(Op::OpIEqual, {code.Load(group_), code.Constant(kNoSuchGroup + exits_++)});
    Words merge(header->loop_merge.words().begin() + 1, header->loop_merge.words().end());
    if (merge[1] == header->label) merge[1] = header->second_half;
    spirv::Append(code.words(), Op::OpLoopMerge, merge);
    code.Effect(Op::OpBranchConditional, {never, merge[0], header->second_half});
    code.Effect(Op::OpLabel, {header->second_half});
  }

  spirv::Editor& module_;
  spirv::Generator generator_;
  const spirv::ModuleIndex index_;
  const spirv::Uses uses_;
  std::unordered_map<Id, Block> blocks_;
  std::vector<Block*> block_at_;  ///< By position.
  std::unordered_map<Id, Id> carried_types_;
  std::unordered_map<Id, Id> undefined_;  ///< By type.
  Id group_ = 0;
  uint32_t exits_ = 0;
};

bool HasLoop(const spirv::Editor& module) {
  return std::ranges::count(spirv::SplitInstructions(module[spirv::Section::kFunctions]),
                            Op::OpLoopMerge, &Instruction::op) != 0;
}

}  // namespace

void GuardShaderLoops(spirv::Editor& module) {
  if (!HasLoop(module)) return;
  if (ShaderLoopGuard guard(module); !guard.RemakeHandles()) return guard.Run();
  ShaderLoopGuard(module).Run();
}

void ShutOutSpareLanes(spirv::Editor& module) {
  if (!HasLoop(module)) return;
  UseSubgroups(module);
  spirv::Generator generator(module);
  generator.WrapEntryPoint([&](Code& code, Id original) {
    // A spare lane is missing from a ballot. No lavapipe has more than 32 lanes.
    const Id lane = generator.LoadBuiltIn(code, spv::BuiltIn::SubgroupLocalInvocationId, 1);
    const Id bit = code.Uint(Op::OpBitFieldUExtract,
                             {code.Extract(code.ActiveLanes(), 0).id, lane, code.Constant(1)});
    code.If(code.Bool(Op::OpINotEqual, {bit, code.Constant(0)}), [&] { code.Call(original); });
  });
}

}  // namespace clprintf2vk
