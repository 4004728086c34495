#pragma once

#include <gmock/gmock.h>

#include "tests/support/kernels.h"

namespace clprintf2vk::test {

/// Runs each test on OpenCL C that is compiled at one level of optimization. The source's first
/// line, after the one that opens its string, is line 2 of kernel.cl.
class CheckedTest : public testing::TestWithParam<const char*> {
 protected:
  static Module Compile(std::string_view source) {
    return OpenClModule(source,
                        {.standard = "CL2.0", .optimization = GetParam(), .for_checks = true});
  }

  static RunOutcome Run(std::string_view source, const std::vector<Argument>& arguments,
                        uint64_t items = 1) {
    return TryRun(Compile(source), arguments, {.global = {items}, .local = {items}},
                  {.check = true, .output = {.sort = true}});
  }

  static void ExpectClean(std::string_view source, const std::vector<Argument>& arguments,
                          std::string_view text, uint64_t items = 1) {
    const RunOutcome outcome = Run(source, arguments, items);
    EXPECT_EQ(outcome.error, "");
    EXPECT_EQ(outcome.text, text);
  }
};

inline auto Levels() { return testing::Values("0", "2"); }

inline std::string LevelName(const testing::TestParamInfo<const char*>& level) {
  return std::string("O") + level.param;
}

}  // namespace clprintf2vk::test
