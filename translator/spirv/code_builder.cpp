#include "translator/spirv/code_builder.h"

#include <bit>

namespace clprintf2vk {

using spirv::Id;
using spv::Op;

CodeValue CodeValue::Like(uint64_t value) const { return code->Number(value, bits); }

CodeValue CodeValue::Apply(Op op, CodeValue other) const {
  return {code, code->Value(op, code->Type(bits), {id, other.id}), bits};
}

CodeValue CodeValue::Compare(Op op, CodeValue other) const {
  return {code, code->Value(op, code->Type(kBool), {id, other.id}), kBool};
}

CodeValue CodeValue::Resize(uint32_t new_bits) const {
  if (bits == kBool) return Select(1, 0).Resize(new_bits);
  if (bits == new_bits) return *this;
  return {code, code->Value(Op::OpUConvert, code->Type(new_bits), {id}), new_bits};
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
  return {code, code->Value(Op::OpSelect, code->Type(if_true.bits), {id, if_true.id, if_false.id}),
          if_true.bits};
}

CodeValue CodeValue::Select(uint32_t if_true, uint32_t if_false) const {
  const CodeValue first = code->Number(if_true);
  return Select(first, code->Number(if_false));
}

Id CodeBuilder::Type(uint32_t bits) {
  if (bits != 32) return bits == CodeValue::kBool ? module().BoolType() : module().UintType(bits);
  if (word_type_ == 0) word_type_ = module().UintType();
  return word_type_;
}

Id CodeBuilder::VectorType(uint32_t words) {
  return module().Type(Op::OpTypeVector, {Type(32), words});
}

CodeValue CodeBuilder::Number(uint64_t value, uint32_t bits) {
  return {this, module().Constant(Type(bits), bits, value), bits};
}

CodeValue CodeBuilder::Extract(Id vector, uint32_t index) {
  return {this, Value(Op::OpCompositeExtract, Type(32), {vector, index})};
}

CodeValue CodeBuilder::Join(CodeValue low, CodeValue high) {
  return {this, Pair(low.id, high.id), 64};
}

Id CodeBuilder::AsFloat(CodeValue bits) {
  return Value(Op::OpBitcast, module().FloatType(), {bits.id});
}

CodeValue CodeBuilder::ToFloatBits(CodeValue value, float scale) {
  const Id type = module().FloatType();
  Id result = Value(Op::OpConvertUToF, type, {value.id});
  if (scale != 1) {
    const Id factor = module().Constant(type, 32, std::bit_cast<uint32_t>(scale));
    result = Value(Op::OpFMul, type, {result, factor});
  }
  return {this, Value(Op::OpBitcast, Type(32), {result})};
}

CodeValue CodeBuilder::AddParameter() { return {this, parameters_.emplace_back(module().NewId())}; }

Id CodeBuilder::Finish(std::initializer_list<CodeValue> results, spirv::Words& out) {
  spirv::Words ids;
  for (const CodeValue& result : results) ids.push_back(result.id);
  if (ids.empty()) return Define(out, parameters_);
  if (ids.size() == 1) return Define(out, parameters_, ids[0], Type(32));
  const Id type = VectorType(ids.size());
  return Define(out, parameters_, Value(Op::OpCompositeConstruct, type, ids), type);
}

}  // namespace clprintf2vk
