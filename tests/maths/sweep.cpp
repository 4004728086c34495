#include "tests/maths/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "tests/maths/elementwise.h"

namespace clprintf2vk::maths {
namespace {

constexpr double kWrong = std::numeric_limits<double>::infinity();

// The numbers of each format that lie nearest to a multiple of pi / 2.
constexpr Exact kHardestFloat = 16367173 * 0x1p72L;
constexpr Exact kHardestDouble = 6381956970095103 * 0x1p797L;

Bits RandomFloat(const MathFunction& function, const FloatFormat& format, Random& random) {
  const Exact uniform = Uniform(-function.range, function.range, random);
  const Bits nudge = random() % 5 - 2;
  const auto nearby = [&](Exact value) {
    return (format.Encode(value) + nudge) & Mask(format.width);
  };
  switch (random() % 12) {
    case 0:
    case 1:
    case 2: return random() & Mask(format.width);
    case 3: return format.Encode(std::ldexp(uniform, static_cast<int>(random() % 80) - 60));
    case 4: return format.Encode(1 + std::ldexp(uniform, -static_cast<int>(random() % 60)));
    case 5: return nearby(std::rint(2 * uniform) / 2);
    case 6:  // Where an angle's reduction cancels most.
      if (random() % 16 == 0) return nearby(format.width == 64 ? kHardestDouble : kHardestFloat);
      return nearby(static_cast<Exact>(random() >> (40 + random() % 24)) *
                    (std::numbers::pi_v<Exact> / 2));
    case 7:
    case 8: return format.Encode(uniform);
    default: return format.Encode(std::ldexp(uniform, -static_cast<int>(random() % 10)));
  }
}

Bits RandomOperand(char kind, const MathFunction& function, const FloatFormat& format,
                   Random& random) {
  if (kind == 'f') return RandomFloat(function, format, random);
  const int reach = random() % 2 == 0 ? 10 : 2 * format.max_exponent + format.precision;
  if (random() % 4 == 0) return RandomInteger(32, random);
  return (random() % (2 * reach + 1) - reach) & Mask(32);
}

// A number whose result, alone or with a moderate partner, is in or near the subnormal range.
Bits RandomNearUnderflow(const FloatFormat& format, Random& random) {
  const Exact sign = random() % 2 == 0 ? 1 : -1;
  const int precision = format.precision;
  const int lowest = 1 - format.max_exponent;
  const Exact exponent = Uniform(lowest - precision - 1, lowest + precision + 12, random);
  switch (random() % 8) {
    case 0: return format.Encode(exponent);
    case 1: return format.Encode(exponent * std::numbers::ln2_v<Exact>);
    case 2: return format.Encode(sign * std::exp2(exponent / 2));
    case 3: return format.Encode(sign * std::exp2(Uniform(-precision, precision, random)));
    default: return format.Encode(sign * std::exp2(exponent));
  }
}

// Independent operands almost never cancel or tie.
void Correlate(std::vector<Bits>& row, const FloatFormat& format, Random& random) {
  const Exact x = format.Decode(row[0]);
  const Exact factor = static_cast<Exact>(static_cast<int>(random() % 17) - 8) / 2;
  const Bits related = format.Encode(row.size() == 2 ? x / factor : -x * format.Decode(row[1]));
  row.back() = (related + random() % 3 - 1) & Mask(format.width);
  if (row.size() == 3 && random() % 2 == 0) {
    // Short factors put the product on or near a midpoint, where a far smaller addend decides.
    row[0] &= ~Mask(format.precision / 2);
    row[1] &= ~Mask(format.precision / 2 - 1);
    row[2] = format.Encode(std::ldexp(format.Decode(row[2]), -static_cast<int>(random() % 140)));
  }
}

std::vector<Column> Samples(const MathFunction& function, const FloatFormat& format, size_t count,
                            int components) {
  std::vector<Column> specials;
  for (const char kind : function.operands) {
    specials.push_back(kind == 'f' ? format.SpecialValues() : SpecialIntegers(32));
  }
  std::vector<Column> columns = Combinations(specials);
  if (format.width == 16 && columns.size() == 1) {
    for (Bits bits = 0; bits <= Mask(16); ++bits) columns[0].push_back(bits);
    count = 0;
  }

  Random random(format.width);
  std::vector<Bits> row;
  for (size_t i = 0; i < count || columns[0].size() % components != 0; ++i) {
    row.clear();
    const bool underflows = i % 8 == 0;
    for (const char kind : function.operands) {
      row.push_back(underflows && kind == 'f' ? RandomNearUnderflow(format, random)
                                              : RandomOperand(kind, function, format, random));
    }
    if (function.operands.starts_with("ff") && random() % 4 == 0) Correlate(row, format, random);
    for (size_t k = 0; k < row.size(); ++k) columns[k].push_back(row[k]);
  }
  return columns;
}

Elementwise KernelFor(const MathFunction& function, const FloatFormat& format, int components) {
  const auto type = [&](char kind) {
    return Type{kind, kind == 'f' ? format.width : 32, components};
  };
  Elementwise kernel;
  for (const char kind : function.operands) kernel.operands.push_back(type(kind));
  for (const char kind : function.results) kernel.results.push_back(type(kind));
  kernel.body = Apply(function.name, kernel.results[0], kernel.operands.size());
  if (kernel.results.size() == 2) {
    kernel.body += fmt::format(" %scratch\n%r1 = OpLoad {} %scratch", kernel.results[1].Id());
  }
  return kernel;
}

// These functions work on bits, so they keep subnormals on every device.
bool MayFlush(const MathFunction& function, const FloatFormat& format) {
  constexpr std::string_view kOnBits[] = {"copysign", "fabs", "fmod",      "frexp",     "ilogb",
                                          "ldexp",    "logb", "nextafter", "remainder", "remquo"};
  return std::ranges::count(kOnBits, function.name) == 0 && FlushesSubnormals(format);
}

// Compares one function's results with its reference.
struct Judge {
  const MathFunction& function;
  FloatFormat format;
  double limit;
  bool flushes;

