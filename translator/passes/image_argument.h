#pragma once

#include "translator/ir/builder.h"

namespace clprintf2vk::images {

/// What the host passed for an image parameter; see Parameter::Kind::kImage.
class Argument {
 public:
  Argument(ir::Builder& builder, const Parameter& parameter) : b_(builder), parameter_(parameter) {}

  const ImageType& type() const { return *parameter_.image; }

  ir::Value Address() const { return b_.Concat(Word(0), Word(1)); }
  ir::Value Extent(uint64_t coordinate) const {
    return coordinate < type().coordinates() ? Word(2 + coordinate) : b_.U32(1);
  }
  /// Its ImageFormat::bits.
  ir::Value Format() const {
    return b_.function().Leaf(ir::Op::kSpecConstant, 32, parameter_.spec_id);
  }

 private:
  ir::Value Word(uint64_t index) const {
    return b_.function().Leaf(ir::Op::kArgumentWord, 32, parameter_.offset + 4 * index);
  }

  ir::Builder& b_;
  const Parameter& parameter_;
};

inline bool HasImageAccess(const ir::Function& function) {
  return function.Contains(ir::Op::kImageRead) || function.Contains(ir::Op::kImageWrite);
}

}  // namespace clprintf2vk::images
