#include "translator/transport/markers.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "clprintf2vk/fail.h"
#include "translator/abi/record.h"

namespace clprintf2vk::transport {
namespace {

using spirv::Instruction;
using spirv::Section;
using spirv::SplitInstructions;
using spirv::Words;
using spv::Op;

constexpr size_t kFirstOperand = 5;
constexpr size_t kFirstFixedWord = kFirstOperand + 3;
constexpr size_t kMaxBatch = 64;

bool IsMarker(const Instruction& instruction, Id marker_set) {
  return instruction.op() == Op::OpExtInst && instruction[3] == marker_set;
}

std::map<Id, uint32_t> WordConstants(const spirv::Editor& module) {
  std::map<Id, uint32_t> constants;
  for (const Instruction& global : SplitInstructions(module[Section::kGlobals])) {
    if (global.op() == Op::OpConstant) constants[global.result()] = global[3];
    if (global.op() == Op::OpConstantNull) constants[global.result()] = 0;
  }
  return constants;
}

RecordMarker ReadRecord(const Instruction& marker, const std::map<Id, uint32_t>& constants) {
  const auto unless_zero = [&](Id id) {
    const auto constant = constants.find(id);
    return constant != constants.end() && constant->second == 0 ? 0 : id;
  };
  const auto site = constants.find(marker[kFirstOperand]);
  if (site == constants.end() || site->second > kRecordSiteMask) {
    Fail(ErrorCode::kInvalidModule, "malformed module: a record marker has no constant site");
  }
  return {site->second, unless_zero(marker[kFirstOperand + 1]),
          unless_zero(marker[kFirstOperand + 2]), marker.From(kFirstFixedWord)};
}

/// Whether output from before this instruction may have to stay apart from output after it.
bool EndsBatch(const Instruction& instruction) {
  const Op op = instruction.op();
  return op == Op::OpLabel || op == Op::OpFunctionCall || op == Op::OpControlBarrier ||
         (op >= Op::OpAtomicLoad && op <= Op::OpAtomicXor);
}

/// The records that `instructions` starts with, as Carrier::BeginBatch describes them.
std::vector<RecordMarker> FindBatch(std::span<const Instruction> instructions, Id marker_set,
                                    const std::map<Id, uint32_t>& constants) {
  std::vector<RecordMarker> batch;
  for (const Instruction& instruction : instructions) {
    if (EndsBatch(instruction) || batch.size() == kMaxBatch) break;
    if (!IsMarker(instruction, marker_set)) continue;
    if (instruction[4] != spirv::Word(Marker::kRecord)) break;
    const RecordMarker record = ReadRecord(instruction, constants);
    if (record.text_words != 0 || record.status != 0 || record.site == kFaultSite) break;
    batch.push_back(record);
  }
  return batch;
}

/// Removes the arithmetic behind a work-item that the carrier did not want, since old layers parse
/// every instruction again for each message. Literals count as uses too, which can only keep more.
void RemoveUnusedIdArithmetic(spirv::Editor& module) {
  constexpr Op kOps[] = {Op::OpLoad, Op::OpAccessChain, Op::OpCompositeExtract,
                         Op::OpIAdd, Op::OpIMul,        Op::OpUDiv,
                         Op::OpUMod, Op::OpIEqual,      Op::OpSelect};
  std::vector<uint32_t> mentions(module.bound());
  const auto count = [&](std::span<const uint32_t> words, int change) {
    for (const uint32_t word : words) {
      if (word < mentions.size()) mentions[word] += change;
    }
  };
  count(module[Section::kFunctions], 1);
  for (const Instruction& decoration : SplitInstructions(module[Section::kDecorations])) {
    count(decoration.op() == Op::OpGroupDecorate ? decoration.From(1) : decoration.From(1).first(1),
          1);
  }
  const std::vector<Instruction> instructions = SplitInstructions(module[Section::kFunctions]);
  for (const Instruction& last : std::views::reverse(instructions)) {
    // A load with memory operands may be volatile.
    const bool is_pure =
        std::ranges::count(kOps, last.op()) != 0 && (last.op() != Op::OpLoad || last.size() == 4);
    if (is_pure && mentions[last.result()] == 1) count(last.words(), -1);
  }
  spirv::EraseIf(module[Section::kFunctions], [&](const Instruction& instruction) {
    return instruction.result() != 0 && mentions[instruction.result()] == 0;
  });
}

}  // namespace

void ReplaceMarkers(Generator& generator, Carrier& carrier) {
  spirv::Editor& module = generator.module();
  const Id marker_set = module.FindImport(kMarkerSet);
  spirv::EraseIf(module[Section::kImports],
                 [&](const auto& import) { return import[1] == marker_set; });
  // It comes back with the first DebugPrintf. Without one, the device need not support it.
  spirv::EraseIf(module[Section::kExtensions], [](const Instruction& extension) {
    return extension.String(1) == "SPV_KHR_non_semantic_info";
  });

  const std::map<Id, uint32_t> constants = WordConstants(module);
  const Words original = std::exchange(module[Section::kFunctions], {});
  Words rewritten;
  rewritten.reserve(original.size());
  Code code(module, rewritten);
  bool sets_work_item = false;
  bool makes_records = false;
  size_t left_in_batch = 0;
  const std::vector<Instruction> instructions = SplitInstructions(original);
  for (auto next = instructions.begin(); next != instructions.end(); ++next) {
    const Instruction& instruction = *next;
    if (!IsMarker(instruction, marker_set)) {
      rewritten.insert(rewritten.end(), instruction.words().begin(), instruction.words().end());
      continue;
    }
    const auto operand = [&](size_t index) { return instruction[kFirstOperand + index]; };
    switch (static_cast<Marker>(instruction[4])) {
      case Marker::kWorkItem:
        carrier.SetWorkItem(code, {operand(0), operand(1), operand(2)});
        sets_work_item = true;
        break;
      case Marker::kRecord:
        if (left_in_batch == 0) {
          const auto batch = FindBatch({next, instructions.end()}, marker_set, constants);
          if (batch.size() > 1) carrier.BeginBatch(code, batch);
          left_in_batch = std::max<size_t>(batch.size(), 1);
        }
        --left_in_batch;
        carrier.Record(code, ReadRecord(instruction, constants));
        makes_records = true;
        break;
      case Marker::kText: carrier.Text(code, operand(0), operand(1)); break;
      default:
        Fail(ErrorCode::kInvalidModule, "malformed module: unknown record marker {}",
             instruction[4]);
    }
  }
  Words& functions = module[Section::kFunctions];
  functions.insert(functions.end(), rewritten.begin(), rewritten.end());

  generator.WrapEntryPoint([&](Code& wrapper, Id kernel) {
    carrier.Prologue(wrapper);
    if (makes_records && !sets_work_item) {
      const Id id = generator.LoadBuiltIn(wrapper, spv::BuiltIn::GlobalInvocationId, 3);
      const auto part = [&](uint32_t i) { return wrapper.Uint(Op::OpCompositeExtract, {id, i}); };
      carrier.SetWorkItem(wrapper, {part(0), part(1), part(2)});
    }
    wrapper.Call(kernel);
    carrier.Epilogue(wrapper);
  });
  RemoveUnusedIdArithmetic(module);
}

KernelShape MeasureKernel(std::span<const uint32_t> module) {
  KernelShape shape;
  Id marker_set = 0;
  for (const Instruction& instruction : spirv::SplitModule(module)) {
    if (instruction.op() == Op::OpExtInstImport && instruction.String(2) == kMarkerSet) {
      marker_set = instruction.result();
    }
    shape.has_loops |= instruction.op() == Op::OpLoopMerge;
    if (IsMarker(instruction, marker_set) && instruction[4] == spirv::Word(Marker::kRecord)) {
      shape.record_words.push_back(1 + instruction.From(kFirstFixedWord).size());
    }
  }
  return shape;
}

}  // namespace clprintf2vk::transport
