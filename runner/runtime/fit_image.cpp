#include "runner/runtime/fit_image.h"

#include "clprintf2vk/fail.h"

namespace clprintf2vk::runtime {
namespace {

/// A kernel computes a texel's offset in 32 bits, and twice an extent must fit in an int.
constexpr uint64_t kMaxImageBytes = uint64_t{1} << 32;
constexpr uint32_t kMaxExtent = (1 << 30) - 1;

const char* Describe(TexelKind texels) {
  switch (texels) {
    case TexelKind::kFloat: return "floats";
    case TexelKind::kSigned: return "signed integers";
    case TexelKind::kUnsigned: return "unsigned integers";
    default: return "integers";
  }
}

void CheckFormat(const std::string& argument, const ImageType& type, ImageFormat format) {
  const auto refuse = [&](std::string_view cause) {
    Fail(ErrorCode::kInvalidArgument, "{} has the format '{}', {}", argument, format.name(), cause);
  };
  if (!format.is_valid()) refuse("whose channel order and type do not go together");
  if (type.format && format != *type.format) {
    refuse(fmt::format("and its parameter is declared as '{}'", type.format->name()));
  }
  if (!format.Suits(type.texels)) {
    refuse(fmt::format("which holds {}, and the kernel takes {}", Describe(format.texels()),
                       Describe(type.texels)));
  }
  if (type.is_depth && format.order != ChannelOrder::kDepth) {
    refuse("and its parameter takes a depth image");
  }
}

}  // namespace

void CheckImage(const std::string& argument, const ImageType& type, const ImageShape& shape,
                uint64_t size) {
  CheckFormat(argument, type, shape.format);
  const auto require_one = [&](bool is_used, uint32_t extent, const char* what) {
    if (is_used || extent == 1) return;
    Fail(ErrorCode::kInvalidArgument, "{} has a {} of {}, and its parameter takes only 1", argument,
         what, extent);
  };
  require_one(type.axes() > 1, shape.height, "height");
  require_one(type.axes() > 2, shape.depth, "depth");
  require_one(type.is_arrayed, shape.layers, "layer count");

  uint64_t bytes = shape.format.texel_bytes();
  for (const uint32_t extent : type.Extents(shape)) {
    if (extent == 0) Fail(ErrorCode::kInvalidArgument, "{} is an image with no texels", argument);
    bytes *= extent;
    if (extent > kMaxExtent || bytes > kMaxImageBytes) {
      Fail(ErrorCode::kLimitExceeded,
           "{} is beyond the limits for an image, of {} bytes and {} texels a side", argument,
           kMaxImageBytes, kMaxExtent);
    }
  }
  if (bytes > size) {
    Fail(ErrorCode::kInvalidArgument, "{} is an image of {} bytes, and its buffer has {}", argument,
         bytes, size);
  }
}

}  // namespace clprintf2vk::runtime
