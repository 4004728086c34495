#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace clprintf2vk {

/// The channels of a texel as they lie in memory, with SPIR-V's numbers. An x is ignored.
enum class ChannelOrder : uint32_t {
  kR,
  kA,
  kRg,
  kRa,
  kRgb,
  kRgba,
  kBgra,
  kArgb,
  kIntensity,
  kLuminance,
  kRx,
  kRgx,
  kRgbx,
  kDepth,
  kSrgb = 15,
  kSrgbx,
  kSrgba,
  kSbgra,
  kAbgr,
};

/// How a channel is stored, with SPIR-V's numbers.
enum class ChannelType : uint32_t {
  kSnorm8,
  kSnorm16,
  kUnorm8,
  kUnorm16,
  // These three hold a whole kRgb or kRgbx texel, with blue in the lowest bits.
  kUnorm565,
  kUnorm555,
  kUnorm101010,
  kSigned8,
  kSigned16,
  kSigned32,
  kUnsigned8,
  kUnsigned16,
  kUnsigned32,
  kHalf,
  kFloat,
  kUnorm1010102 = 16,  ///< A whole kRgba texel, with alpha in the lowest two bits.
};

/// What code reads from an image or writes to it.
enum class TexelKind {
  kAny,  ///< Nothing, or more than one of the following.
  kFloat,
  kSigned,
  kUnsigned,
  kInteger,  ///< Of either sign: a module need not tell.
};

struct ImageFormat {
  ChannelOrder order = ChannelOrder::kRgba;
  ChannelType type = ChannelType::kUnorm8;

  /// Whether the order and the type go together. The members below need that.
  bool is_valid() const;
  /// How many numbers a texel has in memory, and the size of each. A packed texel is one number.
  uint32_t elements() const;
  uint32_t element_bytes() const;
  uint32_t texel_bytes() const { return elements() * element_bytes(); }
  /// kFloat, kSigned or kUnsigned.
  TexelKind texels() const;
  /// Whether code that takes `wanted` texels can use this format.
  bool Suits(TexelKind wanted) const;
  /// Such as "rgba unorm8".
  std::string name() const;

  /// The value of a kernel's specialization constant for an image of this format.
  constexpr uint32_t bits() const {
    return static_cast<uint32_t>(order) | static_cast<uint32_t>(type) << kTypeShift;
  }
  static constexpr uint32_t kTypeShift = 8;

  bool operator==(const ImageFormat&) const = default;
};

/// Such as "bgra" and "unorm8". Empty for a number that is no enumerator.
std::string_view NameOf(ChannelOrder order);
std::string_view NameOf(ChannelType type);

/// An image's texels lie without gaps: x fastest, then y, z and the layer.
struct ImageShape {
  ImageFormat format{};
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t depth = 1;
  uint32_t layers = 1;

  bool operator==(const ImageShape&) const = default;
};

/// The image that a parameter takes.
struct ImageType {
  enum class Dimensions { k1D, k2D, k3D, kBuffer };
  enum class Access { kRead, kWrite, kReadWrite };

  Dimensions dimensions = Dimensions::k2D;
  bool is_arrayed = false;
  bool is_depth = false;
  Access access = Access::kRead;
  TexelKind texels = TexelKind::kAny;
  std::optional<ImageFormat> format{};  ///< Where a shader declares one.

  /// How many coordinates give a position within a layer.
  uint32_t axes() const {
    return dimensions == Dimensions::k3D ? 3 : dimensions == Dimensions::k2D ? 2 : 1;
  }
  /// The axes, and then the layer if there is one.
  uint32_t coordinates() const { return axes() + (is_arrayed ? 1 : 0); }
  /// The extent of `shape` along each coordinate, and 1 after the last.
  std::array<uint32_t, 3> Extents(const ImageShape& shape) const;
};

struct Sampler {
  /// With SPIR-V's numbers. Under kNone a kernel must not read outside the image.
  enum class Addressing : uint32_t { kNone, kClampToEdge, kClamp, kRepeat, kMirroredRepeat };

  bool normalized = false;  ///< Coordinates run from 0 to 1, and not in texels.
  Addressing addressing = Addressing::kNone;
  bool linear = false;  ///< Blend the texels around a position, and do not take the nearest.

  /// The value of a kernel's specialization constant for this sampler.
  constexpr uint32_t bits() const {
    return (normalized ? kNormalizedBit : 0) |
           static_cast<uint32_t>(addressing) << kAddressingShift | (linear ? kLinearBit : 0);
  }
  static constexpr uint32_t kNormalizedBit = 1;
  static constexpr uint32_t kAddressingShift = 1;
  static constexpr uint32_t kLinearBit = 1 << 4;

  bool operator==(const Sampler&) const = default;
};

}  // namespace clprintf2vk
