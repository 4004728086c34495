#include "translator/passes/format_scan.h"

#include <map>
#include <string>

#include "translator/abi/record.h"
#include "translator/format/grammar.h"

namespace clprintf2vk {
namespace {

using grammar::Role;
using ir::Builder;
using ir::Value;
using ir::Values;

enum State {
  kRole,
  kOperand,     ///< The first operand of the current conversion.
  kStars,       ///< How many `*` it has had.
  kPrecision,   ///< Its precision, or kNoLimit.
  kVectorSize,  ///< Its vector size, or a valid one if it has none.
  kFirstLimit,
};

constexpr uint32_t kRoleBits = 4;
static_assert(grammar::kRoleCount <= 1 << kRoleBits && grammar::kRoleCount * kRoleBits <= 64);

/// The role that `c` has after each role, kRoleBits apiece.
constexpr uint64_t RolesOf(char c) {
  uint64_t roles = 0;
  for (uint32_t last = 0; last < grammar::kRoleCount; ++last) {
    const Role role = grammar::NextRole(static_cast<Role>(last), c);
    roles |= static_cast<uint64_t>(role) << last * kRoleBits;
  }
  return roles;
}

/// The characters that the grammar does not treat like NUL, by their roles.
const std::map<uint64_t, std::string>& SpecialCharacters() {
  static const auto kCharacters = [] {
    std::map<uint64_t, std::string> characters;
    for (int c = 0; c < 256; ++c) characters[RolesOf(static_cast<char>(c))] += static_cast<char>(c);
    characters.erase(RolesOf('\0'));
    return characters;
  }();
  return kCharacters;
}

/// Whether the 32-bit `x` is among some numbers below 256.
Value IsOneOf(Builder& b, Value x, const auto& numbers) {
  if (std::size(numbers) == 1) return b.Eq(x, uint32_t{static_cast<uint8_t>(numbers[0])});
  std::map<uint32_t, uint32_t> masks;
  for (const uint8_t number : numbers) masks[number / 32] |= 1U << number % 32;
  Value found = b.U32(0);
  for (const auto& [word, mask] : masks)
    found = b.Select(b.Eq(b.LShr(x, 5), word), b.U32(mask), found);
  return b.Extract(b.LShr(found, b.And(x, 31)), 0, 1);
}

Value NextRole(Builder& b, Value last, Value c) {
  Value roles = b.U64(RolesOf('\0'));
  for (const auto& [their_roles, characters] : SpecialCharacters())
    roles = b.Select(IsOneOf(b, c, characters), b.U64(their_roles), roles);
  Value shifted = b.LShr(roles, b.Resize(b.Mul(last, kRoleBits), 64));
  return b.And(b.Resize(shifted, 32), (1U << kRoleBits) - 1);
}

/// A count that has passed every copy's length and every vector's size stays past them.
Value AppendDigit(Builder& b, Value count, Value c) {
  return b.Add(b.Mul(b.Min(false, count, b.U32(kMaxCopiedBytes)), 10), b.Sub(c, int{'0'}));
}

}  // namespace

FormatScan::FormatScan(Builder& builder, std::span<const Operand> operands) : b_(builder) {
  for (const Operand& operand : operands) {
    if (operand.is_pointer) pointers_.push_back(precisions_.size());
    precisions_.push_back(operand.as_precision);
  }
}

Values FormatScan::Start() const {
  static_assert(Role::kText == Role{0});
  return Values(kFirstLimit + pointers_.size(), b_.U32(0));
}

void FormatScan::Read(Values& state, Value c) const {
  Value last = state[kRole];
  Value role = state[kRole] = NextRole(b_, last, c);
  const auto is = [&](Role which) { return b_.Eq(role, static_cast<uint32_t>(which)); };
  const auto set_at = [&](Role which, State part, Value value) {
    state[part] = b_.Select(is(which), value, state[part]);
  };
  Value next_operand = b_.Add(state[kOperand], state[kStars]);

  Value is_bare = b_.ULt(last, static_cast<uint32_t>(Role::kVector));
  Value is_number = IsOneOf(b_, c, grammar::kIntegerLetters);
  is_number = b_.Or(is_number, IsOneOf(b_, c, grammar::kFloatLetters));
  is_number = b_.And(is_number, IsOneOf(b_, state[kVectorSize], grammar::kVectorSizes));
  Value is_valid = b_.Or(is_number, b_.And(is_bare, IsOneOf(b_, c, grammar::kOtherLetters)));
  Value ends = b_.And(is_valid, is(Role::kLetter));
  Value ends_string = b_.And(ends, b_.Eq(c, int{grammar::kStringLetter}));
  for (size_t i = 0; i < pointers_.size(); ++i) {
    Value takes_it = b_.And(ends_string, b_.Eq(next_operand, pointers_[i]));
    state[kFirstLimit + i] = b_.Select(takes_it, state[kPrecision], state[kFirstLimit + i]);
  }
  state[kOperand] = b_.Select(ends, b_.Add(next_operand, 1), state[kOperand]);

  Value one_more_star = b_.Add(state[kStars], 1);
  set_at(Role::kStart, kStars, b_.U32(0));
  set_at(Role::kWidthStar, kStars, one_more_star);
  set_at(Role::kPrecisionStar, kStars, one_more_star);

  set_at(Role::kStart, kPrecision, b_.U32(kNoLimit));
  set_at(Role::kDot, kPrecision, b_.U32(0));
  set_at(Role::kPrecisionDigit, kPrecision, AppendDigit(b_, state[kPrecision], c));
  set_at(Role::kPrecisionStar, kPrecision, b_.Pick(next_operand, precisions_));

  set_at(Role::kStart, kVectorSize, b_.U32(grammar::kVectorSizes[0]));
  set_at(Role::kVector, kVectorSize, b_.U32(0));
  set_at(Role::kSizeDigit, kVectorSize, AppendDigit(b_, state[kVectorSize], c));
}

std::span<const Value> FormatScan::Limits(const Values& state) {
  return std::span(state).subspan(kFirstLimit);
}

}  // namespace clprintf2vk
