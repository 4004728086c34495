#pragma once

#include <cstdint>
#include <map>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <vector>

namespace clprintf2vk {

/// Adds to a module the SPIR-V form of types that are written as in LLVM's text.
class LlvmTypes {
 public:
  /// `layouts` is what kDumpLayouts made Clang print, and must outlive this. The names of structs
  /// get `prefix`, and those of unions do not.
  LlvmTypes(std::vector<uint32_t>& module, std::string_view layouts, std::string_view prefix);

  /// Text that starts with the element of the array that a struct starts with, or nothing.
  std::string FirstElementOf(std::string_view name) const;

  /// Adds a struct whose one member is the type that `text` starts with. It is empty if that type
  /// is not understood.
  void AddHolder(std::string_view name, std::string_view text);

  /// Writes what was added into the module.
  void Finish();

 private:
  // Each of these returns an id, or zero for what it does not understand.
  uint32_t TakeType(std::string_view& text);
  uint32_t TakeSequence(std::string_view& text, bool is_vector);
  uint32_t TakePointer(std::string_view& text);
  uint32_t TakeStruct(std::string_view& text);
  uint32_t NamedStruct(std::string_view name);

  /// The one id of such a type or constant.
  uint32_t Unique(spv::Op op, const std::vector<uint32_t>& operands);
  uint32_t Declare(spv::Op op, std::vector<uint32_t> operands);

  std::vector<uint32_t>& module_;
  std::string_view prefix_;
  std::map<std::string_view, std::string_view> bodies_;
  std::map<std::string_view, uint32_t> structs_;
  std::map<std::pair<spv::Op, std::vector<uint32_t>>, uint32_t> unique_;
  std::vector<uint32_t> names_;
  std::vector<uint32_t> decorations_;
  std::vector<uint32_t> declarations_;
  size_t names_end_ = 0;
  size_t declarations_end_ = 0;
};

}  // namespace clprintf2vk
