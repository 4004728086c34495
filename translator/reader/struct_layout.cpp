#include "translator/reader/struct_layout.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::reader {
namespace {

using Kind = Type::Kind;

bool IsOpaque(const Scalar& scalar) {
  return scalar.kind == Kind::kImage || scalar.kind == Kind::kSampler;
}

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

  const std::vector<uint32_t> padding = hints.PaddingOf(type, align);
  StructLayout layout{.size = static_cast<uint32_t>(type.size)};
  for (const Type::Member& member : type.members) {
    const auto offset = static_cast<uint32_t>(member.offset);
    std::vector<Field> fields = FieldsOf(*member.type, /*is_unsigned=*/false);
    for (Field& field : fields) field.offset += offset;
    std::erase_if(fields, [&](const Field& field) {
      return std::ranges::binary_search(padding, field.offset);
    });
    if (!fields.empty())
      layout.members.push_back({"", types.Describe(*member.type), offset, std::move(fields)});
  }
  if (layout.members.empty()) return std::nullopt;
  return layout;
}

}  // namespace clprintf2vk::reader
