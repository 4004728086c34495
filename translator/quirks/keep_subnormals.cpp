#include "translator/quirks/keep_subnormals.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>
#include <unordered_map>

#include "translator/abi/device_doubles.h"
#include "translator/quirks/share_slow_paths.h"
#include "translator/reader/device_arithmetic.h"
#include "translator/reader/float_ops.h"
#include "translator/reader/groups.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

/// The functions of the device library that are written like a kernel's own code. The others take
/// care of subnormals themselves, at far less cost than a test of each of their operations.
constexpr std::string_view kPlainFunctions[] = {
    "Product",   "Quotient",      "degrees_f64", "fdim_f64",       "fmax_f64", "fmin_f64",
    "fract_f64", "fract_out_f64", "maxmag_f64",  "minmag_f64",     "mix_f64",  "modf_f64",
    "sqrt_f64",  "radians_f64",   "step_f64",    "smoothstep_f64",
};

constexpr int kFractionBits = 52;
constexpr int kLowestNormalExponent = -1022;
/// A subnormal is lost in the rounding of a sum with a number of this exponent or more.
constexpr int kAbsorbingExponent = kLowestNormalExponent + kFractionBits + 2;
/// The exponents of the smallest subnormal double and float, and just beyond the largest float.
constexpr int kFinestDoubleGrain = kLowestNormalExponent - kFractionBits;
constexpr int kFinestFloatGrain = -149;
constexpr int kFloatExponentLimit = 128;

bool IsNormalConstant(Value x) {
  return x->is_constant() && std::isnormal(std::bit_cast<double>(x->immediate));
}

int ExponentOf(Value constant) { return std::ilogb(std::bit_cast<double>(constant->immediate)); }

bool IsWidened(Value x) {
  return x->op == Op::kFConvert || x->op == Op::kSToF || x->op == Op::kUToF;
}

/// A value's grain is the exponent of a power of two that it is known to be a multiple of. If that
/// power is a normal number, the value is no subnormal. This spares the tests for most arithmetic
/// on constants, floats and integers.
class Keeper {
 public:
  explicit Keeper(reader::DeviceLibrary& library) : library_(library) {}

  Value Lower(ir::Builder& b, Inst* inst) {
    if (inst->bits == 64 && inst->op == Op::kSelect) {
      return WithGrain(inst, std::min(Grain(inst->operands[1]), Grain(inst->operands[2])));
    }
    if (reader::IsSignChange(inst)) return WithGrain(inst, Grain(inst->operands[0]));
    const bool reads_floats = ir::ReadsFloats(inst->op) || inst->op == Op::kSubgroup;
    if (!reads_floats || inst->operands.empty() || inst->operands[0]->bits != 64) return inst;

    b_ = &b;
    has_called_ = false;
    Value kept = Keep(inst);
    if (kept == nullptr) return inst;
    if (!has_called_) return WithGrain(inst, Grain(kept));
    Value own_is_right = reader::DeviceKeepsSubnormals(b);
    needs_library_ = true;
    if (own_is_right->is(0)) return kept;
    return WithGrain(b.Select(own_is_right, b.Emit(*inst, inst->operands), kept), Grain(kept));
  }

  bool needs_library() const { return needs_library_; }

 private:
  int Grain(Value x) const {
    if (x->is_constant()) {
      if (IsNormalConstant(x)) {
        return ExponentOf(x) - kFractionBits +
               std::countr_zero(x->immediate | uint64_t{1} << kFractionBits);
      }
      return std::fpclassify(std::bit_cast<double>(x->immediate)) == FP_SUBNORMAL
                 ? kFinestDoubleGrain
                 : 0;
    }
    if (IsWidened(x)) return x->op == Op::kFConvert ? kFinestFloatGrain : 0;
    const auto known = grains_.find(x);
    return known != grains_.end() ? known->second : kFinestDoubleGrain;
  }

  Value WithGrain(Value x, int grain) {
    if (grain >= kLowestNormalExponent) grains_[x] = std::min(grain, 0);
    return x;
  }

  bool IsClear(Value x) const { return Grain(x) >= kLowestNormalExponent; }

  Value Call(std::string_view name, ir::Values arguments, unsigned bits = 64) {
    has_called_ = true;
    return library_.Call(*b_, name, bits, std::move(arguments));
  }

  /// What stands for the instruction on a device that flushes, or null if it cannot go wrong.
  Value Keep(const Inst* inst) {
    Value x = inst->operands[0];
    switch (inst->op) {
      case Op::kFAdd: return Add(x, inst->operands[1]);
      case Op::kFSub: return Subtract(x, inst->operands[1]);
      case Op::kFMul: return Multiply(x, inst->operands[1]);
      case Op::kFDiv: return Divide(x, inst->operands[1]);
      case Op::kFEq: return Compare("subnormal_equal_f64", x, inst->operands[1]);
      case Op::kFLt: return Compare("subnormal_less_f64", x, inst->operands[1]);
      case Op::kFLe: return Compare("subnormal_less_or_equal_f64", x, inst->operands[1]);
      case Op::kFMath: return Maths(inst);
      case Op::kSubgroup: return AcrossSubgroup(inst);
      default: return nullptr;
    }
  }

  Value Add(Value x, Value y) {
    int grain = std::min(Grain(x), Grain(y));
    for (Value term : {x, y}) {
      if (IsNormalConstant(term) && ExponentOf(term) >= kAbsorbingExponent) {
        grain = std::max(grain, ExponentOf(term) - kFractionBits - 1);
      }
    }
    if (grain < kLowestNormalExponent) return Call("subnormal_add_f64", {x, y});
    return WithGrain(b_->Binary(Op::kFAdd, x, y), grain);
  }

