#include <algorithm>
#include <bit>

#include "clprintf2vk/fail.h"
#include "tests/maths/checks.h"
#include "tests/maths/elementwise.h"

namespace clprintf2vk::maths {
namespace {

/// Wide enough for a 64-bit product and a sum.
using Signed = __int128;
using Unsigned = unsigned __int128;

/// The operands as unsigned numbers (x, y, z) and as signed ones (sx, sy, sz).
struct Integers {
  int width;
  Unsigned x, y, z;
  Signed sx = SignExtend(x, width);
  Signed sy = SignExtend(y, width);
  Signed sz = SignExtend(z, width);

  Signed Saturate(Signed value) const {
    const Signed limit = Signed{1} << (width - 1);
    return std::clamp(value, -limit, limit - 1);
  }
  Unsigned Saturate(Unsigned value) const { return std::min<Unsigned>(value, Mask(width)); }
};

enum class Domain {
  kAll,
  kSignedBounds,    ///< y <= z.
  kUnsignedBounds,  ///< Likewise.
  kSigned24,        ///< 32-bit operands, of which x and y fit in 24 bits.
  kUnsigned24,      ///< Likewise.
  kDivision,        ///< y is not 0, and the signed quotient does not overflow.
  kShift,           ///< y is less than the width.
  kWidening,        ///< The result has twice the width.
};

struct IntegerFunction {
  const char* name;
  size_t operands;
  Bits (*reference)(const Integers&);
  Domain domain = Domain::kAll;
};

#define VALUE(...) [](const Integers& o) { return static_cast<Bits>(__VA_ARGS__); }

constexpr IntegerFunction kFunctions[] = {
    {"s_abs", 1, VALUE(std::max(o.sx, -o.sx))},
    {"u_abs", 1, VALUE(o.x)},
    {"s_abs_diff", 2, VALUE(std::max(o.sx, o.sy) - std::min(o.sx, o.sy))},
    {"u_abs_diff", 2, VALUE(std::max(o.x, o.y) - std::min(o.x, o.y))},
    {"s_add_sat", 2, VALUE(o.Saturate(o.sx + o.sy))},
    {"u_add_sat", 2, VALUE(o.Saturate(o.x + o.y))},
    {"s_sub_sat", 2, VALUE(o.Saturate(o.sx - o.sy))},
    {"u_sub_sat", 2, VALUE(o.x < o.y ? 0 : o.x - o.y)},
    {"s_hadd", 2, VALUE((o.sx + o.sy) >> 1)},
    {"u_hadd", 2, VALUE((o.x + o.y) >> 1)},
    {"s_rhadd", 2, VALUE((o.sx + o.sy + 1) >> 1)},
    {"u_rhadd", 2, VALUE((o.x + o.y + 1) >> 1)},
    {"s_clamp", 3, VALUE(std::clamp(o.sx, o.sy, o.sz)), Domain::kSignedBounds},
    {"u_clamp", 3, VALUE(std::clamp(o.x, o.y, o.z)), Domain::kUnsignedBounds},
    {"s_max", 2, VALUE(std::max(o.sx, o.sy))},
    {"u_max", 2, VALUE(std::max(o.x, o.y))},
    {"s_min", 2, VALUE(std::min(o.sx, o.sy))},
    {"u_min", 2, VALUE(std::min(o.x, o.y))},
    {"s_mul_hi", 2, VALUE((o.sx * o.sy) >> o.width)},
    {"u_mul_hi", 2, VALUE((o.x * o.y) >> o.width)},
    {"s_mad_hi", 3, VALUE(((o.sx * o.sy) >> o.width) + o.sz)},
    {"u_mad_hi", 3, VALUE(((o.x * o.y) >> o.width) + o.z)},
    {"s_mad_sat", 3, VALUE(o.Saturate(o.sx * o.sy + o.sz))},
    {"u_mad_sat", 3, VALUE(o.Saturate(o.x * o.y + o.z))},
    {"s_mul24", 2, VALUE(o.sx * o.sy), Domain::kSigned24},
    {"u_mul24", 2, VALUE(o.x * o.y), Domain::kUnsigned24},
    {"s_mad24", 3, VALUE(o.sx * o.sy + o.sz), Domain::kSigned24},
    {"u_mad24", 3, VALUE(o.x * o.y + o.z), Domain::kUnsigned24},
    {"s_upsample", 2, VALUE(o.x << o.width | o.y), Domain::kWidening},
    {"u_upsample", 2, VALUE(o.x << o.width | o.y), Domain::kWidening},
    {"clz", 1, VALUE(o.width - std::bit_width(static_cast<Bits>(o.x)))},
    {"ctz", 1, VALUE(std::min(std::countr_zero(static_cast<Bits>(o.x)), o.width))},
    {"popcount", 1, VALUE(std::popcount(static_cast<Bits>(o.x)))},
    {"rotate", 2, VALUE(((o.x << o.width | o.x) << (o.y % o.width)) >> o.width)},

    {"OpIAdd", 2, VALUE(o.x + o.y)},
    {"OpISub", 2, VALUE(o.x - o.y)},
    {"OpIMul", 2, VALUE(o.x * o.y)},
    {"OpUDiv", 2, VALUE(o.x / o.y), Domain::kDivision},
    {"OpUMod", 2, VALUE(o.x % o.y), Domain::kDivision},
    {"OpSDiv", 2, VALUE(o.sx / o.sy), Domain::kDivision},
    {"OpSRem", 2, VALUE(o.sx % o.sy), Domain::kDivision},
    {"OpSMod", 2, VALUE((o.sx % o.sy + o.sy) % o.sy), Domain::kDivision},
    {"OpShiftLeftLogical", 2, VALUE(o.x << o.y), Domain::kShift},
    {"OpShiftRightLogical", 2, VALUE(o.x >> o.y), Domain::kShift},
    {"OpShiftRightArithmetic", 2, VALUE(o.sx >> o.y), Domain::kShift},
};

#undef VALUE

void MoveIntoDomain(Domain domain, int width, Bits& x, Bits& y, Bits& z) {
  if ((domain == Domain::kSignedBounds && SignExtend(y, width) > SignExtend(z, width)) ||
      (domain == Domain::kUnsignedBounds && y > z)) {
    std::swap(y, z);
  }
  const bool overflows = x == Bits{1} << (width - 1) && y == Mask(width);
  if (domain == Domain::kDivision && (y == 0 || overflows)) y = 7;
  if (domain == Domain::kShift) y %= width;
  for (Bits* factor : {&x, &y}) {
    if (domain == Domain::kSigned24) *factor = SignExtend(*factor, 24) & Mask(width);
    if (domain == Domain::kUnsigned24) *factor &= Mask(24);
  }
}

void Check(const IntegerFunction& function, int width) {
  std::vector<Column> in = Combinations(std::vector(3, SpecialIntegers(width)));
  Random random(width);
  for (Column& column : in) {
    while (column.size() < 12'000) column.push_back(RandomInteger(width, random));
  }
  for (size_t i = 0; i < in[0].size(); ++i) {
    MoveIntoDomain(function.domain, width, in[0][i], in[1][i], in[2][i]);
  }

  const Type operand{'i', width, width == 16 ? 3 : 1};
  Type result = operand;
  if (function.domain == Domain::kWidening) result.width *= 2;
  const Column actual = Evaluate(
      {std::vector(3, operand), {result}, Apply(function.name, result, function.operands)}, in)[0];
  for (size_t i = 0; i < actual.size(); ++i) {
    const Bits expected =
        function.reference({width, in[0][i], in[1][i], in[2][i]}) & Mask(result.width);
    if (actual[i] != expected) {
      Fail(ErrorCode::kSystem, "{}-bit {} of {:#x} {:#x} {:#x} gave {:#x} for {:#x}", width,
           function.name, in[0][i], in[1][i], in[2][i], actual[i], expected);
    }
  }
}

bool Exists(Domain domain, int width) {
  if (domain == Domain::kSigned24 || domain == Domain::kUnsigned24) return width == 32;
  return domain != Domain::kWidening || width < 64;
}

}  // namespace

void AddIntegerChecks(Checks& checks) {
  for (const IntegerFunction& function : kFunctions) {
    checks[function.name] = [&function] {
      for (const int width : kIntegerWidths) {
        if (Exists(function.domain, width)) Check(function, width);
      }
    };
  }
}

}  // namespace clprintf2vk::maths
