#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "clprintf2vk/run.h"

namespace clprintf2vk::test {

struct Campaign {
  uint64_t first_seed = 0;
  uint64_t seeds = 0;
  bool check_bounds = false;
  bool narrow_types = true;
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

}  // namespace clprintf2vk::test
