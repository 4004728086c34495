#include "translator/spirv/code.h"

namespace clprintf2vk::spirv {

using spv::Op;

Id Code::Value(Op op, Id type, std::span<const uint32_t> operands) {
  const Id result = module_.NewId();
  Words words{type, result};
  for (const uint32_t operand : operands) words.push_back(operand);
  Append(body_, op, words);
  return result;
}

Id Code::Pair(Id low, Id high) {
  const Id halves = module_.Type(Op::OpTypeVector, {module_.UintType(), 2});
  return Value(Op::OpBitcast, module_.UintType(64),
               {Value(Op::OpCompositeConstruct, halves, {low, high})});
}

Id Code::ActiveLanes() {
  module_.Capability(spv::Capability::GroupNonUniformBallot);
  return Value(Op::OpGroupNonUniformBallot, module_.Type(Op::OpTypeVector, {module_.UintType(), 4}),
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

}  // namespace clprintf2vk::spirv
