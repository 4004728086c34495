#include "translator/quirks/gather_tables.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "translator/abi/quirk.h"
#include "translator/ir/builder.h"
#include "translator/ir/fold.h"
#include "translator/ir/table_finder.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

constexpr uint32_t kWordBytes = 4;
/// lavapipe allows twice as many texels.
constexpr uint64_t kMostBytes = 256 << 20;
/// Without Quirk::kLaneLoops, so many loads take two seconds to compile.
constexpr size_t kManyLoads = 700;

/// Null unless `inst` is a load from a table.
ir::Variable* TableReadBy(const ir::TableFinder& finder, const Inst* inst) {
  if (inst->op != Op::kLoad || inst->is_volatile) return nullptr;
  return finder.TableOf(ir::RootOf(inst->operands[0]));
}

struct Table {
  uint64_t offset = 0;
  /// The bits that are set in any of its aligned 64-bit words.
  uint64_t set_bits = 0;
};

uint64_t SetBits(const ir::Variable& table) {
  uint64_t bits = table.relocations.empty() ? 0 : ~uint64_t{0};
  for (size_t i = 0; i < table.initializer.size(); ++i)
    bits |= uint64_t{table.initializer[i]} << i % 8 * 8;
  return bits;
}

/// Says what range a value has, which spares the check when it is the index into another table.
Value WithKnownRange(ir::Builder& b, Value value, const Table& table) {
  uint64_t bits = 0;
  for (unsigned shift = 0; shift < 64; shift += value->bits)
    bits |= table.set_bits >> shift & ir::Mask(value->bits);
  const unsigned width = std::bit_width(bits);
  return width <= 16 ? b.And(value, ir::Mask(width)) : value;
}

/// The place that is as far from `start` as `pointer` is from its root.
Value Rebase(ir::Builder& b, Value pointer, Value start) {
  if (pointer->op != Op::kPtrAdd) return start;
  return b.PtrAdd(Rebase(b, pointer->operands[0], start), pointer->operands[1]);
}

}  // namespace

void GatherTables(ir::Function& function, Kernel& kernel, const OffsetInData& offset_of) {
  const ir::TableFinder finder(function);
  std::map<const ir::Variable*, Table> tables;
  uint64_t size = 0;
  size_t loads = 0;
  function.ForEachInst([&](const Inst* inst) {
    const ir::Variable* table = TableReadBy(finder, inst);
    loads += table != nullptr ? 1 : 0;
    if (table == nullptr || tables.contains(table)) return;
    const uint64_t offset = offset_of(table);
    if (offset + table->size > kMostBytes) return;
    // A CUDA program can overwrite even a `const` variable.
    tables[table] = {offset, function.module.is_cuda ? ~uint64_t{0} : SetBits(*table)};
    size = std::max(size, ir::AlignUp(offset + table->size, kWordBytes));
  });
  if (size == 0 || (loads < kManyLoads && !function.module.target.Has(Quirk::kLaneLoops))) return;
  kernel.table_words = size / kWordBytes;

  ir::Variable model{.name = "constants", .space = ir::Space::kGlobal, .size = size};
  model.descriptor = {.kind = ir::Variable::Descriptor::Kind::kTexels};
  model.element_size = kWordBytes;
  ir::Variable* words = function.module.NewVariable(model);
  std::set<std::pair<const ir::Block*, Value>> tested;
  ir::Rewrite(function, [&](ir::Builder& b, Inst* inst) {
    ir::Variable* variable = TableReadBy(finder, inst);
    const auto found = tables.find(variable);
    if (found == tables.end()) return inst;
    const Table& table = found->second;
    // One check in a block is enough to find a null pointer, and the others can be cheap.
    Value pointer = inst->operands[0];
    const bool is_first = tested.emplace(inst->block, ir::RootOf(pointer)).second;
    b.Emit(*inst, {is_first ? pointer : Rebase(b, pointer, b.Address(variable))});
    const bool is_aligned = inst->align * 8 >= inst->bits;
    Value start = b.PtrAdd(b.Address(words), table.offset);
    Value value = b.Load(Rebase(b, pointer, start), inst->bits,
                         {.space = ir::Space::kGlobal, .align = inst->align, .is_unchecked = true});
    return is_aligned ? WithKnownRange(b, value, table) : value;
  });
}

}  // namespace clprintf2vk
