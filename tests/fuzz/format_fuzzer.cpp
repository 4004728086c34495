// Binds any format to any operands, then prints the call on the host and for a stock layer.

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>

#include "clprintf2vk/decoder.h"
#include "translator/abi/site_layout.h"
#include "translator/format/binding.h"
#include "translator/readable/add_readable_prints.h"
#include "translator/spirv/code.h"
#include "translator/spirv/marker.h"
#include "translator/transport/keep_entry_point.h"

namespace clprintf2vk {
namespace {

using Kind = PrintOperand::Kind;

PrintOperand TakeOperand(FuzzedDataProvider& input) {
  const uint32_t components = input.PickValueInArray({1U, 1U, 1U, 2U, 3U, 4U, 8U, 16U});
  switch (input.ConsumeIntegralInRange(0, 3)) {
    case 0: return {Kind::kInteger, input.ConsumeIntegralInRange(1U, 64U), components};
    case 1: return {Kind::kFloat, input.PickValueInArray({16U, 32U, 64U}), components};
    case 2: return {Kind::kPointer, 64};
    default: return {.kind = Kind::kKnownString, .strings = {"100%lu \xff", std::nullopt}};
  }
}

void ShowToLayer(const PrintSite& site, std::span<const uint32_t> fixed, bool has_int64) {
  spirv::Editor module;
  if (has_int64) module.Capability(spv::Capability::Int64);
  spirv::Code code(module);
  spirv::Words words;
  for (const uint32_t word : fixed) {
    words.push_back(word % 2 == 0 ? module.Uint(word) : code.AddParameter().id);
  }
  spirv::AppendRecordMarker(module, code.words(), {.fixed = words});
  spirv::Words entry_point{spirv::Word(spv::ExecutionModel::GLCompute),
                           code.Finish(module[spirv::Section::kFunctions])};
  spirv::AppendString(entry_point, "main");
  spirv::Append(module[spirv::Section::kEntryPoints], spv::Op::OpEntryPoint, entry_point);

  const spirv::Words before = module[spirv::Section::kFunctions];
  AddReadablePrints(module, {&site, 1});
  const spirv::Editor kept(KeepEntryPoint(module.Assemble(), {.name = "main"}));
  if (kept[spirv::Section::kFunctions] != before) std::abort();
}

void Fuzz(FuzzedDataProvider& input) {
  PrintSite site{
      .dialect = input.PickValueInArray({PrintSite::Dialect::kC, PrintSite::Dialect::kGlsl}),
      .format = input.ConsumeRandomLengthString()};
  site.operands.resize(input.ConsumeIntegralInRange(0, 6));
  for (PrintOperand& operand : site.operands) operand = TakeOperand(input);
  try {
    if (BindCall(*site.format, site.operands, site.dialect).uses.size() > site.operands.size()) {
      std::abort();
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // A format that is built at run time is printed even so.
  }

  const SiteLayout layout = LayOutSite(site);
  std::vector<uint32_t> fixed(layout.fixed_words);
  for (uint32_t& word : fixed) word = input.ConsumeIntegral<uint32_t>();
  for (const SiteLayout::Choice& choice : layout.choices) fixed[choice.word] %= choice.count;
  ShowToLayer(site, fixed, input.ConsumeBool());

  fixed.insert(fixed.begin(), RecordHeader(0));
  const RecordDecoder decoder({&site, 1}, false);
  if (decoder.WriteText(fixed, {}, [](std::string_view) {}).calls != 1) std::abort();
}

}  // namespace
}  // namespace clprintf2vk

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  clprintf2vk::Fuzz(input);
  return 0;
}
