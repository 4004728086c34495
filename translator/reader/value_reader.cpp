#include "translator/reader/value_reader.h"
#include "translator/reader/cuda.h"

#include <algorithm>
#include <array>

#include "clprintf2vk/fail.h"
#include "translator/ir/launch.h"
#include "translator/reader/instructions.h"
#include "translator/reader/unsupported.h"

namespace clprintf2vk::reader {
namespace {

using spv::Op;
using Kind = Type::Kind;

bool IsHint(Op op) {
  switch (op) {
    case Op::OpNop:
    case Op::OpSelectionMerge:
    case Op::OpLoopMerge:
    case Op::OpLoopControlINTEL:
    case Op::OpLifetimeStop:
    case Op::OpAssumeTrueKHR:
    case Op::OpAliasDomainDeclINTEL:
    case Op::OpAliasScopeDeclINTEL:
    case Op::OpAliasScopeListDeclINTEL: return true;
    default: return op == kOpUntypedPrefetch || op == kOpExtInstWithForwardRefs;
  }
}

const char* KindName(Kind kind) {
  switch (kind) {
    case Kind::kBool: return "bool";
    case Kind::kInt: return "integer";
    case Kind::kFloat: return "float";
    case Kind::kPointer: return "pointer";
    case Kind::kImage: return "image";
    case Kind::kSampler: return "sampler";
    default: return "value";
  }
}

bool SameScalars(const Type& a, const Type& b) {
  return &a == &b ||
         (a.scalar_count == b.scalar_count &&
          std::ranges::equal(ScalarsOf(a), ScalarsOf(b), [](const Scalar& x, const Scalar& y) {
            return x.kind == y.kind && x.bits == y.bits;
          }));
}

}  // namespace

ValueReader::ValueReader(ModuleReader& module_reader, ir::Function& function, ir::Block* prologue,
                         SpecConstants spec_constants)
    : module_(module_reader),
      builder_(function),
      prologue_(prologue),
      spec_constants_(spec_constants),
      next_temporary_(module_reader.source().bound()) {
  builder_.set_block(prologue);
}

Values ValueReader::Read(const Instruction& inst) {
  if (IsHint(inst.op())) return {};
  for (const auto family : {ReadMemory, ReadCall, ReadWideInteger, ReadArithmetic, ReadConversion,
                            ReadComposite, ReadAtomic, ReadGroup, ReadImage}) {
    if (std::optional<Values> result = family(*this, inst)) return std::move(*result);
  }
  FailUnsupported(inst.op());
}

Values ValueReader::Read(Op op, const spirv::Words& operands) {
  spirv::Words words;
  spirv::Append(words, op, operands);
  return Read(Instruction(words));
}

void ValueReader::Define(Id id, const Type& type, Values scalars) {
  const bool fits =
      type.is_composite() || type.is_wide()
          ? std::ranges::equal(scalars, ScalarsOf(type), {}, &ir::Inst::bits, &Scalar::bits)
          : scalars.size() == type.scalar_count &&
                (scalars.empty() || scalars[0]->bits == type.bits);
  if (!fits)
    Fail(ErrorCode::kInvalidModule, "malformed module: the result cannot be of type {}",
         types().Describe(type));
  builder_.module().Spend(scalars.size() / 8);
  operands_.emplace(id, Operand{&type, std::move(scalars)});
}

Id ValueReader::Temporary(const Type& type, Values scalars) {
  Define(next_temporary_, type, std::move(scalars));
  return next_temporary_++;
}

Id ValueReader::Temporary(Value integer) {
  static const auto kIntegers = [] {
    std::array<Type, 65> integers;
    for (uint32_t bits = 1; bits <= 64; ++bits) {
      integers[bits] = {
          .kind = bits == 1 ? Kind::kBool : Kind::kInt, .bits = bits, .scalar_count = 1};
    }
    return integers;
  }();
  return Temporary(kIntegers[integer->bits], {integer});
}

const Operand& ValueReader::Get(Id id) {
  if (const auto known = operands_.find(id); known != operands_.end()) return known->second;
  const Instruction& inst = source().Definition(id);
  if (inst.op() == Op::OpFunction) FailUnsupported(Op::OpFunctionPointerCallINTEL);
  if (!source().IsAtModuleScope(id))
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} is used before it is defined", id);
  if (inst.type() == 0 && inst.op() != kOpUntypedVariable) {
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} is not a value", id);
  }
  const NestingGuard guard(module_.constant_depth(), "constants");
  Define(id, types().Get(inst[1]), Materialize(inst));
  return operands_.at(id);
}

Values ValueReader::Materialize(const Instruction& inst) {
  if (in_prologue_) return ReadConstant(inst);
  ir::Block* block = builder_.block();
  const bool was_there = block == prologue_;
  const uint32_t location = builder_.location();
  builder_.set_block(prologue_);
  builder_.set_location(0);
  in_prologue_ = true;
  Values scalars = ReadConstant(inst);
  in_prologue_ = false;
  prologue_ = builder_.block();
  if (!was_there) builder_.set_block(block);
  builder_.set_location(location);
  return scalars;
}

