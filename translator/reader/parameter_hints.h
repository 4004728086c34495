#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "clprintf2vk/interface.h"
#include "translator/reader/types.h"

namespace clprintf2vk::reader {

/// The number type in a parameter's declaration, be it the parameter's own or its pointee's.
struct DeclaredNumber {
  Type::Kind kind = Type::Kind::kVoid;  ///< If nothing tells.
  uint32_t bits = 0;
  bool is_unsigned = false;
};

/// A struct's member, as the source has it.
struct DeclaredMember {
  std::string_view name;  ///< Empty if nothing tells, or it has none.
  bool is_unsigned = false;
};

/// What a Kernel module's types do not say about a kernel's parameters, recovered from the traces
/// that compilers leave. It changes how an argument is spelled, and never what the kernel does.
class ParameterHints {
 public:
  explicit ParameterHints(const SourceModule& source);

  /// One for each parameter, from a "kernel_arg_type.KERNEL.TYPE,TYPE," string or a mangled name.
  std::vector<DeclaredNumber> DeclaredNumbers(std::string_view kernel, size_t count) const;
  /// Likewise, from that string and a "kernel_arg_type_qual." one of the same form.
  std::vector<ParameterDeclaration> Declarations(std::string_view kernel, size_t count) const;

  /// What the source says that a parameter points to: the member of a struct type whose name is
  /// "pointee.KERNEL.INDEX". Zero if that struct is empty, which says that nobody knows.
  std::optional<Id> StatedPointee(std::string_view kernel, size_t index) const;

  /// The offsets, in order, of the bytes that Clang made members of only to pad a struct.
  ///
  /// A "member_offsets.STRUCT=0,16" string settles which those are. Otherwise a run of bytes is
  /// padding if it lies just where Clang would pad, and no instruction names it. `align` is the
  /// stated alignment of the whole value.
  std::vector<uint32_t> PaddingOf(const Type& type, uint64_t align);

  /// By their offsets, from a "member_names.STRUCT=0:s:mass,16:u:count," string. May be empty.
  std::map<uint64_t, DeclaredMember> MembersOf(const Type& type) const;

 private:
  void AppendPadding(const Type& type, uint64_t offset, uint64_t align,
                     std::vector<uint32_t>& padding);
  bool IsPadding(const Type& type, size_t index, uint64_t align);
  bool IsAccessed(Id type, uint64_t member);
  void NoteAccess(const Instruction& chain);

  const SourceModule& source_;
  std::unordered_map<std::string_view, std::string_view> argument_types_;    ///< By kernel.
  std::unordered_map<std::string_view, std::string_view> qualifiers_;        ///< By kernel.
  std::unordered_map<std::string_view, std::set<uint64_t>> member_offsets_;  ///< By struct.
  std::unordered_map<std::string_view, std::string_view> member_names_;      ///< By struct.
  std::unordered_map<std::string_view, Id> pointee_holders_;                 ///< By "KERNEL.INDEX".
  std::optional<std::set<std::pair<Id, uint64_t>>> accessed_members_;
};

}  // namespace clprintf2vk::reader
