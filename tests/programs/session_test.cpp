#include "runner/hosted/session.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <random>

#include "runner/runtime/handles.h"
#include "runner/runtime/transfers.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using hosted::Session;
using testing::ElementsAre;
using testing::HasSubstr;
using Arguments = std::vector<DeviceArgument>;
using Bytes = std::vector<std::byte>;

hosted::ModuleKernel Build(std::string_view source, const std::string& optimization = "2") {
  return {hosted::Module(OpenClModule(source, {.optimization = optimization}), {}, true), "k"};
}

template <typename T>
DeviceBuffer Upload(const std::vector<T>& values) {
  const uint64_t size = values.size() * sizeof(T);
  DeviceBuffer buffer(Session::Get().runtime(), size);
  Session::Get().Write(values.data(), {}, buffer, {}, {size});
  return buffer;
}

template <typename T>
std::vector<T> Download(const DeviceBuffer& buffer) {
  std::vector<T> values(buffer.size() / sizeof(T));
  Session::Get().Read(buffer, {}, values.data(), {}, {buffer.size()});
  return values;
}

/// The text of the launch's failure, if any.
std::string RunOnce(const hosted::ModuleKernel& kernel, const Arguments& arguments) {
  const hosted::Event event = Session::Get().Enqueue(kernel, arguments, {});
  Session::Get().Wait(event);
  return event->failure ? event->failure->what() : "";
}

TEST(Session, BoundsAPartByItselfAndAnInteriorPointerByItsBuffer) {
  const auto kernel = Build("kernel void k(global int* p, int i) { p[i] = 5; }");
  const DeviceBuffer buffer = Upload(std::vector<int>(4));
  EXPECT_EQ(RunOnce(kernel, {buffer.Part(4, 8), DeviceValue::Of(1)}), "");
  EXPECT_EQ(RunOnce(kernel, {DevicePointer{buffer, 8}, DeviceValue::Of(-2)}), "");
  EXPECT_THAT(RunOnce(kernel, {buffer.Part(4, 8), DeviceValue::Of(2)}), HasSubstr("has 8 bytes"));
  EXPECT_THAT(RunOnce(kernel, {DevicePointer{buffer, 8}, DeviceValue::Of(2)}),
              HasSubstr("offset 16"));
  EXPECT_THAT(Download<int>(buffer), ElementsAre(5, 0, 5, 0));
}

TEST(Session, SharesAddressesBetweenTheHostAndCheckedKernels) {
  struct Node {
    uint64_t next;
    int64_t value;
  };
  std::vector<DeviceBuffer> nodes;
  for (int64_t value = 1; value <= 300; ++value)
    nodes.push_back(Upload(std::vector{Node{nodes.empty() ? 0 : nodes.back().address(), value}}));
  for (const char* optimization : {"0", "2"}) {
    const auto kernel = Build(R"(
      typedef struct Node { global struct Node* next; long value; } Node;
      typedef struct { ulong head; } List;
      kernel void k(List list, global Node* tail, global Node* out) {
        out[0].value = 0;
        for (global Node* node = (global Node*)list.head; node; node = node->next) {
          out[0].value += node->value;
          if (node->next == tail) out[0].next = node + 1;
        }
        out[1].next = (global Node*)(((ulong)out + 17) & ~15UL);
        out[1].next->value = (ulong)tail;
      })",
                              optimization);
    const DeviceBuffer out = Upload(std::vector<Node>(2));
    ASSERT_EQ(RunOnce(kernel, {DeviceValue::Of(nodes.back().address()), nodes[0], out}), "");
    EXPECT_THAT(Download<uint64_t>(out),
                ElementsAre(nodes[1].address() + sizeof(Node), 300 * 301 / 2,
                            out.address() + sizeof(Node), nodes[0].address()));
  }
}

TEST(Session, ReportsAStoredAddressThatLeadsToNoBuffer) {
  const auto kernel = Build(R"(typedef struct { global int* p; } Holder;
    kernel void k(global Holder* holder, int i) { holder[1].p = holder[0].p + 1; holder[0].p[i] = 1; })");
  std::optional<DeviceBuffer> target = Upload(std::vector<int>(2));
  const DeviceBuffer holder = Upload<uint64_t>({target->address(), 0});
  EXPECT_EQ(RunOnce(kernel, {holder, DeviceValue::Of(1)}), "");
  EXPECT_THAT(RunOnce(kernel, {holder, DeviceValue::Of(2)}),
              HasSubstr("offset 8 of the buffer at"));
  const uint64_t address = target->address();
  target.reset();
  EXPECT_THAT(RunOnce(kernel, {holder, DeviceValue::Of(0)}), HasSubstr("out of bounds"));
  EXPECT_THAT(Download<uint64_t>(holder), ElementsAre(address, address + 4));
}

TEST(Session, ReachesVariablesByNameAndTheirPointersByAddress) {
  const hosted::Module module(OpenClModule(R"(global int table[2] = {3, 4};
    global int* global last = &table[1];
    kernel void k(void) { *last += table[0]; last -= 1; })"),
                              {}, true);
  const DeviceBuffer table = module.FindVariable("table").value();
  const int ten = 10;
  Session::Get().Write(&ten, {}, table, {}, {sizeof(ten)});
  ASSERT_EQ(RunOnce({module, "k"}, {}), "");
  EXPECT_THAT(Download<int>(table), ElementsAre(10, 14));
  EXPECT_THAT(Download<uint64_t>(module.FindVariable("last").value()),
              ElementsAre(table.address()));
}

