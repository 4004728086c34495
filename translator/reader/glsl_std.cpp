#include "clprintf2vk/fail.h"
#include "translator/reader/float_ops.h"
#include "translator/reader/instructions.h"
#include "translator/reader/opencl_std.h"

namespace clprintf2vk::reader {
namespace {

using ir::Builder;

/// How many floats an instruction takes if it passes to the device unchanged, or else 0.
size_t DirectOperandCount(GLSLstd450 function) {
  switch (function) {
    case GLSLstd450RoundEven:
    case GLSLstd450Trunc:
    case GLSLstd450Floor:
    case GLSLstd450Ceil:
    case GLSLstd450Sqrt:
    case GLSLstd450InverseSqrt:
    case GLSLstd450Sin:
    case GLSLstd450Cos:
    case GLSLstd450Tan:
    case GLSLstd450Exp:
    case GLSLstd450Log:
    case GLSLstd450Exp2:
    case GLSLstd450Log2: return 1;
    case GLSLstd450Pow:
    case GLSLstd450FMin:
    case GLSLstd450FMax: return 2;
    case GLSLstd450FClamp:
    case GLSLstd450Fma: return 3;
    default: return 0;
  }
}

const char* OpenclEquivalent(GLSLstd450 function) {
  switch (function) {
    case GLSLstd450FAbs: return "fabs";
    case GLSLstd450SAbs: return "s_abs";
    case GLSLstd450SMin: return "s_min";
    case GLSLstd450UMin: return "u_min";
    case GLSLstd450SMax: return "s_max";
    case GLSLstd450UMax: return "u_max";
    case GLSLstd450SClamp: return "s_clamp";
    case GLSLstd450UClamp: return "u_clamp";
    default: return nullptr;
  }
}

}  // namespace

Values ReadGlslStd(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  if (inst[4] >= GLSLstd450Count)
    Fail(ErrorCode::kInvalidModule, "GLSL.std.450 has no instruction {}", inst[4]);
  const auto function = static_cast<GLSLstd450>(inst[4]);
  if (const char* name = OpenclEquivalent(function)) {
    return ReadAsOpenclStd(reader, inst[1], name, inst.From(5));
  }
  if (const size_t count = DirectOperandCount(function)) {
    const Shape shape = reader.ResultShape(inst, Type::Kind::kFloat);
    if (shape.bits == 64 && function >= GLSLstd450Sin && function <= GLSLstd450Log2) {
      Fail(ErrorCode::kInvalidModule,
           "ill-typed module: GLSL.std.450 instruction {} takes no doubles", inst[4]);
    }
    return PerComponent(shape.count, [&](uint32_t i) {
      return FloatMath(b, function, PerComponent(count, [&](uint32_t k) {
                         return reader.Get(inst[5 + k], shape)[i];
                       }));
    });
  }
  switch (function) {
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
      return reader.Read(spv::Op::OpBitcast, {inst[1], inst[2], inst[5]});
    case GLSLstd450FindILsb:
    case GLSLstd450FindSMsb:
    case GLSLstd450FindUMsb: {
      const Values& in = reader.Get(
          inst[5], reader.ResultShape(inst, Type::Kind::kInt).With(Type::Kind::kInt, 32));
      return PerComponent(in.size(), [&](uint32_t i) {
        Value x = in[i];
        if (function == GLSLstd450FindILsb) x = b.And(x, b.Negate(x));
        if (function == GLSLstd450FindSMsb) x = b.Xor(x, b.AShr(x, 31));
        return b.Emit(ir::Op::kFindMsb, 32, {x});
      });
    }
    default:
      Fail(ErrorCode::kUnsupported, "GLSL.std.450 instruction {} is not supported in a kernel",
           inst[4]);
  }
}

}  // namespace clprintf2vk::reader
