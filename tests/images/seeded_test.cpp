// Every format and every sampler, on random texels and coordinates, against reference.h.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "tests/images/reference.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using Addressing = Sampler::Addressing;
using Random = std::mt19937;
using Words = std::array<uint32_t, 4>;
using Floats = std::array<float, 4>;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

float Between(Random& random, float low, float high) {
  return low + (high - low) * static_cast<float>(random() >> 8) * 0x1p-24F;
}

template <typename T>
T OneOf(Random& random, std::initializer_list<T> choices) {
  return std::data(choices)[random() % choices.size()];
}

std::vector<ImageFormat> FormatsOf(ChannelType type) {
  std::vector<ImageFormat> formats;
  for (uint32_t order = 0; order <= static_cast<uint32_t>(ChannelOrder::kAbgr); ++order) {
    const ImageFormat format{static_cast<ChannelOrder>(order), type};
    if (format.is_valid()) formats.push_back(format);
  }
  return formats;
}

std::vector<ChannelType> AllTypes() {
  std::vector<ChannelType> types = {ChannelType::kUnorm1010102};
  for (uint32_t i = 0; i <= static_cast<uint32_t>(ChannelType::kFloat); ++i)
    types.push_back(static_cast<ChannelType>(i));
  return types;
}

bool IsSrgb(ImageFormat format) { return format.name().starts_with('s'); }

Argument ImageOf(Picture& picture) {
  const auto extent = [&](size_t axis) {
    return static_cast<uint32_t>(axis < picture.axes.size() ? picture.axes[axis] : 1);
  };
  return ImageArgument{{std::as_writable_bytes(std::span(picture.bytes))},
                       {picture.format, extent(0), extent(1), extent(2),
                        static_cast<uint32_t>(std::max<int64_t>(picture.layers, 1))}};
}

Picture Noise(Random& random, Picture picture) {
  picture.bytes.resize(picture.texel_count() * TexelSize(picture.format));
  for (uint8_t& byte : picture.bytes)
    byte = random() % 4 == 0 ? OneOf<uint8_t>(random, {0, 0x7F, 0x80, 0xFF}) : random();
  return picture;
}

Texel TexelOf(const Words& words, TexelKind kind) {
  Texel texel;
  std::ranges::transform(words, texel.begin(), [&](uint32_t word) -> double {
    if (kind == TexelKind::kFloat) return std::bit_cast<float>(word);
    return kind == TexelKind::kSigned ? static_cast<double>(static_cast<int32_t>(word)) : word;
  });
  return texel;
}

bool IsNear(const Texel& found, const Texel& expected, double relative, double absolute = 0) {
  return std::ranges::equal(found, expected, [&](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b)) ||
           std::fabs(a - b) <= relative * std::fabs(b) + absolute;
  });
}

/// OpenCL allows 1.5 ulp for a normalized channel, and far more than this for sRGB.
double ReadTolerance(ImageFormat format) {
  if (IsSrgb(format)) return 1e-5;
  return format.name().find("norm") != std::string::npos ? 0x1.8p-24 : 0;
}

/// Values in and out of range, and those that fall between two stored values.
uint32_t ValueToWrite(Random& random, TexelKind kind) {
  if (kind != TexelKind::kFloat) {
    const uint32_t edge = OneOf<uint32_t>(random, {0, 1 << 7, 1 << 8, 1 << 15, 1 << 16, 1U << 31});
    const uint32_t value = random() % 2 == 0 ? edge + random() % 3 - 1 : random() >> random() % 32;
    return random() % 2 == 0 ? value : -value;
  }
  const auto scale = OneOf<float>(random, {3, 31, 63, 127, 255, 1023, 32767, 65535});
  const float tie = (std::floor(Between(random, -scale, scale)) + 0.5F) / scale;
  const float half_tie =
      std::ldexp(static_cast<float>(random() % 4096), static_cast<int>(random() % 34) - 28);
  const auto special =
      OneOf<float>(random, {0, -0.0F, 1, -1, 0.5, kNan, kInfinity, -kInfinity, 65520, 1e-40F});
  return std::bit_cast<uint32_t>(
      OneOf(random, {tie, half_tie, special, Between(random, -1.2, 1.2),
                     std::bit_cast<float>(static_cast<uint32_t>(random()))}));
}

