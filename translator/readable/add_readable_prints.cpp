#include "translator/readable/add_readable_prints.h"

#include <algorithm>
#include <deque>
#include <map>

#include "clprintf2vk/fail.h"
#include "translator/abi/site_layout.h"
#include "translator/format/call_plan.h"
#include "translator/format/spell.h"
#include "translator/readable/readable_floats.h"
#include "translator/readable/readable_numbers.h"
#include "translator/spirv/marker.h"

// A call is cut into parts: text, known strings and run-time numbers. Each run of parts becomes a
// function that prints one message, with a branch for each combination of its parts' texts.

namespace clprintf2vk {
namespace {

using spirv::Append;
using spirv::CodeValue;
using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spirv::Words;
using spv::Op;

// These keep a module's growth in proportion to its size.
constexpr size_t kMaxBranches = 32;
constexpr size_t kBranchBudgetWords = 64 << 10;
constexpr size_t kMaxStringBranches = 256;
constexpr size_t kMaxRunBytes = 800;
constexpr size_t kMaxRunValues = 64;

struct Part {
  std::vector<LayerText> texts;  ///< Chosen by the one word, if there are several.
  const ReadableNumber* number = nullptr;
  std::span<const Id> words;
  size_t bytes = 0;

  size_t text_branches() const { return std::max<size_t>(texts.size(), 1); }
};

/// A call's parts, with all that is known at translation already spelled out.
class CallParts {
 public:
  CallParts(const PrintSite& site, std::span<const Id> words, const spirv::ModuleIndex& module,
            ReadableFunctions& functions)
      : site_(site),
        layout_(LayOutSite(site)),
        words_(words),
        module_(module),
        functions_(functions) {
    if (words.size() != layout_.fixed_words)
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

  const std::vector<Part>& parts() const { return parts_; }
  std::string_view shortfall() const { return shortfall_; }

 private:
  /// Stands in for a format that is not known.
  std::string DescribeOperands() {
    shortfall_ = "the format is built at run time, so only the operands are shown";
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

  std::optional<int64_t> CountOf(uint32_t operand) {
    const std::optional<uint64_t> bits = ConstantOf(WordsOf(operand));
    if (bits) return ExtendInteger(*bits, site_.operands[operand].bits, true);
    shortfall_ = "a run-time width or precision is left out";
    return std::nullopt;
  }

  Spelling Resolve(const PlannedValue& value) {
    Spelling spelling = value.spelling;
    if (value.width_operand) spelling.SetWidth(CountOf(*value.width_operand).value_or(0));
    if (value.precision_operand) {
      const std::optional<int64_t> precision = CountOf(*value.precision_operand);
      spelling.SetPrecision(precision.value_or(-1));
      if (!precision && value.value_class == ValueClass::kFloat) {
        spelling.letter = 'g';
        spelling.precision = 9;  // Enough to tell any two floats apart.
      }
    }
    const bool limits_precision = value.value_class != ValueClass::kString;
    if (spelling.width > kMaxLayerField ||
        (limits_precision && spelling.precision > kMaxLayerField)) {
      shortfall_ = "a width or precision is cut to what the layer can show";
      spelling.width = std::min(spelling.width, kMaxLayerField);
      if (limits_precision) spelling.precision = std::min(spelling.precision, kMaxLayerField);
    }
    return spelling;
  }

  void AddText(std::string_view text) {
    if (text.empty()) return;
    if (parts_.empty() || !parts_.back().words.empty()) parts_.push_back({.texts = {LayerText()}});
    parts_.back().texts[0].Add(text);
    parts_.back().bytes += text.size();
  }

  void AddString(uint32_t operand, const Spelling& spelling) {
    const auto& strings = site_.operands[operand].strings;
    if (site_.operands[operand].kind != PrintOperand::Kind::kKnownString ||
        strings.size() > kMaxStringBranches) {
      shortfall_ = "a run-time %s is not shown";
      return AddText("<run-time string>");
    }
    TextBuffer text;
    if (const auto index = ConstantOf(WordsOf(operand)); index && *index < strings.size()) {
      SpellString(text, spelling, strings[*index]);
      return AddText(text.view());
    }
    Part& part = parts_.emplace_back(Part{.words = WordsOf(operand)});
    for (const std::optional<std::string>& string : strings) {
      text.Clear();
      SpellString(text, spelling, string);
      part.texts.emplace_back(text.view());
      part.bytes = std::max(part.bytes, text.size());
    }
  }

  void AddNumbers(const PlannedValue& value, const Spelling& spelling, std::string_view separator) {
    const ReadableNumber& number =
        numbers_.emplace_back(value.value_class, spelling, value.bits, functions_);
    for (uint32_t i = 0; i < site_.operands[value.operand].components; ++i) {
      if (i > 0) AddText(separator);
      const std::span<const Id> words = WordsOf(value.operand, i);
      if (const std::optional<uint64_t> bits = ConstantOf(words)) {
        TextBuffer text;
        text.Commit(SpellNumber(text.Reserve(MaxBytes(spelling)), value.value_class, spelling,
                                *bits, value.bits));
        AddText(text.view());
      } else {
        const auto field = static_cast<size_t>(std::max(spelling.width, spelling.precision));
        parts_.push_back({.number = &number, .words = words, .bytes = field});
      }
    }
  }

  const PrintSite& site_;
  SiteLayout layout_;
  std::span<const Id> words_;
  const spirv::ModuleIndex& module_;
  ReadableFunctions& functions_;
  std::deque<ReadableNumber> numbers_;
  std::vector<Part> parts_;
  std::string_view shortfall_;
};

/// How many parts, from the first, can share a message.
size_t RunLength(std::span<const Part> parts) {
  size_t bytes = 0;
  size_t values = 0;
  size_t branches = 1;
  for (size_t i = 0; i < parts.size(); ++i) {
    bytes += parts[i].bytes;
    values += !parts[i].words.empty();
    branches *= parts[i].text_branches();
    const bool too_many = branches > kMaxBranches && parts[i].text_branches() > 1 &&
                          branches > parts[i].text_branches();
    if (i > 0 && (bytes > kMaxRunBytes || values > kMaxRunValues || too_many)) return i;
  }
  return parts.size();
}

bool CanAffordBranches(std::span<const Part> run) {
  size_t branches = 1;
  for (const Part& part : run) {
    branches *= part.number != nullptr ? part.number->exact_branches() : part.text_branches();
    if (branches > kMaxBranches) return false;
  }
  return true;
}

class ReadablePrints {
 public:
  ReadablePrints(spirv::Editor& module, std::span<const PrintSite> sites)
      : module_(module), original_(module), sites_(sites), functions_(module) {
    module.Import(spirv::kDebugPrintfSet);
  }

  std::vector<InexactCall> Add() {
    const spirv::MarkerReader markers(original_);
    spirv::Code body(module_);
    for (const Instruction& instruction : original_[Section::kFunctions]) {
      body.words().insert(body.words().end(), instruction.words().begin(),
                          instruction.words().end());
      if (markers.KindOf(instruction) == Marker::kRecord) {
        AddCall(markers.ReadRecord(instruction), body);
      }
    }
    module_[Section::kFunctions] = std::move(body.words());
    functions_.AddToModule();

    std::vector<InexactCall> inexact;
    inexact.reserve(shortfalls_.size());
    for (const auto& [site, reason] : shortfalls_) inexact.push_back({site, std::string(reason)});
    return inexact;
  }

 private:
  void AddCall(const spirv::RecordMarker& record, spirv::Code& body) {
    if (record.site == kFaultSite) return;
    if (record.site >= sites_.size())
      Fail(ErrorCode::kInvalidModule, "a printf record names no site");
    site_ = record.site;
    const CallParts call(sites_[site_], record.fixed, original_, functions_);
    NoteShortfall(call.shortfall());
    for (std::span<const Part> rest = call.parts(); !rest.empty();) {
      const std::span<const Part> run = rest.first(RunLength(rest));
      rest = rest.subspan(run.size());
      const Id function = DefineRun(run);
      Words operands;
      for (const Part& part : run) {
        for (const Id word : part.words) operands.push_back(word);
      }
      body.Call(function, operands);
      if (!rest.empty()) NoteShortfall(kSplit);
    }
  }

  /// The function takes the words of all the parts.
  Id DefineRun(std::span<const Part> run) {
    spirv::Code code(module_);
    const bool may_branch = functions_.word_count() < kBranchBudgetWords && CanAffordBranches(run);
    std::vector<Alternatives> shown;
    for (const Part& part : run) {
      std::vector<CodeValue> words(part.words.size());
      for (CodeValue& word : words) word = code.AddParameter();
      shown.push_back(part.number != nullptr
                          ? part.number->Show(words, may_branch)
                          : Alternatives{part.texts, words.empty() ? CodeValue{} : words[0]});
      NoteShortfall(shown.back().shortfall);
    }

    // The selector is a mixed-radix number: a digit for each part with a choice, then the form.
    CodeValue selector;
    size_t branches = 1;
    const auto add_digit = [&](CodeValue digit, size_t radix) {
      selector = branches == 1 ? digit : digit * branches + selector;
      branches *= radix;
    };
    CodeValue forms;
    for (const Alternatives& part : shown) {
      if (part.is_graded) {
        forms = forms.id == 0 ? part.selector : forms & part.selector;
      } else if (part.texts.size() > 1) {
        add_digit(part.selector, part.texts.size());
      }
    }
    const size_t branches_per_form = branches;
    if (forms.id != 0) add_digit(LowestBit(forms), kDoubleForms);

    std::vector<std::vector<LayerMessage>> arms(branches);
    for (size_t branch = 0; branch < branches; ++branch) {
      LayerText text;
      size_t digits = branch;
      for (const Alternatives& part : shown) {
        text.Add(
            part.texts[part.is_graded ? branch / branches_per_form : digits % part.texts.size()]);
        if (!part.is_graded) digits /= part.texts.size();
      }
      arms[branch] = text.ToMessages(module_);
      if (text.has_escapes()) NoteShortfall("NUL and bytes that are not UTF-8 are shown as \\xNN");
      if (arms[branch].size() > 1) NoteShortfall(kSplit);
    }
    EmitArms(arms, selector, code);
    return functions_.Define(code);
  }

  /// The position of the lowest set bit.
  static CodeValue LowestBit(CodeValue mask) {
    spirv::Code& code = *mask.code;
    const CodeValue below = ((mask.Like(0) - mask) & mask) - 1;
    return {&code, code.Value(Op::OpBitCount, code.Type(32), {below.id})};
  }

  void EmitArms(const std::vector<std::vector<LayerMessage>>& arms, CodeValue selector,
                spirv::Code& code) {
    if (arms.size() == 1) return EmitMessages(arms[0], code);
    std::vector<std::pair<Id, size_t>> blocks;  // A label and its arm; equal arms share one.
    Words cases{selector.id};
    for (size_t arm = 0; arm < arms.size(); ++arm) {
      auto block =
          std::ranges::find_if(blocks, [&](const auto& b) { return arms[b.second] == arms[arm]; });
      if (block == blocks.end()) block = blocks.emplace(block, module_.NewId(), arm);
      if (arm > 0 && block == blocks.begin()) continue;  // The first arm is the default.
      if (arm > 0) cases.push_back(arm);
      cases.push_back(block->first);
    }
    const Id merge = module_.NewId();
    Append(code.words(), Op::OpSelectionMerge, {merge, 0});
    Append(code.words(), Op::OpSwitch, cases);
    for (const auto& [label, arm] : blocks) {
      Append(code.words(), Op::OpLabel, {label});
      EmitMessages(arms[arm], code);
      Append(code.words(), Op::OpBranch, {merge});
    }
    Append(code.words(), Op::OpLabel, {merge});
  }

  void EmitMessages(const std::vector<LayerMessage>& messages, spirv::Code& code) {
    for (const LayerMessage& message : messages) {
      code.DebugPrintf(message.format, message.operands);
    }
  }

  void NoteShortfall(std::string_view reason) {
    if (!reason.empty()) shortfalls_.try_emplace(site_, reason);
  }

  static constexpr std::string_view kSplit = "the text comes in several messages";

  spirv::Editor& module_;
  const spirv::ModuleIndex original_;
  std::span<const PrintSite> sites_;
  ReadableFunctions functions_;
  uint32_t site_ = 0;
  std::map<uint32_t, std::string_view> shortfalls_;
};

}  // namespace

std::vector<InexactCall> AddReadablePrints(spirv::Editor& module,
                                           std::span<const PrintSite> sites) {
  return ReadablePrints(module, sites).Add();
}

}  // namespace clprintf2vk
