#include "translator/validation/control_flow.h"

#include <algorithm>
#include <utility>

#include "translator/ir/cfg.h"
#include "translator/spirv/classify.h"

namespace clprintf2vk::validation {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::ModuleIndex;
using spirv::Position;
using spv::Op;

// SPIR-V's universal limits.
constexpr uint32_t kMaxNesting = 1023;
constexpr size_t kMaxSwitchCases = 16383;

/// Flatten and DontFlatten, or Unroll and DontUnroll, one at a time.
constexpr uint32_t kLastSimpleControl = 2;

/// Blocks are numbered in the order of the function. Nothing may lead to the first.
using BlockNumber = uint32_t;
constexpr BlockNumber kNoBlock = 0;

bool IsMerge(Op op) { return op == Op::OpSelectionMerge || op == Op::OpLoopMerge; }

/// Where the constructs around a block let it branch.
struct Exits {
  BlockNumber selection_merge = kNoBlock;
  BlockNumber switch_merge = kNoBlock;
  BlockNumber loop_merge = kNoBlock;
  BlockNumber continue_target = kNoBlock;
  /// These two are only for the blocks of a case or a continue construct that nothing nests deeper.
  BlockNumber next_case = kNoBlock;
  BlockNumber loop_header = kNoBlock;
  bool may_return = true;  ///< Every path through a continue construct must reach the back edge.
  uint32_t depth = 0;

  bool Contain(BlockNumber block) const {
    return block == selection_merge || block == switch_merge || block == loop_merge ||
           block == continue_target || block == next_case || block == loop_header;
  }
};

class FlowChecker {
 public:
  FlowChecker(const ModuleIndex& module, const spirv::Uses& uses, ModuleIndex::Range function)
      : module_(module),
        uses_(uses),
        function_(function),
        block_at_(function.end - function.begin) {}

  bool Check() {
    if (!SplitBlocks()) return false;
    blocks_[0].exits.emplace();
    blocks_[0].is_reachable = true;
    for (BlockNumber block = 0; block < blocks_.size(); ++block) {
      if (!CheckBranch(block)) return false;
    }
    std::vector<ir::Block*> graph;
    graph.reserve(blocks_.size());
    for (Block& block : blocks_) graph.push_back(&block.node);
    const ir::DominatorTree tree(graph);
    for (Position at = blocks_[0].label; at + 1 < function_.end; ++at) {
      if (!(module_[at].op() == Op::OpPhi ? CheckPhi(at, tree) : CheckUses(at, tree))) return false;
    }
    return true;
  }

 private:
  struct Block {
    Position label = 0;
    Position terminator = 0;
    bool is_reachable = false;
    std::optional<Exits> exits;  ///< Set by the one block that branches to it or declares it.
    ir::Block node;              ///< Holds its number and predecessors.
    /// The phi that has yet to name this block among its parents.
    Position awaited_by = 0;
  };

  bool SplitBlocks() {
    Position at = function_.begin + 1;
    while (module_[at].op() == Op::OpFunctionParameter) ++at;
    while (module_[at].op() == Op::OpLabel) {
      const Position label = at++;
      const Op leader = blocks_.empty() ? Op::OpVariable : Op::OpPhi;
      while (module_[at].op() == leader || spirv::IsLine(module_[at].op())) ++at;
      while (IsOrdinary(module_[at].op())) ++at;
      if (IsMerge(module_[at].op())) ++at;
      if (!spirv::EndsBlock(module_[at].op())) return false;
      const auto number = static_cast<BlockNumber>(blocks_.size());
      blocks_.push_back({.label = label, .terminator = at++, .node = {.index = number}});
      std::fill_n(&block_at_[label - function_.begin], at - label, number);
    }
    return !blocks_.empty() && at + 1 == function_.end;
  }

  /// An OpSampledImage is not, because its users must share its block.
  static bool IsOrdinary(Op op) {
    return !IsControlFlow(op) && op != Op::OpPhi && op != Op::OpVariable &&
           op != Op::OpFunctionEnd && op != Op::OpSampledImage;
  }

  std::optional<BlockNumber> BlockNamed(Id label) const {
    const Position position = module_.PositionOf(label);
    if (!function_.Contains(position) || module_[position].op() != Op::OpLabel) return std::nullopt;
    return block_at_[position - function_.begin];
  }

  Block& BlockAt(Position position) { return blocks_[block_at_[position - function_.begin]]; }

