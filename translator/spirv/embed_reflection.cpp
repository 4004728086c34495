#include "translator/spirv/embed_reflection.h"

#include <map>

#include "translator/abi/check_reflection.h"
#include "translator/abi/json.h"

// The JSON text is cut into OpStrings, which one global instruction of kReflectionSet lists in
// order. Going by that instruction means that no string of the user's can pass for metadata, and
// that `spirv-opt --strip-debug` keeps it.

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spv::Op;

constexpr std::string_view kReflectionSet = "NonSemantic.clprintf2vk.reflection";
constexpr uint32_t kListInstruction = 1;
constexpr size_t kFirstStringWord = 5;
/// SPIR-V's universal limit on a literal string is 65,535 characters.
constexpr size_t kStringBytes = 65000;

bool IsList(const Instruction& instruction, Id set) {
  return instruction.op() == Op::OpExtInst && instruction[3] == set;
}

}  // namespace

void EmbedReflection(spirv::Editor& module, const Reflection& reflection) {
  const std::string text = metadata::ToCompactJson(reflection);
  spirv::Words list{module.VoidType(), module.NewId(), module.Import(kReflectionSet),
                    kListInstruction};
  for (size_t start = 0; start < text.size(); start += kStringBytes) {
    list.push_back(module.NewId());
    spirv::Words string{list.back()};
    spirv::AppendString(string, std::string_view(text).substr(start, kStringBytes));
    spirv::Append(module[Section::kStrings], Op::OpString, string);
  }
  spirv::Append(module[Section::kGlobals], Op::OpExtInst, list);
}

std::optional<Reflection> ReadReflection(std::span<const uint32_t> module) {
  std::optional<metadata::Versioned> stored = ReadEmbedded(module);
  if (!stored) return std::nullopt;
  return std::move(stored->reflection);
}

std::optional<metadata::Versioned> ReadEmbedded(std::span<const uint32_t> module) {
  std::optional<Id> set;
  std::map<Id, std::string_view> strings;
  for (const Instruction& instruction : spirv::SplitModule(module)) {
    if (instruction.op() == Op::OpExtInstImport && instruction.String(2) == kReflectionSet) {
      set = instruction[1];
    }
    if (!set) continue;
    if (instruction.op() == Op::OpString) strings[instruction[1]] = instruction.String(2);
    if (!IsList(instruction, *set)) continue;

    std::string text;
    for (const Id id : instruction.From(kFirstStringWord)) {
      // Each string is taken once, so the text cannot outgrow the module.
      const auto string = strings.extract(id);
      if (!string) metadata::FailDamaged("a part of it is missing");
      text += string.mapped();
    }
    return metadata::ReadVersioned(text);
  }
  if (set) metadata::FailDamaged("it has been removed");
  return std::nullopt;
}

}  // namespace clprintf2vk
