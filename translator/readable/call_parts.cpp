#include "translator/readable/call_parts.h"

#include <algorithm>
#include <string>

#include "clprintf2vk/fail.h"
#include "translator/abi/site_layout.h"
#include "translator/format/call_plan.h"
#include "translator/format/escape.h"
#include "translator/format/spell.h"

namespace clprintf2vk {
namespace {

using spirv::Id;

constexpr size_t kMaxStringBranches = 256;

class CallCutter {
 public:
  CallCutter(const PrintSite& site, std::span<const Id> words, const spirv::ModuleIndex& module)
      : site_(site), layout_(LayOutSite(site)), words_(words), module_(module) {
    const size_t preview_words = layout_.length_words.size() * kPreviewWords;
    if (words.size() != layout_.fixed_words && words.size() != layout_.fixed_words + preview_words)
      Fail(ErrorCode::kInvalidModule, "a printf record does not match its site");
    const CallPlan plan =
        PlanCall(site.format ? *site.format : DescribeOperands(), site.operands, site.dialect);
    for (const PlannedValue& value : plan.values) {
      AddText(value.text_before);
      const Spelling spelling = Resolve(value);
      if (value.value_class == ValueClass::kString) {
        AddString(value.operand, spelling);
      } else {
        AddNumbers(value, spelling, plan.separator);
      }
    }
    AddText(plan.text_after);
  }

  CallParts Take() { return std::move(result_); }

 private:
  /// Stands in for a format that is not known.
  std::string DescribeOperands() {
    result_.shortfalls.emplace_back(
        "the format is built at run time, so only the operands are shown");
    std::string format = "<run-time format>";
    for (const PrintOperand& operand : site_.operands) {
      format += " %";
      if (operand.components > 1) format += fmt::format("v{}", operand.components);
      switch (operand.kind) {
        case PrintOperand::Kind::kInteger: format += operand.bits > 32 ? "#lx" : "#x"; break;
        case PrintOperand::Kind::kFloat: format += 'g'; break;
        case PrintOperand::Kind::kPointer:
        case PrintOperand::Kind::kPointerOrString: format += 'p'; break;
        default: format += 's'; break;
      }
    }
    return format + '\n';
  }

  std::span<const Id> WordsOf(uint32_t operand, uint32_t component = 0) const {
    const SiteLayout::Operand& place = layout_.operands[operand];
    return words_.subspan(place.word + component * place.component_words, place.component_words);
  }

  std::optional<uint64_t> ConstantOf(std::span<const Id> words) const {
    uint64_t value = 0;
    for (size_t i = 0; i < words.size(); ++i) {
      const std::optional<uint64_t> constant = module_.ConstantValue(words[i]);
      if (!constant) return std::nullopt;
      value |= *constant << 32 * i;
    }
    return value;
  }

  std::optional<int64_t> CountOf(uint32_t operand) const {
    const std::optional<uint64_t> bits = ConstantOf(WordsOf(operand));
    if (!bits) return std::nullopt;
    return ExtendInteger(*bits, site_.operands[operand].bits, true);
  }

  /// Gives the value a spelling that the layer can show, and marks it if that is not its own.
  Spelling Resolve(const PlannedValue& value) {
    Spelling spelling = value.spelling;
    bool omits_count = false;
    if (value.width_operand) {
      const std::optional<int64_t> width = CountOf(*value.width_operand);
      spelling.SetWidth(width.value_or(0));
      omits_count = !width;
    }
    if (value.precision_operand) {
      const std::optional<int64_t> precision = CountOf(*value.precision_operand);
      spelling.SetPrecision(precision.value_or(-1));
      omits_count |= !precision;
      if (!precision && value.value_class == ValueClass::kFloat) {
        spelling.letter = 'g';
        spelling.precision = 9;  // Enough to tell any two floats apart.
      }
    }
    if (omits_count) {
      result_.shortfalls.emplace_back(
          "a run-time width or precision is left out, and the value follows a ~");
    }
    const bool limits_precision = value.value_class != ValueClass::kString;
    const bool is_cut = spelling.width > kMaxLayerField ||
                        (limits_precision && spelling.precision > kMaxLayerField);
    if (is_cut) {
      result_.shortfalls.emplace_back(
          "a width or precision is cut to what the layer can show, and the value follows a ~");
      spelling.width = std::min(spelling.width, kMaxLayerField);
      if (limits_precision) spelling.precision = std::min(spelling.precision, kMaxLayerField);
    }
    if (omits_count || is_cut) AddText("~");
    return spelling;
  }

  std::string Escape(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
      const size_t length = text[0] == '\0' ? 0 : Utf8Length(text);
      if (length == 0) {
        shown += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
        result_.shortfalls.emplace_back("NUL and bytes that are not UTF-8 are shown as \\xNN");
      }
      shown += text.substr(0, length);
      text.remove_prefix(std::max<size_t>(length, 1));
    }
    return shown;
  }

  void AddText(std::string_view text) { result_.parts.back().texts[0] += Escape(text); }

  void AddPart(CallPart part) {
    result_.parts.push_back(std::move(part));
    result_.parts.push_back({.texts = {""}});
  }

  void AddString(uint32_t operand, const Spelling& spelling) {
    const auto& strings = site_.operands[operand].strings;
    if (site_.operands[operand].kind == PrintOperand::Kind::kCopiedString && site_.format &&
        words_.size() > layout_.fixed_words) {
      const size_t first = layout_.fixed_words + layout_.operands[operand].copy * kPreviewWords;
      std::vector<Id> words{WordsOf(operand)[0]};
      for (const Id word : words_.subspan(first, kPreviewWords)) words.push_back(word);
      return AddValue({ValueClass::kString, spelling}, words);
    }
    if (site_.operands[operand].kind != PrintOperand::Kind::kKnownString ||
        strings.size() > kMaxStringBranches) {
      result_.shortfalls.emplace_back("a run-time %s is not shown");
      return AddText("<run-time string>");
    }
    TextBuffer text;
    if (const auto index = ConstantOf(WordsOf(operand)); index && *index < strings.size()) {
      SpellString(text, spelling, strings[*index]);
      return AddText(text.view());
    }
    CallPart part{.words = {WordsOf(operand)[0]}};
    for (const std::optional<std::string>& string : strings) {
      text.Clear();
      SpellString(text, spelling, string);
      part.texts.push_back(Escape(text.view()));
    }
    AddPart(std::move(part));
  }

  void AddNumbers(const PlannedValue& value, const Spelling& spelling, std::string_view separator) {
    for (uint32_t i = 0; i < site_.operands[value.operand].components; ++i) {
      if (i > 0) AddText(separator);
      const std::span<const Id> words = WordsOf(value.operand, i);
      if (const std::optional<uint64_t> bits = ConstantOf(words)) {
        TextBuffer text;
        text.Commit(SpellNumber(text.Reserve(MaxBytes(spelling)), value.value_class, spelling,
                                *bits, value.bits));
        AddText(text.view());
      } else {
        AddValue({value.value_class, spelling, value.bits}, words);
      }
    }
  }

  void AddValue(const ValueFormat& format, std::span<const Id> words) {
    AddPart({.value = format, .words = {words.begin(), words.end()}});
  }

  const PrintSite& site_;
  SiteLayout layout_;
  std::span<const Id> words_;
  const spirv::ModuleIndex& module_;
  CallParts result_{.parts = {{.texts = {""}}}};
};

}  // namespace

CallParts CutCall(const PrintSite& site, std::span<const Id> words,
                  const spirv::ModuleIndex& module) {
  return CallCutter(site, words, module).Take();
}

}  // namespace clprintf2vk
