#include "translator/passes/lower_copies.h"

#include <algorithm>
#include <bit>

#include "translator/ir/fold.h"
#include "translator/passes/promote_variables.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;

constexpr uint64_t kMaxUnrolledBytes = 256;
/// The limit where both ends can then move into registers, as when a struct is assigned or zeroed.
constexpr uint64_t kMaxPromotedBytes = 1024;
constexpr uint32_t kWidestUnit = 8;
constexpr uint32_t kUnitsPerIteration = 4;

/// LLVM writes memset as a copy from a constant array of zeros.
bool ReadsOnlyZeros(Value source) {
  const std::optional<ir::StaticAddress> address = ir::AsStaticAddress(source);
  return address && address->variable->is_constant && address->variable->initializer.empty() &&
         address->variable->relocations.empty();
}

/// Copies `size` bytes that lie `offset` into the copy; `offset` is a multiple of `offset_align`.
/// Chunks may be wider than their alignment, which keeps pointers whole.
void CopyRun(Builder& b, const Inst* copy, Value offset, uint32_t offset_align, uint64_t size) {
  const ir::Access target = ir::Access::Of(copy).At(offset_align);
  const ir::Access source{static_cast<ir::Space>(copy->immediate), target.align,
                          target.is_volatile};
  Value to = b.PtrAdd(copy->operands[0], offset);
  Value from = b.PtrAdd(copy->operands[1], offset);
  std::vector<std::pair<uint64_t, Value>> chunks;
  for (uint64_t done = 0; done < size;) {
    const uint64_t chunk = std::bit_floor(std::min<uint64_t>(size - done, kWidestUnit));
    chunks.emplace_back(done, ReadsOnlyZeros(copy->operands[1])
                                  ? b.Const(8 * chunk, 0)
                                  : b.Load(b.PtrAdd(from, done), 8 * chunk, source.At(done)));
    done += chunk;
  }
  for (const auto& [at, value] : chunks) b.Store(b.PtrAdd(to, at), value, target.At(at));
}

uint32_t KnownFactor(Value size) {
  if (size->is_constant()) return ir::AlignAt(kWidestUnit, size->immediate);
  const bool is_scaled =
      (size->op == Op::kShl || size->op == Op::kMul) && size->operands[1]->is_constant();
  if (!is_scaled) return 1;
  const uint64_t by = size->operands[1]->immediate;
  return ir::AlignAt(kWidestUnit, size->op == Op::kMul ? by : uint64_t{1} << (by & 63));
}

void CopyUpward(Builder& b, const Inst* copy) {
  Value size = copy->operands[2];
  const auto loop = [&](Value begin, Value end, uint32_t step) {
    b.For(begin, end, b.U64(step), [&](Value offset) { CopyRun(b, copy, offset, step, step); });
  };
  const uint32_t step = std::min(copy->align, kWidestUnit) * kUnitsPerIteration;
  Value whole = b.And(size, ~uint64_t{step - 1});
  loop(b.U64(0), whole, step);
  if (size->is_constant()) {
    CopyRun(b, copy, whole, step, size->immediate % step);
  } else {
    loop(whole, size, std::min(copy->align, KnownFactor(size)));
  }
}

void CopyDownward(Builder& b, const Inst* copy) {
  Value size = copy->operands[2];
  const uint32_t step = std::min(copy->align, KnownFactor(size));
  b.For(b.U64(0), size, b.U64(step),
        [&](Value done) { CopyRun(b, copy, b.Sub(b.Sub(size, step), done), step, step); });
}

bool MayOverlap(const Inst* copy) {
  const Inst* target = ir::RootOf(copy->operands[0]);
  const Inst* source = ir::RootOf(copy->operands[1]);
  if (source->op == Op::kAddress &&
      (source->variable->is_constant || (target->op == Op::kAddress && target != source))) {
    return false;
  }
  const auto from = static_cast<ir::Space>(copy->immediate);
  return from == copy->space || from == ir::Space::kGeneric || copy->space == ir::Space::kGeneric;
}

void CopyInLoop(Builder& b, const Inst* copy) {
  if (!MayOverlap(copy)) return CopyUpward(b, copy);
  Value is_overtaking = b.ULt(b.Sub(copy->operands[0], copy->operands[1]), copy->operands[2]);
  b.If(is_overtaking, [&] { CopyDownward(b, copy); });
  b.If(b.Not(is_overtaking), [&] { CopyUpward(b, copy); });
}

}  // namespace

bool UnrollShortCopies(ir::Function& function) {
  if (!function.Contains(Op::kCopy)) return false;
  const auto promotable = PromotableButForCopies(function);
  const auto is_promotable = [&](Value pointer) {
    const std::optional<ir::StaticAddress> address = ir::AsStaticAddress(pointer);
    return address && promotable.contains(address->variable);
  };
  bool changed = false;
  ir::Rewrite(function, {Op::kCopy}, [&](Builder& b, Inst* inst) -> Value {
    const Inst* size = inst->operands[2];
    const bool frees_both = is_promotable(inst->operands[0]) &&
                            (is_promotable(inst->operands[1]) || ReadsOnlyZeros(inst->operands[1]));
    if (!size->is_constant() ||
        size->immediate > (frees_both ? kMaxPromotedBytes : kMaxUnrolledBytes))
      return inst;
    CopyRun(b, inst, b.U64(0), inst->align, size->immediate);
    changed = true;
    return nullptr;
  });
  return changed;
}

void LowerCopies(ir::Function& function) {
  ir::Rewrite(function, {Op::kCopy}, [](Builder& b, Inst* inst) -> Value {
    CopyInLoop(b, inst);
    return nullptr;
  });
}

}  // namespace clprintf2vk