  Exact Decode(char kind, Bits bits) const {
    return kind == 'f' ? format.Decode(bits) : SignExtend(bits, 32);
  }

  double Error(char kind, Exact actual, Exact exact, Exact scale) const {
    if (kind == 'i') return actual == exact ? 0 : kWrong;
    if (std::isnan(exact) || std::isnan(actual)) {
      return std::isnan(exact) && std::isnan(actual) ? 0 : kWrong;
    }
    // Some references are already rounded, perhaps up from a subnormal.
    if (flushes && actual == 0 && exact != 0 && std::abs(exact) <= format.SmallestNormal())
      return 0;
    if (scale == 0 && std::signbit(actual) != std::signbit(exact)) return kWrong;
    const bool nearest = actual == format.Round(exact);
    if (limit <= kCorrectlyRounded) return nearest ? 0 : kWrong;
    if (std::isinf(actual) && nearest) return 0;
    if (std::isinf(exact) || (exact == 0 && actual != 0 && scale == 0)) return kWrong;
    if (std::isinf(actual)) actual = std::copysign(std::ldexp(2.0L, format.max_exponent), actual);
    return static_cast<double>(std::abs(actual - exact) /
                               format.Ulp(std::max(std::abs(exact), scale)));
  }

  double Error(const Expected& expected, const std::array<Exact, 2>& actual) const {
    if (!expected.value) return 0;
    const double error = Error(function.results[0], actual[0], *expected.value, expected.scale);
    if (function.results.size() == 1 || !expected.stored) return error;
    return std::max(error, Error(function.results[1], actual[1], *expected.stored, 0));
  }

  // OpenCL lets a device that flushes take any subnormal operand for a zero of either sign. A
  // function that returns that operand, such as fmax, has then returned that zero.
  double ErrorIfFlushed(Operands operands, const std::array<Exact, 2>& actual) const {
    double error = Error(function.reference(operands), actual);
    for (Exact* operand : {&operands.x, &operands.y, &operands.z}) {
      const Exact original = *operand;
      if (!format.IsSubnormal(original)) continue;
      for (const Exact zero : {0.0L, -0.0L}) {
        *operand = zero;
        const Exact result = actual[0] == original ? zero : actual[0];
        error = std::min({error, ErrorIfFlushed(operands, actual),
                          ErrorIfFlushed(operands, {result, actual[1]})});
      }
      *operand = original;
    }
    return error;
  }
};

}  // namespace

SweepResult Sweep(const MathFunction& function, const FloatFormat& format, size_t samples,
                  int components, bool distrusts_device) {
  const std::vector<Column> inputs = Samples(function, format, samples, components);
  Elementwise kernel = KernelFor(function, format, components);
  kernel.distrusts_device = distrusts_device;
  const std::vector<Column> outputs = Evaluate(kernel, inputs);
  const Judge judge{function, format, function.Limit(format).value(), MayFlush(function, format)};

  SweepResult result;
  for (size_t row = 0; row < inputs[0].size(); ++row) {
    std::array<Exact, 3> given{};
    std::array<Exact, 2> actual{};
    for (size_t k = 0; k < inputs.size(); ++k) {
      given[k] = judge.Decode(function.operands[k], inputs[k][row]);
    }
    for (size_t k = 0; k < outputs.size(); ++k) {
      actual[k] = judge.Decode(function.results[k], outputs[k][row]);
    }
    const Operands operands{format, given[0], given[1], given[2]};
    const Expected expected = function.reference(operands);
    result.checked += expected.value.has_value();
    double error = judge.Error(expected, actual);
    if (error > result.error && judge.flushes) error = judge.ErrorIfFlushed(operands, actual);
    if (error <= result.error) continue;

    result.error = error;
    result.worst_case = fmt::format("{} {} of", format.name, function.name);
    for (size_t k = 0; k < inputs.size(); ++k) {
      result.worst_case += fmt::format(" {}", static_cast<double>(given[k]));
    }
    const std::array wanted{expected.value, expected.stored};
    for (size_t k = 0; k < outputs.size(); ++k) {
      result.worst_case += fmt::format(", gave {} for {}", static_cast<double>(actual[k]),
                                       static_cast<double>(wanted[k].value_or(actual[k])));
    }
  }
  return result;
}

bool FlushesSubnormals(const FloatFormat& format) {
  if (format.width != 32) return false;
  static std::optional<bool> flushes;
  if (!flushes) {
    // A GPU's multiplier and its unit for special functions may differ.
    const Type type{'f', format.width};
    const Elementwise probe{
        {type, type}, {type, type}, Apply("OpFMul", type, 2) + Apply("sqrt", type, 1, "%r1")};
    const std::vector<Column> results =
        Evaluate(probe, {{format.Encode(format.SmallestNormal() / 4)}, {format.Encode(2)}});
    flushes = results[0][0] == 0 || results[1][0] == 0;
  }
  return *flushes;
}

}  // namespace clprintf2vk::maths
