#include "translator/transport/code.h"

#include <spirv/unified1/NonSemanticDebugPrintf.h>

#include <utility>

namespace clprintf2vk::transport {
namespace {

using spirv::Instruction;
using spirv::Section;
using spirv::SplitInstructions;
using spirv::Word;
using spirv::Words;
using spv::Op;

Id FindBuiltIn(const spirv::Editor& module, spv::BuiltIn built_in) {
  for (const Instruction& decoration : SplitInstructions(module[Section::kDecorations])) {
    if (decoration.op() == Op::OpDecorate && decoration[2] == Word(spv::Decoration::BuiltIn) &&
        decoration[3] == Word(built_in)) {
      return decoration[1];
    }
  }
  return 0;
}

Instruction FindGlobal(const spirv::Editor& module, Id id) {
  for (const Instruction& global : SplitInstructions(module[Section::kGlobals])) {
    if (global.result() == id) return global;
  }
  return {};
}

}  // namespace

void RemoveIf(Words& section, const std::function<bool(const Instruction&)>& unwanted) {
  const Words old = std::exchange(section, {});
  for (const Instruction& instruction : SplitInstructions(old)) {
    if (!unwanted(instruction)) spirv::Append(section, instruction.op(), instruction.From(1));
  }
}

Id Code::Value(Op op, Id type, std::span<const uint32_t> operands) {
  const Id result = module_.NewId();
  Words words{type, result};
  for (const uint32_t operand : operands) words.push_back(operand);
  spirv::Append(body_, op, words);
  return result;
}

Id Code::Pair(Id low, Id high) {
  const Id halves = module_.Type(Op::OpTypeVector, {module_.UintType(), 2});
  return Value(Op::OpBitcast, module_.UintType(64),
               {Value(Op::OpCompositeConstruct, halves, {low, high})});
}

void Code::Call(Id function, std::span<const Id> arguments) {
  Words operands{function};
  for (const Id argument : arguments) operands.push_back(argument);
  Value(Op::OpFunctionCall, module_.VoidType(), operands);
}

void Code::DebugPrintf(std::string_view format, std::span<const Id> operands) {
  Words words{module_.Import("NonSemantic.DebugPrintf"), NonSemanticDebugPrintfDebugPrintf,
              module_.String(format)};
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

Id Generator::Function(size_t parameter_count, const Body& body) {
  Words signature(parameter_count + 1, module_.UintType());
  signature[0] = module_.VoidType();
  Words words;
  Code code(module_, words);
  const Id function =
      code.Value(Op::OpFunction, signature[0], {0, module_.Type(Op::OpTypeFunction, signature)});
  std::vector<Id> parameters(parameter_count);
  for (Id& parameter : parameters) parameter = code.Uint(Op::OpFunctionParameter, {});
  code.Effect(Op::OpLabel, {module_.NewId()});
  body(code, parameters);
  code.Effect(Op::OpReturn, {});
  code.Effect(Op::OpFunctionEnd, {});
  Words& functions = module_[Section::kFunctions];
  functions.insert(functions.end(), words.begin(), words.end());
  return function;
}

Id Generator::Variable(spv::StorageClass storage, Id type) { return Declare(storage, type, 0); }

Id Generator::PrivateWord(uint32_t initial) {
  return Declare(spv::StorageClass::Private, module_.UintType(), module_.Uint(initial));
}

Id Generator::LoadBuiltIn(Code& code, spv::BuiltIn built_in, uint32_t components) {
  const Id word = module_.UintType();
  const Id wanted = components == 1 ? word : module_.Type(Op::OpTypeVector, {word, components});
  Id variable = FindBuiltIn(module_, built_in);
  if (variable == 0) {
    variable = Variable(spv::StorageClass::Input, wanted);
    module_.Decorate(variable, spv::Decoration::BuiltIn, {Word(built_in)});
  }
  const Id declared = FindGlobal(module_, FindGlobal(module_, variable).type())[3];
  const Id value = code.Value(Op::OpLoad, declared, {variable});
  return declared == wanted ? value : code.Value(Op::OpBitcast, wanted, {value});
}

void Generator::WrapEntryPoint(const std::function<void(Code&, Id original)>& body) {
  const Words old_entry = std::exchange(module_[Section::kEntryPoints], {});
  const Instruction entry(old_entry);
  const Id wrapper = Function(0, [&](Code& code, std::span<const Id>) { body(code, entry[2]); });

  Words operands(old_entry.begin() + 1, old_entry.end());
  operands[1] = wrapper;
  operands.insert(operands.end(), interface_.begin(), interface_.end());
  spirv::Append(module_[Section::kEntryPoints], Op::OpEntryPoint, operands);

  Words& modes = module_[Section::kExecutionModes];
  for (size_t i = 0; i < modes.size(); i += modes[i] >> 16) modes[i + 1] = wrapper;
}

Id Generator::Declare(spv::StorageClass storage, Id type, Id initializer) {
  Words operands{module_.PointerType(storage, type), module_.NewId(), Word(storage)};
  if (initializer != 0) operands.push_back(initializer);
  spirv::Append(module_[Section::kGlobals], Op::OpVariable, operands);
  if (storage == spv::StorageClass::Input || module_.version() >= spirv::kFullInterfaceVersion) {
    interface_.push_back(operands[1]);
  }
  return operands[1];
}

}  // namespace clprintf2vk::transport
