#include "tests/translator/interpreter.h"

#include <algorithm>
#include <stdexcept>

namespace clprintf2vk::test {
namespace {

using ir::Op;

uint64_t Compute(const ir::Inst& inst, const std::vector<uint64_t>& in) {
  const auto with_sign = [&](size_t i) { return ir::Signed(in[i], inst.operands[i]->bits); };
  switch (inst.op) {
    case Op::kAdd:
    case Op::kPtrAdd: return in[0] + in[1];
    case Op::kSub: return in[0] - in[1];
    case Op::kMul: return in[0] * in[1];
    case Op::kURem: return in[0] % in[1];
    case Op::kSDiv: return with_sign(0) / with_sign(1);
    case Op::kAnd: return in[0] & in[1];
    case Op::kOr: return in[0] | in[1];
    case Op::kXor: return in[0] ^ in[1];
    case Op::kShl: return in[0] << in[1];
    case Op::kLShr: return in[0] >> in[1];
    case Op::kAShr: return with_sign(0) >> in[1];
    case Op::kEq: return in[0] == in[1];
    case Op::kNe: return in[0] != in[1];
    case Op::kULt: return in[0] < in[1];
    case Op::kULe: return in[0] <= in[1];
    case Op::kSLt: return with_sign(0) < with_sign(1);
    case Op::kSelect: return in[0] != 0 ? in[1] : in[2];
    case Op::kZExt: return in[0];
    case Op::kSExt: return with_sign(0);
    case Op::kExtract: return in[0] >> inst.immediate;
    case Op::kConcat: return in[0] | in[1] << inst.operands[0]->bits;
    default: throw std::logic_error(std::string("cannot interpret ") + ir::Name(inst.op));
  }
}

size_t SuccessorTaken(const ir::Block& block, uint64_t operand) {
  if (block.terminator()->op == Op::kCondBranch) return operand != 0 ? 0 : 1;
  const auto match = std::ranges::find(block.cases, operand, &ir::Block::Case::value);
  return match != block.cases.end() ? match->successor : 0;
}

}  // namespace

std::vector<uint64_t> StoredValues(const ir::Function& function, uint32_t n, size_t max_stores) {
  std::vector<uint64_t> values(function.inst_count());
  values[function.parameters[1]->id] = n;
  const auto read = [&](ir::Value value) {
    return value->is_constant() ? value->immediate : values[value->id];
  };
  std::vector<uint64_t> stored;
  std::vector<uint64_t> in;
  const ir::Block* from = nullptr;
  for (const ir::Block* block = function.blocks[0];;) {
    const size_t edge = std::ranges::find(block->predecessors, from) - block->predecessors.begin();
    in.clear();
    for (const ir::Inst* phi : block->phis()) in.push_back(read(phi->operands[edge]));
    for (size_t i = 0; i < in.size(); ++i) values[block->insts[i]->id] = in[i];
    for (const ir::Inst* inst : std::span(block->insts).subspan(in.size())) {
      in.clear();
      for (ir::Value operand : inst->operands) in.push_back(read(operand));
      if (inst->op == Op::kStore) {
        stored.push_back(in[1]);
        if (stored.size() == max_stores) return stored;
      } else if (!ir::IsTerminator(inst->op)) {
        values[inst->id] = Compute(*inst, in) & ir::Mask(inst->bits);
      }
    }
    if (block->successors.empty()) return stored;
    from = block;
    block = block->successors[in.empty() ? 0 : SuccessorTaken(*block, in[0])];
  }
}

}  // namespace clprintf2vk::test
