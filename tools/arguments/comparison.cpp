#include "tools/arguments/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "clprintf2vk/float_bits.h"
#include "tools/arguments/data_file.h"
#include "tools/arguments/list_text.h"
#include "tools/arguments/png_file.h"
#include "tools/arguments/shape.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

constexpr size_t kDifferencesShown = 8;
constexpr NumberType kDouble{NumberType::Kind::kFloat, 64};
constexpr double kInfinity = std::numeric_limits<double>::infinity();

double ValueOf(uint64_t bits, NumberType type) {
  if (type.is_float()) return FloatValue(bits, type.bits);
  return std::bit_cast<double>(ConvertNumber(bits, type, kDouble).bits);
}

/// Infinite if the two differ and either is not finite.
double Distance(uint64_t a, uint64_t b, NumberType type) {
  if (!type.is_float()) {
    // Subtracted as integers, since a double cannot tell large ones apart.
    if (type.has_sign()) {
      const uint64_t sign = uint64_t{1} << (type.bits - 1);
      a ^= sign;
      b ^= sign;
    }
    return static_cast<double>(std::max(a, b) - std::min(a, b));
  }
  const double x = ValueOf(a, type);
  const double y = ValueOf(b, type);
  if (x == y || (std::isnan(x) && std::isnan(y))) return 0;
  return std::isfinite(x) && std::isfinite(y) ? std::fabs(x - y) : kInfinity;
}

/// "[2,5].mass"
std::string PlaceOf(const Array& array, size_t index, const Column& column) {
  std::vector<uint64_t> place = array.shape;
  if (place.empty()) place = {array.size()};
  for (size_t axis = place.size(); axis-- > 0;)
    index /= std::exchange(place[axis], index % place[axis]);
  return fmt::format("[{}]{}{}", fmt::join(place, ","), column.name.empty() ? "" : ".",
                     column.name);
}

}  // namespace

Tolerance ParseTolerance(std::string_view text) {
  const auto refuse = [&] {
    FailUsage(
        "--tolerance takes a number of at least 0, as in 1e-6, rel:1e-5 or 1e-6,rel:1e-5, and not "
        "{}",
        Quoted(text));
  };
  constexpr std::string_view kRelative = "rel:";
  std::optional<double> absolute;
  std::optional<double> relative;
  for (const std::string_view item : SplitList(text)) {
    const bool is_relative = item.starts_with(kRelative);
    const Number number = ParseNumber(item.substr(is_relative ? kRelative.size() : 0), kDouble);
    const auto value = std::bit_cast<double>(number.bits);
    std::optional<double>& part = is_relative ? relative : absolute;
    if (!number || !std::isfinite(value) || value < 0 || part) refuse();
    part = value;
  }
  if (!absolute && !relative) refuse();
  return {absolute.value_or(0), relative.value_or(0)};
}

Array ParseExpected(const std::string& path, std::string bytes, const Array& buffer,
                    const WarningCallback& warn) {
  // A reference is often computed in doubles, where a float would have reached zero.
  Array model = buffer.EmptyCopy();
  model.type.may_round_to_zero = true;
  if (model.record) {
    for (Column& column : model.record->columns) column.type.may_round_to_zero = true;
  }
  Array expected = ParseDataFileAs(path, std::move(bytes), model, warn);
  if (IsPngFile(path) && !buffer.record && buffer.shape.size() == 3 && buffer.shape[2] > 1) {
    constexpr const char* kSavedChannels[] = {"ra", "rgb", "rgba"};
    expected = ArrangeChannels(
        expected, buffer.channels.empty() ? kSavedChannels[std::min<size_t>(buffer.shape[2], 4) - 2]
                                          : buffer.channels);
  }
  if (expected.size() != buffer.size()) {
    Fail(ErrorCode::kInvalidData, "{} has {} {}, and the buffer has {}", path, expected.size(),
         buffer.record ? "records" : "values", buffer.size());
  }
  if (!ShapesAgree(ShapeInFile(expected), buffer.shape)) {
    Fail(ErrorCode::kInvalidData, "{} has the shape [{}], and the buffer has [{}]", path,
         fmt::join(ShapeInFile(expected), ","), fmt::join(buffer.shape, ","));
  }
  return expected;
}

std::optional<std::string> DescribeDifferences(const Array& actual, const Array& expected,
                                               const Tolerance& tolerance) {
  if (actual.bytes == expected.bytes) return std::nullopt;
  const std::vector<Column> columns = actual.layout().columns;
  const Array& shaped = actual.shape.size() >= expected.shape.size() ? actual : expected;
  size_t count = 0;
  std::string lines;
  double worst = 0;
  double worst_relative = 0;
  std::pair<size_t, const Column*> worst_place;
  for (size_t i = 0, size = actual.size(); i < size; ++i) {
    for (const Column& column : columns) {
      const uint64_t got = actual.Get(i, column);
      const uint64_t wanted = expected.Get(i, column);
      const double distance = got == wanted ? 0 : Distance(got, wanted, column.type);
      if (distance == 0) continue;
      const double magnitude = std::fabs(ValueOf(wanted, column.type));
      const bool is_finite = distance != kInfinity;
      if (is_finite && distance <= tolerance.absolute + tolerance.relative * magnitude) continue;
      if (distance > worst) worst_place = {i, &column};
      worst = std::max(worst, distance);
      worst_relative = is_finite ? std::max(worst_relative, distance / magnitude) : kInfinity;
      if (++count > kDifferencesShown) continue;
      lines += fmt::format("\n  {} is ", PlaceOf(shaped, i, column));
      AppendNumber(lines, got, column.type);
      lines += ", expected ";
      AppendNumber(lines, wanted, column.type);
    }
  }
  if (count == 0) return std::nullopt;
  if (count > kDifferencesShown) lines += fmt::format("\n  and {} more", count - kDifferencesShown);
  return fmt::format(
      "{} of {} values{}\n  note: the largest difference is {:.3g}, at {}; the largest relative "
      "one "
      "is {:.3g}",
      count, actual.size() * columns.size(), lines, worst,
      PlaceOf(shaped, worst_place.first, *worst_place.second), worst_relative);
}

}  // namespace clprintf2vk
