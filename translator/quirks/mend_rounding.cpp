#include "translator/quirks/mend_rounding.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "translator/spirv/code.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spv::Op;

constexpr Op kConversions[] = {Op::OpConvertFToU, Op::OpConvertFToS, Op::OpConvertSToF,
                               Op::OpConvertUToF, Op::OpFConvert};

struct FloatShape {
  Id scalar = 0;
  uint32_t bits = 0;
  uint32_t components = 1;
};

/// The float and double types, and the vectors of them.
std::unordered_map<Id, FloatShape> FloatShapes(const spirv::Editor& module) {
  std::unordered_map<Id, FloatShape> shapes;
  for (const Instruction& type : spirv::SplitInstructions(module[Section::kGlobals])) {
    if (type.op() == Op::OpTypeFloat && type[2] >= 32) shapes[type[1]] = {type[1], type[2]};
    if (type.op() == Op::OpTypeVector && shapes.contains(type[2])) {
      shapes[type[1]] = {type[2], shapes.at(type[2]).bits, type[3]};
    }
  }
  return shapes;
}

bool IsAffected(uint32_t function, uint32_t bits) {
  if (function == GLSLstd450Floor || function == GLSLstd450Ceil) return bits == 32;
  return function == GLSLstd450Round || function == GLSLstd450RoundEven ||
         function == GLSLstd450Trunc;
}

/// A shader may ask for this, and then a sum does not find the nearest whole number.
bool MayRoundTowardZero(const spirv::Editor& module) {
  return std::ranges::any_of(
      spirv::SplitInstructions(module[Section::kCapabilities]), [](const Instruction& capability) {
        return capability[1] == spirv::Word(spv::Capability::RoundingModeRTZ);
      });
}

/// Marks each conversion as precise, so that the driver does not merge it with another.
void KeepConversions(spirv::Editor& module) {
  std::unordered_set<Id> precise;
  for (const Instruction& inst : spirv::SplitInstructions(module[Section::kDecorations])) {
    if (inst.op() == Op::OpDecorate && inst[2] == spirv::Word(spv::Decoration::NoContraction)) {
      precise.insert(inst[1]);
    }
  }
  for (const Instruction& inst : spirv::SplitInstructions(module[Section::kFunctions])) {
    if (std::ranges::count(kConversions, inst.op()) != 0 && !precise.contains(inst[2])) {
      module.Decorate(inst[2], spv::Decoration::NoContraction);
    }
  }
}

/// Rounds scalars of one type. It uses 32-bit integers only, as a shader may lack Int64.
class Rounder {
 public:
  Rounder(spirv::Code& code, Id glsl, FloatShape shape)
      : code_(code), glsl_(glsl), type_(shape.scalar), bits_(shape.bits) {}

  Id Round(uint32_t function, Id x) {
    Id whole = 0;
    if (function == GLSLstd450Floor || function == GLSLstd450Ceil) {
      whole = Glsl(function, x);
    } else {
      const Id magnitude = Glsl(GLSLstd450FAbs, x);
      whole = function == GLSLstd450Trunc ? Glsl(GLSLstd450Floor, magnitude) : Nearest(magnitude);
    }
    return WithSignOf(x, whole);
  }

 private:
  Id Glsl(uint32_t function, Id x) {
    return code_.Value(Op::OpExtInst, type_, {glsl_, function, x});
  }

  Id Precise(Op op, Id x, Id y) {
    const Id result = code_.Value(op, type_, {x, y});
    code_.module().Decorate(result, spv::Decoration::NoContraction);
    return result;
  }

  /// From this power of two up every number is whole, so adding it rounds a smaller one.
  Id Nearest(Id magnitude) {
    const Id first_whole = code_.module().Constant(
        type_, bits_,
        bits_ == 64 ? std::bit_cast<uint64_t>(0x1p52) : std::bit_cast<uint32_t>(0x1p23F));
    const Id rounded =
        Precise(Op::OpFSub, Precise(Op::OpFAdd, magnitude, first_whole), first_whole);
    const Id may_have_fraction = code_.Bool(Op::OpFOrdLessThan, {magnitude, first_whole});
    return code_.Value(Op::OpSelect, type_, {may_have_fraction, rounded, magnitude});
  }

  /// `whole` is not negative unless `x` is.
  Id WithSignOf(Id x, Id whole) {
    const Id words_type = bits_ == 64 ? code_.VectorType(2) : code_.Type(32);
    const Id sign_bit = code_.Constant(1U << 31);
    const Id mask = bits_ == 64 ? code_.Value(Op::OpCompositeConstruct, words_type,
                                              {code_.Constant(0), sign_bit})
                                : sign_bit;
    const auto words = [&](Id value) { return code_.Value(Op::OpBitcast, words_type, {value}); };
    const Id sign = code_.Value(Op::OpBitwiseAnd, words_type, {words(x), mask});
    return code_.Value(Op::OpBitcast, type_,
                       {code_.Value(Op::OpBitwiseOr, words_type, {words(whole), sign})});
  }

  spirv::Code& code_;
  Id glsl_;
  Id type_;
  uint32_t bits_;
};

void Replace(spirv::Code& code, const Instruction& call, FloatShape shape) {
  Rounder rounder(code, call[3], shape);
  spirv::Words result{call[1], call[2]};
  for (uint32_t i = 0; i < shape.components; ++i) {
    const Id x = shape.components == 1
                     ? call[5]
                     : code.Value(Op::OpCompositeExtract, shape.scalar, {call[5], i});
    result.push_back(rounder.Round(call[4], x));
  }
  spirv::Append(code.words(), shape.components == 1 ? Op::OpCopyObject : Op::OpCompositeConstruct,
                result);
}

}  // namespace

void MendRounding(spirv::Editor& module) {
  const Id glsl = module.FindImport("GLSL.std.450");
  if (MayRoundTowardZero(module)) return;
  KeepConversions(module);
  if (glsl == 0) return;
  const std::unordered_map<Id, FloatShape> shapes = FloatShapes(module);
  const spirv::Words original = std::exchange(module[Section::kFunctions], {});
  spirv::Code code(module, module[Section::kFunctions]);
  code.words().reserve(original.size());
  for (const Instruction& inst : spirv::SplitInstructions(original)) {
    const bool is_glsl = inst.op() == Op::OpExtInst && inst[3] == glsl;
    const auto shape = is_glsl ? shapes.find(inst[1]) : shapes.end();
    if (shape != shapes.end() && IsAffected(inst[4], shape->second.bits)) {
      Replace(code, inst, shape->second);
    } else {
      code.words().insert(code.words().end(), inst.words().begin(), inst.words().end());
    }
  }
}

}  // namespace clprintf2vk
