#include "translator/quirks/yielding_fences.h"

#include <algorithm>
#include <span>

#include "translator/quirks/patch_code.h"
#include "translator/spirv/generator.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::Id;
using spirv::Instruction;
using spirv::ModuleIndex;
using spirv::Section;
using spirv::Word;
using spirv::Words;
using spv::Op;
using spv::Scope;
using spv::StorageClass;
using Access = spv::MemoryAccessMask;
using Semantics = spv::MemorySemanticsMask;

// The driver runs on this processor. On x86 one atomic update is a full fence. Elsewhere it is an
// acquiring load and then a releasing store, and it takes two to put a release before an acquire.
#if defined(__x86_64__) || defined(__i386__)
constexpr int kUpdatesPerFence = 1;
#else
constexpr int kUpdatesPerFence = 2;
#endif

constexpr uint32_t kAnyOrder = Word(Semantics::Acquire) | Word(Semantics::Release) |
                               Word(Semantics::AcquireRelease) |
                               Word(Semantics::SequentiallyConsistent);

bool IsAtomicUpdate(Op op) {
  return (op >= Op::OpAtomicExchange && op <= Op::OpAtomicXor) || op == Op::OpAtomicFAddEXT ||
         op == Op::OpAtomicFMinEXT || op == Op::OpAtomicFMaxEXT;
}

bool ReachesOtherSubgroups(const ModuleIndex& index, Id scope) {
  const std::optional<uint64_t> value = index.ConstantValue(scope);
  return value != Word(Scope::Subgroup) && value != Word(Scope::Invocation);
}

/// Where the memory scope is, in an instruction that acts as a fence between subgroups. Otherwise
/// 0.
size_t FenceScopeWord(const ModuleIndex& index, const Instruction& inst) {
  const Op op = inst.op();
  size_t scope = 0;
  if (op == Op::OpMemoryBarrier) scope = 1;
  if (op == Op::OpAtomicStore) scope = 2;
  if (op == Op::OpAtomicLoad || IsAtomicUpdate(op)) scope = 4;
  if (op == Op::OpControlBarrier && !ReachesOtherSubgroups(index, inst[1])) scope = 2;
  if (scope == 0 || !ReachesOtherSubgroups(index, inst[scope])) return 0;
  return (index.ConstantValue(inst[scope + 1]).value_or(kAnyOrder) & kAnyOrder) != 0 ? scope : 0;
}

bool HasFence(const ModuleIndex& index, std::span<const Instruction> code) {
  return std::ranges::any_of(
      code, [&](const Instruction& inst) { return FenceScopeWord(index, inst) != 0; });
}

/// Sets the scope of each MakePointerAvailable and MakePointerVisible.
void SetAccessScopes(Code& code, Op op, Words& operands, Scope scope) {
  if (op != Op::OpLoad && op != Op::OpStore && op != Op::OpCopyMemory) return;
  for (size_t i = op == Op::OpLoad ? 3 : 2; i < operands.size();) {
    const uint32_t mask = operands[i++];
    if ((mask & Word(Access::Aligned)) != 0) ++i;
    for (const Access bit : {Access::MakePointerAvailable, Access::MakePointerVisible}) {
      if ((mask & Word(bit)) != 0) operands.at(i++) = code.Constant(Word(scope));
    }
  }
}

/// Whether a fence can make another work-item's store visible to this load.
bool LoadsSharedMemory(const ModuleIndex& index, const Instruction& inst) {
  if (inst.op() != Op::OpLoad) return false;
  if (index[Section::kMemoryModel][0][2] == Word(spv::MemoryModel::Vulkan)) {
    return inst.size() > 4 && (inst[4] & Word(Access::NonPrivatePointer)) != 0;
  }
  const auto storage = static_cast<StorageClass>(index.TypeOf(inst[3])[2]);
  return storage == StorageClass::Workgroup || storage == StorageClass::StorageBuffer ||
         storage == StorageClass::Uniform || storage == StorageClass::PhysicalStorageBuffer;
}

void MoveToScope(Code& code, const ModuleIndex& index, const Instruction& inst, Words& operands,
                 Scope scope, bool among_fences) {
  if (const size_t word = FenceScopeWord(index, inst)) {
    operands[word - 1] = code.Constant(Word(scope));
  }
  SetAccessScopes(code, inst.op(), operands, scope);
  if (among_fences && LoadsSharedMemory(index, inst)) {
    if (operands.size() == 3) operands.push_back(0);
    operands[3] |= Word(Access::Volatile);
  }
}

/// Whether the nearest access on either side of `fence`, in its block, is a full fence already.
bool IsBesideUpdate(const Instruction& fence) {
  if (kUpdatesPerFence != 1) return false;
  const auto is_update_towards = [&](int step) {
    for (const Instruction* inst = &fence + step;; inst += step) {
      const Op op = inst->op();
      if (IsAtomicUpdate(op)) return true;
      if (op == Op::OpLoad || op == Op::OpAtomicLoad || op == Op::OpFunctionCall ||
          op == Op::OpLabel || inst->result() == 0) {
        return false;
      }
    }
  };
  return is_update_towards(-1) || is_update_towards(1);
}

}  // namespace

void WidenFences(spirv::Editor& module, const spirv::ModuleIndex& index) {
  bool among_fences = false;
  PatchCode(module, index, [&](Code& code, const Instruction& inst, Words& operands) {
    if (inst.op() == Op::OpFunction) among_fences = HasFence(index, index[index.Function(inst[2])]);
    MoveToScope(code, index, inst, operands, Scope::QueueFamily, among_fences);
    return true;
  });
}

void ReplaceFences(spirv::Editor& module, const spirv::ModuleIndex& index) {
  const bool among_fences = HasFence(index, index[Section::kFunctions]);
  spirv::Generator generator(module);
  Id spare_word = 0;
  const auto append_fence = [&](Code& code) {
    if (spare_word == 0) spare_word = generator.Variable(StorageClass::Workgroup, code.Type(32));
    const Id scope = code.Constant(Word(Scope::Workgroup));
    for (int i = 0; i < kUpdatesPerFence; ++i) {
      code.Uint(Op::OpAtomicIAdd, {spare_word, scope, code.Constant(0), code.Constant(1)});
    }
  };
  PatchCode(module, index, [&](Code& code, const Instruction& inst, Words& operands) {
    MoveToScope(code, index, inst, operands, Scope::Subgroup, among_fences);
    if (FenceScopeWord(index, inst) == 0) return true;
    const bool is_atomic = inst.op() != Op::OpMemoryBarrier && inst.op() != Op::OpControlBarrier;
    if (!is_atomic) {
      if (!IsBesideUpdate(inst)) append_fence(code);
      return false;
    }
    if (kUpdatesPerFence == 1 && IsAtomicUpdate(inst.op())) return true;
    append_fence(code);
    spirv::Append(code.words(), inst.op(), operands);
    append_fence(code);
    return false;
  });
  if (spare_word != 0) generator.WrapEntryPoint([](Code& code, Id entry) { code.Call(entry); });
}

}  // namespace clprintf2vk