  /// Zero unless the id is a value.
  Id TypeOf(Id value) const {
    const Instruction definition = module_.Find(value);
    return definition.op() == Op::OpFunction ? 0 : definition.type();
  }

  /// Gives a later block its exits, which only one block may do.
  bool Claim(BlockNumber from, BlockNumber block, const Exits& exits) {
    return block > from && !std::exchange(blocks_[block].exits, exits);
  }

  /// Claims the blocks that a header declares, and returns the exits inside its construct.
  std::optional<Exits> Open(BlockNumber header, const Instruction& merge, Op branch, Exits exits) {
    const BlockNumber end = BlockNamed(merge[1]).value_or(kNoBlock);
    if (!Claim(header, end, exits) || ++exits.depth >= kMaxNesting) return std::nullopt;
    if (std::exchange(exits.loop_header, kNoBlock) != kNoBlock) exits.loop_merge = kNoBlock;
    exits.next_case = kNoBlock;
    if (merge.op() == Op::OpSelectionMerge) {
      if (merge[2] > kLastSimpleControl) return std::nullopt;
      exits.selection_merge = end;
      if (branch == Op::OpSwitch) exits.switch_merge = end;
      if (branch != Op::OpSwitch && branch != Op::OpBranchConditional) return std::nullopt;
      return exits;
    }
    const BlockNumber next_lap = BlockNamed(merge[2]).value_or(kNoBlock);
    if (header == 0 || merge[3] > kLastSimpleControl ||
        (branch != Op::OpBranch && branch != Op::OpBranchConditional) ||
        !Claim(header, next_lap,
               {.loop_merge = end,
                .loop_header = header,
                .may_return = false,
                .depth = exits.depth})) {
      return std::nullopt;
    }
    return Exits{.loop_merge = end,
                 .continue_target = next_lap,
                 .may_return = exits.may_return,
                 .depth = exits.depth};
  }

  /// The distinct targets of a terminator, if its operands are right.
  std::optional<std::vector<BlockNumber>> TargetsOf(Position at) const {
    const Instruction branch = module_[at];
    std::span<const Id> labels = uses_[at];
    const Id result_type = module_[function_.begin].type();
    const auto type_is = [&](Op op) { return module_.Find(TypeOf(branch[1])).op() == op; };
    bool is_right = true;
    switch (branch.op()) {
      case Op::OpBranchConditional:
        is_right = branch.size() == 4 && branch[2] != branch[3] && type_is(Op::OpTypeBool);
        break;
      case Op::OpSwitch:
        is_right = labels.size() - 2 <= kMaxSwitchCases && type_is(Op::OpTypeInt) &&
                   IsPlainType(module_, TypeOf(branch[1]));
        break;
      case Op::OpReturn: is_right = module_.Find(result_type).op() == Op::OpTypeVoid; break;
      case Op::OpReturnValue:
        is_right = TypeOf(branch[1]) == result_type && IsPlainType(module_, result_type);
        break;
      default: break;
    }
    if (!is_right) return std::nullopt;
    std::vector<BlockNumber> targets;
    for (const Id label : labels.subspan(ValueCount(at))) {
      if (targets.emplace_back(BlockNamed(label).value_or(kNoBlock)) == kNoBlock)
        return std::nullopt;
    }
    std::ranges::sort(targets);
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    return targets;
  }

  /// How many of an instruction's ids come before its labels.
  size_t ValueCount(Position at) const {
    const Op op = module_[at].op();
    if (!IsControlFlow(op)) return uses_[at].size();
    return op == Op::OpBranchConditional || op == Op::OpSwitch || op == Op::OpReturnValue ? 1 : 0;
  }

  bool CheckBranch(BlockNumber number) {
    Block& block = blocks_[number];
    const std::optional<std::vector<BlockNumber>> targets = TargetsOf(block.terminator);
    if (!block.exits || !targets) return false;
    for (const BlockNumber target : *targets) {
      blocks_[target].node.predecessors.push_back(&block.node);
      blocks_[target].is_reachable |= block.is_reachable;
    }
    const Op branch = module_[block.terminator].op();
    const Instruction merge = module_[block.terminator - 1];
    const bool is_selection = merge.op() == Op::OpSelectionMerge;
    const std::optional<Exits> exits =
        IsMerge(merge.op()) ? Open(number, merge, branch, *block.exits) : block.exits;
    if (!exits || (targets->empty() && !exits->may_return)) return false;
    if (branch == Op::OpSwitch) return is_selection && ClaimCases(number, *targets, *exits);

    // Only the block with the back edge may leave a continue construct, and it may go nowhere else.
    const auto goes_to = [&](BlockNumber to) { return std::ranges::count(*targets, to) != 0; };
    const bool goes_back = goes_to(exits->loop_header);
    if (exits->loop_header != kNoBlock && !goes_back && goes_to(exits->loop_merge)) return false;
    // Without a selection of its own, all of a block's branches but one must leave a construct.
    size_t may_enter = is_selection ? targets->size() : goes_back ? 0 : 1;
    return std::ranges::all_of(*targets, [&](BlockNumber target) {
      return exits->Contain(target) ? target > number || target == exits->loop_header
                                    : may_enter-- != 0 && Claim(number, target, *exits);
    });
  }

