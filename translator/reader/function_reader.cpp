#include "translator/reader/function_reader.h"

#include <spirv/unified1/OpenCLDebugInfo100.h>

#include <algorithm>
#include <set>
#include <utility>

#include "clprintf2vk/demangle.h"
#include "clprintf2vk/fail.h"
#include "translator/ir/cfg.h"
#include "translator/ir/verify.h"
#include "translator/reader/instructions.h"
#include "translator/reader/unset_values.h"
#include "translator/reader/value_reader.h"
#include "translator/spirv/classify.h"

namespace clprintf2vk::reader {
namespace {

using spirv::EndsBlock;
using spv::Op;

struct SourceBlock {
  Id label = 0;
  std::span<const Instruction> body;  ///< Without the label.
  std::vector<uint32_t> successors;
  ir::Block* head = nullptr;
  const Instruction* line_before = nullptr;  ///< The last OpLine ahead of it, if that still holds.
};

class FunctionReader {
 public:
  FunctionReader(ModuleReader& module, Id id)
      : module_(module),
        source_(module.source()),
        function_(*module.module().NewFunction(FunctionName(source_, id))),
        values_(module, function_, function_.NewBlock(), ValueReader::SpecConstants::kKeep),
        builder_(values_.builder()),
        id_(id) {}

  ir::Function* Read() {
    try {
      ReadBody();
      return &function_;
    } catch (const LocatedError&) {
      throw;
    } catch (const Error& error) {
      // The place goes between the message and its notes.
      std::string message = error.what();
      const std::string at = current_ != nullptr ? ", at " + spirv::OpName(current_->op()) : "";
      message.insert(std::min(message.find('\n'), message.size()),
                     fmt::format("\n  {}in function '{}'{}",
                                 module_.module().Where(builder_.location()), function_.name, at));
      throw LocatedError(error.code(), message);
    }
  }

 private:
  void ReadBody() {
    const std::span<const Instruction> body = source_.Body(id_);
    builder_.Start(values_.prologue());
    result_type_ = &module_.types().Get(body[0][1]);
    for (const Scalar& scalar : ScalarsOf(*result_type_))
      function_.result_bits.push_back(scalar.bits);
    function_.stays_call = module_.is_library() && function_.result_bits.size() == 1;
    // The library's functions are also called by name.
    function_.has_one_caller = !module_.is_library() && source_.CallerCount(id_) == 1;
    SplitBlocks(body);
    CarryLinesOver();
    if (blocks_.empty())
      Fail(ErrorCode::kUnsupported, "unresolved import: it has no body in this module");

    // Optimizers leave blocks ahead of their dominators, so the file's order will not do.
    const std::vector<uint32_t> order = ir::ReversePostorder(
        0U, blocks_.size(), [&](uint32_t i) -> const auto& { return blocks_[i].successors; },
        [](uint32_t i) { return i; });
    for (const uint32_t i : order) blocks_[i].head = function_.NewBlock();
    for (const uint32_t i : order) ReadBlock(blocks_[i]);
    ConnectPhis();
    current_ = nullptr;
    builder_.set_location(0);
    builder_.set_block(values_.prologue());
    builder_.Branch(blocks_[0].head);
    ir::SortBlocks(function_);
    DescribeUndeclaredVariables(values_);
    if (const auto violation = ir::FindViolation(function_))
      Fail(ErrorCode::kInvalidModule, "malformed module: {}", *violation);
  }

  void ReadParameter(const Instruction& inst) {
    const Type& type = module_.types().Get(inst[1]);
    function_.stays_call &= type.kind != Type::Kind::kPointer;
    Values scalars;
    for (const Scalar& scalar : ScalarsOf(type))
      scalars.push_back(function_.AddParameter(scalar.bits));
    if (IsByValue(source_, inst[2])) {
      const Type& pointee = module_.types().PointeeOf(type);
      Value copy =
          builder_.Address(module_.module().NewVariable({.name = std::string(source_.Name(inst[2])),
                                                         .size = pointee.size,
                                                         .align = pointee.align}));
      builder_.Copy(copy, {ir::Space::kPrivate, pointee.align}, scalars[0],
                    {type.space(), pointee.align}, builder_.U64(pointee.size));
      scalars = {copy};
    }
    values_.Define(inst[2], type, std::move(scalars));
  }

  void SplitBlocks(std::span<const Instruction> body) {
    const Instruction* label = nullptr;
    for (const Instruction& inst : body) {
      if (inst.op() == Op::OpFunctionParameter) {
        ReadParameter(inst);
      } else if (inst.op() == Op::OpLabel) {
        if (label != nullptr) break;
        label = &inst;
      } else if (label != nullptr && EndsBlock(inst.op())) {
        block_index_[(*label)[1]] = static_cast<uint32_t>(blocks_.size());
        blocks_.push_back({.label = (*label)[1], .body = {label + 1, &inst + 1}});
        label = nullptr;
      }
    }
    if (label != nullptr)
      Fail(ErrorCode::kInvalidModule, "malformed module: block {} does not end in a branch",
           (*label)[1]);
    for (SourceBlock& block : blocks_) {
      for (const Id target : Targets(block.body.back())) {
        const auto index = block_index_.find(target);
        if (index == block_index_.end() || index->second == 0) {
          Fail(ErrorCode::kInvalidModule,
               "malformed module: a branch goes to {}, which is not a block that it may enter",
               target);
        }
        block.successors.push_back(index->second);
      }
    }
  }

