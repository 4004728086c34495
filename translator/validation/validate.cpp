#include "translator/validation/validate.h"

#include <algorithm>
#include <spirv-tools/libspirv.hpp>
#include <thread>

#include "clprintf2vk/fail.h"
#include "translator/base/ordered_jobs.h"
#include "translator/validation/piece_cutter.h"

namespace clprintf2vk {
namespace {

/// At this size the validator's tables still fit in a core's cache.
constexpr size_t kPieceWords = 8 << 10;
/// Cutting runs on one thread, and cannot feed more.
constexpr size_t kMaxThreads = 4;

}  // namespace

std::optional<std::string> FindVulkanViolation(std::span<const uint32_t> module) {
  if (module.size() > kPieceWords && validation::IsValidInPieces(module, kPieceWords)) {
    return std::nullopt;
  }
  return validation::FindViolationInWhole(module);
}

namespace validation {

std::optional<std::string> FindViolationInWhole(std::span<const uint32_t> module) {
  std::string problem;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
        if (problem.empty()) problem = message;
      });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  // Naming every id for a message that rarely comes takes a third of the validator's time.
  options.SetFriendlyNames(false);
  if (tools.Validate(module.data(), module.size(), options)) return std::nullopt;
  return problem;
}

bool IsValidInPieces(std::span<const uint32_t> module, size_t piece_words) {
  const size_t threads = std::clamp<size_t>(std::thread::hardware_concurrency(), 1, kMaxThreads);
  std::vector<spirv::Words> pieces(2 * threads);
  try {
    PieceCutter cutter(module, piece_words);
    const auto check = [&](size_t slot) {
      if (const auto violation = FindViolationInWhole(pieces[slot]))
        throw Error(ErrorCode::kInvalidModule, *violation);
    };
    RunOrderedJobs(threads, pieces.size(),
                   {.take = [&](size_t slot) { return cutter.Next(pieces[slot]); },
                    .work = check,
                    .deliver = [](size_t) {}});
  } catch (const Error&) {
    return false;
  }
  return true;
}

}  // namespace validation
}  // namespace clprintf2vk
