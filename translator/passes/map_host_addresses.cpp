#include "translator/passes/map_host_addresses.h"

#include <cstddef>
#include <map>

#include "clprintf2vk/address_map.h"
#include "clprintf2vk/pointer.h"
#include "translator/ir/builder.h"
#include "translator/ir/launch.h"
#include "translator/ir/points_to.h"
#include "translator/ir/table_finder.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Space;
using ir::Value;
using ir::Values;

Value Member(Builder& b, Value index, uint64_t offset, unsigned bits = 64) {
  Value map = ir::ReadLaunchField(b, LaunchField::Kind::kAddressMap);
  Value row = b.PtrAdd(map, b.Resize(b.Mul(index, uint64_t{sizeof(HostAddressRow)}), 64));
  return b.LoadInvariant(b.PtrAdd(row, offset), bits);
}

Value RowCount(Builder& b) { return Member(b, b.U32(0), offsetof(HostAddressRow, of_object), 32); }

Value ToAddress(Builder& b, Value pointer) {
  Value object = b.Resize(b.LShr(pointer, kObjectShift), 32);
  Value is_object = b.ULt(b.Sub(object, 1), b.Sub(RowCount(b), 1));
  Value start =
      Member(b, b.Select(is_object, object, b.U32(0)), offsetof(HostAddressRow, of_object));
  Value offset = b.Sub(b.And(pointer, 2 * kOffsetBias - 1), kOffsetBias);
  Value is_foreign = b.ULt(b.Sub(pointer, kForeignPointers), kForeignAddressesEnd);
  return b.Select(is_object, b.Add(start, offset),
                  b.Select(is_foreign, b.Sub(pointer, kForeignPointers), pointer));
}

/// The last row that starts at or before `address`, by halving.
Value FindRow(Builder& b, Value address, Value count) {
  return b.DoWhile({b.U32(0), count}, [&](Values& state) {
    Value half = b.LShr(state[1], 1);
    Value middle = b.Add(state[0], half);
    Value is_after = b.ULt(address, Member(b, middle, offsetof(HostAddressRow, start)));
    state = {b.Select(is_after, state[0], middle), b.Sub(state[1], half)};
    return b.ULt(b.U32(1), state[1]);
  })[0];
}

Value ToPointer(Builder& b, Value address) {
  Value count = RowCount(b);
  Value before = FindRow(b, address, count);
  Value after = b.Min(false, b.Add(before, 1), b.Sub(count, 1));
  const auto start = [&](Value row) { return Member(b, row, offsetof(HostAddressRow, start)); };
  Value past =
      b.Sub(b.Sub(address, start(before)), Member(b, before, offsetof(HostAddressRow, size)));
  past = b.Select(b.ULt(b.Sub(address, start(before)), past), b.U64(0), past);
  Value short_of = b.Sub(start(after), address);
  Value row = b.Select(b.ULt(short_of, past), after, before);
  Value is_near = b.ULt(b.Min(false, short_of, past), kAddressMargin);

  Value in_object =
      b.PtrAdd(Member(b, row, offsetof(HostAddressRow, pointer)), b.Sub(address, start(row)));
  // Smaller numbers name no object as they are, and larger ones are no addresses.
  Value needs_mark =
      b.And(b.ULt(address, kForeignAddressesEnd), b.Ne(b.LShr(address, kObjectShift), 0));
  return b.Select(is_near, in_object,
                  b.Select(needs_mark, b.Add(address, kForeignPointers), address));
}

/// An address that can only be that of `table` needs no search, and later passes see its object.
Value ToTable(Builder& b, Value address, ir::Variable* table) {
  Value start = b.Address(table);
  return b.Select(b.Eq(address, ToAddress(b, start)), start, b.U64(0));
}

}  // namespace

void MapHostAddresses(ir::Function& function) {
  const ir::PointsTo points_to(function);
  const ir::TableFinder finder(function);
  std::map<const Inst*, bool> may_be_global;
  std::map<const Inst*, ir::Variable*> tables;
  function.ForEachInst([&](Inst* inst) {
    if (inst->op == Op::kToAddress)
      may_be_global[inst] = points_to.Of(inst->operands[0], Space::kGeneric).global;
    if (inst->op != Op::kToPointer) return;
    may_be_global[inst] = points_to.Of(inst, static_cast<Space>(inst->immediate)).global;
    tables[inst] = finder.TableOf(inst->operands[0]);
  });
  ir::Rewrite(function, [&](Builder& b, Inst* inst) {
    const auto conversion = may_be_global.find(inst);
    if (conversion == may_be_global.end()) return inst;
    Value from = inst->operands[0];
    if (!conversion->second) return from;
    if (inst->op == Op::kToAddress) return ToAddress(b, from);
    ir::Variable* table = tables.at(inst);
    return table != nullptr ? ToTable(b, from, table) : ToPointer(b, from);
  });
}

}  // namespace clprintf2vk