Values ValueReader::ReadConstant(const Instruction& inst) {
  if (inst.op() == Op::OpVariable || inst.op() == kOpUntypedVariable) {
    const Instruction* builtin = source().Decoration(inst[2], spv::Decoration::BuiltIn);
    if (builtin != nullptr)
      return {AddressOfBuiltin(inst, static_cast<spv::BuiltIn>((*builtin)[3]))};
    if (Value table = ReadTableOfSharedArrays(*this, inst)) return {table};
    return {builder_.Address(module_.VariableOf(inst[2]))};
  }
  switch (inst.op()) {
    case Op::OpSpecConstant:
    case Op::OpSpecConstantTrue:
    case Op::OpSpecConstantFalse:
      if (SpecConstant* constant = module_.SpecConstantOf(inst[2])) {
        return {ReadSpecConstant(*constant)};
      }
      [[fallthrough]];
    case Op::OpConstant:
    case Op::OpConstantTrue:
    case Op::OpConstantFalse:
    case Op::OpConstantNull: {
      const std::vector<Scalar> scalars = ScalarsOf(types().Get(inst[1]));
      return PerComponent(scalars.size(), [&](uint32_t i) {
        return builder_.Const(scalars[i].bits, LiteralOf(inst, i));
      });
    }
    case Op::OpConstantComposite:
    case Op::OpSpecConstantComposite: {
      const std::span<const uint32_t> operands = inst.From(1);
      return Read(Op::OpCompositeConstruct, {operands.begin(), operands.end()});
    }
    case Op::OpUndef:
    case Op::OpConstantSampler: return Read(inst);
    case Op::OpSpecConstantOp: {
      const auto op = static_cast<Op>(inst[3] & 0xFFFF);
      if (op == Op::OpFunctionCall || op == Op::OpExtInst) FailUnsupported(inst.op());
      spirv::Words operands{inst[1], inst[2]};
      for (const uint32_t word : inst.From(4)) operands.push_back(word);
      return Read(op, operands);
    }
    default: FailUnsupported(inst.op());
  }
}

Value ValueReader::ReadSpecConstant(SpecConstant& constant) {
  if (spec_constants_ == SpecConstants::kFreeze) {
    constant.frozen = true;
    return builder_.Const(constant.bits, constant.value);
  }
  Value word =
      builder_.function().Leaf(ir::Op::kSpecConstant, constant.bits > 32 ? 64 : 32, constant.id);
  return builder_.Resize(word, constant.bits);
}

// SYCL reaches built-ins through casts and byte offsets, so each function gets a private copy, and
// promotion does the rest.
Value ValueReader::AddressOfBuiltin(const Instruction& variable, spv::BuiltIn builtin) {
  const Type& type = variable.op() == Op::OpVariable ? types().PointeeOf(types().Get(variable[1]))
                                                     : types().Get(variable[4]);
  Value address = builder_.Address(
      builder_.module().NewVariable(module_.DescribeVariable(variable, ir::Space::kPrivate)));
  const Shape shape = ShapeOf(type, Kind::kInt);
  const Values values = PerComponent(shape.count, [&](uint32_t i) {
    Value value = ir::WorkItemValue(builder_, builtin, i);
    if (value == nullptr) {
      Fail(ErrorCode::kUnsupported, "the built-in variable '{}' ({}) is not supported",
           source().Name(variable[2]), spirv::Word(builtin));
    }
    return builder_.Resize(value, shape.bits);
  });
  StoreValue(builder_, address, type, values, {ir::Space::kPrivate, type.align});
  return address;
}

const Values& ValueReader::Get(Id id, Shape shape) {
  const Operand& operand = Get(id);
  const Shape found = Shape::Of(*operand.type);
  if (found.kind != shape.kind || found.count != shape.count || operand.type->is_wide() ||
      (shape.bits != 0 && found.bits != shape.bits)) {
    FailType(*operand.type, fmt::format("{} {}{}", shape.count,
                                        shape.bits > 1 ? fmt::format("{}-bit ", shape.bits) : "",
                                        KindName(shape.kind)));
  }
  return operand.scalars;
}

const Values& ValueReader::Get(Id id, const Type& like) {
  const Operand& operand = Get(id);
  if (!SameScalars(*operand.type, like)) FailType(*operand.type, types().Describe(like));
  return operand.scalars;
}

uint64_t ValueReader::Constant(Id id) {
  Value value = Integer(id);
  if (!value->is_constant())
    Fail(ErrorCode::kUnsupported, "an operand that must be a constant is computed at run time");
  return value->immediate;
}

Shape ValueReader::ShapeOf(const Type& type, Kind kind) {
  const Shape shape = Shape::Of(type);
  if (shape.kind != kind || type.is_wide()) FailType(type, KindName(kind));
  return shape;
}

void ValueReader::FailType(const Type& found, const std::string& wanted) {
  if (found.is_wide())
    Fail(ErrorCode::kUnsupported, "this operation on {} is not supported", types().Describe(found));
  Fail(ErrorCode::kInvalidModule, "ill-typed module: found {} where {} belongs",
       types().Describe(found), wanted);
}

}  // namespace clprintf2vk::reader
