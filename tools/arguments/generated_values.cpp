#include "tools/arguments/generated_values.h"

#include <bit>
#include <cmath>
#include <vector>

#include "clprintf2vk/float_bits.h"
#include "tools/arguments/list_text.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

constexpr std::string_view kIota = "iota";
constexpr std::string_view kRandom = "random";
constexpr NumberType kIndex{NumberType::Kind::kUnsigned, 64};
constexpr NumberType kDouble{NumberType::Kind::kFloat, 64};

/// Draws values of one type, from LOW up to but not including HIGH.
class Distribution {
 public:
  /// Without `bounds`, floats run from 0 to 1 and integers over their whole type.
  Distribution(NumberType type, const std::vector<std::string_view>& bounds) : type_(type) {
    if (type.is_float()) {
      if (bounds.empty()) return;
      // NumPy scales by the bounds as doubles, and rounds only the result.
      low_ = std::bit_cast<double>(RequireNumber(bounds[0], kDouble));
      high_ = std::bit_cast<double>(RequireNumber(bounds[1], kDouble));
      rounded_high_ = FloatValue(RequireNumber(bounds[1], type), type.bits);
      const double rounded_low = FloatValue(RequireNumber(bounds[0], type), type.bits);
      if (!(rounded_low < rounded_high_) || !std::isfinite(high_ - low_)) FailBounds();
      return;
    }
    const bool has_sign = type.has_sign();
    span_ = type.kind == NumberType::Kind::kBool ? 1 : ~uint64_t{0} >> (64 - type.bits);
    first_ = has_sign ? ~(span_ / 2) : 0;
    if (bounds.empty()) return;
    // HIGH itself may lie just past the type, as 256 does for bytes.
    const NumberType wide{has_sign ? NumberType::Kind::kSigned : NumberType::Kind::kUnsigned, 64};
    first_ = RequireNumber(bounds[0], wide);
    const uint64_t end = RequireNumber(bounds[1], wide);
    if (has_sign ? static_cast<int64_t>(first_) >= static_cast<int64_t>(end) : first_ >= end)
      FailBounds();
    for (const uint64_t bound : {first_, end - 1}) {
      std::string text;
      AppendNumber(text, bound, wide);
      RequireNumber(text, type);
    }
    span_ = end - 1 - first_;
  }

  uint64_t Draw(const RandomWords& random) const {
    return type_.is_float() ? DrawFloat(random) : DrawInteger(random);
  }

 private:
  [[noreturn]] static void FailBounds() {
    FailUsage("random:LOW,HIGH needs finite bounds, with LOW below HIGH");
  }

  uint64_t DrawFloat(const RandomWords& random) const {
    const uint64_t high_bits = random() >> 5;
    const uint64_t low_bits = random() >> 6;
    // Stored, so that no processor fuses the product with the sum and rounds differently.
    const volatile double step =
        (high_ - low_) * (static_cast<double>(high_bits << 26 | low_bits) * 0x1p-53);
    const uint64_t bits = FloatBits(low_ + step, type_.bits);
    const double value = FloatValue(bits, type_.bits);
    if (value < rounded_high_) return bits;
    // It was rounded up to HIGH, so take the float below.
    return value > 0 ? bits - 1 : (bits | uint64_t{1} << (type_.bits - 1)) + 1;
  }

  uint64_t DrawInteger(const RandomWords& random) const {
    if (span_ == 0) return first_;
    const uint64_t mask = ~uint64_t{0} >> std::countl_zero(span_);
    while (true) {
      uint64_t bits = random();
      if (span_ > UINT32_MAX) bits = bits << 32 | random();
      if ((bits & mask) <= span_) return first_ + (bits & mask);
    }
  }

  NumberType type_;
  double low_ = 0;
  double high_ = 1;
  double rounded_high_ = 1;
  uint64_t first_ = 0;
  uint64_t span_ = 0;  ///< The last integer less the first.
};

void CountUp(Array& array) {
  const size_t size = array.size();
  const Record layout = array.layout();
  for (const Column& column : layout.columns) {
    if (const Number last = ConvertNumber(size - 1, kIndex, column.type); !last)
      FailUsage("iota: {}", Explain(last.problem, std::to_string(size - 1), column.type));
    for (size_t i = 0; i < size; ++i)
      array.Set(i, column, ConvertNumber(i, kIndex, column.type).bits);
  }
}

}  // namespace

bool NamesGenerator(std::string_view text) {
  return text == kIota || text.substr(0, text.find(':')) == kRandom;
}

void Generate(std::string_view text, const RandomWords& random, Array& array) {
  if (text == kIota) return CountUp(array);
  std::vector<std::string_view> bounds;
  if (text != kRandom) {
    bounds = SplitList(text.substr(kRandom.size() + 1));
    if (bounds.size() != 2) FailUsage("{} must be random or random:LOW,HIGH", Quoted(text));
  }
  const std::vector<Column> columns = array.layout().columns;
  std::vector<Distribution> distributions;
  distributions.reserve(columns.size());
  for (const Column& column : columns) distributions.emplace_back(column.type, bounds);
  for (size_t i = 0, size = array.size(); i < size; ++i) {
    for (size_t c = 0; c < columns.size(); ++c)
      array.Set(i, columns[c], distributions[c].Draw(random));
  }
}

}  // namespace clprintf2vk
