// Every numeric conversion, between every two types, in each rounding mode and with saturation.

#include <algorithm>
#include <cmath>
#include <optional>

#include "clprintf2vk/fail.h"
#include "tests/maths/checks.h"
#include "tests/maths/elementwise.h"
#include "tests/maths/sweep.h"

namespace clprintf2vk::maths {
namespace {

/// A scalar type with a sign: `kind` is `f`, `s` or `u`.
struct Number {
  char kind;
  int width;

  bool IsFloat() const { return kind == 'f'; }
  const FloatFormat& Format() const { return kFloatFormats[width / 32]; }
  Type Stored() const { return {IsFloat() ? 'f' : 'i', width}; }
  Exact Decode(Bits bits) const {
    if (IsFloat()) return Format().Decode(bits);
    return kind == 's' ? static_cast<Exact>(SignExtend(bits, width)) : static_cast<Exact>(bits);
  }
  /// Whether the device may take this value, in this type, for zero.
  bool Flushes(Exact value) const {
    return IsFloat() && Format().IsSubnormal(value) && FlushesSubnormals(Format());
  }
};

struct Conversion {
  std::string_view name;
  char from;
  char to;

  bool AlwaysSaturates() const { return name.starts_with("OpSat"); }
};

constexpr Conversion kConversions[] = {
    {"OpConvertFToS", 'f', 's'}, {"OpConvertFToU", 'f', 'u'},    {"OpConvertSToF", 's', 'f'},
    {"OpConvertUToF", 'u', 'f'}, {"OpFConvert", 'f', 'f'},       {"OpSConvert", 's', 's'},
    {"OpUConvert", 'u', 'u'},    {"OpSatConvertSToU", 's', 'u'}, {"OpSatConvertUToS", 'u', 's'},
};

struct Variant {
  RoundingMode mode;  ///< Without a name, the instruction has no decoration.
  bool saturates;
};

std::vector<Variant> Variants(const Conversion& conversion) {
  if (conversion.AlwaysSaturates()) return {{{Rounding::kTowardZero, ""}, true}};
  std::vector<RoundingMode> modes{
      {conversion.to == 'f' ? Rounding::kNearestEven : Rounding::kTowardZero, ""}};
  if (conversion.from == 'f' || conversion.to == 'f') {
    modes.insert(modes.end(), std::begin(kRoundingModes), std::end(kRoundingModes));
  }
  std::vector<Variant> variants;
  for (const RoundingMode& mode : modes) {
    variants.push_back({mode, false});
    if (conversion.to != 'f') variants.push_back({mode, true});
  }
  return variants;
}

// No value where OpenCL leaves the result undefined.
std::optional<Bits> Convert(Exact value, const Number& from, const Number& to,
                            const Variant& variant) {
  if (to.IsFloat()) return to.Format().Encode(value, variant.mode.rounding);
  const Exact whole = RoundToInteger(value, variant.mode.rounding);
  const Exact lowest = to.kind == 's' ? -std::ldexp(1.0L, to.width - 1) : 0;
  const Exact limited =
      std::isnan(whole) ? 0
                        : std::clamp(whole, lowest, lowest + static_cast<Exact>(Mask(to.width)));
  if (from.IsFloat() && !variant.saturates && limited != whole) return std::nullopt;
  return static_cast<Bits>(static_cast<__int128>(variant.saturates ? limited : whole)) &
         Mask(to.width);
}

Column Samples(const Number& from, const Number& to) {
  if (from.IsFloat() && to.IsFloat()) return ConversionSamples(from.Format(), to.Format());
  Column samples = from.IsFloat() ? from.Format().SpecialValues() : SpecialIntegers(from.width);
  Random random(to.width);
  const auto add_around = [&](Bits bits) {
    for (const int step : {-1, 0, 1}) samples.push_back((bits + step) & Mask(from.width));
  };
  const auto add_integer = [&](Bits bits) {
    if (!from.IsFloat()) return add_around(bits);
    for (const Exact fraction : {-0.5L, 0.0L, 0.5L, 1.0L}) {
      add_around(from.Format().Encode(to.Decode(bits) + fraction));
    }
  };
  for (const Bits bits : SpecialIntegers(to.width)) {
    add_integer(bits);
    if (!from.IsFloat()) add_integer(SignExtend(bits, to.width));
  }
  while (samples.size() < 6000) {
    add_integer(RandomInteger(from.IsFloat() ? to.width : from.width, random));
    samples.push_back(random() & Mask(from.width));
  }
  return samples;
}

void Check(const Conversion& conversion, const Number& from, const Number& to) {
  const std::vector<Variant> variants = Variants(conversion);
  Elementwise kernel{{from.Stored()}, std::vector(variants.size(), to.Stored()), ""};
  for (size_t k = 0; k < variants.size(); ++k) {
    kernel.body += Apply(conversion.name, to.Stored(), 1, fmt::format("%r{}", k));
    if (const std::string_view mode = variants[k].mode.name; !mode.empty()) {
      kernel.decorations += fmt::format("OpDecorate %r{} FPRoundingMode {}\n", k, mode);
    }
    if (variants[k].saturates && !conversion.AlwaysSaturates()) {
      kernel.decorations += fmt::format("OpDecorate %r{} SaturatedConversion\n", k);
    }
  }

  const Column samples = Samples(from, to);
  const std::vector<Column> results = Evaluate(kernel, {samples});
  for (size_t k = 0; k < variants.size(); ++k) {
    for (size_t i = 0; i < samples.size(); ++i) {
      const Exact value = from.Decode(samples[i]);
      const std::optional<Bits> expected = Convert(value, from, to, variants[k]);
      const Bits actual = results[k][i];
      if (!expected || actual == *expected) continue;
      if (to.IsFloat() && to.Format().Same(actual, *expected)) continue;
      if (to.Decode(actual) == 0 && (from.Flushes(value) || to.Flushes(value))) continue;
      Fail(ErrorCode::kSystem, "{} {}{} from {} to {} of {:#x} gave {:#x} for {:#x}",
           conversion.name, variants[k].mode.name, variants[k].saturates ? " saturated" : "",
           from.Stored().Id(), to.Stored().Id(), samples[i], actual, *expected);
    }
  }
}

void CheckAllWidths(const Conversion& conversion) {
  for (const int from : kIntegerWidths) {
    for (const int to : kIntegerWidths) {
      if ((conversion.from == 'f' && from == 8) || (conversion.to == 'f' && to == 8)) continue;
      if (conversion.from == conversion.to && from == to) continue;
      Check(conversion, {conversion.from, from}, {conversion.to, to});
    }
  }
}

}  // namespace

void AddConversionChecks(Checks& checks) {
  for (const Conversion& conversion : kConversions) {
    checks[std::string(conversion.name)] = [&conversion] { CheckAllWidths(conversion); };
  }
}

}  // namespace clprintf2vk::maths
