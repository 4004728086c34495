#include "translator/quirks/loop_limit.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "clprintf2vk/stream.h"
#include "translator/quirks/patch_code.h"
#include "translator/spirv/classify.h"
#include "translator/spirv/marker.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::Id;
using spirv::Instruction;
using spv::Op;

Id IsRaised(Code& code, Id flag) {
  return code.Bool(Op::OpINotEqual, {code.Load(flag), code.Constant(0)});
}

void AppendFunction(spirv::Editor& module, const spirv::Words& function) {
  spirv::Words& functions = module[spirv::Section::kFunctions];
  functions.insert(functions.end(), function.begin(), function.end());
}

void Raise(Code& code, Id flag, Id condition) {
  code.Store(flag, code.Select(condition, code.Constant(1), code.Load(flag)));
}

/// Each loop has a bit that flips in every iteration, and its header also tests that bit. After a
/// real exit the two agree. After a cut the bit is the next iteration's, because it is a phi and
/// the back edge has set it, while the test is still the last one's. By SPIR-V's rules they always
/// agree, so nothing but a cut can raise the flag. An unrolled loop folds it all away.
struct Loop {
  /// A variable, not an OpPhi: the driver moves the continue construct, where it would set a phi,
  /// to the top of the next iteration.
  Id variable = 0;
  Id bit = 0;
  Id bit_is_clear = 0;
  bool is_outermost = false;
};

class CutWatcher {
 public:
  explicit CutWatcher(spirv::Generator& generator)
      : generator_(generator), module_(generator.module()), index_(module_) {}

  Id Run(const CutReport& report) {
    FindLoops();
    if (by_header_.empty()) return 0;
    flag_ = generator_.PrivateWord();
    spirv::Words report_function;
    if (report) {
      Code code(module_);
      code.If(IsRaised(code, flag_), [&] { report(code); });
      report_ = code.Define(report_function, {});
    }
    PatchCode(module_, index_, [&](Code& code, const Instruction& inst, spirv::Words&) {
      Visit(code, inst);
      return true;
    });
    AppendFunction(module_, report_function);
    return flag_;
  }

 private:
  void FindLoops() {
    Id function = 0;
    Id block = 0;
    Id outermost_merge = 0;
    bool is_helper = false;
    for (const Instruction& inst : index_[spirv::Section::kFunctions]) {
      if (inst.op() == Op::OpFunction) {
        function = inst.result();
        // A function that returns a value may be called from an inner loop.
        is_helper = index_.Definition(inst.type()).op() != Op::OpTypeVoid;
      }
      if (inst.op() == Op::OpLabel) block = inst.result();
      if (block == outermost_merge) outermost_merge = 0;
      if (inst.op() != Op::OpLoopMerge) continue;
      const Loop loop{module_.NewId(), module_.NewId(), module_.NewId(),
                      !is_helper && outermost_merge == 0};
      if (loop.is_outermost) outermost_merge = inst[1];
      by_header_[block] = by_merge_[inst[1]] = loop;
      variables_[function].push_back(loop.variable);
    }
  }

  void Visit(Code& code, const Instruction& inst) {
    const Op op = inst.op();
    if (op == Op::OpFunction) undeclared_ = &variables_[inst.result()];
    if (op == Op::OpLabel) unvisited_block_ = inst.result();
    if (unvisited_block_ == 0 || op == Op::OpLabel || op == Op::OpPhi || spirv::IsLine(op)) return;
    const Id block = std::exchange(unvisited_block_, 0);
    for (const Id variable : std::exchange(*undeclared_, {})) {
      code.Effect(Op::OpVariable,
                  {module_.PointerType(spv::StorageClass::Function, code.Type(32)), variable,
                   spirv::Word(spv::StorageClass::Function), code.Constant(0)});
    }
    if (const auto ended = by_merge_.find(block); ended != by_merge_.end())
      Check(code, ended->second);
    if (const auto begun = by_header_.find(block); begun != by_header_.end())
      Flip(code, begun->second);
  }

  /// The test is a comparison because the driver would turn other arithmetic into a second phi.
  static void Flip(Code& code, const Loop& loop) {
    code.Effect(Op::OpLoad, {code.Type(32), loop.bit, loop.variable});
    code.Effect(Op::OpIEqual,
                {code.module().BoolType(), loop.bit_is_clear, loop.bit, code.Constant(0)});
    code.Store(loop.variable, code.Uint(Op::OpBitwiseXor, {loop.bit, code.Constant(1)}));
  }

  void Check(Code& code, const Loop& loop) const {
    const Id bit_is_set = code.Bool(Op::OpIEqual, {loop.bit, code.Constant(1)});
    const Id was_cut = code.Bool(Op::OpLogicalEqual, {loop.bit_is_clear, bit_is_set});
    Raise(code, flag_, was_cut);
    if (loop.is_outermost && report_ != 0) code.Call(report_);
    // Otherwise each enclosing loop would carry the bit.
    code.Store(loop.variable, code.Constant(0));
  }

  spirv::Generator& generator_;
  spirv::Editor& module_;
  const spirv::ModuleIndex index_;
  std::unordered_map<Id, Loop> by_header_;
  std::unordered_map<Id, Loop> by_merge_;
  std::unordered_map<Id, std::vector<Id>> variables_;  ///< By function.
  Id flag_ = 0;
  Id report_ = 0;
  std::vector<Id>* undeclared_ = nullptr;
  Id unvisited_block_ = 0;
};

