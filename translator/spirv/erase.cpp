#include "translator/spirv/erase.h"

namespace clprintf2vk {

using spirv::Instruction;
using spirv::Section;
using spirv::Words;
using spv::Op;

void EraseResults(spirv::Editor& module, std::unordered_set<spirv::Id> ids) {
  ids.erase(0);
  bool in_erased_function = false;
  spirv::EraseIf(module[Section::kFunctions], [&](const Instruction& instruction) {
    const spirv::Id result = instruction.result();
    if (instruction.op() == Op::OpFunction) in_erased_function = ids.contains(result);
    if (in_erased_function && result != 0) ids.insert(result);
    return in_erased_function || ids.contains(result);
  });
  for (const Section section : {Section::kImports, Section::kStrings, Section::kGlobals}) {
    spirv::EraseIf(module[section], [&](const Instruction& i) { return ids.contains(i.result()); });
  }
  for (const Section section : {Section::kNames, Section::kDecorations}) {
    spirv::EraseIf(module[section], [&](const Instruction& i) {
      return i.op() != Op::OpModuleProcessed && ids.contains(i[1]);
    });
  }

  Words entry_points;
  for (const Instruction& entry : spirv::SplitInstructions(module[Section::kEntryPoints])) {
    const size_t interface = 3 + spirv::StringWords(entry.String(3));
    Words operands;
    for (size_t i = 1; i < entry.size(); ++i) {
      if (i < interface || !ids.contains(entry[i])) operands.push_back(entry[i]);
    }
    spirv::Append(entry_points, Op::OpEntryPoint, operands);
  }
  module[Section::kEntryPoints] = std::move(entry_points);
}

}  // namespace clprintf2vk
