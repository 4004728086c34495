#include "translator/spirv/editor.h"

#include "clprintf2vk/fail.h"

namespace clprintf2vk::spirv {
namespace {

using spv::Op;

/// Arrays and structs are left out, because an existing one may carry a layout.
bool IsShareable(Op op) {
  switch (op) {
    case Op::OpTypeVoid:
    case Op::OpTypeBool:
    case Op::OpTypeInt:
    case Op::OpTypeFloat:
    case Op::OpTypeVector:
    case Op::OpTypePointer:
    case Op::OpTypeFunction:
    case Op::OpConstant:
    case Op::OpConstantTrue:
    case Op::OpConstantFalse: return true;
    default: return false;
  }
}

void AppendNamed(Words& section, Op op, Words operands, std::string_view name) {
  AppendString(operands, name);
  Append(section, op, operands);
}

}  // namespace

Section SectionOf(Op op) {
  switch (op) {
    case Op::OpCapability: return Section::kCapabilities;
    case Op::OpExtension: return Section::kExtensions;
    case Op::OpExtInstImport: return Section::kImports;
    case Op::OpMemoryModel: return Section::kMemoryModel;
    case Op::OpEntryPoint: return Section::kEntryPoints;
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId: return Section::kExecutionModes;
    case Op::OpString:
    case Op::OpSource:
    case Op::OpSourceContinued:
    case Op::OpSourceExtension: return Section::kStrings;
    case Op::OpName:
    case Op::OpMemberName:
    case Op::OpModuleProcessed: return Section::kNames;
    case Op::OpDecorate:
    case Op::OpDecorateId:
    case Op::OpDecorateString:
    case Op::OpMemberDecorate:
    case Op::OpMemberDecorateString:
    case Op::OpDecorationGroup:
    case Op::OpGroupDecorate:
    case Op::OpGroupMemberDecorate: return Section::kDecorations;
    case Op::OpFunction: return Section::kFunctions;
    default: return Section::kGlobals;
  }
}

Editor::Editor(std::span<const uint32_t> module) {
  CheckHeader(module);
  version_ = module[1];
  bound_ = module[3];
  Section section = Section::kCapabilities;
  for (const Instruction& instruction : SplitInstructions(module.subspan(kHeaderWords))) {
    if (section != Section::kFunctions) section = SectionOf(instruction.op());
    Words& words = (*this)[section];
    words.insert(words.end(), instruction.words().begin(), instruction.words().end());
    const Id result = instruction.result();
    if (result >= bound_)
      Fail(ErrorCode::kInvalidModule, "malformed module: id {} is not below the bound {}", result,
           bound_);
    if (section == Section::kGlobals && IsShareable(instruction.op())) {
      Words key(instruction.words().begin(), instruction.words().end());
      key[0] = Word(instruction.op());
      key.erase(key.begin() + (instruction.type() != 0 ? 2 : 1));
      interned_.emplace(std::move(key), result);
    }
  }
}

void Editor::Capability(spv::Capability capability) {
  Words& section = (*this)[Section::kCapabilities];
  for (size_t i = 1; i < section.size(); i += 2) {
    if (section[i] == Word(capability)) return;
  }
  Append(section, Op::OpCapability, {Word(capability)});
}

void Editor::Extension(std::string_view name) {
  for (const Instruction& extension : SplitInstructions((*this)[Section::kExtensions])) {
    if (extension.String(1) == name) return;
  }
  AppendNamed((*this)[Section::kExtensions], Op::OpExtension, {}, name);
}

Id Editor::FindImport(std::string_view name) const {
  for (const Instruction& import : SplitInstructions((*this)[Section::kImports])) {
    if (import.String(2) == name) return import[1];
  }
  return 0;
}

Id Editor::Import(std::string_view name) {
  if (const Id found = FindImport(name)) return found;
  if (name.starts_with("NonSemantic.")) Extension("SPV_KHR_non_semantic_info");
  const Id id = NewId();
  AppendNamed((*this)[Section::kImports], Op::OpExtInstImport, {id}, name);
  return id;
}

Id Editor::String(std::string_view text) {
  const auto [entry, is_new] = strings_.try_emplace(std::string(text));
  if (is_new) {
    entry->second = NewId();
    AppendNamed((*this)[Section::kStrings], Op::OpString, {entry->second}, text);
  }
  return entry->second;
}

Id Editor::Type(Op op, std::span<const uint32_t> operands) {
  Words key{Word(op)};
  for (const uint32_t operand : operands) key.push_back(operand);
  return Intern(std::move(key), false);
}

Id Editor::Constant(Id type, uint32_t bits, uint64_t value) {
  Words key{Word(Op::OpConstant), type, static_cast<uint32_t>(value)};
  if (bits > 32) key.push_back(static_cast<uint32_t>(value >> 32));
  return Intern(std::move(key), true);
}

Id Editor::Bool(bool value) {
  return Intern({Word(value ? Op::OpConstantTrue : Op::OpConstantFalse), BoolType()}, true);
}

void Editor::Decorate(Id target, spv::Decoration decoration,
                      std::initializer_list<uint32_t> values) {
  Words operands{target, Word(decoration)};
  for (const uint32_t value : values) operands.push_back(value);
  Append((*this)[Section::kDecorations], Op::OpDecorate, operands);
}

Words Editor::Assemble() const {
  Words module{spv::MagicNumber, version_, 0, bound_, 0};
  for (const Words& section : sections_)
    module.insert(module.end(), section.begin(), section.end());
  return module;
}

Id Editor::Intern(Words key, bool has_type) {
  const auto [entry, is_new] = interned_.try_emplace(std::move(key));
  if (is_new) {
    entry->second = NewId();
    Words operands(entry->first.begin() + 1, entry->first.end());
    operands.insert(operands.begin() + (has_type ? 1 : 0), entry->second);
    Append((*this)[Section::kGlobals], static_cast<Op>(entry->first[0]), operands);
  }
  return entry->second;
}

}  // namespace clprintf2vk::spirv
