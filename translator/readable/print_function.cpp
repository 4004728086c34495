#include "translator/readable/print_function.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "translator/readable/value_text.h"

namespace clprintf2vk {
namespace {

using spirv::Append;
using spirv::CodeValue;
using spirv::Id;
using spirv::Words;
using spv::Op;

constexpr size_t kMaxLoopRuns = 32;
/// Each takes two words of every message.
constexpr size_t kMaxDifferingBytes = 24;

/// How one part's text differs among the runs, in bytes.
struct Difference {
  size_t common_start = 0;
  size_t common_end = 0;
  size_t longest_middle = 0;
};

Difference FindDifference(std::span<const Run> runs, size_t part) {
  const std::string_view first = runs[0][part].texts[0];
  size_t start = first.size();
  size_t end = first.size();
  size_t shortest = first.size();
  size_t longest = 0;
  for (const Run& run : runs) {
    const std::string_view text = run[part].texts[0];
    start = std::min<size_t>(start, std::ranges::mismatch(text, first).in1 - text.begin());
    const auto from_end = std::mismatch(text.rbegin(), text.rend(), first.rbegin(), first.rend());
    end = std::min<size_t>(end, from_end.first - text.rbegin());
    shortest = std::min(shortest, text.size());
    longest = std::max(longest, text.size());
  }
  // What stays in the format must be whole UTF-8 characters.
  const auto is_inside = [&](size_t i) { return i < first.size() && (first[i] & 0xC0) == 0x80; };
  while (is_inside(start)) --start;
  end = std::min(end, shortest - start);
  while (is_inside(first.size() - end)) --end;
  return {start, end, longest - start - end};
}

/// Picks the value of the run whose turn it is.
CodeValue Choose(const CodeWords& is_turn_of,
                 const std::function<CodeValue(size_t run)>& value_of) {
  CodeValue chosen = value_of(0);
  for (size_t run = 1; run < is_turn_of.size(); ++run) {
    chosen = is_turn_of[run].Select(value_of(run), chosen);
  }
  return chosen;
}

/// What differs among the runs is passed as characters.
LayerText ChooseText(std::span<const Run> runs, size_t part, const CodeWords& is_turn_of) {
  const Difference difference = FindDifference(runs, part);
  ValueText middle;
  for (size_t i = 0; i < difference.longest_middle; ++i) {
    middle.AddCharacter(Choose(is_turn_of, [&](size_t run) {
      const std::string& text = runs[run][part].texts[0];
      const size_t position = difference.common_start + i;
      const bool is_there = position < text.size() - difference.common_end;
      return is_turn_of[0].code->Number(is_there ? static_cast<uint8_t>(text[position]) : 0);
    }));
  }
  const std::string_view first = runs[0][part].texts[0];
  return LayerText(first.substr(0, difference.common_start))
      .Add(middle.shown())
      .Add(first.substr(first.size() - difference.common_end));
}

class PrintFunctionBuilder {
 public:
  PrintFunctionBuilder(std::span<const Run> runs, ValueShower& values, SharedFunctions& functions)
      : runs_(runs), values_(values), code_(functions.module()) {
    for (const Run& run : runs) {
      std::vector<CodeWords>& parts = words_.emplace_back();
      for (const CallPart& part : run) {
        for (CodeValue& word : parts.emplace_back(part.words.size())) word = code_.AddParameter();
      }
    }
    if (runs.size() == 1) {
      EmitRun();
    } else {
      code_.Repeat(runs.size(), [&](CodeValue turn) { EmitTurn(turn); });
    }
    result_.id = functions.Define(code_);
  }

  PrintFunction result() const { return result_; }

 private:
  void EmitTurn(CodeValue turn) {
    CodeWords is_turn_of(runs_.size());
    for (size_t run = 0; run < runs_.size(); ++run) is_turn_of[run] = turn.Equals(run);
    LayerText text;
    for (size_t i = 0; i < runs_[0].size(); ++i) {
      const CallPart& part = runs_[0][i];
      CodeWords chosen(part.words.size());
      for (size_t j = 0; j < chosen.size(); ++j) {
        chosen[j] = Choose(is_turn_of, [&](size_t run) { return words_[run][i][j]; });
      }
      text.Add(part.value ? values_.Show(*part.value, chosen) : ChooseText(runs_, i, is_turn_of));
    }
    EmitMessages(ToMessages(text));
  }

