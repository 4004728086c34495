#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/ir/image_access.h"

namespace clprintf2vk::images {

/// ImageFormat::bits of what the host passed for an image parameter.
inline ir::Value FormatOf(ir::Builder& builder, const Parameter& parameter) {
  return builder.function().Leaf(ir::Op::kSpecConstant, 32, parameter.spec_id);
}

/// What the host passed for the image parameter that a handle picks; see Parameter::Kind::kImage.
class Argument {
 public:
  Argument(ir::Builder& builder, const Kernel& kernel, ir::Value handle,
           std::vector<size_t> parameters)
      : b_(builder), kernel_(kernel), handle_(handle), parameters_(std::move(parameters)) {}
  /// The image of a resolved access.
  Argument(ir::Builder& builder, const Kernel& kernel, const ir::Inst* access)
      : Argument(builder, kernel, access->operands[0], ir::ImageParametersOf(access)) {}

  /// Those that it may be.
  const std::vector<size_t>& parameters() const { return parameters_; }
  /// Of the first. The parameters of one access have the same coordinates.
  const ImageType& type() const { return *kernel_.parameters[parameters_.front()].image; }

  ir::Value Is(size_t parameter) const {
    return parameters_.size() == 1 ? b_.Bool(true) : b_.Eq(handle_, ir::ImageHandle(parameter));
  }
  ir::Value Address() const {
    ir::Value low = Pick([&](const Parameter& parameter) { return Word(parameter, 0); });
    return b_.Concat(low, Pick([&](const Parameter& parameter) { return Word(parameter, 1); }));
  }
  ir::Value Extent(uint64_t coordinate) const {
    return Pick([&](const Parameter& parameter) {
      return coordinate < parameter.image->coordinates() ? Word(parameter, 2 + coordinate)
                                                         : b_.U32(1);
    });
  }
  ir::Value Format() const {
    return Pick([&](const Parameter& parameter) { return FormatOf(b_, parameter); });
  }

 private:
  ir::Value Word(const Parameter& parameter, uint64_t index) const {
    return b_.function().Leaf(ir::Op::kArgumentWord, 32, parameter.offset + 4 * index);
  }

  /// A handle that is undefined picks the first.
  ir::Value Pick(const std::function<ir::Value(const Parameter&)>& property) const {
    ir::Value picked = nullptr;
    for (const size_t parameter : parameters_) {
      ir::Value own = property(kernel_.parameters[parameter]);
      picked = picked == nullptr ? own : b_.Select(Is(parameter), own, picked);
    }
    return picked;
  }

  ir::Builder& b_;
  const Kernel& kernel_;
  ir::Value handle_;
  std::vector<size_t> parameters_;
};

inline bool HasImageAccess(const ir::Function& function) {
  return function.Contains(ir::Op::kImageRead) || function.Contains(ir::Op::kImageWrite);
}

}  // namespace clprintf2vk::images
