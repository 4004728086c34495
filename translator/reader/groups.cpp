// Subgroup operations, work-group collectives and asynchronous copies.

#include "translator/reader/groups.h"

#include <algorithm>
#include <bit>

#include "clprintf2vk/fail.h"
#include "translator/ir/launch.h"
#include "translator/reader/float_ops.h"
#include "translator/reader/instructions.h"
#include "translator/reader/integer_ops.h"
#include "translator/reader/unset_values.h"

namespace clprintf2vk::reader {
namespace {

using ir::Builder;
using spirv::Word;
using spv::GroupOperation;
using spv::Op;
using Kind = Type::Kind;

/// A reduction or scan under its two names, with the subgroup one standing for both.
struct Combiner {
  Op uniform;
  Op op;
  Kind kind;
};

constexpr Combiner kCombiners[] = {
    {Op::OpGroupIAdd, Op::OpGroupNonUniformIAdd, Kind::kInt},
    {Op::OpGroupFAdd, Op::OpGroupNonUniformFAdd, Kind::kFloat},
    {Op::OpGroupIMulKHR, Op::OpGroupNonUniformIMul, Kind::kInt},
    {Op::OpGroupFMulKHR, Op::OpGroupNonUniformFMul, Kind::kFloat},
    {Op::OpGroupSMin, Op::OpGroupNonUniformSMin, Kind::kInt},
    {Op::OpGroupUMin, Op::OpGroupNonUniformUMin, Kind::kInt},
    {Op::OpGroupFMin, Op::OpGroupNonUniformFMin, Kind::kFloat},
    {Op::OpGroupSMax, Op::OpGroupNonUniformSMax, Kind::kInt},
    {Op::OpGroupUMax, Op::OpGroupNonUniformUMax, Kind::kInt},
    {Op::OpGroupFMax, Op::OpGroupNonUniformFMax, Kind::kFloat},
    {Op::OpGroupBitwiseAndKHR, Op::OpGroupNonUniformBitwiseAnd, Kind::kInt},
    {Op::OpGroupBitwiseOrKHR, Op::OpGroupNonUniformBitwiseOr, Kind::kInt},
    {Op::OpGroupBitwiseXorKHR, Op::OpGroupNonUniformBitwiseXor, Kind::kInt},
    {Op::OpGroupLogicalAndKHR, Op::OpGroupNonUniformBitwiseAnd, Kind::kBool},
    {Op::OpGroupLogicalOrKHR, Op::OpGroupNonUniformBitwiseOr, Kind::kBool},
    {Op::OpGroupLogicalXorKHR, Op::OpGroupNonUniformBitwiseXor, Kind::kBool},
    {Op::OpGroupNonUniformLogicalAnd, Op::OpGroupNonUniformBitwiseAnd, Kind::kBool},
    {Op::OpGroupNonUniformLogicalOr, Op::OpGroupNonUniformBitwiseOr, Kind::kBool},
    {Op::OpGroupNonUniformLogicalXor, Op::OpGroupNonUniformBitwiseXor, Kind::kBool},
};

bool IsWorkGroup(ValueReader& reader, Id scope) {
  const uint64_t value = reader.Constant(scope);
  if (value != Word(spv::Scope::Workgroup) && value != Word(spv::Scope::Subgroup)) {
    Fail(ErrorCode::kUnsupported, "a group operation at scope {} is not supported", value);
  }
  return value == Word(spv::Scope::Workgroup);
}

Value Subgroup(Builder& b, ir::SubgroupOperation operation, unsigned bits,
               std::initializer_list<Value> operands) {
  return b.Emit(ir::Op::kSubgroup, bits, operands, operation.Pack());
}

/// Moves `x` between lanes a word at a time, which needs no extended subgroup types.
template <typename Move>
Value ByWords(Builder& b, Value x, Move move) {
  Value result = nullptr;
  for (unsigned done = 0; done < x->bits; done += 32) {
    const unsigned bits = std::min(32U, x->bits - done);
    result = b.Concat(result, b.Resize(move(b.Resize(b.Extract(x, done, bits), 32)), bits));
  }
  return result;
}

Value FromFirstLane(Builder& b, Value x) {
  return ByWords(b, x, [&](Value word) {
    return Subgroup(b, {Op::OpGroupNonUniformBroadcastFirst}, 32, {word});
  });
}

Values FromLane(Builder& b, const Values& scalars, Value lane) {
  return PerComponent(scalars.size(), [&](uint32_t i) {
    return ByWords(b, scalars[i], [&](Value word) {
      return Subgroup(b, {Op::OpGroupNonUniformShuffle}, 32, {word, lane});
    });
  });
}

Value CombineInSubgroup(Builder& b, const Combiner& combiner, ir::SubgroupOperation operation,
                        Value x) {
  if (combiner.kind == Kind::kFloat) {
    Value wide = Computable(b, x);
    return ConvertFloat(b, Subgroup(b, operation, wide->bits, {wide}), x->bits);
  }
  // A narrow minimum or maximum is taken in the top bits, where its sign and identity are right.
  const unsigned bits = x->bits <= 32 ? 32 : 64;
  const bool compares =
      combiner.op >= Op::OpGroupNonUniformSMin && combiner.op <= Op::OpGroupNonUniformFMax;
  const unsigned shift = compares ? bits - x->bits : 0;
  return b.Extract(Subgroup(b, operation, bits, {b.Shl(b.Resize(x, bits), shift)}), shift, x->bits);
}

Value Collective(Builder& b, ir::SubgroupOperation operation,
                 std::initializer_list<Value> operands) {
  return b.Emit(ir::Op::kCollective, (*operands.begin())->bits, operands, operation.Pack());
}

Value CombineInClusters(Builder& b, const Combiner& combiner, uint16_t size, Value x) {
  const Target& target = b.module().target;
  if (!target.is_portable && target.HasFeature("VK_SUBGROUP_FEATURE_CLUSTERED_BIT") &&
      size <= target.limits.subgroup_size) {
    return CombineInSubgroup(
        b, combiner, {combiner.op, static_cast<uint16_t>(GroupOperation::ClusteredReduce), size},
        x);
  }
  // Clustered operations are optional, so the whole subgroup reduces one cluster after another.
  Value own = b.And(ir::SubgroupLane(b), ~(size - 1U));
  return b.DoWhile({x, b.U32(0)}, [&](Values& state) {
    Value is_member = b.Eq(own, state[1]);
    Value part = b.Select(is_member, x, b.Like(x, CombinerIdentity(combiner.op, x->bits)));
    state[0] = b.Select(is_member, CombineInSubgroup(b, combiner, {combiner.op}, part), state[0]);
    state[1] = b.Add(state[1], b.U32(size));
    return b.ULt(state[1], ir::SubgroupWidth(b));
  })[0];
}

Values ReadCombination(ValueReader& reader, const Instruction& inst, const Combiner& combiner) {
  const bool is_work_group = IsWorkGroup(reader, inst[3]);
  const auto operation = static_cast<GroupOperation>(inst[4]);
  const bool is_clustered = operation == GroupOperation::ClusteredReduce && !is_work_group;
  const uint64_t cluster = is_clustered ? reader.Constant(inst[6]) : 0;
  if (is_clustered ? !std::has_single_bit(cluster) || cluster > 128
                   : operation > GroupOperation::ExclusiveScan) {
    Fail(ErrorCode::kUnsupported, "group operation {} is not supported with these operands",
         inst[4]);
  }
  const Values& x = reader.Get(inst[5], reader.ResultShape(inst, combiner.kind));
  const ir::SubgroupOperation lowered{combiner.op, static_cast<uint16_t>(operation)};
  return PerComponent(x.size(), [&](uint32_t i) {
    if (is_work_group) return Collective(reader.builder(), lowered, {x[i]});
    if (is_clustered) return CombineInClusters(reader.builder(), combiner, cluster, x[i]);
    return CombineInSubgroup(reader.builder(), combiner, lowered, x[i]);
  });
}

Value Vote(ValueReader& reader, Id scope, bool needs_all, Value predicate) {
  if (IsWorkGroup(reader, scope)) {
    const Op op = needs_all ? Op::OpGroupNonUniformBitwiseAnd : Op::OpGroupNonUniformBitwiseOr;
    return Collective(reader.builder(), {op, static_cast<uint16_t>(GroupOperation::Reduce)},
                      {predicate});
  }
  return Subgroup(reader.builder(),
                  {needs_all ? Op::OpGroupNonUniformAll : Op::OpGroupNonUniformAny}, 1,
                  {predicate});
}

Values ReadBroadcast(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const Values& scalars = reader.Get(inst[4], reader.types().Get(inst[1]));
  const Values& id = reader.Get(inst[5], reader.ShapeOf(reader.TypeOf(inst[5]), Kind::kInt));
  Value from = ir::LocalIndexOf(b, id);
  if (!IsWorkGroup(reader, inst[3])) return FromLane(b, scalars, from);
  return PerComponent(scalars.size(), [&](uint32_t i) {
    return Collective(b, {Op::OpGroupBroadcast}, {scalars[i], from});
  });
}

/// The shuffles of cl_intel_subgroups read across two values laid end to end.
Values ReadIntelShift(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const Type& type = reader.types().Get(inst[1]);
  Value delta = b.Resize(reader.Integer(inst[5]), 32);
  Value width = ir::SubgroupWidth(b);
  Value lane = b.Add(ir::SubgroupLane(b),
                     inst.op() == Op::OpSubgroupShuffleDownINTEL ? delta : b.Sub(width, delta));
  Value wrapped = b.And(lane, b.Sub(width, 1));
  const Values first = FromLane(b, reader.Get(inst[3], type), wrapped);
  const Values second = FromLane(b, reader.Get(inst[4], type), wrapped);
  return PerComponent(
      first.size(), [&](uint32_t i) { return b.Select(b.ULt(lane, width), first[i], second[i]); });
}

std::optional<Values> ReadShuffle(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const auto shuffle = [&](size_t position, auto choose) {
    Value operand = b.Resize(reader.Integer(inst[position + 1]), 32);
    return FromLane(b, reader.Get(inst[position]).scalars, choose(ir::SubgroupLane(b), operand));
  };
  const auto direct = [](Value, Value lane) { return lane; };
  const auto exclusive_or = [&](Value self, Value mask) { return b.Xor(self, mask); };
  switch (inst.op()) {
    case Op::OpGroupBroadcast:
    case Op::OpGroupNonUniformBroadcast:
    case Op::OpGroupNonUniformShuffle: return ReadBroadcast(reader, inst);
    case Op::OpSubgroupShuffleINTEL: return shuffle(3, direct);
    case Op::OpSubgroupShuffleXorINTEL: return shuffle(3, exclusive_or);
    case Op::OpGroupNonUniformShuffleXor: return shuffle(4, exclusive_or);
    case Op::OpGroupNonUniformShuffleUp:
      return shuffle(4, [&](Value self, Value delta) { return b.Sub(self, delta); });
    case Op::OpGroupNonUniformShuffleDown:
      return shuffle(4, [&](Value self, Value delta) { return b.Add(self, delta); });
    case Op::OpGroupNonUniformRotateKHR:
      return shuffle(4, [&](Value self, Value delta) {
        Value size = inst.size() > 6 ? b.U32(reader.Constant(inst[6])) : ir::SubgroupWidth(b);
        return b.Xor(self, b.And(b.Xor(self, b.Add(self, delta)), b.Sub(size, 1)));
      });
    case Op::OpSubgroupShuffleDownINTEL:
    case Op::OpSubgroupShuffleUpINTEL: return ReadIntelShift(reader, inst);
    case Op::OpGroupNonUniformBroadcastFirst: {
      const Values& x = reader.Get(inst[4]).scalars;
      return PerComponent(x.size(), [&](uint32_t i) { return FromFirstLane(b, x[i]); });
    }
    default: return std::nullopt;
  }
}

/// The instructions that only look at the bits of a ballot.
std::optional<Value> ReadBallotBits(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const auto ballot = [&](size_t position, spv::BuiltIn among) {
    const Values& words = reader.Get(inst[position], Shape{Kind::kInt, 32, 4});
    return PerComponent(4, [&](uint32_t i) {
      Value mask = ir::WorkItemValue(b, among, i);
      // There is no built-in for all lanes, so the greater ones stand for it.
      if (among == spv::BuiltIn::SubgroupGeMask) {
        mask = b.Or(mask, ir::WorkItemValue(b, spv::BuiltIn::SubgroupLtMask, i));
      }
      return b.And(words[i], mask);
    });
  };
  const auto bit = [&](Value lane) {
    Value word = b.Pick(b.LShr(lane, 5), reader.Get(inst[4], Shape{Kind::kInt, 32, 4}));
    return b.Extract(b.LShr(word, b.And(lane, 31)), 0, 1);
  };
  constexpr spv::BuiltIn kAll = spv::BuiltIn::SubgroupGeMask;
  Value result = b.U32(0);
  switch (inst.op()) {
    case Op::OpGroupNonUniformInverseBallot: return bit(ir::SubgroupLane(b));
    case Op::OpGroupNonUniformBallotBitExtract: return bit(b.Resize(reader.Integer(inst[5]), 32));
    case Op::OpGroupNonUniformBallotBitCount: {
      constexpr spv::BuiltIn kAmong[] = {kAll, spv::BuiltIn::SubgroupLeMask,
                                         spv::BuiltIn::SubgroupLtMask};
      for (Value word : ballot(5, kAmong[std::min(inst[4], 2U)]))
        result = b.Add(result, CountOnes(b, word));
      return result;
    }
    case Op::OpGroupNonUniformBallotFindLSB:
    case Op::OpGroupNonUniformBallotFindMSB: {
      const bool lowest = inst.op() == Op::OpGroupNonUniformBallotFindLSB;
      const Values words = ballot(4, kAll);
      for (uint32_t step = 0; step < 4; ++step) {
        const uint32_t i = lowest ? 3 - step : step;
        Value at =
            lowest ? CountTrailingZeros(b, words[i]) : b.Emit(ir::Op::kFindMsb, 32, {words[i]});
        result = b.Select(b.Eq(words[i], 0), result, b.Add(at, 32 * i));
      }
      return result;
    }
    default: return std::nullopt;
  }
}

Value ReadAllEqual(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const Operand& operand = reader.Get(inst[4]);
  Value same = b.Bool(true);
  for (Value x : operand.scalars) {
    Value first = FromFirstLane(b, x);
    const bool is_float = operand.type->component().kind == Kind::kFloat;
    same = b.And(same, is_float ? FloatBinary(b, ir::Op::kFEq, x, first) : b.Eq(x, first));
  }
  return Vote(reader, inst[3], true, same);
}

/// A block of cl_intel_subgroups holds each lane's first component, then each lane's second.
Values ReadBlockAccess(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const bool writes = inst.op() == Op::OpSubgroupBlockWriteINTEL;
  const Id pointer = inst[writes ? 1 : 3];
  const Type& type = writes ? reader.TypeOf(inst[2]) : reader.types().Get(inst[1]);
  const Shape shape = reader.ShapeOf(type, Kind::kInt);
  const Type& element = type.component();
  const ir::Access access{reader.TypeOf(pointer).space(), element.align};
  Values loaded;
  for (uint32_t i = 0; i < shape.count; ++i) {
    Value index = b.Add(ir::SubgroupLane(b), b.Mul(ir::SubgroupWidth(b), i));
    Value address = b.PtrAdd(reader.Pointer(pointer), b.Mul(b.Resize(index, 64), element.size));
    if (writes) {
      StoreValue(b, address, element, {reader.Get(inst[2], shape)[i]}, access);
    } else {
      loaded.push_back(LoadValue(b, address, element, access)[0]);
    }
  }
  return loaded;
}

/// The group shares the copy out, and the wait for its event is a barrier.
Value ReadAsyncCopy(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const Type& target_type = reader.TypeOf(inst[4]);
  // LLVM's back end leaves a pointer to an array where one to its first element belongs.
  const Type* pointee = &reader.types().PointeeOf(target_type);
  while (pointee->kind == Kind::kArray) pointee = pointee->element;
  const Type& element = *pointee;
  Value stride = b.Mul(b.Resize(reader.Integer(inst[7]), 64), element.size);
  Value dense = b.U64(element.size);
  const bool gathers = target_type.space() == ir::Space::kLocal;
  const bool is_work_group = IsWorkGroup(reader, inst[3]);
  Value self = is_work_group ? ir::LocalIndex(b) : ir::SubgroupLane(b);
  Value members =
      is_work_group ? ir::GroupItems(b) : ir::WorkItemValue(b, spv::BuiltIn::SubgroupSize, 0);
  // The copy is the group's. A work-item that copied its own element would not seem to race on it.
  if (b.module().tracks_unset) self = b.Binary(ir::Op::kURem, b.Add(self, 1), members);
  Value target = reader.Pointer(inst[4]);
  Value source = reader.Pointer(inst[5]);
  b.For(self, b.Resize(reader.Integer(inst[6]), 32), members, [&](Value i) {
    i = b.Resize(i, 64);
    const CopyEnd to{b.PtrAdd(target, b.Mul(i, gathers ? dense : stride)),
                     {target_type.space(), element.align}};
    const CopyEnd from{b.PtrAdd(source, b.Mul(i, gathers ? stride : dense)),
                       {reader.TypeOf(inst[5]).space(), element.align}};
    CopyAs(reader, element, to, from);
  });
  return b.U64(1);
}

}  // namespace

uint64_t CombinerIdentity(Op op, unsigned bits) {
  switch (op) {
    case Op::OpGroupNonUniformIMul: return 1;
    case Op::OpGroupNonUniformFMul: return InfinityBits(bits) & (InfinityBits(bits) >> 1);
    case Op::OpGroupNonUniformSMin: return ir::SignBit(bits) - 1;
    case Op::OpGroupNonUniformSMax: return ir::SignBit(bits);
    case Op::OpGroupNonUniformFMin: return InfinityBits(bits);
    case Op::OpGroupNonUniformFMax: return InfinityBits(bits) | ir::SignBit(bits);
    case Op::OpGroupNonUniformUMin:
    case Op::OpGroupNonUniformBitwiseAnd: return ir::Mask(bits);
    default: return 0;
  }
}

std::optional<Values> ReadGroup(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const Op op = inst.op();
  const Combiner* combiner = std::ranges::find_if(
      kCombiners, [&](const Combiner& entry) { return entry.uniform == op || entry.op == op; });
  if (combiner != std::end(kCombiners)) return ReadCombination(reader, inst, *combiner);
  if (std::optional<Values> result = ReadShuffle(reader, inst)) return result;
  if (const std::optional<Value> result = ReadBallotBits(reader, inst)) return Values{*result};
  const auto predicate = [&] { return reader.Get(inst[4], Shape{Kind::kBool})[0]; };
  switch (op) {
    case Op::OpGroupAll:
    case Op::OpGroupNonUniformAll: return Values{Vote(reader, inst[3], true, predicate())};
    case Op::OpGroupAny:
    case Op::OpGroupNonUniformAny: return Values{Vote(reader, inst[3], false, predicate())};
    case Op::OpGroupNonUniformAllEqual: return Values{ReadAllEqual(reader, inst)};
    case Op::OpGroupNonUniformElect: return Values{Subgroup(b, {op}, 1, {})};
    case Op::OpGroupNonUniformBallot:
      return PerComponent(
          4, [&](uint16_t word) { return Subgroup(b, {op, word}, 32, {predicate()}); });
    case Op::OpSubgroupBlockReadINTEL:
    case Op::OpSubgroupBlockWriteINTEL: return ReadBlockAccess(reader, inst);
    case Op::OpGroupAsyncCopy: return Values{ReadAsyncCopy(reader, inst)};
    case Op::OpGroupWaitEvents: {
      Value scope = b.U32(reader.Constant(inst[1]));
      b.Emit(ir::Op::kBarrier, 0, {scope, scope, b.U32(ir::kLocalAndGlobal)});
      return Values{};
    }
    default: return std::nullopt;
  }
}

}  // namespace clprintf2vk::reader
