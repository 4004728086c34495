#include "runner/compile/legalize_hlsl.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <spirv-tools/optimizer.hpp>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <unordered_set>

#include "clprintf2vk/fail.h"

namespace clprintf2vk {
namespace {

using spv::Op;

constexpr size_t kHeaderWords = 5;

/// Calls `visit` with the opcode and words of each instruction that a compiler has made.
void ForEachInstruction(std::span<const uint32_t> module, const auto& visit) {
  for (size_t at = kHeaderWords, count = 0; at < module.size(); at += count) {
    count = std::max(module[at] >> spv::WordCountShift, 1U);
    visit(static_cast<Op>(module[at] & spv::OpCodeMask), module.subspan(at, count));
  }
}

bool CopiesResources(std::span<const uint32_t> module) {
  std::unordered_set<uint32_t> holders;  // Types that hold a resource, and pointers to those.
  const auto holds = [&](uint32_t type) { return holders.contains(type); };
  bool copies = false;
  ForEachInstruction(module, [&](Op op, std::span<const uint32_t> words) {
    if (op == Op::OpTypeImage || op == Op::OpTypeSampler || op == Op::OpTypeSampledImage ||
        op == Op::OpTypeRuntimeArray || (op == Op::OpTypeArray && holds(words[2])) ||
        (op == Op::OpTypePointer && holds(words[3])) ||
        (op == Op::OpTypeStruct && std::ranges::any_of(words.subspan(2), holds)))
      holders.insert(words[1]);
    if (op == Op::OpTypePointer && words[2] == static_cast<uint32_t>(spv::StorageClass::Uniform))
      holders.insert(words[1]);
    if (op == Op::OpPhi || op == Op::OpSelect || op == Op::OpFunctionParameter)
      copies |= holds(words[1]);
    if (op != Op::OpVariable || !holds(words[1])) return;
    const auto storage = static_cast<spv::StorageClass>(words[3]);
    copies |= storage == spv::StorageClass::Function || storage == spv::StorageClass::Private;
  });
  return copies;
}

struct ExtendedInstruction {
  std::string_view set;
  uint32_t number = 0;
};

/// `from` must be the only instruction of its set that the module uses.
std::vector<uint32_t> Replace(std::span<const uint32_t> module, ExtendedInstruction from,
                              ExtendedInstruction to) {
  std::vector<uint32_t> result(module.begin(), module.begin() + kHeaderWords);
  uint32_t set = 0;
  ForEachInstruction(module, [&](Op op, std::span<const uint32_t> words) {
    const size_t start = result.size();
    if (op == Op::OpExtInstImport && reinterpret_cast<const char*>(&words[2]) == from.set) {
      const size_t count = 3 + to.set.size() / sizeof(uint32_t);
      result.resize(start + count);
      result[start] = count << spv::WordCountShift | static_cast<uint32_t>(op);
      result[start + 1] = set = words[1];
      std::memcpy(&result[start + 2], to.set.data(), to.set.size());
      return;
    }
    result.insert(result.end(), words.begin(), words.end());
    if (op == Op::OpExtInst && words[3] == set) result[start + 4] = to.number;
  });
  return result;
}

}  // namespace

void LegalizeHlsl(std::vector<uint32_t>& module) {
  if (!CopiesResources(module)) return;
  // Beside a non-semantic set, the passes of SPIRV-Tools 2023 leave a module as it is.
  constexpr ExtendedInstruction kDebugPrintf{"NonSemantic.DebugPrintf", 1};
  constexpr ExtendedInstruction kStandIn{"OpenCL.std", 184};  // Its printf.
  const std::vector<uint32_t> disguised = Replace(module, kDebugPrintf, kStandIn);

  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_2);
  std::string log;
  optimizer.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                                   const char* message) { log = fmt::format("\n  {}", message); });
  optimizer.RegisterLegalizationPasses();
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  options.set_preserve_bindings(true);
  std::vector<uint32_t> legal;
  if (!optimizer.Run(disguised.data(), disguised.size(), &legal, options) ||
      CopiesResources(legal)) {
    Fail(ErrorCode::kUnsupported,
         "the shader chooses a resource as it runs, which Vulkan cannot do{}", log);
  }
  module = Replace(legal, kStandIn, kDebugPrintf);
}

}  // namespace clprintf2vk
