#pragma once

#include "tests/random/campaign.h"

namespace clprintf2vk::test {

struct Verdicts {
  uint64_t both_racy = 0;
  uint64_t both_clean = 0;
  uint64_t differed = 0;
};

/// Deletes one barrier from each seed's kernel of kPlainSharingFamily, and compares the verdict of
/// all the checks with Oclgrind's. Only the campaign's seeds and `report` count.
Verdicts JudgeMissingBarriers(const Campaign& campaign, Device& device);

}  // namespace clprintf2vk::test
