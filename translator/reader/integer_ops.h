#pragma once

#include "translator/ir/builder.h"

// Integer operations at any width, from the few that Vulkan has.

namespace clprintf2vk::reader {

ir::Value MultiplyHigh(ir::Builder& builder, bool is_signed, ir::Value x, ir::Value y);
ir::Value AddSaturating(ir::Builder& builder, bool is_signed, ir::Value x, ir::Value y);
/// The counts are 32 bits wide.
ir::Value CountOnes(ir::Builder& builder, ir::Value x);
ir::Value CountLeadingZeros(ir::Builder& builder, ir::Value x);
ir::Value CountTrailingZeros(ir::Builder& builder, ir::Value x);
ir::Value ReverseBits(ir::Builder& builder, ir::Value x);
ir::Value Absolute(ir::Builder& builder, ir::Value x);
/// The most negative value if `is_negative`, and otherwise the most positive.
ir::Value SignedLimit(ir::Builder& builder, ir::Value is_negative, unsigned bits);

}  // namespace clprintf2vk::reader
