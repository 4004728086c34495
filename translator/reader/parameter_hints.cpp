#include "translator/reader/parameter_hints.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>

#include "clprintf2vk/demangle.h"
#include "clprintf2vk/error.h"
#include "translator/ir/module.h"

namespace clprintf2vk::reader {
namespace {

using spv::Op;
using Kind = Type::Kind;

constexpr std::string_view kArgumentTypes = "kernel_arg_type.";
constexpr std::string_view kQualifiers = "kernel_arg_type_qual.";
constexpr std::string_view kMemberOffsets = "member_offsets.";
constexpr std::string_view kMemberNames = "member_names.";
constexpr std::string_view kPointee = "pointee.";
/// Clang pads a struct's end by hand beyond the alignment of LLVM's widest integer.
constexpr uint64_t kMostImplicitTailAlign = 8;

/// The types of a list, without whatever they have in brackets.
std::vector<std::string> SplitTypes(std::string_view list) {
  std::vector<std::string> types(1);
  int depth = 0;
  for (const char c : list) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0 && c == ',') {
      types.emplace_back();
    } else if (depth == 0) {
      types.back() += c;
    }
    if (c == '>' || c == ')') --depth;
  }
  if (types.back().empty()) types.pop_back();
  return types;
}

/// What a C++ function has between the parentheses that end its name.
std::string DemangledParameters(std::string_view name) {
  const std::string text = Demangle(std::string(name));
  const size_t open = DropSuffix(text, '(', ')').size();
  return open == text.size() ? "" : text.substr(open + 1, text.size() - open - 2);
}

DeclaredNumber ParseDeclaration(std::string_view type) {
  struct Name {
    std::string_view word;
    Kind kind;
    uint32_t bits;
  };
  constexpr Name kNames[] = {{"char", Kind::kInt, 8},     {"short", Kind::kInt, 16},
                             {"int", Kind::kInt, 32},     {"long", Kind::kInt, 64},
                             {"half", Kind::kFloat, 16},  {"float", Kind::kFloat, 32},
                             {"double", Kind::kFloat, 64}};
  const bool points_to_pointer = std::ranges::count(type, '*') > 1;
  const auto is_in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  DeclaredNumber number;
  while (!type.empty()) {
    const size_t length = std::ranges::find_if_not(type, is_in_word) - type.begin();
    std::string_view word = type.substr(0, length);
    type.remove_prefix(std::min(length + 1, type.size()));
    word = word.substr(0, word.find_last_not_of("0123456789") + 1);  // A vector's length.
    const bool has_u = word.starts_with('u');
    const Name* name = std::ranges::find(kNames, word.substr(has_u ? 1 : 0), &Name::word);
    number.is_unsigned |= word == "unsigned" || (has_u && name != std::end(kNames));
    if (name != std::end(kNames) && !points_to_pointer)
      number = {name->kind, name->bits, number.is_unsigned};
  }
  return number;
}

std::set<uint64_t> ParseOffsets(std::string_view list) {
  std::set<uint64_t> offsets;
  for (const std::string& item : SplitTypes(list)) {
    uint64_t offset = 0;
    std::from_chars(item.data(), item.data() + item.size(), offset);
    offsets.insert(offset);
  }
  return offsets;
}

bool IsRunOfBytes(const Type& type) {
  const Type& element = type.kind == Kind::kArray ? *type.element : type;
  return element.kind == Kind::kInt && element.bits == 8;
}

/// The largest power of two that divides `offset` and is at most `align`.
uint64_t AlignmentAt(uint64_t offset, uint64_t align) {
  return offset == 0 ? align : std::min(align, offset & -offset);
}

/// Whether a run of bytes fills a gap that LLVM would not have left by itself.
bool LiesWhereClangPads(const Type& type, size_t index, uint64_t align, bool is_packed) {
  const Type::Member& run = type.members[index];
  const uint64_t end = run.offset + run.type->size;
  if (index == 0 || end % align != 0 || run.type->size >= align) return false;
  if (index + 1 < type.members.size()) {
    // Only an attribute on the next member makes such a gap, and it raises the struct's alignment.
    return align > type.align &&
           ir::AlignUp(run.offset, type.members[index + 1].type->align) != end;
  }
  const uint64_t implicit = is_packed ? 1 : std::min<uint64_t>(type.align, kMostImplicitTailAlign);
  return ir::AlignUp(run.offset, implicit) != end;
}

}  // namespace

ParameterHints::ParameterHints(const SourceModule& source) : source_(source) {
  for (const Instruction& inst : source.instructions()) {
    if (inst.op() == Op::OpFunction) break;
    const bool is_name = inst.op() == Op::OpName;
    if (!is_name && inst.op() != Op::OpString) continue;
    if (inst.size() < 3 || inst.words().back() >> 24 != 0) continue;
    std::string_view text = inst.String(2);
    if (is_name) {
      if (text.starts_with(kPointee)) pointee_holders_[text.substr(kPointee.size())] = inst[1];
    } else if (const bool has_types = text.starts_with(kArgumentTypes);
               has_types || text.starts_with(kQualifiers)) {
      text.remove_prefix(text.find('.') + 1);
      const size_t dot = text.find('.');
      (has_types ? argument_types_ : qualifiers_)[text.substr(0, dot)] = text.substr(dot + 1);
    } else if (text.starts_with(kMemberOffsets)) {
      text.remove_prefix(kMemberOffsets.size());
      const size_t equals = text.rfind('=');
      member_offsets_[text.substr(0, equals)] = ParseOffsets(text.substr(equals + 1));
    } else if (text.starts_with(kMemberNames)) {
      text.remove_prefix(kMemberNames.size());
      const size_t equals = text.rfind('=');
      const std::string_view list = text.substr(equals + 1);
      // Linked sources may each have their own struct of one name.
      std::string_view& known = member_names_.emplace(text.substr(0, equals), list).first->second;
      if (known != list) known = {};
    }
  }
}

