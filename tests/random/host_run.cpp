#include "tests/random/host_run.h"

#include <cstring>

#include "clprintf2vk/fail.h"
#include "tests/random/dice.h"
#include "tests/random/generator.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {
namespace {

/// OpenCL C for a C compiler. Work-items are coroutines, which take turns from barrier to barrier.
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

enum { GROUP = $0, ITEMS = $1, WORDS = $2 };
static uint memory[ITEMS * WORDS] __attribute__((aligned(64)));
static char texts[GROUP][1 << 17], stacks[GROUP][1 << 16];
static int group, item, running, lengths[GROUP], ended[GROUP];
static ucontext_t scheduler, contexts[GROUP];
static void (*current)(uint*);

static void work_item(void) {
  current(memory);
  ended[item] = 1;
  --running;
}

static void run(void (*function)(uint*)) {
  current = function;
  memset(memory, 0, sizeof memory);
  for (group = 0; group < ITEMS / GROUP; ++group) {
    for (item = 0; item < GROUP; ++item) {
      getcontext(&contexts[item]);
      contexts[item].uc_stack = (stack_t){.ss_sp = stacks[item], .ss_size = sizeof stacks[item]};
      contexts[item].uc_link = &scheduler;
      makecontext(&contexts[item], work_item, 0);
      lengths[item] = ended[item] = 0;
    }
    for (running = GROUP, item = 0; running > 0; item = (item + 1) % GROUP) {
      if (!ended[item]) swapcontext(&scheduler, &contexts[item]);
    }
    for (item = 0; item < GROUP; ++item) fwrite(texts[item], 1, lengths[item], stdout);
  }
  putchar(0);
  fwrite(memory, 1, sizeof memory, stdout);
}

#define kernel static
#define global
#define local
#define private
#define constant const
#define get_local_id(dimension) item
#define get_group_id(dimension) group
#define get_global_id(dimension) (group * GROUP + item)
#define barrier(flags) swapcontext(&contexts[item], &scheduler)
#define atomic_add(pointer, value) (*(pointer) += (value))
#define printf(...) (lengths[item] += sprintf(texts[item] + lengths[item], __VA_ARGS__))
)";

std::string OutputOf(std::vector<std::string> command, const char* what, uint64_t seed) {
  ProgramResult result = RunProgram(std::move(command));
  if (result.status != 0) {
    Fail(ErrorCode::kSystem, "{} failed with status {} near seed {}\n{}", what, result.status, seed,
         result.errors);
  }
  return std::move(result.output);
}

}  // namespace

std::vector<Trace> RunOnHost(std::span<const uint64_t> seeds) {
  std::string source = Fill(kRuntime, {kGroupSize, kWorkItems, kWordsPerItem});
  source += GenerateSource(seeds) + "int main(void) {\n";
  for (const uint64_t seed : seeds) source += Fill("  run($0);\n", {KernelName(seed)});
  source += "}\n";

  const TempFolder folder;
  OutputOf({"gcc", "-w", "-Wno-psabi", "-fsigned-char", "-fno-strict-aliasing",
            "-fsanitize=shift,integer-divide-by-zero,signed-integer-overflow,float-cast-overflow",
            "-fsanitize-undefined-trap-on-error", folder.Write("host.c", source), "-o",
            folder.Path("host")},
           "gcc", seeds.front());
  const std::string output = OutputOf({folder.Path("host")}, "the host program", seeds.front());

  std::vector<Trace> traces(seeds.size());
  const char* next = output.c_str();
  for (Trace& trace : traces) {
    trace.text = next;
    next += trace.text.size() + 1;
    trace.memory.resize(kWorkItems * kWordsPerItem);
    std::memcpy(trace.memory.data(), next, BytesOf(trace.memory).size());
    next += BytesOf(trace.memory).size();
  }
  return traces;
}

}  // namespace clprintf2vk::test
