#include <algorithm>

#include "clprintf2vk/fail.h"
#include "translator/ir/launch.h"
#include "translator/reader/instructions.h"
#include "translator/reader/unset_values.h"

namespace clprintf2vk::reader {
namespace {

using spv::Op;

constexpr uint32_t kUndefinedComponent = 0xFFFFFFFF;

Type::Member Descend(const Type& type, std::span<const uint32_t> indices) {
  Type::Member found{&type};
  for (const uint32_t index : indices) {
    const Type::Member member = found.type->MemberAt(index);
    found = {member.type, 0, found.first_scalar + member.first_scalar};
  }
  return found;
}

const Operand& Vector(ValueReader& reader, Id id) {
  const Operand& operand = reader.Get(id);
  if (operand.type->kind != Type::Kind::kVector) {
    Fail(ErrorCode::kInvalidModule, "ill-typed module: found {} where a vector belongs",
         reader.types().Describe(*operand.type));
  }
  return operand;
}

/// If `id` is a built-in vector, the value of its components beyond the third, and otherwise null.
/// llvm-spirv turns get_global_size(d) into an index, though OpenCL C defines it for any d.
Value BeyondBuiltin(ValueReader& reader, Id id) {
  const Operand& vector = reader.Get(id);
  if (vector.type->kind != Type::Kind::kVector || vector.scalars.size() != 3) return nullptr;
  const Instruction& load = reader.source().Definition(id);
  if (load.op() != Op::OpLoad) return nullptr;
  const Instruction* builtin = reader.source().Decoration(load[3], spv::Decoration::BuiltIn);
  if (builtin == nullptr) return nullptr;
  Value value = ir::WorkItemValue(reader.builder(), static_cast<spv::BuiltIn>((*builtin)[3]), 3);
  return value != nullptr ? reader.builder().Resize(value, vector.scalars[0]->bits) : nullptr;
}

Value LaneIndex(ir::Builder& b, Value index, size_t lanes) {
  return b.module().tracks_lanes ? b.Emit(ir::Op::kLaneIndex, index->bits, {index}, lanes) : index;
}

Value ExtractDynamic(ValueReader& reader, const Instruction& inst) {
  ir::Builder& b = reader.builder();
  Value index = reader.Integer(inst[4]);
  const Values& lanes = Vector(reader, inst[3]).scalars;
  Value beyond = BeyondBuiltin(reader, inst[3]);
  if (beyond == nullptr) return b.Pick(LaneIndex(b, index, lanes.size()), lanes);
  Value chosen = b.Pick(index, lanes);
  return b.Select(b.ULt(index, 3), chosen, beyond);
}

Values Construct(ValueReader& reader, const Instruction& inst) {
  const uint64_t wanted = reader.types().Get(inst[1]).scalar_count;
  Values result;
  for (const Id part : inst.From(3)) {
    const Values& scalars = reader.Get(part).scalars;
    result.insert(result.end(), scalars.begin(), scalars.end());
    reader.builder().module().Spend(scalars.size() / 8);
    if (result.size() > wanted)
      Fail(ErrorCode::kInvalidModule, "malformed module: a composite has too many parts");
  }
  return result;
}

Values Shuffle(ValueReader& reader, const Instruction& inst) {
  Values pool = Vector(reader, inst[3]).scalars;
  for (Value scalar : Vector(reader, inst[4]).scalars) pool.push_back(scalar);
  const std::span<const uint32_t> picks = inst.From(5);
  return PerComponent(picks.size(), [&](uint32_t i) {
    if (picks[i] == kUndefinedComponent) return reader.builder().Like(pool[0], 0);
    if (picks[i] >= pool.size())
      Fail(ErrorCode::kInvalidModule, "malformed module: there is no component {}", picks[i]);
    return pool[picks[i]];
  });
}

Values Select(ValueReader& reader, const Instruction& inst) {
  const Type& type = reader.types().Get(inst[1]);
  const bool is_per_component = reader.TypeOf(inst[3]).kind == Type::Kind::kVector;
  const Values& conditions = reader.Get(
      inst[3], Shape{Type::Kind::kBool, 1, is_per_component ? type.component_count() : 1});
  const Values& x = reader.Get(inst[4], type);
  const Values& y = reader.Get(inst[5], type);
  return PerComponent(x.size(), [&](uint32_t i) {
    return reader.builder().Select(conditions[conditions.size() == 1 ? 0 : i], x[i], y[i]);
  });
}

}  // namespace

std::optional<Values> ReadComposite(ValueReader& reader, const Instruction& inst) {
  ir::Builder& b = reader.builder();
  switch (inst.op()) {
    case Op::OpCompositeConstruct: return Construct(reader, inst);
    case Op::OpVectorShuffle: return Shuffle(reader, inst);
    case Op::OpSelect: return Select(reader, inst);
    case Op::OpCopyObject:
    case Op::OpCopyLogical:
    case Op::OpExpectKHR: return reader.Get(inst[3], reader.types().Get(inst[1]));
    case Op::OpUndef: return UndefinedValue(reader, reader.types().Get(inst[1]));
    case Op::OpCompositeExtract: {
      if (inst.size() == 5 && inst[4] >= 3) {
        if (Value beyond = BeyondBuiltin(reader, inst[3])) return Values{beyond};
      }
      const Operand& whole = reader.Get(inst[3]);
      const Type::Member part = Descend(*whole.type, inst.From(4));
      const std::span scalars =
          std::span(whole.scalars).subspan(part.first_scalar, part.type->scalar_count);
      return Values(scalars.begin(), scalars.end());
    }
    case Op::OpCompositeInsert: {
      Operand whole = reader.Get(inst[4]);
      const Type::Member part = Descend(*whole.type, inst.From(5));
      std::ranges::copy(reader.Get(inst[3], *part.type), whole.scalars.data() + part.first_scalar);
      return std::move(whole.scalars);
    }
    case Op::OpVectorExtractDynamic: return Values{ExtractDynamic(reader, inst)};
    case Op::OpVectorInsertDynamic: {
      const Operand& vector = Vector(reader, inst[3]);
      Value part = reader.Get(inst[4], *vector.type->element)[0];
      Value index = b.Resize(LaneIndex(b, reader.Integer(inst[5]), vector.scalars.size()), 32);
      return PerComponent(vector.scalars.size(), [&](uint32_t i) {
        return b.Select(b.Eq(index, i), part, vector.scalars[i]);
      });
    }
    default: return std::nullopt;
  }
}

}  // namespace clprintf2vk::reader
