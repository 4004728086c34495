// OpenCL.std's maths, common and geometric instructions. Most are calls into the device library.

#include <algorithm>
#include <numbers>

#include "clprintf2vk/fail.h"
#include "translator/ir/half.h"
#include "translator/reader/device_arithmetic.h"
#include "translator/reader/device_library.h"
#include "translator/reader/float_ops.h"
#include "translator/reader/instructions.h"
#include "translator/reader/opencl_std.h"

namespace clprintf2vk::reader {
namespace {

using ir::Builder;
using ir::Op;
using Kind = Type::Kind;

struct DeviceFunction {
  std::string_view name;
  GLSLstd450 function;
  size_t operand_count = 1;
};

/// Exact on every device, or free to be as accurate as the device likes.
constexpr DeviceFunction kDeviceFunctions[] = {
    {"ceil", GLSLstd450Ceil},
    {"floor", GLSLstd450Floor},
    {"trunc", GLSLstd450Trunc},
    {"rint", GLSLstd450RoundEven},
    {"mad", GLSLstd450Fma, 3},
    {"native_sqrt", GLSLstd450Sqrt},
    {"native_rsqrt", GLSLstd450InverseSqrt},
    {"native_cos", GLSLstd450Cos},
    {"native_sin", GLSLstd450Sin},
    {"native_tan", GLSLstd450Tan},
    {"native_exp", GLSLstd450Exp},
    {"native_exp2", GLSLstd450Exp2},
    {"native_log", GLSLstd450Log},
    {"native_log2", GLSLstd450Log2},
    {"native_powr", GLSLstd450Pow, 2},
};

Values PadToFour(Builder& b, Values vector) {
  if (vector.size() > 4)
    Fail(ErrorCode::kUnsupported, "a geometric function of {} components is not supported",
         vector.size());
  vector.resize(4, b.Like(vector[0], 0));
  return vector;
}

Values Cross(Builder& b, const Values& x, const Values& y) {
  if (x.size() < 3)
    Fail(ErrorCode::kInvalidModule, "ill-typed module: cross needs three or four components");
  return PerComponent(x.size(), [&](uint32_t i) {
    if (i >= 3) return b.Like(x[0], 0);
    const auto product = [&](uint32_t j, uint32_t k) {
      return FloatBinary(b, Op::kFMul, Computable(b, x[j % 3]), Computable(b, y[k % 3]));
    };
    Value first = product(i + 1, i + 2);
    return ConvertFloat(b, b.Binary(Op::kFSub, first, product(i + 2, i + 1)), x[0]->bits);
  });
}

std::optional<Values> ReadGeometric(ValueReader& reader, const StdCall& call) {
  const bool is_fast = call.name.starts_with("fast_");
  const std::string_view name = call.name.substr(is_fast ? 5 : 0);
  if (name != "cross" && name != "length" && name != "distance" && name != "normalize") {
    return std::nullopt;
  }
  Builder& b = reader.builder();
  const Shape shape = reader.ShapeOf(reader.TypeOf(call[0]), Kind::kFloat);
  Values x = reader.Get(call[0], shape);
  if (name == "cross") return Cross(b, x, reader.Get(call[1], shape));
  for (size_t i = 0; i < x.size(); ++i) {
    x[i] = Computable(b, x[i]);
    if (name == "distance")
      x[i] = FloatBinary(b, Op::kFSub, x[i], Computable(b, reader.Get(call[1], shape)[i]));
  }
  const unsigned bits = x[0]->bits;
  if (name != "normalize") {
    Value length = is_fast ? FloatMath(b, GLSLstd450Sqrt, {Dot(b, x, x)})
                           : CallMaths(reader, "length", bits, PadToFour(b, x));
    return Values{ConvertFloat(b, length, shape.bits)};
  }
  return PerComponent(x.size(), [&](uint32_t i) {
    if (!is_fast) {
      Values arguments = PadToFour(b, x);
      arguments.insert(arguments.begin(), x[i]);
      return ConvertFloat(b, CallMaths(reader, name, bits, arguments), shape.bits);
    }
    Value square = Dot(b, x, x);
    Value scaled = b.Binary(Op::kFMul, x[i], FloatMath(b, GLSLstd450InverseSqrt, {square}));
    return ConvertFloat(b, b.Select(b.Eq(square, 0), x[i], scaled), shape.bits);
  });
}

/// What the device does in an instruction or two, or null.
Value Inline(Builder& b, std::string_view name, const Values& in) {
  Value x = in[0];
  if ((name == "fma" || name == "mad") && x->bits == 16 && in.size() == 3 &&
      ir::HasExactHalfFma(b.module().target))
    return ir::EmitHalf(b, ir::HalfOperation::kFma, {x, in[1], in[2]});
  const DeviceFunction* direct = std::ranges::find(kDeviceFunctions, name, &DeviceFunction::name);
  if (direct != std::end(kDeviceFunctions) && in.size() == direct->operand_count) {
    return FloatMath(b, direct->function, in);
  }
  if (name == "fabs") return Magnitude(b, x);
  if (name == "copysign" && in.size() == 2) {
    return b.Or(Magnitude(b, x), b.And(in[1], ir::SignBit(x->bits)));
  }
  if (name == "native_divide" && x->bits == 32 && in.size() == 2)
    return b.Binary(Op::kFDiv, x, in[1]);
  if (name.ends_with("divide") && in.size() == 2) return FloatBinary(b, Op::kFDiv, x, in[1]);

  const unsigned bits = std::max<unsigned>(x->bits, 32);
  const auto constant = [&](double value) { return FloatConstant(b, bits, value); };
  constexpr double kLog2Of10 = std::numbers::ln10 / std::numbers::ln2;
  Value result = nullptr;
  if (name.ends_with("recip")) {
    result = b.Binary(Op::kFDiv, constant(1), Computable(b, x));
  } else if (name == "native_exp10") {
    result =
        FloatMath(b, GLSLstd450Exp2, {b.Binary(Op::kFMul, Computable(b, x), constant(kLog2Of10))});
  } else if (name == "native_log10") {
    result = b.Binary(Op::kFMul, FloatMath(b, GLSLstd450Log2, {Computable(b, x)}),
                      constant(1 / kLog2Of10));
  }
  return result != nullptr ? ConvertFloat(b, result, x->bits) : nullptr;
}

/// The instruction that serves for `name` at this width: Vulkan's own transcendentals are no good
/// for half_ ones, and do not take doubles.
std::string_view ServedBy(std::string_view name, unsigned bits) {
  if (name.starts_with("half_")) return name.substr(5);
  return name.starts_with("native_") && bits == 64 ? name.substr(7) : name;
}

}  // namespace

Value CallMaths(ValueReader& reader, std::string_view name, unsigned bits, Values arguments,
                std::optional<size_t> float_count, unsigned integer_result_bits) {
  Builder& b = reader.builder();
  DeviceLibrary& library = reader.module().library();
  const unsigned width =
      bits == 16 && library.Find(fmt::format("{}_f16", name)) == nullptr ? 32 : bits;
  for (size_t i = 0; i < float_count.value_or(arguments.size()); ++i) {
    arguments[i] = ConvertFloat(b, arguments[i], width);
  }
  Value result =
      library.Call(b, fmt::format("{}_f{}", name, width),
                   integer_result_bits != 0 ? integer_result_bits : width, std::move(arguments));
  return integer_result_bits != 0 ? result : ConvertFloat(b, result, bits);
}

Values ReadStdFloat(ValueReader& reader, const StdCall& call) {
  if (std::optional<Values> result = ReadGeometric(reader, call)) return std::move(*result);
  Builder& b = reader.builder();
  const bool gives_integer = call.name == "ilogb";
  const Shape shape =
      reader.ShapeOf(gives_integer ? reader.TypeOf(call[0]) : call.result, Kind::kFloat);
  const std::string_view name = ServedBy(call.name, shape.bits);

  // The operands are floats, then perhaps an integer, or else a pointer for a second result.
  const bool stores_integer = name == "frexp" || name == "lgamma_r" || name == "remquo";
  const bool stores = stores_integer || name == "fract" || name == "modf" || name == "sincos";
  const bool takes_integer = name == "ldexp" || name == "pown" || name == "rootn" || name == "nan";
  if (call.operands.size() < (stores ? 2U : 1U))
    Fail(ErrorCode::kInvalidModule, "malformed module: {} has too few operands", name);
  const size_t count = call.operands.size() - (stores ? 1 : 0);
  const size_t float_count = count - (takes_integer ? 1 : 0);

  return PerComponent(shape.count, [&](uint32_t i) {
    const Values in = PerComponent(count, [&](uint32_t k) {
      // OpenCL C lets a scalar stand for a vector in several of these.
      const Shape wanted = k < float_count ? shape : shape.With(Kind::kInt);
      const bool is_scalar = reader.TypeOf(call[k]).component_count() == 1;
      return is_scalar ? reader.Get(call[k], wanted.Times(1))[0] : reader.Get(call[k], wanted)[i];
    });
    if (Value direct = Inline(b, name, in)) return direct;
    if (stores) {
      const unsigned bytes = stores_integer ? 4 : shape.bits / 8;
      Value second = CallMaths(reader, fmt::format("{}_out", name), shape.bits, in, float_count,
                               stores_integer ? 32 : 0);
      b.Store(b.PtrAdd(reader.Pointer(call[count]), i * bytes), second,
              {reader.TypeOf(call[count]).space(), bytes});
    }
    Value result = CallMaths(reader, name, shape.bits, in, float_count, gives_integer ? 32 : 0);
    if (name != "fma" || shape.bits == 16) return result;
    Value own_is_right = DeviceFusesFma(b);
    if (shape.bits == 64) own_is_right = b.And(own_is_right, DeviceKeepsSubnormals(b));
    return b.Select(own_is_right, FloatMath(b, GLSLstd450Fma, in), result);
  });
}

}  // namespace clprintf2vk::reader