  /// A case may fall through to the next if the switch lists them in the order of their blocks.
  bool ClaimCases(BlockNumber header, std::vector<BlockNumber> cases, Exits exits) {
    // SPIRV-Tools has rules of its own for the cases of a switch that is never reached.
    if (!blocks_[header].is_reachable) return false;
    const std::span<const Id> labels = uses_[blocks_[header].terminator].subspan(1);
    const std::span<const Id> listed = labels.subspan(1);
    const bool may_fall =
        std::ranges::is_sorted(listed, {}, [&](Id label) { return BlockNamed(label); }) &&
        std::ranges::count(listed, labels[0]) == 0;
    std::erase(cases, exits.switch_merge);
    for (size_t i = 0; i < cases.size(); ++i) {
      exits.next_case = may_fall && i + 1 < cases.size() ? cases[i + 1] : kNoBlock;
      if (!Claim(header, cases[i], exits)) return false;
    }
    return true;
  }

  /// Whether an id can be used at the end of `block`.
  bool Reaches(Id id, const Block& block, const ir::DominatorTree& tree) {
    const Position definition = module_.PositionOf(id);
    if (!function_.Contains(definition)) {
      return definition != ModuleIndex::kNowhere && !module_.IsLocal(definition);
    }
    return module_[definition].op() != Op::OpLabel &&
           (!block.is_reachable || tree.Dominates(&BlockAt(definition).node, &block.node));
  }

  bool CheckUses(Position at, const ir::DominatorTree& tree) {
    return std::ranges::all_of(uses_[at].first(ValueCount(at)), [&](Id id) {
      const Position definition = module_.PositionOf(id);
      const bool is_declared = definition < at || (module_[at].op() == Op::OpFunctionCall &&
                                                   !function_.Contains(definition));
      return is_declared && Reaches(id, BlockAt(at), tree);
    });
  }

  bool CheckPhi(Position at, const ir::DominatorTree& tree) {
    const Instruction phi = module_[at];
    const std::span<ir::Block* const> predecessors = BlockAt(at).node.predecessors;
    if (phi.size() != 3 + 2 * predecessors.size() || !IsPlainType(module_, phi[1])) return false;
    for (const ir::Block* from : predecessors) blocks_[from->index].awaited_by = at;
    for (size_t i = 3; i < phi.size(); i += 2) {
      const std::optional<BlockNumber> parent = BlockNamed(phi[i + 1]);
      if (!parent || std::exchange(blocks_[*parent].awaited_by, 0) != at ||
          TypeOf(phi[i]) != phi[1] || !Reaches(phi[i], blocks_[*parent], tree)) {
        return false;
      }
    }
    return true;
  }

  const ModuleIndex& module_;
  const spirv::Uses& uses_;
  ModuleIndex::Range function_;
  std::vector<Block> blocks_;
  /// By position in the function. Parameters count as part of the first block.
  std::vector<BlockNumber> block_at_;
};

}  // namespace

bool HasPlainControlFlow(const ModuleIndex& module, const spirv::Uses& uses,
                         ModuleIndex::Range function) {
  return FlowChecker(module, uses, function).Check();
}

bool IsControlFlow(Op op) { return op == Op::OpLabel || IsMerge(op) || spirv::EndsBlock(op); }

bool IsPlainType(const ModuleIndex& module, Id type) {
  Instruction scalar = module.Find(type);
  if (scalar.op() == Op::OpTypeVector) scalar = module.Find(scalar[2]);
  return scalar.op() == Op::OpTypeBool ||
         ((scalar.op() == Op::OpTypeInt || scalar.op() == Op::OpTypeFloat) && scalar[2] >= 32);
}

}  // namespace clprintf2vk::validation
