#include "translator/readable/shared_functions.h"

#include <fmt/core.h>

#include "translator/abi/record.h"

namespace clprintf2vk {

using spirv::CodeValue;
using spirv::Id;
using spv::Op;

SharedFunctions::SharedFunctions(spirv::Editor& module) : module_(module) {
  for (const auto& capability : spirv::SplitInstructions(module[spirv::Section::kCapabilities])) {
    has_int64_ |= capability[1] == spirv::Word(spv::Capability::Int64);
  }
}

CodeWords SharedFunctions::Call(const std::string& key, std::span<const CodeValue> arguments,
                                const Body& body) {
  Function& function = functions_[key];
  if (function.id == 0) function = Build(arguments.size(), body);

  spirv::Code& code = *arguments[0].code;
  spirv::Words operands{function.id};
  for (const CodeValue argument : arguments) operands.push_back(argument.id);
  const Id returned = code.Value(Op::OpFunctionCall, function.result_type, operands);
  CodeWords results(function.result_count);
  for (size_t i = 0; i < results.size(); ++i) results[i] = code.Extract(returned, i);
  return results;
}

SharedFunctions::Function SharedFunctions::Build(size_t parameter_count, const Body& body) {
  spirv::Code code(module_);
  CodeWords parameters(parameter_count);
  for (CodeValue& parameter : parameters) parameter = code.AddParameter();
  spirv::Words results;
  for (const CodeValue result : body(parameters)) results.push_back(result.id);

  const Id type = module_.Type(Op::OpTypeStruct, spirv::Words(results.size(), code.Type(32)));
  const Id returned = code.Value(Op::OpCompositeConstruct, type, results);
  return {Name(code.Finish(words_, returned, type)), type, results.size()};
}

Id SharedFunctions::Define(spirv::Code& code) { return Name(code.Finish(words_)); }

Id SharedFunctions::Name(Id function) {
  // SPIRV-Tools takes quadratic time over equal names.
  spirv::Words operands{function};
  spirv::AppendString(operands, fmt::format("{}{}", kReadableFunctionPrefix, function));
  spirv::Append(names_, Op::OpName, operands);
  return function;
}

void SharedFunctions::AddToModule() {
  // Names go first, because none may follow an OpModuleProcessed.
  spirv::Words& names = module_[spirv::Section::kNames];
  names.insert(names.begin(), names_.begin(), names_.end());
  spirv::Words& functions = module_[spirv::Section::kFunctions];
  functions.insert(functions.end(), words_.begin(), words_.end());
}

}  // namespace clprintf2vk
