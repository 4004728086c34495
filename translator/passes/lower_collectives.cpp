#include "translator/passes/lower_collectives.h"

#include <map>

#include "clprintf2vk/fail.h"
#include "translator/ir/launch.h"
#include "translator/reader/float_ops.h"
#include "translator/reader/groups.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Value;
using ir::Values;
using spv::GroupOperation;
using spv::Op;

class CollectiveLowering {
 public:
  explicit CollectiveLowering(reader::DeviceLibrary& library) : library_(library) {}

  Value Lower(Builder& b, const ir::Inst& collective) {
    if (!b.module().launch->traits().has_flat_groups) {
      Fail(ErrorCode::kUnsupported, "{}work-group collectives are not supported in a shader",
           b.module().Where(collective.location));
    }
    const auto operation = ir::SubgroupOperation::Unpack(collective.immediate);
    Value x = collective.operands[0];
    if (operation.op == Op::OpGroupBroadcast) return TakeFrom(b, collective.operands[1], x);
    return Scan(b, operation.op, static_cast<GroupOperation>(operation.variant), x);
  }

 private:
  /// The scan of Hillis and Steele, which takes one step for each doubling of the group.
  Value Scan(Builder& b, Op op, GroupOperation operation, Value x) {
    Value self = ir::LocalIndex(b);
    Value items = ir::GroupItems(b);
    const auto before = [&](Value distance) { return b.Sub(self, b.Min(false, self, distance)); };
    Value scan = b.DoWhile({x, b.U32(1)}, [&](Values& state) {
      Value earlier = TakeFrom(b, before(state[1]), state[0]);
      Value combined = Combine(b, op, earlier, state[0]);
      state[0] = b.Select(b.ULt(self, state[1]), state[0], combined);
      state[1] = b.Shl(state[1], 1);
      return b.ULt(state[1], items);
    })[0];
    if (operation == GroupOperation::InclusiveScan) return scan;
    if (operation == GroupOperation::Reduce) return TakeFrom(b, b.Sub(items, 1), scan);
    Value previous = TakeFrom(b, before(b.U32(1)), scan);
    return b.Select(b.Eq(self, 0), b.Like(x, reader::CombinerIdentity(op, x->bits)), previous);
  }

  Value Combine(Builder& b, Op op, Value x, Value y) {
    switch (op) {
      case Op::OpGroupNonUniformIAdd: return b.Add(x, y);
      case Op::OpGroupNonUniformIMul: return b.Mul(x, y);
      case Op::OpGroupNonUniformFAdd: return reader::FloatBinary(b, ir::Op::kFAdd, x, y);
      case Op::OpGroupNonUniformFMul: return reader::FloatBinary(b, ir::Op::kFMul, x, y);
      case Op::OpGroupNonUniformSMin:
      case Op::OpGroupNonUniformUMin: return b.Min(op == Op::OpGroupNonUniformSMin, x, y);
      case Op::OpGroupNonUniformSMax:
      case Op::OpGroupNonUniformUMax: return b.Max(op == Op::OpGroupNonUniformSMax, x, y);
      case Op::OpGroupNonUniformFMin: return CallLibrary(b, "fmin", x, y);
      case Op::OpGroupNonUniformFMax: return CallLibrary(b, "fmax", x, y);
      case Op::OpGroupNonUniformBitwiseAnd: return b.And(x, y);
      case Op::OpGroupNonUniformBitwiseOr: return b.Or(x, y);
      default: return b.Xor(x, y);
    }
  }

  Value CallLibrary(Builder& b, std::string_view name, Value x, Value y) {
    const Values wide{reader::Computable(b, x), reader::Computable(b, y)};
    const unsigned bits = wide[0]->bits;
    return reader::ConvertFloat(b, library_.Call(b, fmt::format("{}_f{}", name, bits), bits, wide),
                                x->bits);
  }

  /// Every work-item offers `x`, and takes what the work-item at index `from` offered.
  Value TakeFrom(Builder& b, Value from, Value x) {
    const uint32_t bytes = x->bits <= 32 ? 4 : 8;
    const ir::Access access{ir::Space::kLocal, bytes};
    Value own = Cell(b, ir::LocalIndex(b), bytes);
    b.Store(own, b.Resize(x, 8 * bytes),
            {.space = access.space, .align = bytes, .is_unchecked = true});
    b.GroupBarrier();
    Value taken = b.Resize(b.Load(Cell(b, from, bytes), 8 * bytes, access), x->bits);
    b.GroupBarrier();
    return taken;
  }

  Value Cell(Builder& b, Value index, uint32_t bytes) {
    ir::Variable*& cells = cells_[bytes];
    if (cells == nullptr) {
      const uint32_t items = ir::LaunchConstantId(b.module(), LaunchConstant::Kind::kGroupItems);
      cells = b.module().NewVariable({.name = "work-group exchange",
                                      .space = ir::Space::kLocal,
                                      .align = bytes,
                                      .dynamic_sizes = {{items, bytes}}});
    }
    Value offset = b.Mul(b.Resize(index, 64), bytes);
    return b.PtrAdd(b.Address(cells), offset);
  }

  reader::DeviceLibrary& library_;
  std::map<uint32_t, ir::Variable*> cells_;  ///< A cell for each work-item, by the size of one.
};

void CountSubgroupItems(ir::Function& kernel) {
  constexpr uint16_t kBallotWords = 4;
  for (Value leaf : kernel.UsedLeaves(ir::Op::kSubgroupItems)) {
    ir::EmitAtEntry(kernel, [&](Builder& b) {
      Value count = b.U32(0);
      for (uint16_t word = 0; word < kBallotWords; ++word) {
        const ir::SubgroupOperation ballot{Op::OpGroupNonUniformBallot, word};
        Value lanes = b.Emit(ir::Op::kSubgroup, 32, {b.Bool(true)}, ballot.Pack());
        count = b.Add(count, b.Emit(ir::Op::kPopCount, 32, {lanes}));
      }
      leaf->replacement = count;
    });
    ir::ResolveOperands(kernel);
  }
}

}  // namespace

void LowerCollectives(ir::Function& kernel, reader::DeviceLibrary& library) {
  CountSubgroupItems(kernel);
  if (!kernel.Contains(ir::Op::kCollective)) return;
  CollectiveLowering lowering(library);
  ir::Rewrite(kernel, [&](Builder& b, ir::Inst* inst) {
    return inst->op == ir::Op::kCollective ? lowering.Lower(b, *inst) : inst;
  });
}

}  // namespace clprintf2vk