  /// A line ends with its block, but Zig writes one for a statement whose safety checks split it
  /// into many. Producers that describe scopes give every block its own.
  void CarryLinesOver() {
    const auto has_scope = [&](const SourceBlock& block) {
      return std::ranges::any_of(block.body, [&](const Instruction& inst) {
        return IsDebugInfo(inst, OpenCLDebugInfo100DebugScope);
      });
    };
    if (std::ranges::any_of(blocks_, has_scope)) return;
    const Instruction* line = nullptr;
    for (SourceBlock& block : blocks_) {
      block.line_before = line;
      for (const Instruction& inst : block.body) {
        if (inst.op() == Op::OpLine) line = &inst;
        if (inst.op() == Op::OpNoLine) line = nullptr;
      }
    }
  }

  size_t WordsPerCase(const Instruction& inst) {
    const uint32_t bits = module_.types().Get(source_.Definition(inst[1])[1]).bits;
    // llvm-spirv 15 writes one-word literals for a selector of 33 to 63 bits.
    bool is_short = bits < 64 && inst.size() % 2 == 1;
    for (size_t i = 4; is_short && i < inst.size(); i += 2)
      is_short = block_index_.contains(inst[i]);
    return bits <= 32 || is_short ? 2 : 3;
  }

  /// A case that was cut to one word is taken to have been small, unless it shows that it was not.
  static void RefuseCutCases(std::span<const std::pair<uint64_t, ir::Block*>> cases) {
    std::set<uint64_t> seen;
    for (const auto& [value, target] : cases) {
      if (value < ir::SignBit(32) && seen.insert(value).second) continue;
      Fail(ErrorCode::kInvalidModule,
           "malformed module: the cases of a switch on more than 32 bits were cut to 32\n"
           "  note: llvm-spirv 15 does that to optimized code; give the source, or compile at -O0");
    }
  }

  std::vector<Id> Targets(const Instruction& inst) {
    if (inst.op() == Op::OpBranch) return {inst[1]};
    if (inst.op() == Op::OpBranchConditional) return {inst[2], inst[3]};
    if (inst.op() != Op::OpSwitch) return {};
    std::vector<Id> targets{inst[2]};
    const size_t step = WordsPerCase(inst);
    for (size_t i = 3; i < inst.size(); i += step) targets.push_back(inst[i + step - 1]);
    return targets;
  }

  /// Every set of debug information numbers its scope instructions alike.
  bool IsDebugInfo(const Instruction& inst, OpenCLDebugInfo100Instructions which) const {
    if (inst.op() != Op::OpExtInst || inst[4] != which) return false;
    const std::string_view set = source_.Definition(inst[3]).String(2);
    return set.find("DebugInfo") != std::string_view::npos || set == "SPIRV.debug";
  }

  void ReadBlock(const SourceBlock& block) {
    builder_.Start(block.head);
    const Instruction* line = block.line_before;
    builder_.set_location(line != nullptr ? module_.Location((*line)[1], (*line)[2]) : 0);
    uint32_t suspended_line = 0;
    for (const Instruction& inst : block.body) {
      current_ = &inst;
      if (inst.op() == Op::OpLine) {
        builder_.set_location(module_.Location(inst[1], inst[2]));
      } else if (inst.op() == Op::OpNoLine) {
        builder_.set_location(0);
      } else if (IsDebugInfo(inst, OpenCLDebugInfo100DebugNoScope)) {
        // Only this tells that llvm-spirv's last OpLine is not that of the next instructions.
        suspended_line = builder_.location();
        builder_.set_location(0);
      } else if (IsDebugInfo(inst, OpenCLDebugInfo100DebugScope)) {
        if (builder_.location() == 0) builder_.set_location(std::exchange(suspended_line, 0));
      } else if (IsDebugInfo(inst, OpenCLDebugInfo100DebugDeclare)) {
        ReadDeclaration(inst);
      } else if (inst.op() == Op::OpPhi) {
        ReadPhi(block, inst);
      } else if (EndsBlock(inst.op())) {
        ReadTerminator(block, inst);
      } else {
        Values result = values_.Read(inst);
        const Id id = inst.result();
        if (id != 0 && !result.empty()) {
          values_.Define(id, module_.types().Get(inst[1]), std::move(result));
        } else if (inst.type() != 0 && module_.types().Get(inst[1]).is_composite()) {
          values_.Define(id, module_.types().Get(inst[1]), {});
        }
      }
    }
    label_of_tail_[builder_.block()] = block.label;
  }

