#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/drivers/targets.h"
#include "tests/support/kernels.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk::test {
namespace {

/// An L for each global load and a | for each fence, in the code that the driver gets.
std::string LoadsAndFences(const std::string& type, const DriverIdentity& driver) {
  Target target;
  target.is_portable = false;
  target.quirks = QuirksOf(driver);
  const Module words = CodeForDriver(
      OpenClModule(fmt::format("kernel void k(global {0}* in, global {0}* out, uint step) {{ "
                               "uint i = get_global_id(0); out[i] = in[i] + in[i + step]; }}",
                               type)),
      target);
  const spirv::ModuleIndex index(words);
  std::string order;
  for (const spirv::Instruction& inst : index[spirv::Section::kFunctions]) {
    if (inst.op() == spv::Op::OpMemoryBarrier) order += '|';
    if (inst.op() == spv::Op::OpLoad && index.Definition(inst[3]).op() == spv::Op::OpConvertUToPtr)
      order += 'L';
  }
  return order;
}

TEST(ScatteredLoadsTest, AFenceFollowsEachWideVector) {
  const DriverIdentity nvidia{.vendor_id = 0x10DE, .driver_id = 4};
  EXPECT_EQ(LoadsAndFences("uint16", nvidia), "LLLL|LLLL|");
  EXPECT_EQ(LoadsAndFences("ulong4", nvidia), "LL|LL|");
  EXPECT_EQ(LoadsAndFences("uint4", nvidia), "LL");
  EXPECT_EQ(LoadsAndFences("uint16", {}), "LLLLLLLL");
}

}  // namespace
}  // namespace clprintf2vk::test
