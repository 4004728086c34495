#pragma once

#include <functional>

#include "translator/ir/builder.h"

namespace clprintf2vk::checks {

/// What the kernel knows, as it runs, about whether a value is defined.
struct Taint {
  ir::Value origin = nullptr;    ///< See origin.h.
  ir::Value is_unset = nullptr;  ///< Whether any bit is undefined, and so the origin not zero.
  ir::Value mask = nullptr;      ///< The undefined bits. Null if that is all of them or none.

  bool is_clean() const { return is_unset->is(0); }
};

/// Computes taints. No result depends on what an undefined bit happens to be.
class Taints {
 public:
  /// Origins keep their kOriginLane through arithmetic unless `tells_lanes`.
  Taints(ir::Builder& builder, bool tells_lanes) : b_(builder), tells_lanes_(tells_lanes) {}

  Taint Clean() const { return {b_.U32(0), b_.Bool(false)}; }
  Taint Whole(ir::Value origin) const { return {origin, b_.Ne(origin, 0)}; }
  /// Wholly undefined if `condition` holds. Then `origin` must not be zero.
  Taint WholeIf(ir::Value condition, ir::Value origin) const;
  /// Likewise, `origin` matters only if `mask` is not zero.
  Taint Partial(ir::Value mask, ir::Value origin) const;

  ir::Value MaskOf(const Taint& taint, unsigned bits) const;
  /// Wholly undefined if either is at all.
  Taint Merge(const Taint& first, const Taint& second) const;
  Taint Select(ir::Value condition, const Taint& x, const Taint& y, unsigned bits) const;
  Taint Concat(const Taint& low, unsigned low_bits, const Taint& high, unsigned high_bits) const;
  /// That of a value which was computed from the one with this taint, and not just moved.
  Taint Computed(Taint taint) const;

  using Lookup = std::function<Taint(ir::Value)>;
  /// The taint of a pure instruction.
  Taint Propagate(const ir::Inst* inst, const Lookup& of) const;

 private:
  struct Operand {
    ir::Value value = nullptr;
    Taint taint;
  };

  ir::Value MaskOf(const Operand& x) const { return MaskOf(x.taint, x.value->bits); }
  ir::Value Lowest(const Operand& x) const { return b_.And(x.value, b_.Not(MaskOf(x))); }
  ir::Value Highest(const Operand& x) const { return b_.Or(x.value, MaskOf(x)); }
  /// The taint with this mask, whose origin is that of `from`.
  Taint Narrowed(const Taint& from, ir::Value mask) const;

  Taint OfBinary(const ir::Inst* inst, Operand x, Operand y, const Lookup& of) const;
  Taint OfCompare(ir::Op op, Operand x, Operand y) const;
  ir::Value MaskOfBlend(const ir::Inst* inst, const Lookup& of) const;

  ir::Builder& b_;
  bool tells_lanes_;
};

}  // namespace clprintf2vk::checks
