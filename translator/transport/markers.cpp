#include "translator/transport/markers.h"

#include <algorithm>

#include "translator/abi/record.h"
#include "translator/spirv/classify.h"
#include "translator/spirv/pruner.h"

namespace clprintf2vk::transport {
namespace {

using spirv::Instruction;
using spirv::Section;
using spirv::Words;
using spv::Op;

constexpr size_t kMaxBatch = 64;

/// The records that `instructions` starts with, as MarkerReplacer::BeginBatch describes them.
std::vector<RecordMarker> FindBatch(std::span<const Instruction> instructions,
                                    const spirv::MarkerReader& markers) {
  std::vector<RecordMarker> batch;
  for (const Instruction& instruction : instructions) {
    if (spirv::SeparatesRecords(instruction) || batch.size() == kMaxBatch) break;
    const std::optional<Marker> kind = markers.KindOf(instruction);
    if (!kind) continue;
    if (kind != Marker::kRecord) break;
    const RecordMarker record = markers.ReadRecord(instruction);
    if (record.text_words != 0 || record.status != 0 || record.site == kFaultSite) break;
    batch.push_back(record);
  }
  return batch;
}

bool TouchesNoMemory(Op op) {
  return spirv::IsLine(op) || (op >= Op::OpVectorExtractDynamic && op <= Op::OpTranspose) ||
         (op >= Op::OpConvertFToU && op <= Op::OpBitCount);
}

/// The arithmetic behind a work-item that the replacer did not want goes, since old layers parse
/// every instruction again for each message.
void RemoveUnneeded(spirv::Editor& module) {
  const spirv::ModuleIndex index(module);
  spirv::Pruner pruner(index);
  pruner.RemoveUnneeded(spirv::Uses::Overestimate(index));
  module = spirv::Editor(pruner.Assemble());
}

}  // namespace

void ReplaceMarkers(Generator& generator, MarkerReplacer& replacer) {
  spirv::Editor& module = generator.module();
  const spirv::ModuleIndex original(module);
  const spirv::MarkerReader markers(original);
  spirv::EraseIf(module[Section::kImports],
                 [&](const auto& import) { return import[1] == markers.set(); });
  // It comes back with the first DebugPrintf. Without one, the device need not support it.
  spirv::EraseIf(module[Section::kExtensions], [](const Instruction& extension) {
    return extension.String(1) == "SPV_KHR_non_semantic_info";
  });

  module[Section::kFunctions].clear();
  Words rewritten;
  rewritten.reserve(original.words().size());
  Code code(module, rewritten);
  bool sets_work_item = false;
  bool makes_records = false;
  size_t left_in_batch = 0;
  const std::span<const Instruction> instructions = original[Section::kFunctions];
  for (auto next = instructions.begin(); next != instructions.end(); ++next) {
    const Instruction& instruction = *next;
    const std::optional<Marker> kind = markers.KindOf(instruction);
    if (!kind) {
      if (left_in_batch != 0 && !TouchesNoMemory(instruction.op())) replacer.SaveBatchSoFar(code);
      rewritten.insert(rewritten.end(), instruction.words().begin(), instruction.words().end());
      continue;
    }
    switch (*kind) {
      case Marker::kWorkItem:
        replacer.SetWorkItem(code, spirv::MarkerReader::ReadWorkItem(instruction));
        sets_work_item = true;
        break;
      case Marker::kRecord:
        if (left_in_batch == 0) {
          const auto batch = FindBatch({next, instructions.end()}, markers);
          if (batch.size() > 1) replacer.BeginBatch(code, batch);
          left_in_batch = std::max<size_t>(batch.size(), 1);
        }
        --left_in_batch;
        replacer.Record(code, markers.ReadRecord(instruction));
        makes_records = true;
        break;
      case Marker::kPreview: break;
      case Marker::kShadow:
        replacer.SetShadow(code, spirv::MarkerReader::ReadPair(instruction));
        break;
      case Marker::kText: {
        const auto [low, high] = spirv::MarkerReader::ReadPair(instruction);
        replacer.Text(code, low, high);
        break;
      }
    }
  }
  Words& functions = module[Section::kFunctions];
  functions.insert(functions.end(), rewritten.begin(), rewritten.end());

  generator.WrapEntryPoint([&](Code& wrapper, Id kernel) {
    if (makes_records && !sets_work_item) {
      const Id id = generator.LoadBuiltIn(wrapper, spv::BuiltIn::GlobalInvocationId, 3);
      const auto part = [&](uint32_t i) { return wrapper.Uint(Op::OpCompositeExtract, {id, i}); };
      replacer.SetWorkItem(wrapper, {part(0), part(1), part(2)});
    }
    wrapper.Call(kernel);
    replacer.Epilogue(wrapper);
  });
  replacer.Finish();
  RemoveUnneeded(module);
}

}  // namespace clprintf2vk::transport
