#include "translator/format/call_formatter.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "translator/format/digits.h"
#include "translator/format/spell.h"

namespace clprintf2vk {
namespace {

constexpr size_t kTypicalValueBytes = 10;
constexpr int kMaxSpelledWidth = 64;
/// A compiled format can be a hundred times the size of its text.
constexpr size_t kMaxRememberedBytes = 64 << 10;
/// The room that WriteMany reserves for all of its calls.
constexpr size_t kSharedRoomBytes = 16 << 10;

uint64_t ReadValue(const uint32_t* words, uint32_t count) {
  return count == 1 ? words[0] : words[0] | uint64_t{words[1]} << 32;
}

struct CopiedString {
  std::optional<std::string_view> text;
  bool was_cut = false;
};

CopiedString ReadCopy(const SiteLayout& layout, const uint32_t* fixed, uint32_t copy) {
  const uint32_t length = fixed[layout.length_words[copy]];
  if (length == kNullString) return {};
  const uint32_t* text = fixed + layout.fixed_words;
  for (uint32_t i = 0; i < copy; ++i) text += CopiedWords(fixed[layout.length_words[i]]);
  return {std::string_view(reinterpret_cast<const char*>(text), CopiedBytes(length)),
          WasCut(length)};
}

void MarkCut(const CopiedString& copy, TextBuffer& out) {
  out.Append(ProblemMark(fmt::format("string cut after {} bytes", copy.text->size())));
}

}  // namespace

CompiledFormat::Literal::Literal(std::string text) : size_(text.size()), padded_(std::move(text)) {
  padded_.resize(size_ + kChunkBytes);
}

CompiledFormat::CompiledFormat(std::string_view format, const PrintSite& site,
                               const SiteLayout& layout)
    : CompiledFormat(PlanCall(format, site.operands, site.dialect), site, layout) {}

CompiledFormat::CompiledFormat(CallPlan plan, const PrintSite& site, const SiteLayout& layout)
    : site_(&site),
      layout_(&layout),
      may_need_newline_(site.dialect == PrintSite::Dialect::kGlsl &&
                        !plan.text_after.ends_with('\n')),
      tail_(std::move(plan.text_after)),
      separator_(std::string(plan.separator)),
      typical_bytes_(tail_.size()),
      room_(tail_.size()) {
  for (PlannedValue& value : plan.values) {
    const uint32_t components = site.operands[value.operand].components;
    Step step{.place = layout.operands[value.operand],
              .text = Literal(std::exchange(value.text_before, {})),
              .value = value};
    room_ += step.text.size() + ChoosePath(step);
    typical_bytes_ +=
        step.text.size() + components * std::max<size_t>(kTypicalValueBytes, value.spelling.width);
    steps_.push_back(std::move(step));
  }
  const bool is_bounded =
      std::ranges::find(steps_, Step::Path::kGeneral, &Step::path) == steps_.end();
  if (is_bounded && !may_need_newline_) bound_ = room_;
}

size_t CompiledFormat::ChoosePath(Step& step) const {
  const PlannedValue& value = step.value;
  const Spelling& spelling = value.spelling;
  const PrintOperand& operand = site_->operands[value.operand];
  if (operand.components != 1 || value.width_operand || value.precision_operand) return 0;
  if (value.value_class != ValueClass::kString) {
    const bool is_bare = value.bits == 32 && spelling.IsBare() && spelling.precision < 0;
    step.path = is_bare && spelling.IsSigned()      ? Step::Path::kBareInt32
                : is_bare && spelling.letter == 'u' ? Step::Path::kBareUint32
                                                    : Step::Path::kScalar;
    return MaxBytes(spelling);
  }
  // A width could make many spelled strings large.
  if (operand.kind != PrintOperand::Kind::kKnownString || spelling.width > kMaxSpelledWidth ||
      spelling.ExceedsLimit())
    return 0;
  step.path = Step::Path::kKnownString;
  size_t longest = 0;
  TextBuffer spelled;
  for (const auto& string : operand.strings) {
    spelled.Clear();
    SpellString(spelled, spelling, string);
    step.strings.emplace_back(std::string(spelled.view()));
    longest = std::max(longest, spelled.size());
  }
  return longest;
}

inline char* CompiledFormat::WriteBounded(const Step& step, const uint32_t* fixed, char* end) {
  const uint32_t* words = fixed + step.place.word;
  switch (step.path) {
    case Step::Path::kBareUint32: return WriteDecimal(end, *words);
    case Step::Path::kBareInt32: {
      const bool negative = static_cast<int32_t>(*words) < 0;
      *end = '-';
      return WriteDecimal(end + negative, negative ? 0 - *words : *words);
    }
    case Step::Path::kKnownString:
      return step.strings[step.place.component_words > 0 ? *words : 0].Write(end);
    default:
      return SpellNumber(end, step.value.value_class, step.value.spelling,
                         ReadValue(words, step.place.component_words), step.value.bits);
  }
}

void CompiledFormat::Write(const uint32_t* fixed, TextBuffer& out) const {
  const size_t start = out.size();
  char* end = out.Reserve(room_);
  for (const Step& step : steps_) {
    end = step.text.Write(end);
    if (step.path != Step::Path::kGeneral) {
      end = WriteBounded(step, fixed, end);
      continue;
    }
    out.Commit(end);
    WriteGeneral(step, fixed, out);
    end = out.Reserve(room_);
  }
  out.Commit(tail_.Write(end));
  if (may_need_newline_ && !out.view().substr(start).ends_with('\n')) out.Append("\n");
}

template <size_t kSteps>
char* CompiledFormat::WriteRun(Pending& pending, char* __restrict end) const {
  const std::span<const Step, kSteps> steps(steps_);
  const char* const last_start = pending.limit - bound_;
  const Record* next = pending.next;
  const uint32_t header = **next;
  do {
    const uint32_t* fixed = *next + pending.leading_words;
    for (const Step& step : steps) end = WriteBounded(step, fixed, step.text.Write(end));
    end = tail_.Write(end);
    ++next;
  } while (next != pending.last && **next == header && end <= last_start);
  pending.next = next;
  return end;
}

size_t CompiledFormat::WriteMany(std::span<const Record> records,
                                 std::span<const CompiledFormat* const> formats,
                                 size_t leading_words, TextBuffer& out) {
  char* end = out.Reserve(kSharedRoomBytes);
  Pending pending{records.data(), records.data() + records.size(), leading_words,
                  end + kSharedRoomBytes};
  while (pending.next != pending.last) {
    const CompiledFormat* format = formats[SiteOf(*pending.next)];
    if (format == nullptr || format->bound_ > static_cast<size_t>(pending.limit - end)) break;
    switch (format->steps_.size()) {
      case 1: end = format->WriteRun<1>(pending, end); break;
      case 2: end = format->WriteRun<2>(pending, end); break;
      default: end = format->WriteRun<std::dynamic_extent>(pending, end);
    }
  }
  out.Commit(end);
  return pending.next - records.data();
}

void CompiledFormat::WriteGeneral(const Step& step, const uint32_t* fixed, TextBuffer& out) const {
  const PlannedValue& value = step.value;
  Spelling spelling = value.spelling;
  if (value.width_operand) spelling.SetWidth(ReadCount(*value.width_operand, fixed));
  if (value.precision_operand) spelling.SetPrecision(ReadCount(*value.precision_operand, fixed));
  if (spelling.ExceedsLimit()) {
    out.Append(ProblemMark(fmt::format("width or precision above {} ignored", kMaxFieldWidth)));
    if (spelling.width > kMaxFieldWidth) spelling.width = 0;
    if (spelling.ExceedsLimit()) spelling.precision = -1;
  }
  if (value.value_class == ValueClass::kString) return WriteString(step, spelling, fixed, out);

  const uint32_t components = site_->operands[value.operand].components;
  const uint32_t stride = step.place.component_words;
  char* end = out.Reserve(components * (MaxBytes(spelling) + separator_.size()));
  for (uint32_t i = 0; i < components; ++i) {
    if (i > 0) end = separator_.Write(end);
    end = SpellNumber(end, value.value_class, spelling,
                      ReadValue(fixed + step.place.word + i * stride, stride), value.bits);
  }
  out.Commit(end);
}

void CompiledFormat::WriteString(const Step& step, const Spelling& spelling, const uint32_t* fixed,
                                 TextBuffer& out) const {
  const PrintOperand& operand = site_->operands[step.value.operand];
  if (operand.kind == PrintOperand::Kind::kKnownString) {
    const uint32_t index = step.place.component_words > 0 ? fixed[step.place.word] : 0;
    return SpellString(out, spelling, operand.strings[index]);
  }
  const CopiedString copy = ReadCopy(*layout_, fixed, step.place.copy);
  SpellString(out, spelling, copy.text);
  if (copy.was_cut &&
      (spelling.precision < 0 || std::cmp_greater(spelling.precision, copy.text->size()))) {
    MarkCut(copy, out);
  }
}

int64_t CompiledFormat::ReadCount(uint32_t operand, const uint32_t* fixed) const {
  const SiteLayout::Operand& place = layout_->operands[operand];
  return static_cast<int64_t>(ExtendInteger(ReadValue(fixed + place.word, place.component_words),
                                            site_->operands[operand].bits, true));
}

void CopiedFormats::Write(const PrintSite& site, const SiteLayout& layout, const uint32_t* fixed,
                          TextBuffer& out) {
  const CopiedString format = ReadCopy(layout, fixed, 0);
  if (!format.text) return SpellString(out, {}, std::nullopt);
  if (remembered_bytes_ > kMaxRememberedBytes) {
    compiled_.clear();
    remembered_bytes_ = 0;
  }
  auto& of_site = compiled_[&site];
  auto entry = of_site.find(*format.text);
  if (entry == of_site.end()) {
    entry = of_site.try_emplace(std::string(*format.text), *format.text, site, layout).first;
    remembered_bytes_ += format.text->size();
  }
  entry->second.Write(fixed, out);
  if (format.was_cut) MarkCut(format, out);
}

}  // namespace clprintf2vk
