#include <gtest/gtest.h>

#include "tests/random/campaign.h"
#include "tests/random/missing_barriers.h"
#include "tests/random/missing_initializers.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

void ExpectAgreement(Campaign campaign) {
  std::string findings;
  campaign.report = [&](const std::string& line) { findings += line + "\n"; };
  const Tally tally = RunCampaign(campaign, SharedDevice());
  EXPECT_EQ(tally.differed, 0U) << findings;
  // Every version of LLVM fails on a few programs of its own choosing.
  EXPECT_LE(tally.not_compiled, campaign.seeds / 4) << findings;
}

TEST(RandomProgramsTest, AgreeWithTheHost) { ExpectAgreement({.first_seed = 0, .seeds = 30}); }

TEST(RandomProgramsTest, PassTheBoundsChecks) {
  ExpectAgreement({.first_seed = 30, .seeds = 10, .checks = Campaign::Checks::kAll});
}

TEST(RandomProgramsTest, ShareMemoryAsOnTheHost) {
  ExpectAgreement({.family = &kSharingFamily, .seeds = 20, .checks = Campaign::Checks::kHalf});
}

TEST(RandomProgramsTest, ShareMemoryInShaders) {
  ExpectAgreement({.family = &kShaderFamily, .seeds = 10});
}

TEST(RandomProgramsTest, ShareMemoryWithoutARace) {
  for (const Family* family : {&kSharingFamily, &kShaderFamily}) {
    ExpectAgreement({.family = family,
                     .first_seed = 20,
                     .seeds = 2,
                     .checks = Campaign::Checks::kHalf,
                     .check_all = true});
  }
}

TEST(RandomProgramsTest, LackABarrierWhereOclgrindSaysSo) {
  std::string findings;
  const Verdicts verdicts = JudgeMissingBarriers(
      {.seeds = 6, .report = [&](const std::string& line) { findings += line + "\n"; }},
      SharedDevice());
  EXPECT_EQ(verdicts.differed, 0U) << findings;
  EXPECT_NE(verdicts.both_racy, 0U);
  EXPECT_NE(verdicts.both_clean, 0U);
}

TEST(RandomProgramsTest, LackAnInitializerWhereOclgrindSaysSo) {
  std::string findings;
  const InitializerVerdicts verdicts = JudgeMissingInitializers(
      {.first_seed = 1,
       .seeds = 4,
       .report = [&](const std::string& line) { findings += line + "\n"; }},
      SharedDevice());
  EXPECT_EQ(verdicts.differed, 0U) << findings;
  EXPECT_NE(verdicts.both_unset, 0U);
  EXPECT_NE(verdicts.both_clean, 0U);
}

TEST(RandomProgramsTest, AgreeWithoutNarrowTypes) {
  ExpectAgreement({.first_seed = 40, .seeds = 10, .narrow_types = false});
}

}  // namespace
}  // namespace clprintf2vk::test
