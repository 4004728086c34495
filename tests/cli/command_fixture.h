#pragma once

#include <gmock/gmock.h>

#include <string>

#include "tests/cli/sandbox.h"

namespace clprintf2vk {

class CommandFixture : public testing::Test {
 protected:
  /// The standard output of a script that must succeed and say nothing else.
  std::string Output(const std::string& script) const {
    const Subprocess::Result result = sandbox.Run("set -e\n" + script);
    EXPECT_EQ(result.status, 0) << script;
    EXPECT_EQ(result.errors, "") << script;
    return result.output;
  }

  /// The standard error of a script that must end with `status` and write no `out` file.
  std::string Errors(int status, const std::string& script) const {
    const Subprocess::Result result = sandbox.Run(script);
    EXPECT_EQ(result.status, status) << script << "\n" << result.errors;
    EXPECT_THAT(result.errors, testing::Not(testing::HasSubstr("internal error"))) << script;
    if (status != 0) {
      EXPECT_EQ(sandbox.Run("ls -A | grep -E '^(out|[.])'").output, "") << script;
    }
    return result.errors;
  }

  Sandbox sandbox;
};

}  // namespace clprintf2vk