  Value Subtract(Value x, Value y) {
    const int grain = Grain(y);
    return Add(x, WithGrain(reader::FlipSign(*b_, y), grain));
  }

  Value Multiply(Value x, Value y) {
    const int grain = Grain(x) + Grain(y);
    if (!IsClear(x) || !IsClear(y) || grain < kLowestNormalExponent) {
      return Call("subnormal_multiply_f64", {x, y});
    }
    return WithGrain(b_->Binary(Op::kFMul, x, y), grain);
  }

  Value Divide(Value x, Value y) {
    if (IsClear(x) && (IsNormalConstant(y) || IsWidened(y))) {
      const int divisor_limit = y->is_constant() ? ExponentOf(y) + 1 : kFloatExponentLimit;
      const int grain = Grain(x) - divisor_limit - kFractionBits;
      if (grain >= kLowestNormalExponent) return WithGrain(b_->Binary(Op::kFDiv, x, y), grain);
    }
    return Call("subnormal_divide_f64", {x, y});
  }

  Value Compare(std::string_view function, Value x, Value y) {
    if (IsNormalConstant(x) || IsNormalConstant(y) || (IsClear(x) && IsClear(y))) return nullptr;
    return Call(function, {x, y}, 1);
  }

  Value Maths(const Inst* inst) {
    const ir::Values in(inst->operands.begin(), inst->operands.end());
    const auto own = [&] { return b_->Emit(*inst, in); };
    const auto unless_clear = [&](std::string_view function) {
      return std::ranges::all_of(in, [&](Value x) { return IsClear(x); }) ? own()
                                                                          : Call(function, in);
    };
    switch (inst->immediate) {
      // This is mad, which may round twice.
      case GLSLstd450Fma: return Add(Multiply(in[0], in[1]), in[2]);
      case GLSLstd450Sqrt:
        return WithGrain(unless_clear("subnormal_sqrt_f64"),
                         kFinestDoubleGrain / 2 - kFractionBits);
      case GLSLstd450Floor: return WithGrain(unless_clear("subnormal_floor_f64"), 0);
      case GLSLstd450Ceil: return WithGrain(unless_clear("subnormal_ceil_f64"), 0);
      case GLSLstd450Trunc:
      case GLSLstd450RoundEven: return WithGrain(own(), 0);
      case GLSLstd450FMin: return unless_clear("fmin_f64");
      case GLSLstd450FMax: return unless_clear("fmax_f64");
      case GLSLstd450FClamp: return unless_clear("fclamp_f64");
      default: return nullptr;
    }
  }

  /// A reduction or a scan may take its terms in any order, so the tiny ones can go by themselves.
  Value AcrossSubgroup(const Inst* inst) {
    ir::Builder& b = *b_;
    const spv::Op op = ir::SubgroupOperation::Unpack(inst->immediate).op;
    Value x = inst->operands[0];
    const auto across = [&](Value term) { return b.Emit(*inst, {term}); };
    const auto across_tiny = [&](Value is_tiny, Value neutral) {
      return Call("shrink_f64", {across(b.Select(is_tiny, Call("enlarge_f64", {x}), neutral))});
    };
    switch (op) {
      case spv::Op::OpGroupNonUniformFAdd: {
        Value is_tiny = Call("is_tiny_f64", {x}, 1);
        Value negative_zero = b.U64(ir::SignBit(64));
        Value others = across(b.Select(is_tiny, negative_zero, x));
        return Add(others, across_tiny(is_tiny, negative_zero));
      }
      case spv::Op::OpGroupNonUniformFMin:
      case spv::Op::OpGroupNonUniformFMax: {
        Value rough = across(x);
        Value is_tiny = Call("is_tiny_f64", {x}, 1);
        Value fine = across_tiny(is_tiny, b.U64(reader::CombinerIdentity(op, 64)));
        return b.Select(Call("is_tiny_f64", {rough}, 1), fine, rough);
      }
      case spv::Op::OpGroupNonUniformFMul: {
        const ir::SubgroupOperation sum{spv::Op::OpGroupNonUniformIAdd,
                                        ir::SubgroupOperation::Unpack(inst->immediate).variant};
        Value exponent = b.Emit(Op::kSubgroup, 32, {Call("frexp_out_f64", {x}, 32)}, sum.Pack());
        return Call("ldexp_f64", {across(Call("frexp_f64", {x})), exponent});
      }
      default: return nullptr;
    }
  }

  reader::DeviceLibrary& library_;
  ir::Builder* b_ = nullptr;
  /// Whether the current instruction has needed the library.
  bool has_called_ = false;
  bool needs_library_ = false;
  std::unordered_map<const Inst*, int> grains_;
};

}  // namespace

void KeepSubnormals(ir::Function& function, reader::DeviceLibrary& library) {
  if ((DoubleFlagsOf(function.module.target) & LaunchConstant::kKeepsSubnormals) != 0) return;
  const std::string_view name = std::string_view(function.name).substr(0, function.name.find('('));
  if (function.stays_call && std::ranges::count(kPlainFunctions, name) == 0) return;
  Keeper keeper(library);
  ir::Rewrite(function, [&](ir::Builder& b, Inst* inst) { return keeper.Lower(b, inst); });
  const Target& target = function.module.target;
  if (keeper.needs_library() && !target.is_portable && !target.Has(Quirk::kLoopLimit)) {
    ShareSlowPaths(function, library);
  }
}

}  // namespace clprintf2vk
