#include "translator/spirv/marker.h"

#include "clprintf2vk/fail.h"

namespace clprintf2vk::spirv {
namespace {

using spv::Op;

/// Places in a marker's OpExtInst.
constexpr size_t kSet = 3;
constexpr size_t kKind = 4;
constexpr size_t kOperands = 5;
constexpr size_t kSite = kOperands;
constexpr size_t kTextWords = kOperands + 1;
constexpr size_t kStatus = kOperands + 2;
constexpr size_t kFixed = kOperands + 3;

void AppendMarker(Editor& module, Words& body, Marker kind, std::span<const Id> operands) {
  const Id set = module.Import(kMarkerSet);
  Words words{module.VoidType(), module.NewId(), set, Word(kind)};
  for (const Id operand : operands) words.push_back(operand);
  Append(body, Op::OpExtInst, words);
}

}  // namespace

void AppendRecordMarker(Editor& module, Words& body, const RecordMarker& record) {
  const auto or_zero = [&](Id id) { return id != 0 ? id : module.Uint(0); };
  Words operands{module.Uint(record.site), or_zero(record.text_words), or_zero(record.status)};
  for (const Id word : record.fixed) operands.push_back(word);
  AppendMarker(module, body, Marker::kRecord, operands);
}

void AppendWorkItemMarker(Editor& module, Words& body, std::array<Id, 3> work_item) {
  AppendMarker(module, body, Marker::kWorkItem, work_item);
}

void AppendTextMarker(Editor& module, Words& body, std::array<Id, 2> text) {
  AppendMarker(module, body, Marker::kText, text);
}

void AppendPreviewMarker(Editor& module, Words& body, std::span<const Id> site_and_words) {
  AppendMarker(module, body, Marker::kPreview, site_and_words);
}

void AppendShadowMarker(Editor& module, Words& body, std::array<Id, 2> variables) {
  AppendMarker(module, body, Marker::kShadow, variables);
}

bool SeparatesRecords(const Instruction& instruction) {
  const Op op = instruction.op();
  return op == Op::OpLabel || op == Op::OpFunctionCall || op == Op::OpControlBarrier ||
         (op >= Op::OpAtomicLoad && op <= Op::OpAtomicXor);
}

MarkerReader::MarkerReader(const ModuleIndex& module) : module_(module) {
  for (const Instruction& import : module[Section::kImports]) {
    if (import.op() == Op::OpExtInstImport && import.String(2) == kMarkerSet) set_ = import[1];
  }
}

std::optional<Marker> MarkerReader::KindOf(const Instruction& instruction) const {
  if (instruction.op() != Op::OpExtInst || instruction[kSet] != set_) return std::nullopt;
  const auto kind = static_cast<Marker>(instruction[kKind]);
  switch (kind) {
    case Marker::kWorkItem:
    case Marker::kRecord:
    case Marker::kText:
    case Marker::kShadow:
    case Marker::kPreview: return kind;
  }
  Fail(ErrorCode::kInvalidModule, "malformed module: unknown record marker {}", Word(kind));
}

uint32_t MarkerReader::SiteOf(const Instruction& marker) const {
  const std::optional<uint64_t> site = module_.ConstantValue(marker[kSite]);
  if (!site || *site > kRecordSiteMask)
    Fail(ErrorCode::kInvalidModule, "malformed module: a record marker has no constant site");
  return *site;
}

RecordMarker MarkerReader::ReadRecord(const Instruction& marker) const {
  const auto unless_zero = [&](Id id) { return module_.ConstantValue(id) == 0U ? 0 : id; };
  return {SiteOf(marker), unless_zero(marker[kTextWords]), unless_zero(marker[kStatus]),
          marker.From(kFixed)};
}

PreviewMarker MarkerReader::ReadPreview(const Instruction& marker) const {
  return {SiteOf(marker), marker.From(kSite + 1)};
}

std::array<Id, 3> MarkerReader::ReadWorkItem(const Instruction& marker) {
  return {marker[kOperands], marker[kOperands + 1], marker[kOperands + 2]};
}

std::array<Id, 2> MarkerReader::ReadPair(const Instruction& marker) {
  return {marker[kOperands], marker[kOperands + 1]};
}

}  // namespace clprintf2vk::spirv
