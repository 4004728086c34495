#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "translator/spirv/instruction.h"

namespace clprintf2vk::spirv {

/// From this version an entry point lists every global variable that it uses.
inline constexpr uint32_t kFullInterfaceVersion = 0x00010400;

/// The parts of a module, in the order that SPIR-V lays them out.
enum class Section {
  kCapabilities,
  kExtensions,
  kImports,
  kMemoryModel,
  kEntryPoints,
  kExecutionModes,
  kStrings,
  kNames,
  kDecorations,
  kGlobals,
  kFunctions,
};

/// Where an instruction belongs, if it lies outside every function.
Section SectionOf(spv::Op op);

/// A module held as encoded sections, to build one or to patch one without knowing every opcode.
class Editor {
 public:
  /// An empty SPIR-V 1.5 module.
  Editor() = default;
  explicit Editor(std::span<const uint32_t> module);

  /// Callers may rewrite a section, but must not drop a declaration that they later ask for again.
  Words& operator[](Section section) { return sections_[Word(section)]; }
  const Words& operator[](Section section) const { return sections_[Word(section)]; }

  uint32_t version() const { return version_; }
  void set_version(uint32_t version) { version_ = version; }
  Id bound() const { return bound_; }
  Id NewId() { return bound_++; }

  // Each of these declares its subject unless the module already has it.
  void Capability(spv::Capability capability);
  void Extension(std::string_view name);
  Id Import(std::string_view name);
  Id String(std::string_view text);
  /// For types that need no decoration. Declare the others with NewId and Append.
  Id Type(spv::Op op, std::span<const uint32_t> operands = {});
  Id Type(spv::Op op, std::initializer_list<uint32_t> operands) {
    return Type(op, std::span(operands));
  }
  Id VoidType() { return Type(spv::Op::OpTypeVoid); }
  Id BoolType() { return Type(spv::Op::OpTypeBool); }
  Id UintType(uint32_t bits = 32) { return Type(spv::Op::OpTypeInt, {bits, 0}); }
  Id FloatType(uint32_t bits = 32) { return Type(spv::Op::OpTypeFloat, {bits}); }
  Id PointerType(spv::StorageClass storage, Id pointee) {
    return Type(spv::Op::OpTypePointer, {Word(storage), pointee});
  }
  /// A constant of a numeric type that is `bits` wide.
  Id Constant(Id type, uint32_t bits, uint64_t value);
  Id Uint(uint32_t value) { return Constant(UintType(), 32, value); }
  Id Bool(bool value);

  /// The id of an imported instruction set, or 0.
  Id FindImport(std::string_view name) const;

  void Decorate(Id target, spv::Decoration decoration, std::initializer_list<uint32_t> values = {});

  Words Assemble() const;

 private:
  struct WordsHash {
    size_t operator()(const Words& words) const {
      return std::hash<std::string_view>()(
          {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)});
    }
  };

  /// `key` is the instruction's opcode and operands without its result id.
  Id Intern(Words key, bool has_type);

  uint32_t version_ = 0x00010500;
  Id bound_ = 1;
  std::array<Words, Word(Section::kFunctions) + 1> sections_;
  std::unordered_map<Words, Id, WordsHash> interned_;
  std::unordered_map<std::string, Id> strings_;
};

}  // namespace clprintf2vk::spirv
