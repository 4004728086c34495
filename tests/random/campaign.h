#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "clprintf2vk/run.h"
#include "tests/random/family.h"

namespace clprintf2vk::test {

struct Campaign {
  /// Which runs test memory accesses against their bounds. That must report nothing.
  enum class Checks { kNone, kAll, kHalf };

  const Family* family = &kLanguageFamily;
  uint64_t first_seed = 0;
  uint64_t seeds = 0;
  Checks checks = Checks::kNone;
  /// Those runs have the checks of TranslateOptions::check_all too.
  bool check_all = false;
  bool narrow_types = true;
  /// Run the module that `clprintf2vk` would write, not one that is translated for the device.
  bool portable = false;
  /// Receives each difference, and each program that LLVM fails on, as soon as it is found.
  std::function<void(const std::string&)> report;
};

/// Counts runs, of which each seed has two.
struct Tally {
  uint64_t agreed = 0;
  uint64_t differed = 0;
  uint64_t not_compiled = 0;  ///< LLVM made no SPIR-V, so the translator was not tried.
};

/// Runs each seed's program on `device` at -O0 and at -O2, and compares it with the host's run.
Tally RunCampaign(const Campaign& campaign, Device& device);

/// Only compiles, which fills the folder that CLPRINTF2VK_MODULE_CACHE names. With a copy of that,
/// a machine needs no compiler to run the same seeds, or a run of them that starts at a multiple of
/// ten from the first.
void PrepareCampaign(const Campaign& campaign);

}  // namespace clprintf2vk::test
