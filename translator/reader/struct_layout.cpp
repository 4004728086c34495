#include "translator/reader/struct_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <string>
#include <utility>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::reader {
namespace {

using Kind = Type::Kind;

bool IsOpaque(const Scalar& scalar) {
  return scalar.kind == Kind::kImage || scalar.kind == Kind::kSampler;
}

/// Lists a struct's members. Inner structs whose members have names are taken apart, into such
/// names as "box.low" and "corners[1].x".
struct MemberLister {
  TypeTable& types;
  const ParameterHints& hints;
  std::vector<uint32_t> padding;
  std::vector<BlockMember>& members;

  void AddMembers(const Type& type, const std::string& prefix, uint64_t offset) {
    std::map<uint64_t, DeclaredMember> declared = hints.MembersOf(type);
    for (const Type::Member& member : type.members) {
      const auto [name, is_unsigned] = declared[member.offset];
      Add(*member.type,
          name.empty() ? prefix : prefix + (prefix.empty() ? "" : ".") + std::string(name),
          !name.empty(), is_unsigned, offset + member.offset);
    }
  }

  void Add(const Type& type, const std::string& path, bool has_name, bool is_unsigned,
           uint64_t offset) {
    if (type.scalar_count == 0) return;
    const Type* inner = &type;
    while (inner->kind == Kind::kArray) inner = inner->element;
    if (inner->kind == Kind::kStruct && !hints.MembersOf(*inner).empty()) {
      if (inner == &type) return AddMembers(type, path, offset);
      for (uint64_t i = 0; i < type.length; ++i)
        Add(*type.element, fmt::format("{}[{}]", path, i), has_name, is_unsigned,
            offset + i * type.stride);
      return;
    }
    std::vector<Field> fields = FieldsOf(type, is_unsigned);
    for (Field& field : fields) field.offset += static_cast<uint32_t>(offset);
    std::erase_if(fields, [&](const Field& field) {
      return std::ranges::binary_search(padding, field.offset);
    });
    if (fields.empty()) return;
    members.push_back({has_name ? path : "", types.Describe(type, is_unsigned),
                       static_cast<uint32_t>(offset), std::move(fields)});
  }
};

}  // namespace

std::vector<Field> FieldsOf(const Type& type, bool is_unsigned) {
  std::vector<Field> fields;
  for (const Scalar& scalar : ScalarsOf(type)) {
    if (IsOpaque(scalar))
      Fail(ErrorCode::kUnsupported, "an image or a sampler must be a kernel's own parameter");
    const ScalarKind kind = scalar.kind == Kind::kFloat     ? ScalarKind::kFloat
                            : scalar.kind == Kind::kBool    ? ScalarKind::kBool
                            : scalar.kind == Kind::kPointer ? ScalarKind::kPointer
                                                            : ScalarKind::kInteger;
    fields.push_back({kind, scalar.stored_bits(), static_cast<uint32_t>(scalar.offset),
                      is_unsigned && kind == ScalarKind::kInteger});
  }
  return fields;
}

std::optional<StructLayout> LayoutOf(const Type& type, uint64_t align, TypeTable& types,
                                     ParameterHints& hints) {
  if (type.scalar_count == 0 || type.scalar_count > StructLayout::kMaxScalars ||
      type.size > StructLayout::kMaxBytes) {
    return std::nullopt;
  }
  const auto is_odd = [](const Scalar& scalar) {
    return IsOpaque(scalar) || !std::has_single_bit(scalar.stored_bits());
  };
  if (std::ranges::any_of(ScalarsOf(type), is_odd)) return std::nullopt;

  StructLayout layout{.size = static_cast<uint32_t>(type.size)};
  MemberLister{types, hints, hints.PaddingOf(type, align), layout.members}.AddMembers(type, "", 0);
  if (layout.members.empty()) return std::nullopt;
  return layout;
}

}  // namespace clprintf2vk::reader