/// An sRGB value that is all but halfway may round either way, and a NaN may have any payload.
bool IsWritten(ImageFormat format, const Texel& value, std::span<const uint8_t> found) {
  std::vector<uint8_t> low(found.size());
  std::vector<uint8_t> high(found.size());
  const double slack = IsSrgb(format) ? 1e-5 : 0;
  const auto scaled = [&](double by) {
    return Texel{value[0] * by, value[1] * by, value[2] * by, value[3]};
  };
  Encode(format, scaled(1 - slack), low.data());
  Encode(format, scaled(1 + slack), high.data());
  if (format.type == ChannelType::kHalf || format.type == ChannelType::kFloat) {
    if (std::ranges::any_of(value, [](double x) { return std::isnan(x); }))
      return IsNear(Decode(format, found.data()), Decode(format, low.data()), 0);
  }
  for (size_t i = 0; i < found.size(); ++i) {
    if (found[i] != low[i] && found[i] != high[i]) return false;
  }
  return true;
}

constexpr std::string_view kCopyKernel = R"(
  kernel void k(read_only image2d_t in, global uint4* read, global uint4* given,
                write_only image2d_t out) {{
    const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    int i = get_global_id(0), width = get_image_width(in);
    int2 at = (int2)(i % width, i / width);
    read[i] = as_uint4(read_image{0}(in, border, at));
    if (at.y < get_image_height(out)) write_image{0}(out, at, as_{1}4(given[i]));
  }})";

Program CopyProgram(TexelKind kind) {
  const auto [suffix, type] = kind == TexelKind::kFloat    ? std::pair("f", "float")
                              : kind == TexelKind::kSigned ? std::pair("i", "int")
                                                           : std::pair("ui", "uint");
  return {OpenClModule(fmt::format(kCopyKernel, suffix, type)),
          {.target = SharedDevice().target()}};
}

class FormatTest : public testing::TestWithParam<ChannelType> {};
INSTANTIATE_TEST_SUITE_P(, FormatTest, testing::ValuesIn(AllTypes()),
                         [](const auto& type) { return std::string(NameOf(type.param)); });

TEST_P(FormatTest, EveryOrderIsReadAndWritten) {
  constexpr int64_t kWidth = 23;
  constexpr int64_t kHeight = 13;
  Random random(static_cast<uint32_t>(GetParam()));
  const std::vector<ImageFormat> formats = FormatsOf(GetParam());
  ASSERT_FALSE(formats.empty());
  const TexelKind kind = formats[0].texels();
  const Program program = CopyProgram(kind);
  for (const ImageFormat format : formats) {
    SCOPED_TRACE(format.name());
    Picture in = Noise(random, {format, {kWidth, kHeight}});
    Picture out = Noise(random, in);
    // The last row lies in the border.
    std::vector<Words> read(kWidth * (kHeight + 1));
    std::vector<Words> given(out.texel_count());
    for (Words& words : given)
      std::ranges::generate(words, [&] { return ValueToWrite(random, kind); });
    const Argument arguments[] = {ImageOf(in), ByPointer(read), ByPointer(given), ImageOf(out)};
    SharedDevice().Run(program, arguments, {.global = {read.size()}}, {});

    for (int64_t i = 0; i < std::ssize(read); ++i) {
      const Texel found = TexelOf(read[i], kind);
      const Texel expected = in.At({i % kWidth, i / kWidth}, 0);
      ASSERT_TRUE(IsNear(found, expected, ReadTolerance(format))) << fmt::format(
          "texel {} reads as {}, not {}", i, fmt::join(found, ","), fmt::join(expected, ","));
    }
    for (size_t i = 0; i < given.size(); ++i) {
      const auto found = std::span(out.bytes).subspan(i * TexelSize(format), TexelSize(format));
      const Texel value = TexelOf(given[i], kind);
      ASSERT_TRUE(IsWritten(format, value, found))
          << fmt::format("{} is written as {:02x}", fmt::join(value, ","), fmt::join(found, " "));
    }
  }
}

struct Geometry {
  const char* type;
  const char* coordinates;
  std::vector<int64_t> axes;
  int64_t layers = 0;
};

void PrintTo(const Geometry& geometry, std::ostream* out) { *out << geometry.type; }

std::vector<Sampler> AllSamplers() {
  std::vector<Sampler> samplers;
  for (const bool linear : {false, true}) {
    for (const auto addressing :
         {Addressing::kNone, Addressing::kClampToEdge, Addressing::kClamp}) {
      samplers.push_back({false, addressing, linear});
      samplers.push_back({true, addressing, linear});
    }
    samplers.push_back({true, Addressing::kRepeat, linear});
    samplers.push_back({true, Addressing::kMirroredRepeat, linear});
  }
  return samplers;
}

