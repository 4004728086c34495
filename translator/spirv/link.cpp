// SPIRV-Tools' linker wants an import and its export to have the very same types, which a struct
// that one source leaves incomplete does not. The reader needs neither that nor unique types, so
// linking here only renumbers.

#include "clprintf2vk/link.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <set>

#include "clprintf2vk/fail.h"
#include "translator/spirv/annotations.h"
#include "translator/spirv/uses.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Position;
using spirv::Section;
using spirv::Word;
using spv::LinkageType;
using spv::Op;

/// One input, whose ids follow those of the inputs before it.
struct Unit {
  Unit(const LinkInput& input, Id first)
      : name(input.name),
        index(input.words),
        annotations(index),
        id_words(spirv::FindIdWords(index)),
        new_ids(index.bound()) {
    std::iota(new_ids.begin(), new_ids.end(), first);
  }

  std::string name;
  spirv::ModuleIndex index;
  spirv::Annotations annotations;
  std::vector<bool> id_words;
  std::vector<Id> new_ids;
  std::set<Id> replaced;  ///< The symbols that another unit's definition stands for.
};

struct Symbol {
  Unit* unit = nullptr;
  Id id = 0;
  std::string_view name;
  LinkageType linkage = LinkageType::Export;

  bool is_function() const { return unit->index.Definition(id).op() == Op::OpFunction; }
};

unsigned PointerBits(const Unit& unit) {
  for (const Instruction& model : unit.index[Section::kMemoryModel]) {
    if (model[2] == Word(spv::MemoryModel::OpenCL))
      return model[1] == Word(spv::AddressingModel::Physical32) ? 32 : 64;
  }
  Fail(ErrorCode::kUnsupported,
       "{} is a shader or is already translated, and only Kernel modules can be linked", unit.name);
}

[[noreturn]] void FailTwice(const char* what, std::string_view name, const Unit& first,
                            const Unit& second) {
  Fail(ErrorCode::kInvalidModule, "the {} '{}' is defined twice, in {} and in {}", what, name,
       first.name, second.name);
}

void CheckCompatible(const std::deque<Unit>& units) {
  std::map<std::string_view, const Unit*> kernels;
  for (const Unit& unit : units) {
    if (PointerBits(unit) != PointerBits(units[0])) {
      Fail(ErrorCode::kInvalidModule,
           "{} has {}-bit pointers and {} has {}-bit ones, so they cannot be linked", units[0].name,
           PointerBits(units[0]), unit.name, PointerBits(unit));
    }
    for (const Instruction& entry : unit.index[Section::kEntryPoints]) {
      const Unit* first = kernels.try_emplace(entry.String(3), &unit).first->second;
      if (first != &unit) FailTwice("kernel", entry.String(3), *first, unit);
    }
  }
}

std::vector<Symbol> ListSymbols(std::deque<Unit>& units) {
  std::vector<Symbol> symbols;
  for (Unit& unit : units) {
    for (const Instruction& inst : unit.index.instructions()) {
      if (inst.op() != Op::OpFunction && inst.op() != Op::OpVariable) continue;
      const Instruction* linkage =
          unit.annotations.Decoration(inst[2], spv::Decoration::LinkageAttributes);
      if (linkage == nullptr) continue;
      symbols.push_back(
          {&unit, inst[2], linkage->String(3), static_cast<LinkageType>(linkage->words().back())});
    }
  }
  return symbols;
}

