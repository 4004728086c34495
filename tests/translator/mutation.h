#pragma once

#include <algorithm>
#include <random>
#include <stdexcept>

#include "clprintf2vk/translate.h"
#include "translator/ir/verify.h"
#include "translator/translate/lower_kernels.h"
#include "translator/validation/validate.h"

// Shared by the module fuzzer and the seeded mutation test.

namespace clprintf2vk::test {

/// A piece size that cuts nothing, so that only the control flow is checked apart.
inline constexpr size_t kWholeModule = kMaxModuleBytes;

/// Changes one instruction but keeps the module in one piece, so that the change reaches the
/// passes. Most changes borrow from another instruction, which makes them plausible.
inline void MutateModule(spirv::Words& module, std::minstd_rand& random) {
  std::vector<spirv::Words> insts;
  for (const spirv::Instruction& inst : spirv::SplitModule(module)) {
    insts.emplace_back(inst.words().begin(), inst.words().end());
  }
  // Functions come last, and are where the interesting changes are.
  const size_t at = std::max(random() % insts.size(), random() % insts.size());
  spirv::Words& victim = insts[at];
  const size_t near = std::min(insts.size() - 1, at - std::min<size_t>(at, 12) + random() % 24);
  const spirv::Words other = insts[random() % 2 == 0 ? near : random() % insts.size()];
  const size_t position =
      victim.size() - 1 - std::min(random() % victim.size(), random() % victim.size());
  constexpr uint32_t kEdges[] = {0, 1, 2, 3, 7, 8, 16, 24, 33, 64, 65, 128, 0x7FFFFFFF, 0xFFFFFFFF};
  switch (random() % 10) {
    case 0: victim[position] = kEdges[random() % std::size(kEdges)]; break;
    case 1: victim[position] += random() % 2 == 0 ? 1 : -1; break;
    case 2: victim[0] = other[0]; break;
    case 3: victim[0] = random() % 400; break;
    case 4:
      victim.resize(std::max<size_t>(1, victim.size() + random() % 3 - 1), victim.back());
      break;
    case 5: std::swap(victim, insts[near]); break;
    case 6: victim = {0}; break;
    case 7: victim[position] = other[std::min(position, other.size() - 1)]; break;
    default: victim[position] = other[std::min<size_t>(1 + random() % 2, other.size() - 1)]; break;
  }
  module.resize(spirv::kHeaderWords);
  for (const spirv::Words& inst : insts) {
    spirv::Append(module, static_cast<spv::Op>(inst[0] & 0xFFFF), std::span(inst).subspan(1));
  }
}

/// Whether a Vulkan module passes in pieces. Throws if it does and yet is not valid.
inline bool PassesInPieces(std::span<const uint32_t> module, size_t piece_words) {
  if (!validation::IsValidInPieces(module, piece_words)) return false;
  if (const auto violation = validation::FindViolationInWhole(module)) {
    throw std::logic_error("valid only in pieces: " + *violation);
  }
  return true;
}

/// Lowers a module's kernels with the verifier after every pass, and validates the result. Returns
/// whether any kernel was accepted. Our own faults are a std::logic_error, never an Error.
inline bool LowerStrictly(std::span<const uint32_t> module, const TranslateOptions& options = {}) {
  spirv::Editor output;
  Translation result;
  try {
    LowerKernels(module, options, output, result,
                 [](std::string_view pass, const ir::Function& function) {
                   if (const auto violation = ir::FindViolation(function)) {
                     throw std::logic_error("after " + std::string(pass) + ": " + *violation);
                   }
                 });
  } catch (const Error&) {
    return false;
  }
  if (result.reflection.kernels.empty()) return false;
  const spirv::Words lowered = output.Assemble();
  if (PassesInPieces(lowered, kWholeModule)) return true;
  throw std::logic_error(
      validation::FindViolationInWhole(lowered).value_or("valid only as a whole"));
}

}  // namespace clprintf2vk::test