  /// Clang describes a variable where its life begins, and a parameter only after it is stored. An
  /// optimizer may move the description.
  void ReadDeclaration(const Instruction& declare) {
    constexpr size_t kArgumentNumberPosition = 12;
    if (!module_.module().tracks_unset || module_.is_optimized()) return;
    const Instruction& description = source_.Definition(declare[5]);
    if (description.size() > kArgumentNumberPosition || !declared_.insert(declare[6]).second)
      return;
    if (source_.Definition(declare[6]).op() == Op::OpVariable)
      Declare(values_, values_.Pointer(declare[6]));
  }

  void ReadPhi(const SourceBlock& block, const Instruction& inst) {
    const std::span<const Value> before = block.head->insts;
    if (builder_.block() != block.head || (!before.empty() && before.back()->op != ir::Op::kPhi) ||
        &block == blocks_.data()) {
      Fail(ErrorCode::kInvalidModule,
           "malformed module: OpPhi is not at the start of a block that has predecessors");
    }
    const Type& type = module_.types().Get(inst[1]);
    Values scalars;
    for (const Scalar& scalar : ScalarsOf(type)) scalars.push_back(builder_.Phi(scalar.bits));
    values_.Define(inst[2], type, std::move(scalars));
    phis_.emplace_back(&inst, block.head);
  }

  void ConnectPhis() {
    for (const auto& [inst, block] : phis_) {
      current_ = inst;
      std::unordered_map<Id, Id> by_label;
      for (size_t i = 3; i < inst->size(); i += 2) by_label[(*inst)[i + 1]] = (*inst)[i];
      const Operand& phi = values_.Get((*inst)[2]);
      std::vector<const Values*> incoming;
      for (const ir::Block* from : block->predecessors) {
        const auto value = by_label.find(label_of_tail_.at(from));
        if (value == by_label.end())
          Fail(ErrorCode::kInvalidModule, "malformed module: OpPhi leaves out a predecessor");
        incoming.push_back(&values_.Get(value->second, *phi.type));
      }
      for (size_t k = 0; k < phi.scalars.size(); ++k) {
        module_.module().Spend(incoming.size() / 8);
        function_.SetOperands(phi.scalars[k], PerComponent(incoming.size(), [&](uint32_t i) {
                                return (*incoming[i])[k];
                              }));
      }
    }
  }

  void ReadTerminator(const SourceBlock& block, const Instruction& inst) {
    const auto target = [&](size_t i) { return blocks_[block.successors[i]].head; };
    switch (inst.op()) {
      case Op::OpBranch: return builder_.Branch(target(0));
      case Op::OpBranchConditional:
        return builder_.CondBranch(values_.Get(inst[1], Shape{Type::Kind::kBool})[0], target(0),
                                   target(1));
      case Op::OpSwitch: {
        Value selector = values_.Integer(inst[1]);
        const size_t step = WordsPerCase(inst);
        std::vector<std::pair<uint64_t, ir::Block*>> cases;
        for (size_t i = 3; i < inst.size(); i += step) {
          const uint64_t value = inst[i] | (step == 3 ? uint64_t{inst[i + 1]} << 32 : 0);
          cases.emplace_back(value & ir::Mask(selector->bits), target(cases.size() + 1));
        }
        if (step == 2 && selector->bits > 32) RefuseCutCases(cases);
        return builder_.Switch(selector, target(0), cases);
      }
      case Op::OpReturn: return builder_.Return();
      case Op::OpReturnValue: return builder_.Return(values_.Get(inst[1], *result_type_));
      default: builder_.Emit(ir::Op::kUnreachable, 0, {});
    }
  }

  ModuleReader& module_;
  const SourceModule& source_;
  ir::Function& function_;
  ValueReader values_;
  ir::Builder& builder_;
  Id id_;
  const Type* result_type_ = nullptr;
  const Instruction* current_ = nullptr;
  std::set<Id> declared_;
  std::vector<SourceBlock> blocks_;
  std::unordered_map<Id, uint32_t> block_index_;
  /// Reading a block may split it, and a phi names the label that it began with.
  std::unordered_map<const ir::Block*, Id> label_of_tail_;
  std::vector<std::pair<const Instruction*, ir::Block*>> phis_;
};

}  // namespace

ir::Function* ReadFunction(ModuleReader& module, Id id) {
  return FunctionReader(module, id).Read();
}

ir::Values FoldConstant(ModuleReader& module, ir::Function& scratch, Id id) {
  if (scratch.blocks.empty()) scratch.AppendBlock(scratch.NewBlock());
  return ValueReader(module, scratch, scratch.blocks[0], ValueReader::SpecConstants::kFreeze)
      .Get(id)
      .scalars;
}

std::string FunctionName(const SourceModule& source, Id id) {
  if (const std::string_view name = source.Name(id); !name.empty())
    return ShownName(std::string(name));
  const std::string_view entry = source.EntryName(id);
  return !entry.empty() ? std::string(entry) : fmt::format("%{}", id);
}

}  // namespace clprintf2vk::reader
