#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include "translator/ir/builder.h"

// Float operations at any width. Half is computed in float and rounded after each operation, which
// gives the correctly rounded sum, product, quotient and root. Signs and classes are read from the
// bits, so they are exact where a device flushes subnormals.

namespace clprintf2vk::reader {

ir::Value ConvertFloat(ir::Builder& builder, ir::Value x, unsigned bits,
                       ir::Rounding rounding = ir::Rounding::kNearestEven);
/// A half becomes a float; the others stay as they are.
ir::Value Computable(ir::Builder& builder, ir::Value x);

/// Arithmetic or a comparison.
ir::Value FloatBinary(ir::Builder& builder, ir::Op op, ir::Value x, ir::Value y);
ir::Value FloatMath(ir::Builder& builder, GLSLstd450 function, ir::Values arguments);
/// A float or double constant.
ir::Value FloatConstant(ir::Builder& builder, unsigned bits, double value);
/// The sum of the components' products.
ir::Value Dot(ir::Builder& builder, const ir::Values& x, const ir::Values& y);

uint64_t InfinityBits(unsigned bits);
ir::Value Magnitude(ir::Builder& builder, ir::Value x);
ir::Value FlipSign(ir::Builder& builder, ir::Value x);
/// Whether `x` is the Magnitude or the FlipSign of a double.
bool IsSignChange(const ir::Inst* x);
ir::Value IsNan(ir::Builder& builder, ir::Value x);

}  // namespace clprintf2vk::reader
