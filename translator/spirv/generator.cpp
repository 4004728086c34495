#include "translator/spirv/generator.h"

#include <utility>

#include "translator/spirv/classify.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk::spirv {
namespace {

using spv::Op;

Id FindBuiltIn(const spirv::Editor& module, spv::BuiltIn built_in) {
  for (const Instruction& decoration : SplitInstructions(module[Section::kDecorations])) {
    if (spirv::DecoratesBuiltIn(decoration, built_in)) return decoration[1];
  }
  return 0;
}

}  // namespace

Id Generator::Function(size_t parameter_count, const Body& body) {
  std::vector<Id> parameters(parameter_count);
  for (Id& parameter : parameters) parameter = module_.NewId();
  Words words;
  Code code(module_, words);
  body(code, parameters);
  return code.Define(module_[Section::kFunctions], parameters);
}

Id Generator::Variable(spv::StorageClass storage, Id type) { return Declare(storage, type, 0); }

Id Generator::PrivateWord(uint32_t initial) {
  return Declare(spv::StorageClass::Private, module_.UintType(), module_.Uint(initial));
}

Id Generator::LoadBuiltIn(Code& code, spv::BuiltIn built_in, uint32_t components) {
  const Id word = module_.UintType();
  const Id wanted = components == 1 ? word : module_.Type(Op::OpTypeVector, {word, components});
  Id variable = FindBuiltIn(module_, built_in);
  const Id declared = variable == 0 ? wanted : ModuleIndex(module_).TypeOf(variable)[3];
  if (variable == 0) {
    variable = Variable(spv::StorageClass::Input, wanted);
    module_.Decorate(variable, spv::Decoration::BuiltIn, {Word(built_in)});
  }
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
  interface_.clear();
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

}  // namespace clprintf2vk::spirv
