#include <algorithm>
#include <bit>

#include "clprintf2vk/fail.h"
#include "translator/reader/generators.h"
#include "translator/reader/instructions.h"
#include "translator/reader/unset_values.h"

namespace clprintf2vk::reader {
namespace {

using ir::Access;
using ir::Builder;
using spirv::Word;
using spv::Op;
using Mask = spv::MemoryAccessMask;

/// A larger constant is copied from program-scope data rather than stored scalar by scalar.
constexpr uint64_t kMaxStoredConstantBytes = 256;

/// Reads the memory operands at `position`, if there are any, and moves past them.
Access ReadAccess(ValueReader& reader, const Instruction& inst, size_t& position, Id pointer,
                  uint32_t natural_align) {
  Access access{reader.TypeOf(pointer).space(), natural_align};
  if (position >= inst.size()) return access;
  const uint32_t mask = inst[position++];
  // A shader's coherent access asks for what a volatile one gets.
  constexpr uint32_t kVolatile =
      Word(Mask::Volatile) | Word(Mask::MakePointerAvailable) | Word(Mask::MakePointerVisible);
  access.is_volatile = (mask & kVolatile) != 0;
  if ((mask & Word(Mask::Aligned)) != 0) {
    if (const uint32_t stated = inst[position++]) access.align = ir::AlignAt(stated, 0);
  }
  constexpr uint32_t kWithAnId = Word(Mask::MakePointerAvailable) | Word(Mask::MakePointerVisible) |
                                 Word(Mask::AliasScopeINTELMask) | Word(Mask::NoAliasINTELMask);
  position += std::popcount(mask & kWithAnId);
  return access;
}

void Store(ValueReader& reader, Value address, Id value, Access access) {
  Builder& b = reader.builder();
  const SourceModule& source = reader.source();
  if (value < source.bound() && source.IsAtModuleScope(value) && !reader.module().is_library()) {
    const Instruction& constant = source.Definition(value);
    const Op op = constant.op();
    if (op == Op::OpConstantComposite || op == Op::OpConstantNull || op == Op::OpUndef) {
      const uint64_t size = reader.types().Get(constant[1]).size;
      const bool is_whole_variable =
          address->op == ir::Op::kAddress && address->variable->size == size;
      if (op == Op::OpUndef && is_whole_variable && Declare(reader, address)) return;
      if (size > kMaxStoredConstantBytes) {
        Value original = b.Address(reader.module().VariableHolding(value));
        return b.Copy(address, access, original, {ir::Space::kGlobal, 16}, b.U64(size));
      }
    }
  }
  const Operand& operand = reader.Get(value);
  StoreValue(b, address, *operand.type, operand.scalars, access,
             ContentsOf(reader, value, access.align));
}

const Type& TypeOfValue(ValueReader& reader, Id id) {
  const bool is_in_module = id < reader.source().bound();
  return is_in_module ? reader.types().Get(reader.source().Definition(id)[1]) : reader.TypeOf(id);
}

Value ReadVariable(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  ir::Variable* variable =
      b.module().NewVariable(reader.module().DescribeVariable(inst, ir::Space::kPrivate));
  Declare(reader, b.Address(variable));
  if (const Id initializer = InitializerOf(inst)) {
    Store(reader, b.Address(variable), initializer, {ir::Space::kPrivate, variable->align});
  }
  return b.Address(variable);
}

/// LLVM 22's back end declares an optimized array of pointers as a single pointer. Its true size
/// survives only in OpLifetimeStart.
void GrowToLifetime(const Operand& pointer, uint32_t size) {
  const uint64_t pointer_size = pointer.type->size;
  for (const ir::Inst* address : pointer.scalars) {
    if (address->op != ir::Op::kAddress) continue;
    ir::Variable& variable = *address->variable;
    if (variable.space == ir::Space::kPrivate && !variable.outlives_call &&
        variable.size == pointer_size && size != UINT32_MAX) {
      variable.size = std::max<uint64_t>(variable.size, size);
    }
  }
}

Value Step(ValueReader& reader, Value address, Id index, uint64_t stride) {
  return reader.builder().PtrAdd(address, ScaleIndex(reader, reader.Integer(index), true, stride));
}

/// In a constant, LLVM 22's back end writes "k bytes on" as the indices 0 and k, with a pointer to
/// bytes as the result's type. That shows wherever element k is no byte.
bool CountsBytes(ValueReader& reader, const Instruction& inst, const Type& base) {
  const auto is_byte = [](const Type& type) {
    return type.kind == Type::Kind::kInt && type.bits == 8;
  };
  if (inst.size() != 6 || !reader.source().IsAtModuleScope(inst[2]) ||
      !is_byte(reader.types().PointeeOf(reader.types().Get(inst[1])))) {
    return false;
  }
  if (base.element != nullptr) return !is_byte(*base.element);
  const uint64_t k = reader.Constant(inst[5]);
  return k >= base.members.size() || !is_byte(*base.MemberAt(k).type);
}

Value ReadAccessChain(ValueReader& reader, const Instruction& inst, bool is_untyped,
                      bool starts_with_element) {
  Builder& b = reader.builder();
  const Id base = inst[is_untyped ? 4 : 3];
  Value address = reader.Pointer(base);
  std::span<const Id> indices = inst.From(is_untyped ? 5 : 4);
  const Type* type =
      is_untyped ? &reader.types().Get(inst[3]) : &reader.types().PointeeOf(reader.TypeOf(base));
  if (starts_with_element && !indices.empty()) {
    address = Step(reader, address, indices[0],
                   std::max<uint64_t>(type->size, type->kind == Type::Kind::kVoid));
    indices = indices.subspan(1);
    if (!is_untyped && CountsBytes(reader, inst, *type)) {
      return Step(reader, address, indices[0], 1);
    }
  }
  for (const Id index : indices) {
    if (type->element != nullptr) {
      address = Step(reader, address, index, type->stride);
      type = type->element;
    } else {
      const Type::Member member = type->MemberAt(reader.Constant(index));
      type = member.type;
      address = b.PtrAdd(address, member.offset);
    }
  }
  return address;
}

void ReadCopy(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const bool is_sized = inst.op() == Op::OpCopyMemorySized;
  const Type* type = is_sized ? nullptr : &reader.types().PointeeOf(reader.TypeOf(inst[1]));
  const uint32_t natural_align = is_sized ? 1 : type->align;
  const size_t first_operands = is_sized ? 4 : 3;
  size_t position = first_operands;
  const Access target = ReadAccess(reader, inst, position, inst[1], natural_align);
  // One set of memory operands serves both pointers.
  const bool has_one_set = position >= inst.size();
  if (has_one_set) position = first_operands;
  Access source = ReadAccess(reader, inst, position, inst[2], natural_align);
  // LLVM's back end states the target's alignment there, however little the source has.
  if (has_one_set && is_sized && reader.source().generator() == kLlvmBackEnd) source.align = 1;
  Value size = is_sized ? b.Resize(reader.Integer(inst[3]), 64) : b.U64(type->size);
  for (const Id pointer : {inst[2], inst[1]}) {
    if (const Type* copied =
            size->is_constant() ? TypeBehindCasts(reader, pointer, size->immediate) : nullptr)
      return CopyAs(reader, *copied, {reader.Pointer(inst[1]), target},
                    {reader.Pointer(inst[2]), source});
  }
  b.Copy(reader.Pointer(inst[1]), target, reader.Pointer(inst[2]), source, size);
}

}  // namespace

Value ScaleIndex(ValueReader& reader, Value index, bool is_signed, uint64_t stride) {
  Builder& b = reader.builder();
  const unsigned bits = reader.source().has_32_bit_addresses() ? 32 : 64;
  return b.Resize(b.Mul(b.Resize(index, bits, is_signed), stride), 64, true);
}

Values LoadValue(Builder& b, Value address, const Type& type, Access access) {
  const std::vector<Scalar> scalars = ScalarsOf(type);
  return PerComponent(scalars.size(), [&](uint32_t i) {
    const Scalar& scalar = scalars[i];
    Value stored =
        b.Load(b.PtrAdd(address, scalar.offset), scalar.stored_bits(), access.At(scalar.offset));
    if (scalar.address_space) return b.ToPointer(stored, *scalar.address_space);
    return scalar.kind == Type::Kind::kBool ? b.Ne(stored, 0) : b.Resize(stored, scalar.bits);
  });
}

void StoreValue(Builder& b, Value address, const Type& type, const Values& scalars, Access access,
                std::span<const ir::Content> contents) {
  size_t next = 0;
  for (const Scalar& scalar : ScalarsOf(type)) {
    if (!contents.empty()) access.content = contents[next];
    Value value = scalars[next++];
    Value stored =
        scalar.address_space ? b.ToAddress(value) : b.Resize(value, scalar.stored_bits());
    b.Store(b.PtrAdd(address, scalar.offset), stored, access.At(scalar.offset));
  }
}

bool IsByValue(const SourceModule& source, Id parameter) {
  return source.Decoration(parameter, spv::Decoration::FuncParamAttr,
                           Word(spv::FunctionParameterAttribute::ByVal)) != nullptr;
}

std::optional<Values> ReadMemory(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const Op op = inst.op();
  if (op == Op::OpVariable || op == kOpUntypedVariable) return Values{ReadVariable(reader, inst)};
  if (op == kOpUntypedAccessChain || op == kOpUntypedInBoundsAccessChain) {
    return Values{ReadAccessChain(reader, inst, true, false)};
  }
  if (op == kOpUntypedPtrAccessChain || op == kOpUntypedInBoundsPtrAccessChain) {
    return Values{ReadAccessChain(reader, inst, true, true)};
  }
  switch (op) {
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain: return Values{ReadAccessChain(reader, inst, false, false)};
    case Op::OpPtrAccessChain:
    case Op::OpInBoundsPtrAccessChain: return Values{ReadAccessChain(reader, inst, false, true)};
    case Op::OpLoad: {
      const Type& type = reader.types().Get(inst[1]);
      size_t position = 4;
      return LoadValue(b, reader.Pointer(inst[3]), type,
                       ReadAccess(reader, inst, position, inst[3], type.align));
    }
    case Op::OpStore: {
      size_t position = 3;
      Store(reader, reader.Pointer(inst[1]), inst[2],
            ReadAccess(reader, inst, position, inst[1], TypeOfValue(reader, inst[2]).align));
      return Values{};
    }
    case Op::OpCopyMemory:
    case Op::OpCopyMemorySized: ReadCopy(reader, inst); return Values{};
    case Op::OpLifetimeStart:
      GrowToLifetime(reader.Get(inst[1]), inst[2]);
      for (Value address : reader.Get(inst[1]).scalars) Declare(reader, address);
      return Values{};
    case Op::OpPtrDiff: {
      const uint64_t stride = reader.types().PointeeOf(reader.TypeOf(inst[3])).size;
      Value bytes = b.Sub(reader.Pointer(inst[3]), reader.Pointer(inst[4]));
      return Values{b.Resize(b.Binary(ir::Op::kSDiv, bytes, std::max<uint64_t>(stride, 1)),
                             reader.ResultShape(inst, Type::Kind::kInt).bits)};
    }
    case Op::OpSizeOf:
      return Values{b.Const(reader.ResultShape(inst, Type::Kind::kInt).bits,
                            reader.types().PointeeOf(reader.TypeOf(inst[3])).size)};
    default: return std::nullopt;
  }
}

}  // namespace clprintf2vk::reader