std::vector<DeclaredNumber> ParameterHints::DeclaredNumbers(std::string_view kernel,
                                                            size_t count) const {
  const auto stated = argument_types_.find(kernel);
  const std::vector<std::string> types = SplitTypes(
      stated != argument_types_.end() ? std::string(stated->second) : DemangledParameters(kernel));
  std::vector<DeclaredNumber> result(count);
  if (types.size() == count) std::ranges::transform(types, result.begin(), ParseDeclaration);
  return result;
}

std::vector<ParameterDeclaration> ParameterHints::Declarations(std::string_view kernel,
                                                               size_t count) const {
  const auto stated = [&](const auto& lists) {
    const auto list = lists.find(kernel);
    std::vector<std::string> items = SplitTypes(list != lists.end() ? list->second : "");
    return items.size() == count ? items : std::vector<std::string>(count);
  };
  const std::vector<std::string> types = stated(argument_types_);
  const std::vector<std::string> qualifiers = stated(qualifiers_);
  std::vector<ParameterDeclaration> declarations(count);
  for (size_t i = 0; i < count; ++i) declarations[i] = {types[i], qualifiers[i]};
  return declarations;
}

std::optional<Id> ParameterHints::StatedPointee(std::string_view kernel, size_t index) const {
  const auto found = pointee_holders_.find(fmt::format("{}.{}", kernel, index));
  if (found == pointee_holders_.end()) return std::nullopt;
  const Instruction& holder = source_.Definition(found->second);
  if (holder.op() != Op::OpTypeStruct) return std::nullopt;
  return holder.size() > 2 ? holder[2] : 0;
}

std::map<uint64_t, DeclaredMember> ParameterHints::MembersOf(const Type& type) const {
  const auto stated = member_names_.find(source_.Name(type.id));
  if (stated == member_names_.end()) return {};
  std::map<uint64_t, DeclaredMember> members;
  for (std::string_view list = stated->second; !list.empty();) {
    const std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    uint64_t offset = 0;
    std::from_chars(item.data(), item.data() + item.size(), offset);
    // Of those at one offset, all but the last take no room.
    members[offset] = {item.substr(item.rfind(':') + 1),
                       item.find(":u:") != std::string_view::npos};
  }
  return members;
}

std::vector<uint32_t> ParameterHints::PaddingOf(const Type& type, uint64_t align) {
  std::vector<uint32_t> padding;
  AppendPadding(type, 0, align, padding);
  return padding;
}

void ParameterHints::AppendPadding(const Type& type, uint64_t offset, uint64_t align,
                                   std::vector<uint32_t>& padding) {
  if (type.scalar_count == 0 || (type.kind != Kind::kArray && type.kind != Kind::kStruct)) return;
  // What follows a union's first member is the rest of its other members.
  const bool has_padding =
      type.kind == Kind::kStruct && !source_.Name(type.id).starts_with("union.");
  align = std::max<uint64_t>(AlignmentAt(type.size, align), type.align);
  for (uint64_t i = 0; i < type.length; ++i) {
    const Type::Member member = type.MemberAt(i);
    const uint64_t start = offset + member.offset;
    if (has_padding && IsPadding(type, i, align)) {
      for (uint64_t byte = 0; byte < member.type->size; ++byte)
        padding.push_back(static_cast<uint32_t>(start + byte));
    } else {
      AppendPadding(*member.type, start, AlignmentAt(member.offset, align), padding);
    }
  }
}

bool ParameterHints::IsPadding(const Type& type, size_t index, uint64_t align) {
  const Type::Member& member = type.members[index];
  if (!IsRunOfBytes(*member.type)) return false;
  if (const auto stated = member_offsets_.find(source_.Name(type.id));
      stated != member_offsets_.end()) {
    return !stated->second.contains(member.offset);
  }
  const bool is_packed = source_.Decoration(type.id, spv::Decoration::CPacked) != nullptr;
  return LiesWhereClangPads(type, index, align, is_packed) && !IsAccessed(type.id, index);
}

bool ParameterHints::IsAccessed(Id type, uint64_t member) {
  if (!accessed_members_) {
    accessed_members_.emplace();
    for (const Instruction& inst : source_.instructions()) {
      try {
        NoteAccess(inst);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
        // The kernel that has a malformed instruction is refused for it, and no other.
      }
    }
  }
  return accessed_members_->contains({type, member});
}

void ParameterHints::NoteAccess(const Instruction& chain) {
  const Op op = chain.op();
  const bool has_element = op == Op::OpPtrAccessChain || op == Op::OpInBoundsPtrAccessChain;
  if (!has_element && op != Op::OpAccessChain && op != Op::OpInBoundsAccessChain) return;
  const Instruction& pointer = source_.Definition(source_.Definition(chain[3]).type());
  if (pointer.op() != Op::OpTypePointer) return;
  Id type = pointer[3];
  for (const Id index : chain.From(has_element ? 5 : 4)) {
    const Instruction& composite = source_.Definition(type);
    const Instruction& constant = source_.Definition(index);
    const bool is_struct = composite.op() == Op::OpTypeStruct;
    const size_t member = is_struct && constant.op() == Op::OpConstant ? constant[3] : 0;
    if (is_struct) accessed_members_->emplace(type, member);
    type = composite[2 + member];
  }
}

}  // namespace clprintf2vk::reader
