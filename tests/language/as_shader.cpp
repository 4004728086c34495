#include "tests/language/as_shader.h"

#include <algorithm>

#include "translator/spirv/code.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk::test {

using spirv::Append;
using spirv::Id;
using spirv::Section;
using spirv::Word;
using spv::Op;

Module AsShader(const Module& kernel, uint32_t group_size) {
  const spirv::ModuleIndex index(kernel);
  const auto entries = index[Section::kEntryPoints];
  const Id callee = (*std::ranges::find_if(
      entries, [](const auto& entry) { return entry.String(3) == "test"; }))[2];

  spirv::Editor module(kernel);
  spirv::Code code(module);
  std::vector<Id> arguments;
  for (const Id type : index.Definition(index.Definition(callee)[4]).From(3)) {
    const bool is_pointer = index.Definition(type).op() == Op::OpTypePointer;
    const Id pointer =
        module.PointerType(spv::StorageClass::StorageBuffer, is_pointer ? module.UintType() : type);
    const Id buffer = module.NewId();
    Append(module[Section::kGlobals], Op::OpVariable,
           {pointer, buffer, Word(spv::StorageClass::StorageBuffer)});
    module.Decorate(buffer, spv::Decoration::Binding, {static_cast<uint32_t>(arguments.size())});
    arguments.push_back(code.Value(is_pointer ? Op::OpBitcast : Op::OpLoad, type, {buffer}));
  }
  code.Call(callee, arguments);
  const Id main = code.Define(module[Section::kFunctions], {});

  spirv::Words entry{Word(spv::ExecutionModel::GLCompute), main};
  spirv::AppendString(entry, "main");
  module[Section::kEntryPoints].clear();
  Append(module[Section::kEntryPoints], Op::OpEntryPoint, entry);
  Append(module[Section::kExecutionModes], Op::OpExecutionMode,
         {main, Word(spv::ExecutionMode::LocalSize), group_size, 1, 1});
  return module.Assemble();
}

Module LoweredGlsl(std::string_view source) {
  spirv::Editor module(GlslModule(source));
  module.Capability(spv::Capability::Kernel);
  return module.Assemble();
}

}  // namespace clprintf2vk::test
