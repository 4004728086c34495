#include "translator/quirks/guard_loops.h"

#include <algorithm>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"
#include "translator/ir/launch.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Value;

/// A condition that takes more values than this to prove uniform counts as divergent.
constexpr size_t kMaxUniformValues = 64;

/// Blocks are in structured order, so a loop's are those from its header up to its merge block.
bool Encloses(const Block* header, const Block* block) {
  return header->continue_target != nullptr && header->index <= block->index &&
         block->index < header->merge->index;
}

bool IsUniformIn(const Block* header, Value condition) {
  ir::Values seen{condition};
  for (size_t done = 0; done != seen.size(); ++done) {
    Value value = seen[done];
    const bool follows_operands =
        value->op == Op::kPhi ? Encloses(value->block, header)
        : value->op == Op::kDeviceBuiltin
            ? ir::BuiltinOf(value) == spv::BuiltIn::WorkgroupId
            : ir::IsArithmetic(value->op) || (ir::IsLeaf(value->op) && value->op != Op::kParameter);
    if (!follows_operands || seen.size() > kMaxUniformValues) return false;
    for (Value operand : value->operands) {
      if (std::ranges::find(seen, operand) == seen.end()) seen.push_back(operand);
    }
  }
  return true;
}

/// Such a loop is left as it is, so that drivers still unroll it.
bool LanesLeaveTogether(const Block* header, const ir::DominatorTree& tree) {
  if (header->merge->predecessors.size() != 1) return header->merge->predecessors.empty();
  const Block* test = header->merge->predecessors[0];
  if (test->successors.size() == 1) test = tree.parent(test);
  return test->terminator()->op == Op::kCondBranch &&
         tree.Dominates(test, header->continue_target) &&
         IsUniformIn(header, test->terminator()->operands[0]);
}

Value Subgroup(ir::Builder& b, ir::SubgroupOperation operation, unsigned bits,
               std::initializer_list<Value> operands) {
  return b.Emit(Op::kSubgroup, bits, operands, operation.Pack());
}

/// A lane is spare if `index` is not below `limit`. That holds for no real work-item on any device.
struct SpareLaneTest {
  Value index;
  Value limit;
};

SpareLaneTest TestForSpareLane(ir::Builder& b) {
  if (b.module().launch->traits().has_flat_groups) {
    Value items = ir::GroupItems(b);
    // In a group of one, the driver folds the local id to zero.
    Value is_first = Subgroup(b, {spv::Op::OpGroupNonUniformElect}, 1, {});
    Value alone = b.Select(is_first, b.U32(0), b.U32(1));
    return {b.Select(b.Eq(items, 1), alone, ir::LocalIndex(b)), items};
  }
  // Each row of a shader's group may have spare lanes, and ids that the driver has folded. But a
  // spare lane is missing from a ballot. No lavapipe has more than 32 lanes.
  Value lane = ir::SubgroupLane(b);
  Value absent = b.Not(Subgroup(b, {spv::Op::OpGroupNonUniformBallot}, 32, {b.Bool(true)}));
  Value is_absent = b.And(b.LShr(absent, b.And(lane, 31)), 1);
  return {b.Select(b.ULt(lane, 32), is_absent, b.U32(0)), b.U32(1)};
}

/// The driver would drop a test that an outer loop has made already, so `depth` disguises it.
Value IsSpareLane(ir::Builder& b, const SpareLaneTest& test, uint32_t depth) {
  Value limit = b.Add(test.limit, depth);
  return b.ULe(limit, b.Add(test.index, depth));
}

class LoopGuard {
 public:
  explicit LoopGuard(ir::Function& function)
      : function_(function), b_(function), guarded_around_(function.blocks.size()) {}

  void Run() {
    const std::vector<Block*> headers = FindDivergentLoops();
    if (headers.empty()) return;
    ir::Values tests;
    ir::EmitAtEntry(function_, [&](ir::Builder& b) {
      const SpareLaneTest spare = TestForSpareLane(b);
      for (Block* header : headers) {
        const uint32_t depth = DepthOf(header);
        if (depth == tests.size()) tests.push_back(IsSpareLane(b, spare, depth));
      }
    });
    for (Block* header : headers) AddExit(header, tests[DepthOf(header)]);
    function_.ForEachInst([&](Inst* inst) {
      for (size_t i = 0; i < inst->operands.size(); ++i) {
        const Block* user = inst->op == Op::kPhi ? inst->block->predecessors[i] : inst->block;
        inst->operands[i] = CarriedTo(user, inst->operands[i]);
      }
    });
    for (const auto& [value, phi] : carriers_)
      phi->block->insts.insert(phi->block->insts.begin(), phi);
  }

 private:
  std::vector<Block*> FindDivergentLoops() {
    const ir::DominatorTree tree(function_);
    std::vector<Block*> headers;
    const Block* open = nullptr;
    for (Block* block : function_.blocks) {
      if (open != nullptr && open->merge == block) open = guarded_around_[open->index];
      guarded_around_[block->index] = open;
      if (block->continue_target != nullptr && !LanesLeaveTogether(block, tree)) {
        open = headers.emplace_back(block);
      }
    }
    return headers;
  }

  uint32_t DepthOf(const Block* block) const {
    const Block* outer = guarded_around_[block->index];
    return outer != nullptr ? DepthOf(outer) + 1 : 0;
  }

  void AddExit(Block* header, Value condition) {
    function_.ChangeOp(header->terminator(), Op::kCondBranch, ir::Values{condition});
    header->successors.insert(header->successors.begin(), header->merge);
    header->merge->predecessors.push_back(header);
    for (Inst* phi : header->merge->phis()) {
      ir::Values sources(phi->operands.begin(), phi->operands.end());
      sources.push_back(b_.Like(phi, 0));
      function_.SetOperands(phi, sources);
    }
  }

  /// `value`, through a phi at the end of each guarded loop that it leaves on its way to `user`.
  Value CarriedTo(const Block* user, Value value) {
    while (!ir::IsLeaf(value->op)) {
      const Block* header = guarded_around_[value->block->index];
      if (header == nullptr || Encloses(header, user)) break;
      Inst*& phi = carriers_[value->id];
      if (phi == nullptr) {
        ir::Values sources(header->merge->predecessors.size(), value);
        sources.back() = b_.Like(value, 0);
        phi = function_.NewInst({.op = Op::kPhi, .bits = value->bits}, sources);
        phi->block = header->merge;
      }
      value = phi;
    }
    return value;
  }

  ir::Function& function_;
  ir::Builder b_;
  /// The header of the innermost guarded loop around each block, other than the block itself.
  std::vector<const Block*> guarded_around_;
  std::map<uint32_t, Inst*> carriers_;  ///< By the id of the value that each carries.
};

}  // namespace

void GuardLoops(ir::Function& function) { LoopGuard(function).Run(); }

}  // namespace clprintf2vk
