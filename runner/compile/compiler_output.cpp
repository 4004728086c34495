#include "runner/compile/compiler_output.h"

#include <algorithm>
#include <spirv/unified1/spirv.hpp11>
#include <unordered_map>
#include <unordered_set>

#include "clprintf2vk/fail.h"
#include "runner/compile/module_words.h"

namespace clprintf2vk {
namespace {

using spv::Op;

std::string_view StringAt(Words instruction, size_t position) {
  const Words words = instruction.subspan(position);
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace

void AddStrings(std::vector<uint32_t>& module, std::span<const std::string> strings) {
  constexpr Op kEarlier[] = {Op::OpCapability,      Op::OpExtension,  Op::OpExtInstImport,
                             Op::OpMemoryModel,     Op::OpEntryPoint, Op::OpExecutionMode,
                             Op::OpExecutionModeId, Op::OpString};
  if (module.size() < kHeaderWords) return;
  Words rest = Words(module).subspan(kHeaderWords);
  while (!rest.empty() && std::ranges::count(kEarlier, OpOf(rest)) != 0)
    rest = rest.subspan(First(rest).size());
  std::vector<uint32_t> added;
  for (const std::string& text : strings)
    AppendText(added, Op::OpString, module[kBoundWord]++, text);
  module.insert(module.end() - std::ssize(rest), added.begin(), added.end());
}

void ReplaceStrings(std::vector<uint32_t>& module,
                    const std::function<std::string(std::string_view)>& replace) {
  if (module.size() < kHeaderWords) return;
  std::vector<uint32_t> result(module.begin(), module.begin() + kHeaderWords);
  for (Words rest = Words(module).subspan(kHeaderWords); !rest.empty();) {
    const Words instruction = First(rest);
    rest = rest.subspan(instruction.size());
    if (OpOf(instruction) == Op::OpString && instruction.size() > 2) {
      AppendText(result, Op::OpString, instruction[1], replace(StringAt(instruction, 2)));
    } else {
      result.insert(result.end(), instruction.begin(), instruction.end());
    }
  }
  module = std::move(result);
}

void ExportOnce(std::vector<uint32_t>& module,
                const std::function<bool(std::string_view)>& chosen) {
  if (module.size() < kHeaderWords) return;
  std::unordered_map<uint32_t, size_t> linkage_words;
  for (Words rest = Words(module).subspan(kHeaderWords); !rest.empty();) {
    const Words words = First(rest);
    rest = rest.subspan(words.size());
    if (OpOf(words) == Op::OpDecorate && words.size() > 4 &&
        words[2] == static_cast<uint32_t>(spv::Decoration::LinkageAttributes) &&
        words.back() == static_cast<uint32_t>(spv::LinkageType::Export) &&
        chosen(StringAt(words, 3)))
      linkage_words[words[1]] = module.size() - rest.size() - 1;
    if (OpOf(words) == Op::OpFunction && words.size() > 2 && linkage_words.contains(words[2]))
      module[linkage_words[words[2]]] = static_cast<uint32_t>(spv::LinkageType::LinkOnceODR);
  }
}

std::vector<BoundVariable> ListBoundVariables(std::span<const uint32_t> module) {
  std::unordered_map<uint32_t, BoundVariable> facts;  // By id. A pointer has its pointee's name.
  std::vector<BoundVariable> variables;
  for (size_t at = kHeaderWords; at < module.size(); at += First(module.subspan(at)).size()) {
    const Words instruction = First(module.subspan(at));
    const Op op = OpOf(instruction);
    if (op == Op::OpName) facts[instruction[1]].name = StringAt(instruction, 2);
    if (op == Op::OpTypePointer) facts[instruction[1]].name = facts[instruction[3]].name;
    if (op == Op::OpDecorate) {
      BoundVariable& target = facts[instruction[1]];
      const auto decoration = static_cast<spv::Decoration>(instruction[2]);
      if (decoration == spv::Decoration::DescriptorSet) target.set = instruction[3];
      if (decoration == spv::Decoration::Binding) {
        target.binding = instruction[3];
        target.binding_word = at + 3;
      }
    }
    if (op == Op::OpVariable && facts[instruction[2]].binding_word != 0) {
      BoundVariable& variable = variables.emplace_back(facts[instruction[2]]);
      if (variable.name.empty()) variable.name = facts[instruction[1]].name;
    }
  }
  return variables;
}

bool MayHaveCutCases(std::span<const uint32_t> module) {
  std::unordered_set<uint32_t> types;
  std::unordered_set<uint32_t> values;
  for (size_t at = kHeaderWords; at < module.size(); at += First(module.subspan(at)).size()) {
    const Words instruction = First(module.subspan(at));
    if (instruction.size() < 3) continue;
    const Op op = OpOf(instruction);
    if (op == Op::OpTypeInt && instruction[2] > 32 && instruction[2] < 64) {
      types.insert(instruction[1]);
    } else if (op == Op::OpSwitch) {
      if (instruction.size() > 3 && values.contains(instruction[1])) return true;
    } else if (types.contains(instruction[1])) {
      values.insert(instruction[2]);
    }
  }
  return false;
}

void RequireShortConstants(std::span<const uint32_t> module) {
  constexpr size_t kMostElements = kMostWords - 3;
  std::unordered_map<uint32_t, uint32_t> numbers;  // Constants' values, and arrays' lengths.
  for (Words rest = module.subspan(std::min(kHeaderWords, module.size())); rest.size() > 3;
       rest = rest.subspan(First(rest).size())) {
    if (OpOf(rest) == Op::OpConstant) numbers[rest[2]] = rest[3];
    if (OpOf(rest) == Op::OpTypeArray) numbers[rest[1]] = numbers[rest[3]];
    if (OpOf(rest) != Op::OpConstantComposite || numbers[rest[1]] <= kMostElements) continue;
    Fail(ErrorCode::kLimitExceeded,
         "a constant array has {} elements, and a Vulkan shader's can have {}\n"
         "  note: pass it in a buffer",
         numbers[rest[1]], kMostElements);
  }
}

}  // namespace clprintf2vk