  void EmitRun() {
    std::vector<std::vector<LayerText>> choices;
    CodeValue selector;  // A mixed-radix number, with a digit for each part that has a choice.
    size_t branches = 1;
    for (size_t i = 0; i < runs_[0].size(); ++i) {
      const CallPart& part = runs_[0][i];
      const CodeWords& words = words_[0][i];
      choices.emplace_back(part.texts.begin(), part.texts.end());
      if (part.value) choices.back().push_back(values_.Show(*part.value, words));
      if (part.texts.size() > 1) {
        selector = branches == 1 ? words[0] : words[0] * branches + selector;
        branches *= part.texts.size();
      }
    }

    std::vector<std::vector<LayerMessage>> arms(branches);
    for (size_t branch = 0; branch < branches; ++branch) {
      LayerText text;
      size_t digits = branch;
      for (const std::vector<LayerText>& texts : choices) {
        text.Add(texts[digits % texts.size()]);
        digits /= texts.size();
      }
      arms[branch] = ToMessages(text);
    }
    EmitArms(arms, selector);
  }

  std::vector<LayerMessage> ToMessages(const LayerText& text) {
    std::vector<LayerMessage> messages = text.ToMessages(code_, values_.plain_only());
    result_.splits |= messages.size() > 1;
    return messages;
  }

  void EmitArms(const std::vector<std::vector<LayerMessage>>& arms, CodeValue selector) {
    if (arms.size() == 1) return EmitMessages(arms[0]);
    std::vector<std::pair<Id, size_t>> blocks;  // A label and its arm; equal arms share one.
    Words cases{selector.id};
    for (size_t arm = 0; arm < arms.size(); ++arm) {
      auto block =
          std::ranges::find_if(blocks, [&](const auto& b) { return arms[b.second] == arms[arm]; });
      if (block == blocks.end()) block = blocks.emplace(block, code_.module().NewId(), arm);
      if (arm > 0 && block == blocks.begin()) continue;  // The first arm is the default.
      if (arm > 0) cases.push_back(arm);
      cases.push_back(block->first);
    }
    const Id merge = code_.module().NewId();
    Append(code_.words(), Op::OpSelectionMerge, {merge, 0});
    Append(code_.words(), Op::OpSwitch, cases);
    for (const auto& [label, arm] : blocks) {
      Append(code_.words(), Op::OpLabel, {label});
      EmitMessages(arms[arm]);
      Append(code_.words(), Op::OpBranch, {merge});
    }
    Append(code_.words(), Op::OpLabel, {merge});
  }

  void EmitMessages(const std::vector<LayerMessage>& messages) {
    for (const LayerMessage& message : messages)
      code_.DebugPrintf(message.format, message.operands);
  }

  std::span<const Run> runs_;
  ValueShower& values_;
  spirv::Code code_;
  std::vector<std::vector<CodeWords>> words_;  ///< By run and part.
  PrintFunction result_;
};

}  // namespace

Words ArgumentsOf(std::span<const Run> runs) {
  Words arguments;
  for (const Run& run : runs) {
    for (const CallPart& part : run) {
      for (const Id word : part.words) arguments.push_back(word);
    }
  }
  return arguments;
}

bool CanShareLoop(std::span<const Run> runs) {
  const auto is_costly = [](const CallPart& part) { return part.value && part.value->IsCostly(); };
  const auto are_alike = [](const CallPart& left, const CallPart& right) {
    if (left.value && right.value) return left.value->Key() == right.value->Key();
    return left.texts.size() == 1 && right.texts.size() == 1;
  };
  const auto is_like_first = [&](const Run& run) {
    return std::ranges::equal(run, runs[0], are_alike);
  };
  if (runs.size() > kMaxLoopRuns || std::ranges::none_of(runs[0], is_costly) ||
      !std::ranges::all_of(runs, is_like_first) || ArgumentsOf(runs).size() > kMaxRunWords) {
    return false;
  }
  size_t differing = 0;
  for (size_t part = 0; part < runs[0].size(); ++part) {
    if (!runs[0][part].value) differing += FindDifference(runs, part).longest_middle;
  }
  return differing <= kMaxDifferingBytes;
}

PrintFunction DefinePrintFunction(std::span<const Run> runs, ValueShower& values,
                                  SharedFunctions& functions) {
  return PrintFunctionBuilder(runs, values, functions).result();
}

}  // namespace clprintf2vk
