#pragma once

#include <vector>

#include "clprintf2vk/image.h"
#include "translator/ir/module.h"

// In the IR an image is the ImageHandle of a kernel's parameter, and a sampler is its
// Sampler::bits.

namespace clprintf2vk::ir {

inline constexpr unsigned kHandleBits = 64;

/// Zero is left for a value that is undefined.
constexpr uint64_t ImageHandle(size_t parameter) { return parameter + 1; }

/// What a kImageRead or a kImageWrite does. It packs into Inst::immediate.
struct ImageAccess {
  // The places of the operands after the image, which all have 32 bits.
  static constexpr size_t kSampler = 1;
  static constexpr size_t kCoordinates = 2;  ///< Three, with zeros for those that are not used.
  static constexpr size_t kTexel = 5;        ///< Four, for a write.

  TexelKind texels = TexelKind::kFloat;
  bool has_sampler = false;
  bool has_float_coordinates = false;
  /// Not zero for cl_intel_subgroups' access to this many raw bytes, as channel 0. Its first
  /// coordinate counts bytes. Outside the image it reads the edge and writes nothing.
  uint32_t block_bytes = 0;

  uint64_t Pack() const {
    return uint64_t{block_bytes} << 8 | static_cast<uint64_t>(texels) << 2 | (has_sampler ? 2 : 0) |
           (has_float_coordinates ? 1 : 0);
  }
  static ImageAccess Of(const Inst* inst) {
    return {static_cast<TexelKind>(inst->immediate >> 2 & 63), (inst->immediate & 2) != 0,
            (inst->immediate & 1) != 0, static_cast<uint32_t>(inst->immediate >> 8)};
  }
};

constexpr bool IsImageAccess(Op op) { return op == Op::kImageRead || op == Op::kImageWrite; }

/// The channels that an access writes.
inline std::span<const Value> TexelOf(const Inst* access) {
  return access->operands.subspan(ImageAccess::kTexel, access->op == Op::kImageWrite ? 4 : 0);
}

/// The parameters that an access's image may be. ResolveImages appends their handles to it.
inline std::vector<size_t> ImageParametersOf(const Inst* access) {
  std::vector<size_t> parameters;
  for (Value handle : access->operands.subspan(ImageAccess::kTexel + TexelOf(access).size()))
    parameters.push_back(handle->immediate - 1);
  return parameters;
}
/// The only one, where ResolveImages has split every access.
inline size_t ImageParameterOf(const Inst* access) { return ImageParametersOf(access).front(); }

/// The `immediate` of a kImageQuery. Those before it ask for the extent along that coordinate.
inline constexpr uint64_t kQueryFormat = 3;

}  // namespace clprintf2vk::ir
