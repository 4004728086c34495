#include "translator/passes/drop_declarations.h"

#include <algorithm>
#include <unordered_map>

#include "translator/ir/fold.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

/// Follows the declarations of one block. Initializers write in order, so a prefix is enough.
class OpenDeclarations {
 public:
  explicit OpenDeclarations(std::vector<bool>& is_dropped) : is_dropped_(is_dropped) {}

  void Visit(const Inst* inst) {
    if (inst->op == Op::kDeclare) {
      Open& open = open_[inst->operands[0]->variable];
      if (open.declaration != nullptr) is_dropped_[open.declaration->id] = true;
      open = {inst};
    } else if (inst->op == Op::kStore) {
      Write(inst->operands[0], inst->access_bits / 8);
    } else if (inst->op == Op::kCopy) {
      Read(inst->operands[1]);
      if (inst->operands[2]->is_constant()) Write(inst->operands[0], inst->operands[2]->immediate);
    } else if (ir::IsAccess(inst->op)) {
      if (inst->space == ir::Space::kPrivate || inst->space == ir::Space::kGeneric)
        Read(inst->operands[0]);
    } else if (inst->has_effect()) {
      open_ = {};
    }
  }

 private:
  struct Open {
    const Inst* declaration = nullptr;
    uint64_t written = 0;
  };

  void Read(Value pointer) {
    const Inst* root = ir::RootOf(pointer);
    if (root->op == Op::kAddress) {
      open_.erase(root->variable);
    } else {
      open_ = {};
    }
  }

  void Write(Value pointer, uint64_t size) {
    const std::optional<ir::StaticAddress> address = ir::AsStaticAddress(pointer);
    const auto entry = address ? open_.find(address->variable) : open_.end();
    if (entry == open_.end() || address->offset != entry->second.written) return;
    entry->second.written += size;
    if (entry->second.written == address->variable->size)
      is_dropped_[entry->second.declaration->id] = true;
  }

  std::vector<bool>& is_dropped_;
  std::unordered_map<const ir::Variable*, Open> open_;
};

}  // namespace

void DropDeclarations(ir::Function& function) {
  std::vector<bool> is_dropped(function.inst_count());
  for (ir::Block* block : function.blocks) {
    OpenDeclarations open(is_dropped);
    for (const Inst* inst : block->insts) open.Visit(inst);
    std::erase_if(block->insts, [&](const Inst* inst) { return is_dropped[inst->id]; });
  }
}

}  // namespace clprintf2vk
