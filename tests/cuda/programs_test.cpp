// Each NAME.expected is what NAME.cu printed on an NVIDIA GPU, built by CUDA 13.0 with
//
//   nvcc -arch=sm_90 --extended-lambda --expt-relaxed-constexpr -include stdio.h NAME.cu
//
// That of hello.cu is sorted.

#include <string>

#include "tests/cli/command_fixture.h"

namespace clprintf2vk {
namespace {

class CudaPrograms : public CommandFixture {
 protected:
  static std::string PathOf(const std::string& name) {
    return SourceFolder() / "tests/cuda/programs" / name;
  }

  /// `command` is a line of bash in which $1 is the file.
  void ExpectNvccsText(const std::string& name, const std::string& command) const {
    const Subprocess::Result result = sandbox.Run(command, {PathOf(name + ".cu")});
    EXPECT_EQ(result.status, 0) << result.errors;
    EXPECT_EQ(result.output, Slurp(PathOf(name + ".expected")));
  }
};

class EachCudaProgram : public CudaPrograms, public testing::WithParamInterface<const char*> {};

TEST_P(EachCudaProgram, PrintsWhatNvccsBuildDoes) {
  ExpectNvccsText(GetParam(), "vk-run -O0 \"$1\"");
}

INSTANTIATE_TEST_SUITE_P(, EachCudaProgram,
                         testing::Values("atomics", "classes", "divergence", "errors", "histogram",
                                         "managed", "maths", "matrix_product", "nbody", "reduction",
                                         "rounding", "scan", "streams", "transpose", "vector_add",
                                         "votes"),
                         [](const auto& test) { return test.param; });

TEST_F(CudaPrograms, PrintfNeedsNoInclude) {
  ExpectNvccsText("hello", "set -o pipefail; vk-run \"$1\" | LC_ALL=C sort");
}

TEST_F(CudaPrograms, WarpsAreTheSameWithSubgroupsOfFour) {
  ExpectNvccsText("divergence",
                  "MESA_SHADER_CACHE_DISABLE=true LP_NATIVE_VECTOR_WIDTH=128 vk-run -O0 \"$1\"");
}

TEST_F(CudaPrograms, PointersInMemoryWorkWithoutChecks) {
  ExpectNvccsText("managed", "vk-run --no-check -O0 \"$1\"");
}

TEST_F(CudaPrograms, WarpFunctionsRaiseNoAlarm) {
  ExpectNvccsText("scan", "vk-run --check \"$1\"");
}

}  // namespace
}  // namespace clprintf2vk
