// Loads whose address differs between lanes, which one driver makes lane by lane.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "tests/drivers/targets.h"
#include "tests/support/kernels.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk::test {
namespace {

/// The last subgroup is not full.
constexpr uint32_t kItems = 21;
const Launch kOneGroup{.global = {kItems}, .local = {kItems}};

Device& ValidatingDevice() {
  thread_local Device device({.validate = true});
  return device;
}

DriverIdentity Lavapipe(const std::string& version, bool host_lacks_gathers) {
  return {
      .driver_id = 13, .driver_info = "Mesa " + version, .host_lacks_gathers = host_lacks_gathers};
}

/// In the code that the driver gets for one load at `index`.
int64_t BroadcastsFor(const std::string& index, const Target& target) {
  const Module words = CodeForDriver(
      OpenClModule(fmt::format("kernel void k(global uint* in, global uint* out) {{ "
                               "uint i = get_global_id(0); if (i) out[i] = in[{}]; }}",
                               index)),
      target);
  const spirv::ModuleIndex code(words);
  return std::ranges::count(code.instructions(), spv::Op::OpGroupNonUniformBroadcast,
                            &spirv::Instruction::op);
}

TEST(BranchingGathersTest, OnlyTheTestedVersionOnAHostWithoutGathersGoesLaneByLane) {
  const auto target_of = [](const DriverIdentity& driver) {
    return Target{.is_portable = false, .limits = {.subgroup_size = 4}, .quirks = QuirksOf(driver)};
  };
  Target target = target_of(Lavapipe("26.2.1", true));
  EXPECT_EQ(BroadcastsFor("i * 3", target), 4);
  EXPECT_EQ(BroadcastsFor("get_group_id(0)", target), 0);
  EXPECT_EQ(BroadcastsFor("i * 3", target_of(Lavapipe("26.2.1", false))), 0);
  EXPECT_EQ(BroadcastsFor("i * 3", target_of(Lavapipe("25.0.7", true))), 0);
  EXPECT_EQ(BroadcastsFor("i * 3", target_of(Lavapipe("26.3.0", true))), 0);
  target.missing_features.emplace("shaderSubgroupExtendedTypes");
  EXPECT_EQ(BroadcastsFor("i * 3", target), 0);
}

struct Element {
  std::string type;
  size_t bytes = 0;
};

void PrintTo(const Element& element, std::ostream* out) { *out << element.type; }

class GathersTest : public testing::TestWithParam<Element> {};

/// A work-item that has no laps, or has left the loop, holds an index far outside the buffer.
TEST_P(GathersTest, EachLaneGetsItsOwnAndIdleLanesLoadNothing) {
  const auto& [type, bytes] = GetParam();
  const std::string source = fmt::format(R"(
      kernel void k(global {0}* in, global {0}* out, ulong far) {{
        uint id = get_global_id(0);
        for (uint lap = 0;; ++lap) {{
          ulong at = (id * 5 + lap) % 21 + far * (lap / (id % 3 + 1) + (id % 4 == 1));
          if (at >= far) break;
          out[id * 3 + lap] = in[at];
        }}
      }})",
                                         type);
  std::vector<uint8_t> in(kItems * bytes);
  for (size_t i = 0; i < in.size(); ++i) in[i] = i * 37 % 251 + 1;
  std::vector<uint8_t> expected(3 * in.size());
  for (size_t id = 0; id < kItems; ++id) {
    for (size_t lap = 0; id % 4 != 1 && lap <= id % 3; ++lap)
      std::memcpy(&expected[(id * 3 + lap) * bytes], &in[(id * 5 + lap) % kItems * bytes], bytes);
  }
  for (const bool check : {false, true}) {
    std::vector<uint8_t> out(expected.size());
    RunForText(OpenClModule(source), {ByPointer(in), ByPointer(out), ByValue(uint64_t{1} << 50)},
               kOneGroup, {.check = check, .device = &ValidatingDevice()});
    EXPECT_EQ(out, expected) << "check " << check;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, GathersTest,
                         testing::Values(Element{"uchar", 1}, Element{"short", 2},
                                         Element{"float", 4}, Element{"ulong", 8},
                                         Element{"uint4", 16}, Element{"ulong4", 32}),
                         [](const auto& named) { return named.param.type; });

TEST(BranchingGathersTest, ALoadFollowsALoopThatOnlySomeLanesRan) {
  const Module module = OpenClModule(R"(
      kernel void k(global uint* in, global uint* out) {
        uint id = get_global_id(0), sum = 0, last = id;
        out += id * 8;
        if (id == 5) {
          for (uint lap = 0; lap < 2; ++lap) {
            out[1] = id;
            sum += in[id];
          }
          last ^= out[last % 5];
        }
        out[0] = sum + last;
      })",
                                     {.for_checks = true});
  std::vector<uint32_t> in(kItems, 100);
  for (const bool check : {false, true}) {
    std::vector<uint32_t> out(size_t{kItems} * 8, 3);
    RunForText(module, {ByPointer(in), ByPointer(out)}, kOneGroup, {.check = check});
    EXPECT_EQ(out[40], 200 + (5 ^ 3)) << "check " << check;
  }
}

/// With so many places, that driver writes records by atomic exchange.
TEST(BranchingGathersTest, ManyPlacesPrintTheirOwnOperands) {
  constexpr uint32_t kPlaces = 12;
  std::string source = "kernel void k(global uint* in) { uint id = get_global_id(0);";
  std::vector<uint32_t> in(kItems + kPlaces);
  for (uint32_t i = 0; i < in.size(); ++i) in[i] = i * i;
  std::string expected;
  for (uint32_t place = 0; place < kPlaces; ++place) {
    source += fmt::format(R"(if (in[id] % 3 == {0} % 2) printf("{0} %u %u\n", id, in[id + {0}]);)",
                          place);
    for (uint32_t id = 0; id < kItems; ++id) {
      if (in[id] % 3 == place % 2) expected += fmt::format("{} {} {}\n", place, id, in[id + place]);
    }
  }
  const std::string text = RunForText(OpenClModule(source + "}"), {ByPointer(in)}, kOneGroup,
                                      {.check = true, .device = &ValidatingDevice()});
  EXPECT_EQ(SortedLines(text), SortedLines(expected));
}

}  // namespace
}  // namespace clprintf2vk::test