bool IsGroupBarrier(const spirv::ModuleIndex& index, const Instruction& inst) {
  return inst.op() == Op::OpControlBarrier &&
         index.ConstantValue(inst[1]) == spirv::Word(spv::Scope::Workgroup);
}

/// The barriers that can be the first after the end of a loop, each by the address of its words.
std::unordered_set<const uint32_t*> FindBarriersAfterLoops(const spirv::ModuleIndex& index) {
  std::unordered_set<const uint32_t*> barriers;
  std::unordered_set<Id> reached;  // Blocks and functions that may start after a loop has ended.
  std::unordered_set<Id> with_loops;
  for (size_t known = SIZE_MAX; known != reached.size() + with_loops.size();) {
    known = reached.size() + with_loops.size();
    Id function = 0;
    bool is_after_loop = false;
    for (const Instruction& inst : index[spirv::Section::kFunctions]) {
      switch (inst.op()) {
        case Op::OpFunction:
          function = inst.result();
          is_after_loop = reached.contains(function);
          break;
        case Op::OpLabel: is_after_loop |= reached.contains(inst.result()); break;
        case Op::OpLoopMerge:
          reached.insert(inst[1]);
          with_loops.insert(function);
          break;
        case Op::OpFunctionCall:
          if (is_after_loop) reached.insert(inst[3]);
          if (with_loops.contains(inst[3])) with_loops.insert(function);
          is_after_loop |= with_loops.contains(inst[3]);
          break;
        case Op::OpBranch:
        case Op::OpBranchConditional:
        case Op::OpSwitch:
          // An operand that is no label can at worst add a barrier.
          if (std::exchange(is_after_loop, false))
            reached.insert(inst.From(1).begin(), inst.From(1).end());
          break;
        case Op::OpReturn:
        case Op::OpReturnValue:
        case Op::OpUnreachable: is_after_loop = false; break;
        default:
          if (IsGroupBarrier(index, inst) && std::exchange(is_after_loop, false))
            barriers.insert(inst.words().data());
      }
    }
  }
  return barriers;
}

/// A barrier hands the values of a cut loop to the whole group. So a work-item that was cut notes
/// in local memory how many barriers it had passed, and a record made after more raises the flag.
void SpreadAtBarriers(spirv::Editor& module, Id flag) {
  const spirv::ModuleIndex index(module);
  const spirv::MarkerReader markers(index);
  const auto is_record = [&](const Instruction& inst) {
    return markers.KindOf(inst) == Marker::kRecord;
  };
  if (std::ranges::none_of(index[spirv::Section::kFunctions], is_record)) return;
  const std::unordered_set<const uint32_t*> after_loops = FindBarriersAfterLoops(index);
  if (after_loops.empty()) return;

  spirv::Generator generator(module);
  const Id passed = generator.PrivateWord();
  const Id first_cut = generator.Variable(spv::StorageClass::Workgroup, module.UintType());
  const Id group = module.Uint(spirv::Word(spv::Scope::Workgroup));
  spirv::Words note_function;
  Code note(module);
  note.If(IsRaised(note, flag), [&] {
    note.Uint(Op::OpAtomicUMin, {first_cut, group, note.Constant(0), note.Load(passed)});
  });
  const Id note_id = note.Define(note_function, {});

  PatchCode(module, index, [&](Code& code, const Instruction& inst, spirv::Words&) {
    if (after_loops.contains(inst.words().data())) code.Call(note_id);
    if (IsGroupBarrier(index, inst)) code.Store(passed, code.Plus(code.Load(passed), 1));
    if (is_record(inst)) {
      Raise(code, flag, code.Bool(Op::OpULessThan, {code.Load(first_cut), code.Load(passed)}));
    }
    return true;
  });
  AppendFunction(module, note_function);
  generator.WrapEntryPoint([&](Code& code, Id original) {
    using Semantics = spv::MemorySemanticsMask;
    code.Store(first_cut, code.Constant(~0U));
    code.Effect(
        Op::OpControlBarrier,
        {group, group,
         code.Constant(spirv::Word(Semantics::AcquireRelease | Semantics::WorkgroupMemory))});
    code.Call(original);
  });
}

}  // namespace

Id WatchLoopLimit(spirv::Generator& generator, const CutReport& report) {
  const Id flag = CutWatcher(generator).Run(report);
  if (flag != 0) SpreadAtBarriers(generator.module(), flag);
  return flag;
}

Id ProbeLoopLimit(spirv::Generator& generator, spirv::Code& code, std::array<Id, 2> opaque_twos) {
  const Id count = generator.PrivateWord();
  const auto is_below = [&](Id limit) {
    return code.Bool(Op::OpULessThan, {code.Load(count), limit});
  };
  code.While([&] { return is_below(opaque_twos[0]); },
             [&] { code.Store(count, code.Plus(code.Load(count), 1)); });
  return is_below(opaque_twos[1]);
}

std::string_view LoopLimitNotes() {
  return "\n  note: this version of lavapipe silently ends every loop once a work-item has run "
         "65,535 iterations, so results and output from after that point are withheld"
         "\n  note: a loop that cannot end does this, but so does a correct kernel with long loops"
         "\n  note: run on a GPU or a newer Mesa (26.2 has no limit), or give each work-item less "
         "to do"
         "\n  note: this gets such a lavapipe and selects it: micromamba create -y -p ~/lavapipe "
         "-c conda-forge mesa-lavapipe && export "
         "VK_DRIVER_FILES=$(echo ~/lavapipe/share/vulkan/icd.d/lvp_icd*.json)";
}

}  // namespace clprintf2vk
