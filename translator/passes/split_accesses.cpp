#include "translator/passes/split_accesses.h"

#include <algorithm>
#include <bit>

#include "translator/ir/fold.h"

namespace clprintf2vk {

using ir::Op;
using ir::Value;

void SplitAccesses(ir::Function& function) {
  ir::Rewrite(function, [](ir::Builder& b, ir::Inst* inst) -> Value {
    if (inst->op != Op::kLoad && inst->op != Op::kStore) return inst;
    Value pointer = inst->operands[0];
    if (const std::optional<ir::StaticAddress> address = ir::AsStaticAddress(pointer)) {
      inst->align = ir::AlignAt(ir::Variable::kPlacedAlign, address->offset);
    }
    const uint32_t size = inst->access_bits / 8;
    if (std::has_single_bit(size) && inst->align >= size) return inst;
    Value loaded = nullptr;
    for (uint32_t done = 0; done < size;) {
      const ir::Access access = ir::Access::Of(inst).At(done);
      const uint32_t part = std::min(access.align, std::bit_floor(size - done));
      Value at = b.PtrAdd(pointer, done);
      if (inst->op == Op::kLoad) {
        loaded = b.Concat(loaded, b.Load(at, 8 * part, access));
      } else {
        b.Store(at, b.Extract(inst->operands[1], 8 * done, 8 * part), access);
      }
      done += part;
    }
    return loaded;
  });
}

}  // namespace clprintf2vk
