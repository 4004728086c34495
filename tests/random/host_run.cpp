#include "tests/random/host_run.h"

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "clprintf2vk/fail.h"
#include "runner/platform/files.h"
#include "tests/random/dice.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {
namespace {

/// OpenCL C for a C compiler. Work-items are coroutines, which take turns while they wait at
/// barriers.
constexpr const char* kRuntime = R"(
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#define VECTOR(type, count, room) \
  typedef type type##count __attribute__((vector_size(room * sizeof(type))));
#define VECTORS(type) \
  VECTOR(type, 2, 2) VECTOR(type, 3, 4) VECTOR(type, 4, 4) VECTOR(type, 8, 8) VECTOR(type, 16, 16)
VECTORS(uchar) VECTORS(ushort) VECTORS(uint) VECTORS(ulong)

enum { MAX_GROUP = 128, SUBGROUP = 4, ENDED = 1 << 30 };
static uint memory[1 << 12] __attribute__((aligned(64)));
static char texts[MAX_GROUP][1 << 17], stacks[MAX_GROUP][1 << 16];
static int group, full_size, size, item, running, lengths[MAX_GROUP];
static int barriers[MAX_GROUP], subgroup_barriers[MAX_GROUP];
static ucontext_t scheduler, contexts[MAX_GROUP];
static void (*current)(uint*);

static void work_item(void) {
  current(memory);
  barriers[item] = subgroup_barriers[item] = ENDED;
  --running;
}

static void wait_for(int* reached, int first, int count) {
  ++reached[item];
  for (int other = first; other < first + count && other < size; ++other) {
    while (reached[other] < reached[item]) swapcontext(&contexts[item], &scheduler);
  }
}

static void run(void (*function)(uint*), int items, int group_size, int words) {
  current = function;
  full_size = group_size;
  memset(memory, 0, sizeof memory);
  for (group = 0; items > 0; ++group, items -= size) {
    size = items < full_size ? items : full_size;
    for (item = 0; item < size; ++item) {
      getcontext(&contexts[item]);
      contexts[item].uc_stack = (stack_t){.ss_sp = stacks[item], .ss_size = sizeof stacks[item]};
      contexts[item].uc_link = &scheduler;
      makecontext(&contexts[item], work_item, 0);
      lengths[item] = barriers[item] = subgroup_barriers[item] = 0;
    }
    for (running = size, item = 0; running > 0; item = (item + 1) % size) {
      if (barriers[item] != ENDED) swapcontext(&scheduler, &contexts[item]);
    }
    for (item = 0; item < size; ++item) fwrite(texts[item], 1, lengths[item], stdout);
  }
  putchar(0);
  fwrite(memory, sizeof(uint), words, stdout);
}

#define kernel static
#define global
#define local
#define private
#define constant const
#define get_local_id(dimension) item
#define get_local_size(dimension) size
#define get_group_id(dimension) group
#define get_global_id(dimension) (group * full_size + item)
#define get_global_offset(dimension) 0
#define get_sub_group_id() (item / SUBGROUP)
#define barrier(flags) wait_for(barriers, 0, size)
#define sub_group_barrier(flags) wait_for(subgroup_barriers, item - item % SUBGROUP, SUBGROUP)
#define printf(...) (lengths[item] += sprintf(texts[item] + lengths[item], __VA_ARGS__))

typedef uint atomic_uint;
#define mem_fence(flags)
#define atomic_work_item_fence(flags, order, scope)
#define atomic_load(pointer) (*(pointer))
#define atomic_store(pointer, value) (*(pointer) = (value))
#define atomic_exchange(pointer, value) __sync_lock_test_and_set(pointer, value)
#define atomic_cmpxchg __sync_val_compare_and_swap
#define atomic_compare_exchange_strong(pointer, old, value) \
  __atomic_compare_exchange_n(pointer, old, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#define atomic_add __sync_fetch_and_add
#define atomic_xor __sync_fetch_and_xor
static void atomic_max(volatile uint* word, uint value) { if (value > *word) *word = value; }
#define atomic_fetch_add atomic_add
#define atomic_fetch_xor atomic_xor
#define atomic_fetch_max atomic_max
#define atomic_fetch_add_explicit(pointer, value, order) atomic_add(pointer, value)
#define atomic_fetch_xor_explicit(pointer, value, order) atomic_xor(pointer, value)
#define atomic_fetch_max_explicit(pointer, value, order) atomic_max(pointer, value)
)";

constexpr uint64_t kMaxOutputBytes = uint64_t{1} << 30;

std::string OutputOf(std::vector<std::string> command, const char* what, uint64_t seed) {
  ProgramResult result = RunProgram(std::move(command));
  if (result.status != 0) {
    Fail(ErrorCode::kSystem, "{} failed with status {} near seed {}\n{}", what, result.status, seed,
         result.errors);
  }
  return std::move(result.output);
}

std::string CompileAndRun(const std::string& source, uint64_t seed) {
  const TempFolder folder;
  OutputOf({"gcc", "-w", "-Wno-psabi", "-fsigned-char", "-fno-strict-aliasing",
            "-fsanitize=shift,integer-divide-by-zero,signed-integer-overflow,float-cast-overflow",
            "-fsanitize-undefined-trap-on-error", folder.Write("host.c", source), "-o",
            folder.Path("host")},
           "gcc", seed);
  return OutputOf({folder.Path("host")}, "the host program", seed);
}

std::string CachedOutput(const std::string& source, uint64_t seed) {
  const char* const cache = std::getenv("CLPRINTF2VK_MODULE_CACHE");
  if (cache == nullptr) return CompileAndRun(source, seed);
  const std::string path =
      fmt::format("{}/{:016x}.expected", cache, std::hash<std::string>()(source));
  if (std::filesystem::exists(path)) return ReadFile(path, kMaxOutputBytes);
  std::string output = CompileAndRun(source, seed);
  std::filesystem::create_directories(cache);
  const OutputFile file{path, output};
  WriteFiles({&file, 1});
  return output;
}

}  // namespace

std::vector<Trace> RunOnHost(const Family& family, std::span<const uint64_t> seeds) {
  std::string source = kRuntime + family.source(seeds) + "int main(void) {\n";
  for (const uint64_t seed : seeds) {
    const Shape shape = family.shape(seed);
    source +=
        Fill("  run($0, $1, $2, $3);\n", {KernelName(seed), shape.items, shape.group, shape.words});
  }
  const std::string output = CachedOutput(source + "}\n", seeds.front());

  std::vector<Trace> traces(seeds.size());
  const char* next = output.c_str();
  for (size_t i = 0; i < seeds.size(); ++i) {
    Trace& trace = traces[i];
    trace.text = next;
    next += trace.text.size() + 1;
    trace.memory.resize(family.shape(seeds[i]).words);
    std::memcpy(trace.memory.data(), next, BytesOf(trace.memory).size());
    next += BytesOf(trace.memory).size();
  }
  return traces;
}

}  // namespace clprintf2vk::test