std::string_view WithoutFolder(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// The file, without its folder, and the line at which a function's code starts, if it says.
std::string SourceOf(const Symbol& symbol) {
  if (!symbol.is_function()) return "";
  const spirv::ModuleIndex& index = symbol.unit->index;
  for (const Instruction& inst : index[index.Function(symbol.id)]) {
    if (inst.op() != Op::OpLine || inst[2] == 0) continue;
    const std::string_view file = index.Definition(inst[1]).String(2);
    return fmt::format("{}:{}", WithoutFolder(file), inst[2]);
  }
  return "";
}

/// An `inline` function in a header is compiled into each source that includes it. Each keeps its
/// own copy.
bool IsFromOneHeader(const Symbol& first, const Symbol& second) {
  const std::string source = SourceOf(first);
  const auto is_input = [&](const Symbol& symbol) {
    return source.starts_with(fmt::format("{}:", WithoutFolder(symbol.unit->name)));
  };
  // Two inputs in different folders may have one name.
  return !source.empty() && source == SourceOf(second) && !(is_input(first) && is_input(second));
}

constexpr const char* kOtherType = "object";

/// As much of a type as two sources must agree on. They may know different parts of a struct.
std::string Outline(const spirv::ModuleIndex& index, Id id) {
  const Instruction& type = index.Definition(id);
  const bool is_vector = type.op() == Op::OpTypeVector;
  const Instruction& element = is_vector ? index.Definition(type[2]) : type;
  const std::string count = is_vector ? fmt::format("x{}", type[3]) : "";
  switch (element.op()) {
    case Op::OpTypeVoid: return "void";
    case Op::OpTypeBool: return "bool" + count;
    case Op::OpTypeInt: return fmt::format("i{}{}", element[2], count);
    case Op::OpTypeFloat: return fmt::format("f{}{}", element[2], count);
    case Op::OpTypePointer: return "pointer";
    case Op::OpTypeImage: return "image";
    case Op::OpTypeSampler: return "sampler";
    default: return kOtherType;
  }
}

/// A function's signature, or the type of a variable or of its elements.
std::string Outline(const Symbol& symbol) {
  const spirv::ModuleIndex& index = symbol.unit->index;
  if (!symbol.is_function()) {
    const Instruction& type = index.PointeeOf(symbol.id);
    return Outline(index, type.op() == Op::OpTypeArray ? type[2] : type.result());
  }
  const Instruction& type = index.Definition(index.Definition(symbol.id)[4]);
  std::vector<std::string> parameters;
  for (const Id parameter : type.From(3)) parameters.push_back(Outline(index, parameter));
  return fmt::format("{}({})", Outline(index, type[2]), fmt::join(parameters, ", "));
}

/// A use through a wrong declaration would take one type's bits for another's.
void CheckTypes(const Symbol& declaration, const Symbol& definition) {
  const std::string declared = Outline(declaration);
  const std::string defined = Outline(definition);
  // Clang gives an array the type of a struct if its initializer ends in many zeros.
  if (declared == defined || declared == kOtherType || defined == kOtherType) return;
  Fail(ErrorCode::kInvalidModule, "'{}' is declared with {} in {}, but defined with {} in {}",
       declaration.name, declared, declaration.unit->name, defined, definition.unit->name);
}

void Resolve(const std::vector<Symbol>& symbols) {
  std::map<std::string_view, const Symbol*> definitions;
  for (const LinkageType linkage : {LinkageType::Export, LinkageType::LinkOnceODR}) {
    for (const Symbol& symbol : symbols) {
      if (symbol.linkage == linkage) definitions.try_emplace(symbol.name, &symbol);
    }
  }
  for (const Symbol& symbol : symbols) {
    const auto found = definitions.find(symbol.name);
    if (found == definitions.end() || found->second->unit == symbol.unit) continue;
    const Symbol& definition = *found->second;
    if (symbol.is_function() != definition.is_function()) {
      Fail(ErrorCode::kInvalidModule, "'{}' is a function in {} and a variable in {}", symbol.name,
           (symbol.is_function() ? symbol : definition).unit->name,
           (symbol.is_function() ? definition : symbol).unit->name);
    }
    // Two `inline` functions of C may differ, and each source calls its own. A variable exists
    // once.
    if (symbol.linkage == LinkageType::LinkOnceODR && symbol.is_function()) continue;
    if (symbol.linkage == LinkageType::Export) {
      if (IsFromOneHeader(symbol, definition)) continue;
      FailTwice(symbol.is_function() ? "function" : "variable", symbol.name, *definition.unit,
                *symbol.unit);
    }
    CheckTypes(symbol, definition);
    symbol.unit->new_ids[symbol.id] = definition.unit->new_ids[definition.id];
    symbol.unit->replaced.insert(symbol.id);
  }
}

/// Whether it is a replaced symbol, or names or decorates one.
bool IsReplaced(const Unit& unit, const Instruction& inst) {
  const bool annotates = inst.op() == Op::OpName || inst.op() == Op::OpDecorate ||
                         inst.op() == Op::OpDecorateId || inst.op() == Op::OpDecorateString;
  return unit.replaced.contains(annotates ? inst[1] : inst.result());
}

void AppendSection(const Unit& unit, Section section, spirv::Words& linked) {
  const spirv::ModuleIndex& index = unit.index;
  const auto [begin, end] = index.RangeOf(section);
  for (Position position = begin; position < end; ++position) {
    const Instruction& inst = index[position];
    if (IsReplaced(unit, inst)) {
      if (inst.op() == Op::OpFunction) position = index.Function(inst[2]).end - 1;
      continue;
    }
    for (const uint32_t& word : inst.words())
      linked.push_back(unit.id_words[&word - index.words().data()] ? unit.new_ids[word] : word);
  }
}

}  // namespace

std::vector<uint32_t> Link(std::span<const LinkInput> inputs) {
  if (inputs.empty()) Fail(ErrorCode::kInvalidArgument, "there is no module to link");
  std::deque<Unit> units;
  Id bound = 0;
  uint32_t version = 0;
  for (const LinkInput& input : inputs) {
    try {
      bound += units.emplace_back(input, bound).index.bound();
    } catch (const Error& error) {
      Fail(error.code(), "cannot link {}: {}", input.name, error.what());
    }
    if (bound > spirv::kMaxIdBound) {
      Fail(ErrorCode::kLimitExceeded, "the modules together have more than the limit of {} ids",
           spirv::kMaxIdBound);
    }
    version = std::max(version, input.words[1]);
  }
  CheckCompatible(units);
  Resolve(ListSymbols(units));

  spirv::Words linked{spv::MagicNumber, version, inputs[0].words[2], bound, 0};
  for (uint32_t number = 0; number <= Word(Section::kFunctions); ++number) {
    const auto section = static_cast<Section>(number);
    for (const Unit& unit : units) {
      if (section != Section::kMemoryModel || &unit == &units[0])
        AppendSection(unit, section, linked);
    }
  }
  return linked;
}

}  // namespace clprintf2vk