/// Mostly the edges and centres of texels, and the floats next to them.
float Coordinate(Random& random, const Sampler& sampler, int64_t extent) {
  const auto size = static_cast<float>(extent);
  const float unit = sampler.normalized ? 1 / size : 1;
  if (sampler.addressing == Addressing::kNone) return Between(random, 0, size - 0.001F) * unit;
  const float anywhere = Between(random, -2.5F * size, 3.5F * size);
  const float mark =
      std::round(2 * OneOf(random, {anywhere, Between(random, -1, size + 1)})) / 2 * unit;
  // A device may flush the subnormals around zero.
  const float beside = mark == 0 ? OneOf(random, {-1e-20F, 1e-20F})
                                 : std::nextafter(mark, OneOf(random, {-kInfinity, kInfinity}));
  const auto huge =
      OneOf<float>(random, {8388607.5, -8388607.5, 0x1p31, -0x1p31, 0x1p32, 1e30, -1e30});
  return OneOf(
      random, {anywhere * unit, Between(random, 0, size) * unit, mark, mark, beside, beside, huge});
}

class SamplerTest : public testing::TestWithParam<Geometry> {
 protected:
  Picture RandomPicture() {
    using enum ChannelType;
    const auto type = OneOf(random_, {kUnorm8, kSnorm16, kUnorm565, kHalf, kFloat, kFloat});
    const std::vector<ImageFormat> formats = FormatsOf(type);
    Picture picture =
        Noise(random_, {formats[random_() % formats.size()], GetParam().axes, GetParam().layers});
    for (size_t at = 0; at < picture.bytes.size(); at += TexelSize(picture.format)) {
      Texel texel;
      std::ranges::generate(texel, [&] { return Between(random_, -1, 1); });
      Encode(picture.format, texel, &picture.bytes[at]);
    }
    return picture;
  }

  std::vector<Words> Sample(Picture& picture, const Sampler& sampler, std::vector<Floats>& places) {
    std::vector<Words> found(places.size());
    const Argument arguments[] = {ImageOf(picture), sampler, ByPointer(places), ByPointer(found)};
    SharedDevice().Run(program_, arguments, {.global = {places.size()}}, {});
    return found;
  }

  Random random_{static_cast<uint32_t>(GetParam().axes[0])};

 private:
  static constexpr std::string_view kKernel = R"(
    kernel void k(read_only {}_t image, sampler_t sampler, global float4* at, global float4* out) {{
      out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].{});
    }})";
  Program program_{OpenClModule(fmt::format(kKernel, GetParam().type, GetParam().coordinates)),
                   {.check_bounds = true, .target = SharedDevice().target()}};
};
INSTANTIATE_TEST_SUITE_P(, SamplerTest,
                         testing::Values(Geometry{"image1d", "x", {7}},
                                         Geometry{"image1d_array", "xy", {1}, 3},
                                         Geometry{"image2d", "xy", {5, 4}},
                                         Geometry{"image2d_array", "xyzw", {4, 3}, 5},
                                         Geometry{"image3d", "xyzw", {3, 2, 6}}),
                         [](const auto& geometry) { return std::string(geometry.param.type); });

TEST_P(SamplerTest, EveryModeFollowsTheFormulas) {
  const std::vector<int64_t>& axes = GetParam().axes;
  for (const Sampler& sampler : AllSamplers()) {
    Picture picture = RandomPicture();
    SCOPED_TRACE(fmt::format("sampler {:#x}, {}", sampler.bits(), picture.format.name()));
    std::vector<Floats> places(512);
    for (Floats& place : places) {
      for (size_t axis = 0; axis < axes.size(); ++axis)
        place[axis] = Coordinate(random_, sampler, axes[axis]);
      place[axes.size()] = Coordinate(random_, {.addressing = Addressing::kClamp}, 3);
    }
    // OpenCL does not say what the first few read, but it must be something in the picture.
    const size_t undefined = sampler.addressing == Addressing::kNone ? 0 : 32;
    for (Floats& place : std::span(places).first(undefined))
      place[random_() % (axes.size() + 1)] = OneOf(random_, {kNan, kInfinity, -kInfinity});

    const std::vector<Words> words = Sample(picture, sampler, places);
    for (size_t i = 0; i < places.size(); ++i) {
      const Texel found = TexelOf(words[i], TexelKind::kFloat);
      const Texel expected = i < undefined ? Texel{} : picture.Sample(sampler, places[i]);
      const double rounding = sampler.linear ? (IsSrgb(picture.format) ? 1e-5 : 5e-7) : 0;
      ASSERT_TRUE(
          IsNear(found, expected, ReadTolerance(picture.format), i < undefined ? 1.001 : rounding))
          << fmt::format("at {}: {}, not {}", fmt::join(places[i], ","), fmt::join(found, ","),
                         fmt::join(expected, ","));
    }
  }
}

}  // namespace
}  // namespace clprintf2vk::test
