#include <algorithm>

#include "translator/reader/integer_ops.h"
#include "translator/reader/opencl_std.h"

namespace clprintf2vk::reader {
namespace {

using ir::Builder;

/// One component of each operand, and the sign from the instruction's name.
struct In {
  Builder& b;
  bool is_signed;
  Value x;
  Value y;
  Value z;
};

Value HalfDifference(const In& in) {
  return in.b.Binary(in.is_signed ? ir::Op::kAShr : ir::Op::kLShr, in.b.Xor(in.x, in.y), 1);
}

Value SubtractSaturating(const In& in) {
  const auto& [b, is_signed, x, y, z] = in;
  Value difference = b.Sub(x, y);
  if (!is_signed) return b.Select(b.ULt(x, y), b.Like(x, 0), difference);
  Value overflowed = b.SLt(b.And(b.Xor(x, y), b.Xor(x, difference)), 0);
  return b.Select(overflowed, SignedLimit(b, b.SLt(x, 0), x->bits), difference);
}

Value MultiplyAddSaturating(const In& in) {
  const auto& [b, is_signed, x, y, z] = in;
  const unsigned bits = x->bits;
  Value low = b.Add(b.Mul(x, y), z);
  Value high = b.Add(MultiplyHigh(b, is_signed, x, y), b.Resize(b.ULt(low, z), bits));
  if (!is_signed) return b.Select(b.Eq(high, 0), low, b.Like(x, ~uint64_t{0}));
  high = b.Add(high, b.AShr(z, bits - 1));
  return b.Select(b.Eq(high, b.AShr(low, bits - 1)), low, SignedLimit(b, b.SLt(high, 0), bits));
}

Value Rotate(const In& in) {
  const auto& [b, is_signed, x, y, z] = in;
  Value left = b.Binary(ir::Op::kURem, y, x->bits);
  Value right = b.Binary(ir::Op::kURem, b.Sub(b.Like(x, x->bits), left), x->bits);
  return b.Or(b.Shl(x, left), b.LShr(x, right));
}

struct Rule {
  std::string_view name;  ///< Without "s_" or "u_".
  size_t operand_count;
  Value (*lower)(const In&);
};

constexpr Rule kRules[] = {
    {"abs", 1, [](const In& in) { return in.is_signed ? Absolute(in.b, in.x) : in.x; }},
    {"abs_diff", 2,
     [](const In& in) {
       return in.b.Sub(in.b.Max(in.is_signed, in.x, in.y), in.b.Min(in.is_signed, in.x, in.y));
     }},
    {"add_sat", 2, [](const In& in) { return AddSaturating(in.b, in.is_signed, in.x, in.y); }},
    {"sub_sat", 2, SubtractSaturating},
    {"hadd", 2, [](const In& in) { return in.b.Add(in.b.And(in.x, in.y), HalfDifference(in)); }},
    {"rhadd", 2, [](const In& in) { return in.b.Sub(in.b.Or(in.x, in.y), HalfDifference(in)); }},
    {"clamp", 3,
     [](const In& in) { return in.b.Min(in.is_signed, in.b.Max(in.is_signed, in.x, in.y), in.z); }},
    {"max", 2, [](const In& in) { return in.b.Max(in.is_signed, in.x, in.y); }},
    {"min", 2, [](const In& in) { return in.b.Min(in.is_signed, in.x, in.y); }},
    {"clz", 1, [](const In& in) { return CountLeadingZeros(in.b, in.x); }},
    {"ctz", 1, [](const In& in) { return CountTrailingZeros(in.b, in.x); }},
    {"popcount", 1, [](const In& in) { return CountOnes(in.b, in.x); }},
    {"mul_hi", 2, [](const In& in) { return MultiplyHigh(in.b, in.is_signed, in.x, in.y); }},
    {"mad_hi", 3,
     [](const In& in) { return in.b.Add(MultiplyHigh(in.b, in.is_signed, in.x, in.y), in.z); }},
    {"mad_sat", 3, MultiplyAddSaturating},
    {"mul24", 2, [](const In& in) { return in.b.Mul(in.x, in.y); }},
    {"mad24", 3, [](const In& in) { return in.b.Add(in.b.Mul(in.x, in.y), in.z); }},
    {"rotate", 2, Rotate},
    {"upsample", 2, [](const In& in) { return in.b.Concat(in.y, in.x); }},
};

}  // namespace

std::optional<Values> ReadStdInteger(ValueReader& reader, const StdCall& call) {
  const bool is_signed = call.name.starts_with("s_");
  const std::string_view name = call.name.substr(is_signed || call.name.starts_with("u_") ? 2 : 0);
  const Rule* rule = std::ranges::find(kRules, name, &Rule::name);
  if (rule == std::end(kRules)) return std::nullopt;

  const Shape result = reader.ShapeOf(call.result, Type::Kind::kInt);
  const Shape shape = name == "upsample" ? result.With(result.kind, result.bits / 2) : result;
  return PerComponent(result.count, [&](uint32_t i) {
    const auto operand = [&](size_t k) {
      return k < rule->operand_count ? reader.Get(call[k], shape)[i] : nullptr;
    };
    const In in{reader.builder(), is_signed, operand(0), operand(1), operand(2)};
    return reader.builder().Resize(rule->lower(in), result.bits);
  });
}

}  // namespace clprintf2vk::reader
