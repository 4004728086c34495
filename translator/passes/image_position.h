#pragma once

#include <array>

#include "translator/ir/image_access.h"
#include "translator/passes/image_argument.h"

namespace clprintf2vk::images {

/// The texels that a kImageRead or kImageWrite reaches, by OpenCL's formulas for addressing and
/// filtering. Whatever the coordinates are, a tap lies inside the image.
class Position {
 public:
  /// One texel along one coordinate.
  struct Tap {
    ir::Value index = nullptr;
    ir::Value is_border = nullptr;  ///< The border's colour stands for it.
    ir::Value weight = nullptr;     ///< A float, under a linear filter.
  };

  Position(ir::Builder& builder, const Argument& image, const ir::Inst* access);

  /// Whether OpenCL says what this sampler does with such coordinates and texels.
  ir::Value IsSamplerDefined() const;
  /// Whether the position is inside the image, or else an addressing mode says what is there.
  ir::Value IsAddressed() const;
  /// The texel that the position is in, before any addressing mode moves it.
  ir::Value Index(uint32_t coordinate) const;

  ir::Value IsLinear() const;
  Tap Nearest(uint32_t coordinate) const;
  std::array<Tap, 2> Neighbours(uint32_t axis) const;

 private:
  ir::Value Has(uint32_t sampler_bit) const;
  ir::Value Has(Sampler::Addressing addressing) const;
  ir::Value Given(uint32_t coordinate) const;
  ir::Value InTexels(uint32_t axis) const;
  Tap Address(uint32_t coordinate, ir::Value index) const;

  ir::Builder& b_;
  const Argument& image_;
  const ir::Inst* inst_;
  ir::ImageAccess access_;
};

}  // namespace clprintf2vk::images
