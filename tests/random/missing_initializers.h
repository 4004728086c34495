#pragma once

#include "tests/random/campaign.h"

namespace clprintf2vk::test {

struct InitializerVerdicts {
  uint64_t both_unset = 0;
  uint64_t both_clean = 0;
  uint64_t differed = 0;
  uint64_t not_judged = 0;  ///< Oclgrind cannot run the kernel cleanly even with its initializer.
};

/// Deletes one initializer from each seed's kernel of kLanguageFamily, and compares the verdict of
/// all the checks with Oclgrind's. Only the campaign's seeds and `report` count.
InitializerVerdicts JudgeMissingInitializers(const Campaign& campaign, Device& device);

}  // namespace clprintf2vk::test
