#include "translator/spirv/code.h"

#include <bit>

namespace clprintf2vk::spirv {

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
  return (*this << (bits - count)).ShiftRightSigned(bits - count);
}

CodeValue::Wide CodeValue::MultiplyWide(CodeValue other) const {
  const Id word = code->Type(32);
  const Id halves = code->module().Type(Op::OpTypeStruct, {word, word});
  const Id product = code->Value(Op::OpUMulExtended, halves, {id, other.id});
  return {code->Extract(product, 0), code->Extract(product, 1)};
}

CodeValue CodeValue::Min(uint64_t limit) const {
  const CodeValue bound = Like(limit);
  return (*this < bound).Select(*this, bound);
}

CodeValue CodeValue::Select(CodeValue if_true, CodeValue if_false) const {
  return {code, code->Value(Op::OpSelect, code->Type(if_true.bits), {id, if_true.id, if_false.id}),
          if_true.bits};
}

CodeValue CodeValue::Select(CodeValue if_true, uint32_t if_false) const {
  return Select(if_true, if_true.Like(if_false));
}

CodeValue CodeValue::Select(uint32_t if_true, CodeValue if_false) const {
  return Select(if_false.Like(if_true), if_false);
}

CodeValue CodeValue::Select(uint32_t if_true, uint32_t if_false) const {
  const CodeValue first = code->Number(if_true);
  return Select(first, code->Number(if_false));
}

CodeValue CodeValue::operator-() const {
  return {code, code->Value(Op::OpSNegate, code->Type(bits), {id}), bits};
}

CodeValue CodeValue::operator!() const { return {code, code->Bool(Op::OpLogicalNot, {id}), kBool}; }

Id Code::Value(Op op, Id type, std::span<const uint32_t> operands) {
  const Id result = module_.NewId();
  Words words{type, result};
  for (const uint32_t operand : operands) words.push_back(operand);
  Append(body_, op, words);
  return result;
}

Id Code::Pair(Id low, Id high) {
  const Id halves = VectorType(2);
  return Value(Op::OpBitcast, module_.UintType(64),
               {Value(Op::OpCompositeConstruct, halves, {low, high})});
}

Id Code::Type(uint32_t bits) {
  if (bits != 32) return bits == CodeValue::kBool ? module_.BoolType() : module_.UintType(bits);
  if (word_type_ == 0) word_type_ = module_.UintType();
  return word_type_;
}

Id Code::VectorType(uint32_t words) { return module_.Type(Op::OpTypeVector, {Type(32), words}); }

CodeValue Code::Number(uint64_t value, uint32_t bits) {
  return {this, module_.Constant(Type(bits), bits, value), bits};
}

CodeValue Code::Extract(Id composite, uint32_t index) {
  return {this, Value(Op::OpCompositeExtract, Type(32), {composite, index})};
}

CodeValue Code::Join(CodeValue low, CodeValue high) { return {this, Pair(low.id, high.id), 64}; }

Id Code::AsFloat(CodeValue bits) { return Value(Op::OpBitcast, module_.FloatType(), {bits.id}); }

CodeValue Code::ToFloatBits(CodeValue value, float scale) {
  const Id type = module_.FloatType();
  Id result = Value(Op::OpConvertUToF, type, {value.id});
  if (scale != 1) {
    const Id factor = module_.Constant(type, 32, std::bit_cast<uint32_t>(scale));
    result = Value(Op::OpFMul, type, {result, factor});
  }
  return {this, Value(Op::OpBitcast, Type(32), {result})};
}

Id Code::ActiveLanes() {
  module_.Capability(spv::Capability::GroupNonUniformBallot);
  return Value(Op::OpGroupNonUniformBallot, VectorType(4),
               {Constant(Word(spv::Scope::Subgroup)), module_.Bool(true)});
}

void Code::Call(Id function, std::span<const Id> arguments) {
  Words operands{function};
  for (const Id argument : arguments) operands.push_back(argument);
  Value(Op::OpFunctionCall, module_.VoidType(), operands);
}

void Code::DebugPrintf(std::string_view format, std::span<const Id> operands) {
  Words words{module_.Import(kDebugPrintfSet), kDebugPrintfOpcode, module_.String(format)};
  for (const Id operand : operands) words.push_back(operand);
  Value(Op::OpExtInst, module_.VoidType(), words);
}

void Code::If(Id condition, const std::function<void()>& then) {
  const Id taken = module_.NewId();
  const Id merge = module_.NewId();
  Effect(Op::OpSelectionMerge, {merge, 0});
  Effect(Op::OpBranchConditional, {condition, taken, merge});
  Effect(Op::OpLabel, {taken});
  then();
  Effect(Op::OpBranch, {merge});
  Effect(Op::OpLabel, {merge});
}

void Code::Repeat(uint32_t count, const std::function<void(CodeValue)>& body) {
  const auto start_block = [&](Id label) {
    Effect(Op::OpBranch, {label});
    Effect(Op::OpLabel, {label});
  };
  const Id before = module_.NewId();
  const Id header = module_.NewId();
  const Id step = module_.NewId();
  const Id merge = module_.NewId();
  const CodeValue next{this, module_.NewId()};
  start_block(before);
  start_block(header);
  const CodeValue index{this, Uint(Op::OpPhi, {Constant(0), before, next.id, step})};
  Effect(Op::OpLoopMerge, {merge, step, Word(spv::LoopControlMask::DontUnroll)});
  start_block(module_.NewId());
  body(index);
  start_block(step);
  Effect(Op::OpIAdd, {Type(32), next.id, index.id, Constant(1)});
  Effect(Op::OpBranchConditional, {(next < count).id, header, merge});
  Effect(Op::OpLabel, {merge});
}

void Code::While(const std::function<Id()>& condition, const std::function<void()>& body) {
  const Id header = module_.NewId();
  const Id step = module_.NewId();
  const Id merge = module_.NewId();
  Effect(Op::OpBranch, {header});
  Effect(Op::OpLabel, {header});
  const Id again = condition();
  Effect(Op::OpLoopMerge, {merge, step, Word(spv::LoopControlMask::DontUnroll)});
  Effect(Op::OpBranchConditional, {again, step, merge});
  Effect(Op::OpLabel, {step});
  body();
  Effect(Op::OpBranch, {header});
  Effect(Op::OpLabel, {merge});
}

Id Code::Define(Words& out, std::span<const Id> parameters, Id result, Id result_type) {
  Words signature(1 + parameters.size(), module_.UintType());
  signature[0] = result != 0 ? result_type : module_.VoidType();
  const Id function = module_.NewId();
  Append(out, Op::OpFunction,
         {signature[0], function, 0, module_.Type(Op::OpTypeFunction, signature)});
  for (const Id parameter : parameters)
    Append(out, Op::OpFunctionParameter, {module_.UintType(), parameter});
  Append(out, Op::OpLabel, {module_.NewId()});
  out.insert(out.end(), body_.begin(), body_.end());
  result != 0 ? Append(out, Op::OpReturnValue, {result}) : Append(out, Op::OpReturn, {});
  Append(out, Op::OpFunctionEnd, {});
  return function;
}

CodeValue Code::AddParameter() { return {this, parameters_.emplace_back(module_.NewId())}; }

}  // namespace clprintf2vk::spirv
