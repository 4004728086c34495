#include "tests/maths/reference.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <functional>
#include <numbers>

namespace clprintf2vk::maths {
namespace {

constexpr Exact kPi = std::numbers::pi_v<Exact>;

bool IsOdd(Exact x) { return std::abs(std::fmod(x, 2)) == 1; }

Exact SinPi(Exact x) {
  Exact r = std::remainder(x, 2);
  if (std::abs(r) > 0.5L) r = std::copysign(1, r) - r;
  return r == 0 ? std::copysign(0, x) : std::sin(kPi * r);
}

Exact CosPi(Exact x) { return std::sin(kPi * (0.5L - std::abs(std::remainder(x, 2)))); }

Exact Powr(Exact x, Exact y) {
  const bool indeterminate = (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
  if (x < 0 || std::isnan(x) || std::isnan(y) || indeterminate) return kNan;
  return std::pow(std::abs(x), y);
}

Exact Rootn(Exact x, Exact n) {
  if (n == 0 || (x < 0 && !IsOdd(n))) return kNan;
  // The rounding of 1 / n is magnified by ln x, so its remainder is applied too.
  Exact root = std::pow(std::abs(x), 1 / n);
  if (std::isnormal(root)) root *= 1 + std::log(std::abs(x)) * std::fma(-1 / n, n, 1.0L) / n;
  return IsOdd(n) ? std::copysign(root, x) : root;
}

// Rounding a long double to double would round twice, so these use the host's own arithmetic.
template <typename Operation>
Expected InDouble(const Operands& o, Operation operation) {
  return {operation(static_cast<double>(o.x), static_cast<double>(o.y))};
}

Expected Fma(const Operands& o) {
  if (o.format.width == 16) return {o.x * o.y + o.z};
  if (o.format.width == 32) {
    return {std::fmaf(static_cast<float>(o.x), static_cast<float>(o.y), static_cast<float>(o.z))};
  }
  return InDouble(o, [&](double x, double y) { return std::fma(x, y, static_cast<double>(o.z)); });
}

Expected Divide(const Operands& o) {
  return o.format.width == 64 ? InDouble(o, std::divides()) : Expected{o.x / o.y};
}

Expected Sqrt(const Operands& o) {
  if (o.format.width < 64) return {std::sqrt(o.x)};
  return {std::sqrt(static_cast<double>(o.x))};
}

Expected Fract(const Operands& o) {
  if (o.x == 0 || std::isinf(o.x)) return {std::copysign(0, o.x), o.x};
  const Expected fraction = InDouble(o, [](double x, double) { return x - std::floor(x); });
  return {std::min(*fraction.value, 1 - o.format.Ulp(0.5L)), std::floor(o.x)};
}

Expected Frexp(const Operands& o) {
  int exponent = 0;
  const Exact fraction = std::frexp(o.x, &exponent);
  return {fraction, std::isfinite(o.x) ? exponent : 0};
}

Expected Modf(const Operands& o) {
  Exact whole = 0;
  const Exact fraction = std::modf(o.x, &whole);
  return {fraction, whole};
}

// OpenCL sets no limit. We hold the error to 16 ulp, taken of 1 near the zeros below the origin.
Expected LogGamma(const Operands& o) {
  int sign = 0;
  Expected expected{lgammal_r(o.x, &sign), {}, o.x < 0 ? 1.0L : 0.0L};
  if (std::isfinite(o.x)) expected.stored = o.x <= 0 && o.x == std::floor(o.x) ? 0 : sign;
  return expected;
}

// C promises three bits of the quotient, and OpenCL seven.
Expected Remquo(const Operands& o) {
  const Exact remainder = std::remainder(o.x, o.y);
  if (std::isnan(remainder) || std::isinf(o.y)) return {remainder, 0};
  const Exact low = std::fmod(o.x, 128 * o.y);
  return {remainder, std::fmod(std::rint((low - std::remainder(low, o.y)) / o.y), 128)};
}

// Either zero may come out when the two meet.
Expected Choice(const Operands& o, Exact value) {
  return {value, {}, o.x == 0 && o.y == 0 ? o.format.Ulp(0) : 0};
}

Expected ByMagnitude(const Operands& o, Exact if_x_larger, Exact if_y_larger, Exact otherwise) {
  if (std::abs(o.x) > std::abs(o.y)) return {if_x_larger};
  return Choice(o, std::abs(o.y) > std::abs(o.x) ? if_y_larger : otherwise);
}

Expected Clamp(const Operands& o) {
  if (!(o.y <= o.z)) return {};
  return {std::fmin(std::fmax(o.x, o.y), o.z), {}, o.format.Ulp(0)};
}

// No step of a short formula overflows or underflows on such operands.
bool AreModerate(const Operands& o) {
  return std::ranges::all_of(std::array{o.x, o.y, o.z}, [](Exact value) {
    return value == 0 || (std::abs(value) > 0x1p-12L && std::abs(value) < 100);
  });
}

Expected Mad(const Operands& o) {
  if (!AreModerate(o)) return {};
  return {o.x * o.y + o.z, {}, std::abs(o.x * o.y) + o.format.Ulp(0)};
}

Expected Mix(const Operands& o) {
  if (!AreModerate(o) || o.z < 0 || o.z > 1) return {};
  return {std::lerp(o.x, o.y, o.z), {}, std::abs(o.x) + std::abs(o.y) + o.format.Ulp(0)};
}

Expected Smoothstep(const Operands& o) {
  if (!AreModerate(o) || o.x >= o.y) return {};
  const Exact t = std::clamp((o.z - o.x) / (o.y - o.x), 0.0L, 1.0L);
  return {t * t * (3 - 2 * t), {}, 1};
}

// The accuracy of native functions is the device's own affair: this only tells them apart.
Expected Native(const Operands& o, Exact value) {
  const bool tame = AreModerate(o) && o.x != 0 && std::abs(o.x) < 1.5L && std::abs(o.y) < 4;
  return tame && std::isfinite(value) ? Expected{value, {}, 1} : Expected{};
}

Expected Ilogb(const Operands& o) {
  if (o.x == 0) return {INT_MIN};
  return {std::isfinite(o.x) ? std::ilogb(o.x) : INT_MAX};
}

// SPIR-V's OpFMod takes the divisor's sign.
Expected Modulo(const Operands& o) {
  if (!std::isfinite(o.x) || !std::isfinite(o.y) || o.y == 0) return {};
  const Exact rest = std::fmod(o.x, o.y);
  if (o.format.width == 32 && o.format.IsSubnormal(rest)) return {};  // It may be flushed.
  const bool crosses = rest != 0 && (rest < 0) != (o.y < 0);
  return {crosses ? InDouble({o.format, rest, o.y}, std::plus()).value : rest, {}, o.format.Ulp(0)};
}

#define VALUE(...) [](const Operands& o) { return Expected{__VA_ARGS__}; }
#define EXPECTED(...) [](const Operands& o) { return __VA_ARGS__; }

constexpr double kRounded = kCorrectlyRounded;
constexpr std::array<std::optional<double>, 3> kExact{0, 0, 0};
constexpr std::array<std::optional<double>, 3> kAllRounded{kRounded, kRounded, kRounded};
constexpr std::array<std::optional<double>, 3> kLoose{std::nullopt, 8192, std::nullopt};

// The limits are those of the full profile in the OpenCL SPIR-V environment specification, except
// for lgamma, mad, mix, smoothstep and the native functions, where it gives none in ulp.
constexpr MathFunction kFunctions[] = {
    {"acos", "f", "f", {2, 4, 4}, 1, VALUE(std::acos(o.x))},
    {"acosh", "f", "f", {2, 4, 4}, 4, VALUE(std::acosh(o.x))},
    {"acospi", "f", "f", {2, 5, 5}, 1, VALUE(std::acos(o.x) / kPi)},
    {"asin", "f", "f", {2, 4, 4}, 1, VALUE(std::asin(o.x))},
    {"asinh", "f", "f", {2, 4, 4}, 4, VALUE(std::asinh(o.x))},
    {"asinpi", "f", "f", {2, 5, 5}, 1, VALUE(std::asin(o.x) / kPi)},
    {"atan", "f", "f", {2, 5, 5}, 4, VALUE(std::atan(o.x))},
    {"atan2", "ff", "f", {2, 6, 6}, 4, VALUE(std::atan2(o.x, o.y))},
    {"atan2pi", "ff", "f", {2, 6, 6}, 4, VALUE(std::atan2(o.x, o.y) / kPi)},
    {"atanh", "f", "f", {2, 5, 5}, 1, VALUE(std::atanh(o.x))},
    {"atanpi", "f", "f", {2, 5, 5}, 4, VALUE(std::atan(o.x) / kPi)},
    {"cbrt", "f", "f", {2, 2, 2}, 8, VALUE(std::cbrt(o.x))},
    {"ceil", "f", "f", kExact, 8, VALUE(std::ceil(o.x))},
    {"copysign", "ff", "f", kExact, 8, VALUE(std::copysign(o.x, o.y))},
    {"cos", "f", "f", {2, 4, 4}, 4000, VALUE(std::cos(o.x))},
    {"cosh", "f", "f", {2, 4, 4}, 720, VALUE(std::cosh(o.x))},
    {"cospi", "f", "f", {2, 4, 4}, 8, VALUE(CosPi(o.x))},
    {"degrees", "f", "f", {2, 2, 2}, 8, VALUE(o.x * 180 / kPi)},
    {"erf", "f", "f", {4, 16, 16}, 6, VALUE(std::erf(o.x))},
    {"erfc", "f", "f", {4, 16, 16}, 28, VALUE(std::erfc(o.x))},
    {"exp", "f", "f", {2, 3, 3}, 750, VALUE(std::exp(o.x))},
    {"exp10", "f", "f", {2, 3, 3}, 330, VALUE(std::pow(10, o.x))},
    {"exp2", "f", "f", {2, 3, 3}, 1080, VALUE(std::exp2(o.x))},
    {"expm1", "f", "f", {2, 3, 3}, 720, VALUE(std::expm1(o.x))},
    {"fabs", "f", "f", kExact, 8, VALUE(std::abs(o.x))},
    {"fclamp", "fff", "f", kExact, 8, Clamp},
    {"fdim", "ff", "f", kAllRounded, 8,
     EXPECTED(InDouble(o, [](double x, double y) { return std::fdim(x, y); }))},
    {"floor", "f", "f", kExact, 8, VALUE(std::floor(o.x))},
    {"fma", "fff", "f", kAllRounded, 8, Fma},
    {"fmax", "ff", "f", kExact, 8, EXPECTED(Choice(o, std::fmax(o.x, o.y)))},
    {"fmax_common", "ff", "f", kExact, 8,
     EXPECTED(std::isfinite(o.x + o.y) ? Choice(o, std::max(o.x, o.y)) : Expected{})},
    {"fmin", "ff", "f", kExact, 8, EXPECTED(Choice(o, std::fmin(o.x, o.y)))},
    {"fmin_common", "ff", "f", kExact, 8,
     EXPECTED(std::isfinite(o.x + o.y) ? Choice(o, std::min(o.x, o.y)) : Expected{})},
    {"fmod", "ff", "f", kExact, 100, VALUE(std::fmod(o.x, o.y))},
    {"fract", "f", "ff", kAllRounded, 8, Fract},
    {"frexp", "f", "fi", kExact, 8, Frexp},
    {"hypot", "ff", "f", {2, 4, 4}, 8, VALUE(std::hypot(o.x, o.y))},
    {"ilogb", "f", "i", kExact, 8, Ilogb},
    {"ldexp", "fi", "f", kAllRounded, 8, VALUE(std::ldexp(o.x, static_cast<int>(o.y)))},
    {"lgamma", "f", "f", {16, 16, 16}, 40, LogGamma},
    {"lgamma_r", "f", "fi", {16, 16, 16}, 40, LogGamma},
    {"log", "f", "f", {2, 3, 3}, 4, VALUE(std::log(o.x))},
    {"log10", "f", "f", {2, 3, 3}, 4, VALUE(std::log10(o.x))},
    {"log1p", "f", "f", {2, 2, 2}, 4, VALUE(std::log1p(o.x))},
    {"log2", "f", "f", {2, 3, 3}, 4, VALUE(std::log2(o.x))},
    {"logb", "f", "f", kExact, 8, VALUE(std::logb(o.x))},
    {"mad", "fff", "f", {1, 1, 1}, 8, Mad},
    {"maxmag", "ff", "f", kExact, 8, EXPECTED(ByMagnitude(o, o.x, o.y, std::fmax(o.x, o.y)))},
    {"minmag", "ff", "f", kExact, 8, EXPECTED(ByMagnitude(o, o.y, o.x, std::fmin(o.x, o.y)))},
    {"mix", "fff", "f", {2, 2, 2}, 1, Mix},
    {"modf", "f", "ff", kExact, 8, Modf},
    {"nextafter", "ff", "f", kExact, 8,
     [](const Operands& o) -> Expected {
       if (std::isunordered(o.x, o.y)) return {kNan};
       if (o.x == o.y) return {o.y};
       if (std::isinf(o.x)) return {std::copysign(o.format.Largest(), o.x)};
       const Rounding way = o.y > o.x ? Rounding::kTowardPositive : Rounding::kTowardNegative;
       return {o.format.Decode(o.format.Encode(std::nextafter(o.x, o.y), way))};
     }},
    {"pow", "ff", "f", {4, 16, 16}, 200, VALUE(std::pow(o.x, o.y))},
    {"pown", "fi", "f", {4, 16, 16}, 8, VALUE(std::pow(o.x, o.y))},
    {"powr", "ff", "f", {4, 16, 16}, 200, VALUE(Powr(o.x, o.y))},
    {"radians", "f", "f", {2, 2, 2}, 360, VALUE(o.x * kPi / 180)},
    {"remainder", "ff", "f", kExact, 100, VALUE(std::remainder(o.x, o.y))},
    {"remquo", "ff", "fi", kExact, 100, Remquo},
    {"rint", "f", "f", kExact, 8, VALUE(std::rint(o.x))},
    {"rootn", "fi", "f", {4, 16, 16}, 8, VALUE(Rootn(o.x, o.y))},
    {"round", "f", "f", kExact, 8, VALUE(std::round(o.x))},
    {"rsqrt", "f", "f", {1, 2, 2}, 4, VALUE(1 / std::sqrt(o.x))},
    {"sign", "f", "f", kExact, 8, VALUE(std::isnan(o.x) ? 0 : std::copysign(o.x != 0, o.x))},
    {"sin", "f", "f", {2, 4, 4}, 4000, VALUE(std::sin(o.x))},
    {"sincos", "f", "ff", {2, 4, 4}, 4000, VALUE(std::sin(o.x), std::cos(o.x))},
    {"sinh", "f", "f", {2, 4, 4}, 720, VALUE(std::sinh(o.x))},
    {"sinpi", "f", "f", {2, 4, 4}, 8, VALUE(SinPi(o.x))},
    {"smoothstep", "fff", "f", {8, 8, 8}, 8, Smoothstep},
    {"sqrt", "f", "f", {kRounded, 3, kRounded}, 4, Sqrt},
    {"step", "ff", "f", kExact, 8, VALUE(o.y < o.x ? 0 : 1)},
    {"tan", "f", "f", {2, 5, 5}, 4000, VALUE(std::tan(o.x))},
    {"tanh", "f", "f", {2, 5, 5}, 20, VALUE(std::tanh(o.x))},
    {"tanpi", "f", "f", {2, 6, 6}, 8, VALUE(SinPi(o.x) / CosPi(o.x))},
    {"tgamma", "f", "f", {4, 16, 16}, 190, VALUE(std::tgamma(o.x))},
    {"trunc", "f", "f", kExact, 8, VALUE(std::trunc(o.x))},

    {"OpFAdd", "ff", "f", kAllRounded, 8, EXPECTED(InDouble(o, std::plus()))},
    {"OpFSub", "ff", "f", kAllRounded, 8, EXPECTED(InDouble(o, std::minus()))},
    {"OpFMul", "ff", "f", kAllRounded, 8, EXPECTED(InDouble(o, std::multiplies()))},
    {"OpFDiv", "ff", "f", {kRounded, 2.5, kRounded}, 8, Divide},
    {"OpFRem", "ff", "f", kExact, 100, VALUE(std::fmod(o.x, o.y))},
    {"OpFMod", "ff", "f", kAllRounded, 100, Modulo},
    {"OpFNegate", "f", "f", kExact, 8, VALUE(-o.x)},

    {"half_cos", "f", "f", kLoose, 100, VALUE(std::cos(o.x))},
    {"half_divide", "ff", "f", kLoose, 8, VALUE(o.x / o.y)},
    {"half_exp", "f", "f", kLoose, 100, VALUE(std::exp(o.x))},
    {"half_exp10", "f", "f", kLoose, 40, VALUE(std::pow(10, o.x))},
    {"half_exp2", "f", "f", kLoose, 130, VALUE(std::exp2(o.x))},
    {"half_log", "f", "f", kLoose, 4, VALUE(std::log(o.x))},
    {"half_log10", "f", "f", kLoose, 4, VALUE(std::log10(o.x))},
    {"half_log2", "f", "f", kLoose, 4, VALUE(std::log2(o.x))},
    {"half_powr", "ff", "f", kLoose, 8, VALUE(Powr(o.x, o.y))},
    {"half_recip", "f", "f", kLoose, 4, VALUE(1 / o.x)},
    {"half_rsqrt", "f", "f", kLoose, 4, VALUE(1 / std::sqrt(o.x))},
    {"half_sin", "f", "f", kLoose, 100, VALUE(std::sin(o.x))},
    {"half_sqrt", "f", "f", kLoose, 4, VALUE(std::sqrt(o.x))},
    {"half_tan", "f", "f", kLoose, 100, VALUE(std::tan(o.x))},

    {"native_cos", "f", "f", kLoose, 2, EXPECTED(Native(o, std::cos(o.x)))},
    {"native_divide", "ff", "f", kLoose, 2, EXPECTED(Native(o, o.x / o.y))},
    {"native_exp", "f", "f", kLoose, 2, EXPECTED(Native(o, std::exp(o.x)))},
    {"native_exp10", "f", "f", kLoose, 2, EXPECTED(Native(o, std::pow(10, o.x)))},
    {"native_exp2", "f", "f", kLoose, 2, EXPECTED(Native(o, std::exp2(o.x)))},
    {"native_log", "f", "f", kLoose, 2, EXPECTED(Native(o, std::log(o.x)))},
    {"native_log10", "f", "f", kLoose, 2, EXPECTED(Native(o, std::log10(o.x)))},
    {"native_log2", "f", "f", kLoose, 2, EXPECTED(Native(o, std::log2(o.x)))},
    {"native_powr", "ff", "f", kLoose, 2, EXPECTED(Native(o, Powr(o.x, o.y)))},
    {"native_recip", "f", "f", kLoose, 2, EXPECTED(Native(o, 1 / o.x))},
    {"native_rsqrt", "f", "f", kLoose, 2, EXPECTED(Native(o, 1 / std::sqrt(o.x)))},
    {"native_sin", "f", "f", kLoose, 2, EXPECTED(Native(o, std::sin(o.x)))},
    {"native_sqrt", "f", "f", kLoose, 2, EXPECTED(Native(o, std::sqrt(o.x)))},
    {"native_tan", "f", "f", kLoose, 2, EXPECTED(Native(o, std::tan(o.x)))},
};

#undef VALUE
#undef EXPECTED

}  // namespace

std::span<const MathFunction> MathFunctions() { return kFunctions; }

}  // namespace clprintf2vk::maths
