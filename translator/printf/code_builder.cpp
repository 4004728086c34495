#include "translator/printf/code_builder.h"

#include <bit>

namespace clprintf2vk {

using spirv::Append;
using spirv::Id;
using spv::Op;

CodeValue CodeValue::Like(uint64_t value) const { return code->Constant(value, bits); }

CodeValue CodeValue::Apply(Op op, CodeValue other) const {
  return {code, code->Emit(op, code->Type(bits), {id, other.id}), bits};
}

CodeValue CodeValue::Compare(Op op, CodeValue other) const {
  return {code, code->Emit(op, code->Type(kBool), {id, other.id}), kBool};
}

CodeValue CodeValue::Resize(uint32_t new_bits) const {
  if (bits == kBool) return Select(1, 0).Resize(new_bits);
  if (bits == new_bits) return *this;
  return {code, code->Emit(Op::OpUConvert, code->Type(new_bits), {id}), new_bits};
}

CodeValue CodeValue::Extend(uint32_t count, bool is_signed) const {
  if (count == bits) return *this;
  if (!is_signed || count == 1) return *this & ((uint64_t{1} << count) - 1);
  const CodeValue spare = Like(bits - count);
  return (*this << spare).Apply(Op::OpShiftRightArithmetic, spare);
}

CodeValue CodeValue::Min(uint64_t limit) const {
  const CodeValue bound = Like(limit);
  return (*this < bound).Select(*this, bound);
}

CodeValue CodeValue::Select(CodeValue if_true, CodeValue if_false) const {
  return {code, code->Emit(Op::OpSelect, code->Type(if_true.bits), {id, if_true.id, if_false.id}),
          if_true.bits};
}

CodeValue CodeValue::Select(uint32_t if_true, uint32_t if_false) const {
  const CodeValue first = code->Constant(if_true);
  return Select(first, code->Constant(if_false));
}

Id CodeBuilder::Emit(Op op, Id type, std::span<const Id> operands) {
  spirv::Words all{type, module_.NewId()};
  for (const Id operand : operands) all.push_back(operand);
  Append(words_, op, all);
  return all[1];
}

Id CodeBuilder::Type(uint32_t bits) {
  if (bits != 32) return bits == CodeValue::kBool ? module_.BoolType() : module_.UintType(bits);
  if (word_type_ == 0) word_type_ = module_.UintType();
  return word_type_;
}

Id CodeBuilder::VectorType(uint32_t words) {
  return module_.Type(Op::OpTypeVector, {Type(32), words});
}

CodeValue CodeBuilder::Constant(uint64_t value, uint32_t bits) {
  return {this, module_.Constant(Type(bits), bits, value), bits};
}

CodeValue CodeBuilder::Extract(Id vector, uint32_t index) {
  return {this, Emit(Op::OpCompositeExtract, Type(32), {vector, index})};
}

CodeValue CodeBuilder::Join(CodeValue low, CodeValue high) {
  const Id pair = Emit(Op::OpCompositeConstruct, VectorType(2), {low.id, high.id});
  return {this, Emit(Op::OpBitcast, Type(64), {pair}), 64};
}

Id CodeBuilder::AsFloat(CodeValue bits) {
  return Emit(Op::OpBitcast, module_.FloatType(), {bits.id});
}

CodeValue CodeBuilder::ToFloatBits(CodeValue value, float scale) {
  const Id type = module_.FloatType();
  Id result = Emit(Op::OpConvertUToF, type, {value.id});
  if (scale != 1) {
    const Id factor = module_.Constant(type, 32, std::bit_cast<uint32_t>(scale));
    result = Emit(Op::OpFMul, type, {result, factor});
  }
  return {this, Emit(Op::OpBitcast, Type(32), {result})};
}

CodeValue CodeBuilder::AddParameter() { return {this, parameters_.emplace_back(module_.NewId())}; }

Id CodeBuilder::Define(std::initializer_list<CodeValue> results, spirv::Words& out) {
  spirv::Words ids;
  for (const CodeValue& result : results) ids.push_back(result.id);
  const Id type = ids.empty()       ? module_.VoidType()
                  : ids.size() == 1 ? Type(32)
                                    : VectorType(ids.size());
  if (ids.size() > 1) ids = {Emit(Op::OpCompositeConstruct, type, ids)};

  spirv::Words signature(1 + parameters_.size(), Type(32));
  signature[0] = type;
  const Id function = module_.NewId();
  Append(out, Op::OpFunction, {type, function, 0, module_.Type(Op::OpTypeFunction, signature)});
  for (const Id parameter : parameters_)
    Append(out, Op::OpFunctionParameter, {Type(32), parameter});
  Append(out, Op::OpLabel, {module_.NewId()});
  out.insert(out.end(), words_.begin(), words_.end());
  Append(out, ids.empty() ? Op::OpReturn : Op::OpReturnValue, ids);
  Append(out, Op::OpFunctionEnd, {});
  return function;
}

}  // namespace clprintf2vk
