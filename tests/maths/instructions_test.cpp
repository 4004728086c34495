#include <gtest/gtest.h>

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "tests/maths/checks.h"
#include "tests/maths/elementwise.h"

namespace clprintf2vk::maths {
namespace {

const Checks& AllChecks() {
  static const Checks checks = [] {
    Checks all;
    for (const auto add : {AddFloatChecks, AddIntegerChecks, AddGeometricChecks,
                           AddRelationalChecks, AddMemoryChecks, AddConversionChecks}) {
      add(all);
    }
    return all;
  }();
  return checks;
}

struct GrammarEntry {
  uint32_t number;
  const char* name;

  friend void PrintTo(const GrammarEntry& entry, std::ostream* out) { *out << entry.name; }
};

// The build reads these from the installed extinst.opencl.std.100.grammar.json.
constexpr GrammarEntry kGrammar[] = {
#include "opencl_std_names.inc"
};
static_assert(std::size(kGrammar) >= 162, "OpenCL.std had that many instructions in version 1.0");

using OpenClStdTest = testing::TestWithParam<GrammarEntry>;

TEST_P(OpenClStdTest, RunsAndMatchesTheReference) {
  const auto [number, name] = GetParam();
  ASSERT_TRUE(AllChecks().contains(name)) << "the grammar's " << name << " has no check";

  ExecutedInstructions().clear();
  AllChecks().at(name)();

  EXPECT_TRUE(ExecutedInstructions().contains(number)) << "the check did not execute " << name;
}

INSTANTIATE_TEST_SUITE_P(Grammar, OpenClStdTest, testing::ValuesIn(kGrammar),
                         testing::PrintToStringParamName());

std::vector<std::string> CoreInstructions() {
  std::vector<std::string> names;
  for (const auto& [name, check] : AllChecks()) {
    if (name.starts_with("Op")) names.push_back(name);
  }
  return names;
}

using CoreInstructionTest = testing::TestWithParam<std::string>;

TEST_P(CoreInstructionTest, MatchesTheReference) { EXPECT_NO_THROW(AllChecks().at(GetParam())()); }

INSTANTIATE_TEST_SUITE_P(Numeric, CoreInstructionTest, testing::ValuesIn(CoreInstructions()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace clprintf2vk::maths