TEST(Session, FollowsATablesAddressThatIsCopiedInWords) {
  const auto source = [](std::string_view other) {
    return fmt::format(R"(constant uint first[] = {{5, 6, 7, 8}}, second[] = {{1, 2, 3, 4}};
      typedef union {{ constant uint* p; uint words[2]; }} Holder;
      kernel void k(global uint* out, uint takes_first, uint i) {{
        Holder from = {{first}}, to = {{{}}};
        if (takes_first) {{ to.words[0] = from.words[0]; to.words[1] = from.words[1]; }}
        *out = to.p[i];
      }})",
                       other);
  };
  Target target{.is_portable = false, .quirks = 0};
  target.Set(*QuirkNamed("lane-loops"), true);
  const Translation translation =
      Translate(OpenClModule(source("0"), {.optimization = "0"}),
                {.check_bounds = true, .target = target, .host_addresses = true});
  EXPECT_TRUE(translation.reflection.kernels[0].table_words);

  const DeviceBuffer out = Upload(std::vector<uint32_t>(1));
  const auto read = [&](std::string_view other, uint32_t takes_first, uint32_t i) {
    const std::string failure =
        RunOnce(Build(source(other), "0"), {out, DeviceValue::Of(takes_first), DeviceValue::Of(i)});
    return failure.empty() ? std::to_string(Download<uint32_t>(out)[0]) : failure;
  };
  EXPECT_EQ(read("0", 1, 2), "7");
  EXPECT_THAT(read("0", 0, 2), HasSubstr("null"));
  EXPECT_THAT(read("0", 1, 4), testing::ContainsRegex("offset 16 .*first"));
  EXPECT_EQ(read("second", 1, 3), "8");
  EXPECT_EQ(read("second", 0, 3), "4");
  EXPECT_EQ(read("first + 1", 0, 1), "7");
}

TEST(Session, TimesMarksInTheirOrder) {
  std::vector<hosted::Event> marks(1100);
  for (hosted::Event& mark : marks) mark = Session::Get().MarkTime();
  Session::Get().Wait(marks.back());
  EXPECT_TRUE(std::ranges::all_of(marks, [](const auto& mark) { return mark->has_ended.load(); }));
  EXPECT_TRUE(std::ranges::is_sorted(marks, {}, &hosted::Outcome::time));
  EXPECT_LT(marks.front()->time, marks.back()->time);
}

TEST(Session, RefusesABufferThatWasMovedFrom) {
  DeviceBuffer buffer(Session::Get().runtime(), 4);
  const DeviceBuffer other = std::move(buffer);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_THAT([&] { buffer.size(); }, testing::ThrowsMessage<Error>(HasSubstr("moved from")));
}

void CopyBox(const Bytes& from, const BoxPlace& source, Bytes& to, const BoxPlace& target,
             const Box& box) {
  for (uint64_t z = 0; z < box.slices; ++z) {
    for (uint64_t y = 0; y < box.rows; ++y) {
      std::memcpy(&to[target.offset + z * target.slice_pitch + y * target.row_pitch],
                  &from[source.offset + z * source.slice_pitch + y * source.row_pitch],
                  box.row_bytes);
    }
  }
}

/// Without host memory to import, a CPU device keeps its buffers as a GPU does.
TEST(Transfers, AgreeWithTheHostOnEveryKindOfMemory) {
  constexpr uint64_t kSize = 8 << 20;
  for (const std::vector<std::string>& masked :
       {std::vector<std::string>{}, {"VK_EXT_external_memory_host"}}) {
    const Runtime device({.masked_features = masked});
    const auto& context = runtime::Handles::Of(device);
    runtime::LaunchQueue queue(context, [] { return std::nullopt; }, {});
    const DeviceBuffer buffers[] = {DeviceBuffer(device, kSize),
                                    DeviceBuffer(device, kSize + 3).Part(3, kSize)};
    Bytes models[] = {Bytes(kSize), Bytes(kSize)};
    Bytes source(kSize);
    std::mt19937 random(1);
    std::ranges::generate(std::span(reinterpret_cast<uint32_t*>(source.data()), kSize / 4),
                          std::ref(random));

    for (const Box& box : {Box{5}, {7, 3, 2}, {1200}, {3000, 50, 3}, {7'200'000}}) {
      const auto place = [&] {
        const uint64_t row_pitch = box.row_bytes + random() % 9;
        return BoxPlace{random() % 100 * 4, row_pitch, row_pitch * box.rows + random() % 9};
      };
      for (const size_t side : {0, 1}) {
        const auto region = [&](size_t which, const BoxPlace& at, const Box& size) {
          return runtime::Region(*context, runtime::Handles::Of(buffers[which]), at, size);
        };
        const BoxPlace filled = place();
        const std::span pattern = std::span(source).first(box.row_bytes % 12 != 0 ? 1
                                                          : side == 0             ? 4
                                                                                  : 12);
        Fill(queue, region(side, {filled.offset}, {box.row_bytes}), pattern);
        for (size_t done = 0; done < box.row_bytes; done += pattern.size())
          std::memcpy(&models[side][filled.offset + done], pattern.data(), pattern.size());
        const BoxPlace from = place();
        const BoxPlace to = place();
        Copy(queue, region(side, from, box), region(1 - side, to, box));
        CopyBox(models[side], from, models[1 - side], to, box);
        Write(queue, source.data(), to, region(side, from, box));
        CopyBox(source, to, models[side], from, box);

        Bytes read(kSize);
        Bytes expected(kSize);
        Read(queue, region(1 - side, to, box), read.data(), from);
        CopyBox(models[1 - side], to, expected, from, box);
        EXPECT_EQ(std::memcmp(read.data(), expected.data(), kSize), 0) << box.row_bytes;
        Read(queue, region(side, {}, {kSize}), read.data(), {});
        EXPECT_EQ(std::memcmp(read.data(), models[side].data(), kSize), 0) << box.row_bytes;
      }
    }
  }
}

}  // namespace
}  // namespace clprintf2vk::test
