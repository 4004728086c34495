#include "translator/shader/checked_pointers.h"

#include <fmt/format.h>

#include <utility>

namespace clprintf2vk {

using spirv::CodeValue;
using spirv::Id;
using spirv::Instruction;
using spirv::Word;
using spv::Op;

uint32_t ScalarBytes(const Instruction& type) {
  switch (type.op()) {
    case Op::OpTypeInt:
    case Op::OpTypeFloat: return type[2] / 8;
    case Op::OpTypeBool: return sizeof(uint32_t);
    case Op::OpTypePointer: return sizeof(uint64_t);
    default: return 0;
  }
}

CheckedPointer CheckedPointers::Of(Id pointer) const {
  if (const auto known = known_.find(pointer); known != known_.end()) return known->second;
  CheckedPointer root{.root = pointer, .name = std::string(module_.annotations().Name(pointer))};
  const Instruction variable = module_.Find(pointer);
  if (variable.op() == Op::OpVariable && variable[3] == Word(spv::StorageClass::Workgroup))
    root.offset = code_.Number(0);
  return root;
}

/// With its sign, so that a negative index is too large.
CodeValue CheckedPointers::Widen(Id integer) const {
  const Instruction type = module_.TypeOf(integer);
  const Op op = type[2] == 64 ? Op::OpCopyObject : type[3] != 0 ? Op::OpSConvert : Op::OpUConvert;
  const bool changes_sign = type[2] == 64 && type[3] != 0;
  return {&code_, code_.Value(changes_sign ? Op::OpBitcast : op, code_.Type(64), {integer}), 64};
}

CodeValue CheckedPointers::LengthOf(const Instruction& type) const {
  return type.op() == Op::OpTypeArray ? Widen(type[3]).Resize(32) : code_.Number(type[3]);
}

CodeValue CheckedPointers::SizeOf(const Instruction& type) const {
  if (const uint32_t bytes = ScalarBytes(type)) return code_.Number(bytes);
  if (type.op() != Op::OpTypeStruct) {
    const CodeValue length = LengthOf(type);
    return length * SizeOf(module_.Definition(type[2]));
  }
  CodeValue size = code_.Number(0);
  for (const Id member : type.From(2)) size = size + SizeOf(module_.Definition(member));
  return size;
}

Id CheckedPointers::Bound(CheckedPointer& pointer, const Instruction& type, Id index) const {
  const std::optional<CodeValue> runtime_length = std::exchange(pointer.runtime_length, {});
  const bool has_length = type.op() == Op::OpTypeArray || type.op() == Op::OpTypeVector ||
                          type.op() == Op::OpTypeMatrix;
  if (!has_length && !runtime_length) return index;
  const std::optional<uint64_t> constant = module_.ConstantValue(index);
  if (has_length && constant &&
      constant < (type.op() == Op::OpTypeArray ? module_.ConstantValue(type[3]) : type[3]))
    return index;

  const CodeValue length = has_length ? LengthOf(type) : *runtime_length;
  const CodeValue wide = Widen(index);
  CheckedPointer::Stray stray{wide >= length.Resize(64), wide.Resize(32), length};
  const Id bounded = stray.has_failed.Select(0, stray.index).id;
  if (const auto& earlier = pointer.stray) {
    stray = {earlier->has_failed | stray.has_failed,
             earlier->has_failed.Select(earlier->index, stray.index),
             earlier->has_failed.Select(earlier->length, stray.length)};
  }
  pointer.stray = stray;
  return bounded;
}

void CheckedPointers::AppendChain(const Instruction& chain) {
  constexpr size_t kBase = 3;
  CheckedPointer pointer = Of(chain[kBase]);
  const bool has_descriptor =
      module_.TypeOf(chain[kBase])[2] != Word(spv::StorageClass::PhysicalStorageBuffer);
  spirv::Words operands{chain[1], chain[2], chain[kBase]};
  Instruction type = module_.PointeeOf(chain[kBase]);
  for (const Id index : chain.From(kBase + 1)) {
    if (type.op() != Op::OpTypeStruct) {
      operands.push_back(Bound(pointer, type, index));
      type = module_.Definition(type[2]);
      if (!pointer.offset) continue;
      const CodeValue step = Widen(index).Resize(32);
      pointer.offset = *pointer.offset + step * SizeOf(type);
      continue;
    }
    const auto member = static_cast<uint32_t>(module_.ConstantValue(index).value_or(0));
    if (const std::string_view name = module_.annotations().MemberName(type[1], member);
        !name.empty() && !pointer.stray)
      pointer.name += fmt::format("{}{}", pointer.name.empty() ? "" : ".", name);
    for (uint32_t earlier = 0; earlier < member && pointer.offset; ++earlier)
      pointer.offset = *pointer.offset + SizeOf(module_.Definition(type[2 + earlier]));
    type = module_.Definition(type[size_t{2} + member]);
    if (type.op() == Op::OpTypeRuntimeArray && has_descriptor && operands.size() == kBase)
      pointer.runtime_length =
          CodeValue{&code_, code_.Uint(Op::OpArrayLength, {chain[kBase], member})};
    operands.push_back(index);
  }
  spirv::Append(code_.words(), chain.op(), operands);
  known_[chain[2]] = std::move(pointer);
}

}  // namespace clprintf2vk
