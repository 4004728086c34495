// The kernels of kSharingFamily and kShaderFamily. A word is either one work-item's own, and read
// by others only between two barriers, or it is updated by one commutative atomic operation. So the
// result depends neither on the order in which work-items run nor on the size of a subgroup.

#include "tests/random/dice.h"
#include "tests/random/family.h"

namespace clprintf2vk::test {
namespace {

constexpr unsigned kGroupSizes[] = {1, 2, 3, 7, 8, 9, 13, 16, 17, 24, 31, 33, 36, 64, 65, 100};
/// Memory starts with the counters of all groups, then each group's words, then each work-item's.
constexpr unsigned kCounters = 8;
constexpr unsigned kMaxGroups = 4;
constexpr unsigned kWordsPerGroup = 2;
constexpr unsigned kWordsPerItem = 4;
constexpr unsigned kFirstItemWord = kCounters + kMaxGroups * kWordsPerGroup;

/// Deeper loops could spend all of the iterations that a driver allows.
constexpr unsigned kMaxDepth = 3;

// A kernel's body is the same text in every language. These macros spell what differs.

constexpr const char* kCommonMacros =
    R"(#define MIX(value) (h = (h ^ (h >> 13)) * 2654435761u + (value))
#define ours(word) memory[first_of_group + (word)]
#define own(word) memory[first_own + (word)]
)";

constexpr const char* kOpenClMacros = R"(#ifdef __OPENCL_C_VERSION__
#define SHARED local
#else
#define SHARED static
#endif
// LLVM would narrow the selector to a type that llvm-spirv fails on.
#define SELECTOR(value) ((value) + (uint)get_global_offset(0))
#define BOTH (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define LOW(value) ((uint)(value))
#define AT(word) (&word)
#define ATOMIC(space, word) ((volatile space atomic_uint*)&word)
#define VOLATILE(space, word) (*(volatile space uint*)&word)
#define EXCHANGES(at, old, next) atomic_compare_exchange_strong(at, &old, next)
)";

constexpr const char* kKernel = R"(
// --global $1 --local $2 --arg u32[$3]
kernel void $0(global uint* memory) {
  SHARED uint s[$2], vs[$2], counts[4], lock[2], ticket;
  const uint l = get_local_id(0), n = get_local_size(0), id = get_global_id(0), g = get_group_id(0);
$4}
)";

constexpr const char* kShader = R"(#version 450
#extension GL_EXT_debug_printf : require
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
$0
#define ulong uint64_t
#define printf debugPrintfEXT
#define SELECTOR int
#define LOW uint
#define AT(word) word
#define ATOMIC(space, word) word
#define VOLATILE(space, word) word
#define EXCHANGES(at, old, next) (old == (old = atomicCompSwap(at, old, next)))
#define CLK_LOCAL_MEM_FENCE memoryBarrierShared()
#define CLK_GLOBAL_MEM_FENCE memoryBarrierBuffer()
#define BOTH groupMemoryBarrier()
void wait_for_group() { barrier(); }
#define barrier(fence) { fence; wait_for_group(); }
#define sub_group_barrier(fence) subgroupBarrier()
#define get_sub_group_id() gl_SubgroupID
#define mem_fence(fence) fence
#define atomic_work_item_fence(fence, order, scope) memoryBarrier()
#define memory_order_relaxed 0, 0
#define memory_order_acq_rel gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, \
  gl_SemanticsAcquireRelease$1
#define atomic_add atomicAdd
#define atomic_xor atomicXor
#define atomic_max atomicMax
#define atomic_cmpxchg atomicCompSwap
#define atomic_load(word) atomicLoad(word, gl_ScopeDevice, 0, 0)
#define atomic_fetch_add_explicit(word, value, order) atomicAdd(word, value, gl_ScopeDevice, order)
#define atomic_fetch_xor_explicit(word, value, order) atomicXor(word, value, gl_ScopeDevice, order)
#define atomic_fetch_max_explicit(word, value, order) atomicMax(word, value, gl_ScopeDevice, order)
#define atomic_fetch_add(word, value) atomicAdd(word, value, gl_ScopeDevice, memory_order_acq_rel)
#define atomic_fetch_xor(word, value) atomicXor(word, value, gl_ScopeDevice, memory_order_acq_rel)
#define atomic_fetch_max(word, value) atomicMax(word, value, gl_ScopeDevice, memory_order_acq_rel)
$2
// --global $3 --arg u32[$5]
layout(local_size_x = $4) in;
layout(binding = 0) coherent buffer Memory { uint memory[]; };
shared uint s[$4], vs[$4], counts[4], lock[2], ticket;
void main() {
  uint l = gl_LocalInvocationID.x, n = $4, id = gl_GlobalInvocationID.x, g = gl_WorkGroupID.x;
$6}
)";

constexpr const char* kBody = R"(  uint first_of_group = $0 + g * $1, first_own = $2 + id * $3;
  uint u = g + $4u, h = id * 2654435761u + u, a = l, b = h >> 9, c = 1;
  uint p[8] = {1, 2, 3, 0, 0, 0, 7, 0}, q[3] = {l, 5, 6};
  ulong w = id;
  s[l] = h;
  vs[l] = l;
  if (l == 0) counts[0] = counts[1] = counts[2] = counts[3] = lock[0] = lock[1] = ticket = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
$5  barrier(BOTH);
  MIX(counts[l & 3] + lock[1]);
  barrier(BOTH);
$6  own(0) = h + 3 * a + 5 * b + 7 * c + LOW(w >> 7) + 11 * p[b & 7] + 13 * q[h % 3] + s[l] + vs[l];
)";

Shape ShapeOf(uint64_t seed, unsigned percent_partial) {
  Dice dice(~seed);
  const unsigned group = dice.From(kGroupSizes);
  unsigned items = group * dice.Between(1, kMaxGroups - 1);
  if (dice.Percent(percent_partial)) items += dice.Below(group);
  return {items, group, kFirstItemWord + items * kWordsPerItem};
}

Shape KernelShapeOf(uint64_t seed) { return ShapeOf(seed, 25); }
Shape ShaderShapeOf(uint64_t seed) { return ShapeOf(seed, 0); }

/// Where a statement stands.
struct Place {
  unsigned depth = 0;
  bool is_uniform = true;  ///< The whole group gets here together, so a barrier may stand here.
  bool may_leave_loop = false;
  bool may_return = false;
};

class BodyWriter {
 public:
  explicit BodyWriter(uint64_t seed, bool is_plain = false) : dice_(seed), is_plain_(is_plain) {}

  std::string Write() {
    return Fill(kBody, {kCounters, kWordsPerGroup, kFirstItemWord, kWordsPerItem, dice_.Below(100),
                        Block({}, dice_.Between(3, 6)), Ending()});
  }

 private:
  std::string Variable() { return dice_.OneOf({"a", "b", "c"}); }

  std::string Index() {
    return dice_.Percent(70) ? dice_.OneOf({"a", "b", "c", "h", "l"}) : Expression(1);
  }

  /// Memory that no other work-item touches here.
  std::string OwnWord() {
    switch (dice_.Below(9)) {
      case 0:
      case 1:
      case 2: return Fill("p[$0 & 7]", {Index()});
      case 3: return Fill("q[$0 % 3]", {Index()});
      case 4: return "s[l]";
      case 5: return "VOLATILE(local, vs[l])";
      case 6: return "VOLATILE(global, own(3))";
      default: return dice_.OneOf({"own(1)", "own(2)", "own(1 + (a & 1))"});
    }
  }

  std::string Expression(unsigned depth = 2) {
    if (depth == 0 || dice_.Percent(25)) {
      if (dice_.Percent(15)) return Fill("$0u", {dice_.Below(40)});
      return dice_.OneOf({"a", "b", "c", "h", "l", "id", "u", "(a & 7)", "(b & 7)"});
    }
    const auto part = [&] { return Expression(depth - 1); };
    switch (dice_.Below(10)) {
      case 0:
      case 1: return depth > 1 ? OwnWord() : part();
      case 2: return Fill("($0 >> ($1 & 15))", {part(), part()});
      case 3: return Fill("($0 ? $1 : $2)", {Condition(depth - 1), part(), part()});
      case 4: return Fill("LOW(w >> $0)", {dice_.Below(40)});
      default: return Fill("($0 $1 $2)", {part(), dice_.OneOf({"+", "-", "*", "^", "|"}), part()});
    }
  }

  std::string Condition(unsigned depth = 1) {
    switch (dice_.Below(4)) {
      case 0: return Fill("(l $0 $1)", {dice_.OneOf({"<", ">", "==", "!="}), dice_.Below(20)});
      case 1: return Fill("($0 % 3 == 0)", {Expression(depth)});
      default: return Fill("(($0 & $1) != 0)", {Expression(depth), 1U << dice_.Below(5)});
    }
  }

  std::string Fence() {
    if (is_plain_) return "mem_fence(BOTH);";
    return dice_.OneOf(
        {"mem_fence(CLK_GLOBAL_MEM_FENCE);", "mem_fence(CLK_LOCAL_MEM_FENCE);",
         "atomic_work_item_fence(BOTH, memory_order_seq_cst, memory_scope_device);",
         "atomic_work_item_fence(BOTH, memory_order_acquire, memory_scope_work_group);"});
  }

  /// A counter's number decides how it is updated.
  std::string Atomic() {
    const std::string space = dice_.OneOf({"local", "global"});
    const unsigned counter = dice_.Below(4);
    const std::string word =
        Fill(space == "local" ? "counts[$0]" : "memory[$0 + (a & 4)]", {counter});
    const std::string atomic = Fill("ATOMIC($0, $1)", {space, word});
    const char* const operation = counter == 0 ? "xor" : counter == 1 ? "max" : "add";
    switch (is_plain_ ? 0 : dice_.Below(counter < 2 ? 3 : 6)) {
      case 0: return Fill("atomic_$0(AT($1), $2);", {operation, word, Expression()});
      case 1: return Fill("atomic_fetch_$0($1, $2);", {operation, atomic, Expression()});
      case 2:
        return Fill("atomic_fetch_$0_explicit($1, $2, memory_order_$3);",
                    {operation, atomic, Expression(), dice_.OneOf({"relaxed", "acq_rel"})});
      case 3:
        return Fill(
            "{ uint add = $1, old = atomic_load($0); while (!EXCHANGES($0, old, old + add)); }",
            {atomic, Expression()});
      default:
        return Fill(
            "{ uint add = $2, old; do old = VOLATILE($0, $1); "
            "while (atomic_cmpxchg(AT($1), old, old + add) != old); }",
            {space, word, Expression()});
    }
  }

  /// An optimizer moves the critical section out of the loop, where lanes in lockstep never reach
  /// it.
  std::string Locked() {
    return Fill(R"({
      uint add = $0;
#if defined(__OPTIMIZE__) || defined(VULKAN)
      atomic_add(AT(lock[1]), add);
      atomic_add(AT(ours(0)), add);
#else
      for (uint done = 0; !done;) {
        if (atomic_exchange(ATOMIC(local, lock[0]), 1) == 0) {
          lock[1] += add;
          ours(0) += add;
          atomic_store(ATOMIC(local, lock[0]), 0);
          done = 1;
        }
      }
#endif
    })",
                {Expression()});
  }

  std::string Simple(const Place& place) {
    const unsigned roll = dice_.Below(100);
    if (roll < 18) return Fill("$0 $1 $2;", {Variable(), dice_.OneOf({"=", "+="}), Expression()});
    if (roll < 48) return Fill("$0 $1 $2;", {OwnWord(), dice_.OneOf({"=", "+="}), Expression()});
    if (roll < 60) return Fill("MIX($0);", {OwnWord()});
    if (roll < 64) return Fill("w = w * 31 + $0;", {Expression()});
    if (roll < 72) return Fence();
    if (roll < 84) return Atomic();
    if (roll < 86) return is_plain_ ? Atomic() : Locked();
    if (roll < 88) return Fill(R"(if (l % 8 == 0) printf("%u %u\n", id, $0);)", {Expression()});
    if (place.may_return && roll < 94) return Fill("if $0 { own(0) = h; return; }", {Condition()});
    if (!place.may_leave_loop) return Fill("MIX($0);", {Expression()});
    return Fill("if $0 $1;", {Condition(), dice_.OneOf({"break", "continue"})});
  }

  std::string Divergent(Place place) {
    const unsigned name = place.depth++;
    place.is_uniform = false;
    const auto block = [&] { return Block(place, dice_.Between(1, 3)); };
    const unsigned kind = dice_.Below(8);
    if (kind >= 4) place.may_leave_loop = true;
    switch (kind) {
      case 0:
      case 1: return Fill("if $0 {\n$1}", {Condition(), block()});
      case 2: return Fill("if $0 {\n$1} else {\n$2}", {Condition(), block(), block()});
      case 3:
        return Fill("switch (SELECTOR($0 & 3)) {\ncase 0:;\n$1case 1:;\n$2break;\ncase 2:;\n$3}",
                    {Expression(), Block(place, 1), Block(place, 1), Block(place, 1)});
      case 4:
        // Unlike the other variables, `last` outlives the loop without going round it.
        return Fill(
            "{ uint i$0 = $1 & 3, last; do {\nlast = $2;\n$3} while (i$0-- > 0); MIX(last); }",
            {name, Expression(), dice_.OneOf({"own(1) + 1", "s[l]"}), block()});
      case 5:
        return Fill("for (uint i$0 = l; i$0 < $1 * n + $2; i$0 += n) {\n$3c += i$0;\n}",
                    {name, dice_.Below(3), dice_.Below(4), block()});
      default:
        return Fill("for (uint i$0 = 0, end = $1 % 5; i$0 < end; ++i$0) {\n$2$3}",
                    {name, Expression(), block(),
                     dice_.Percent(40) ? Fill("p[i$0] += $1;\n", {name, Expression()}) : ""});
    }
  }

  /// Four neighbours are in one subgroup on every device. Subgroups repeat the exchange a different
  /// number of times, which changes nothing.
  std::string InSubgroups() {
    const std::string laps =
        dice_.OneOf({"0", "get_sub_group_id() % 3", "1 - get_sub_group_id() % 2"});
    return Fill(R"({
      uint given = $0, got = 0;
      for (uint lap = 0; lap <= $1; ++lap) {
        $2[l] = given;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        got = (l ^ $3) < n ? $2[l ^ $3] : 0;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      }
      MIX(got);
    })",
                {Expression(), laps, dice_.OneOf({"s", "vs"}), dice_.Between(1, 3)});
  }

  /// Its barriers are needed about half of the time. What it reads is always used, and never
  /// reaches `u`, which steers barriers.
  std::string Exchange() {
    const unsigned kind = dice_.Below(4);
    const std::string array = dice_.OneOf({"s", "vs"});
    const std::string other = Fill("($0 % n)", {Expression(1)});
    const std::string write = kind == 0   ? "atomic_add(AT(counts[2]), h);"
                              : kind == 1 ? "own(2) += h;"
                                          : Fill("$0[l] += h;", {array});
    const std::string read = kind == 0   ? "counts[2]"
                             : kind == 1 ? Fill("own(($0 - l) * $1 + 2)", {other, kWordsPerItem})
                                         : Fill("$0[$1]", {array, other});
    return Fill(
        "$0 barrier($1); MIX($2); barrier($1); $3",
        {dice_.Percent(70) ? write : "", kind == 1 ? "CLK_GLOBAL_MEM_FENCE" : "CLK_LOCAL_MEM_FENCE",
         read, dice_.Percent(70) ? write : ""});
  }

  std::string Together(Place place) {
    const unsigned name = place.depth++;
    const auto between_barriers = [](const char* fence, const std::string& read) {
      return Fill("barrier($0); $1 barrier($0);", {fence, read});
    };
    const unsigned kind = dice_.Below(place.depth < kMaxDepth ? 11 : 8);
    if (is_plain_ && kind != 4 && kind != 5 && kind < 8) return Exchange();
    switch (kind) {
      case 0:
      case 1:
        return between_barriers(
            "CLK_LOCAL_MEM_FENCE",
            Fill("$0 += $1[$2 % n];", {Variable(), dice_.OneOf({"s", "vs"}), Expression(1)}));
      case 2:
        return between_barriers("CLK_GLOBAL_MEM_FENCE",
                                Fill("MIX(own(($0 % n - l) * $1 + $2));",
                                     {Expression(1), kWordsPerItem, dice_.Between(1, 3)}));
      case 3:
        return between_barriers("CLK_LOCAL_MEM_FENCE", Fill("u += counts[$0];", {dice_.Below(4)}));
      case 4:
        return Fill(
            "for (uint step = 1; step < n; step *= 2) { barrier(CLK_LOCAL_MEM_FENCE); "
            "if (l % (2 * step) == 0 && l + step < n) $0[l] += $0[l + step]; } "
            "barrier(CLK_LOCAL_MEM_FENCE);",
            {dice_.OneOf({"s", "vs"})});
      case 5: return "barrier(BOTH);";
      case 6:
      case 7: return InSubgroups();
      case 8: return Fill("if ((u & $0) != 0) {\n$1}", {dice_.Between(1, 3), Block(place, 2)});
      default:
        return Fill("for (uint i$0 = 0, end = 1 + u % 3; i$0 < end; ++i$0) {\n$1}",
                    {name, Block(place, dice_.Between(2, 3))});
    }
  }

  std::string Statement(const Place& place) {
    if (place.is_uniform && dice_.Percent(40)) return Together(place);
    const unsigned chance = place.is_uniform ? 65 : 25;
    return place.depth < kMaxDepth && dice_.Percent(chance) ? Divergent(place) : Simple(place);
  }

  std::string Block(const Place& place, unsigned statements) {
    std::string text;
    while (statements-- > 0)
      text += std::string(2 * place.depth + 2, ' ') + Statement(place) + "\n";
    return text;
  }

  /// No barrier follows this, so work-items may return early.
  std::string Ending() {
    if (is_plain_ || dice_.Percent(75)) return Block({.is_uniform = false, .may_return = true}, 2);
    return R"(  s[l] ^= h;
  if (atomic_fetch_add(ATOMIC(local, ticket), 1) == n - 1) {
    for (uint i = 0; i < n; ++i) ours(1) = ours(1) * 31 + s[i];
  }
)";
  }

  Dice dice_;
  bool is_plain_;
};

std::string KernelsOf(std::span<const uint64_t> seeds, Shape (*shape_of)(uint64_t),
                      bool is_plain = false) {
  std::string source = std::string(kCommonMacros) + kOpenClMacros;
  for (const uint64_t seed : seeds) {
    const Shape shape = shape_of(seed);
    source += Fill(kKernel, {KernelName(seed), shape.items, shape.group, shape.words,
                             BodyWriter(seed, is_plain).Write()});
  }
  return source;
}

std::string ShaderOf(uint64_t seed) {
  const Shape shape = ShaderShapeOf(seed);
  const bool has_model = seed % 2 == 0;
  return Fill(kShader,
              {has_model ? "#pragma use_vulkan_memory_model" : "",
               has_model ? " | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible" : "",
               kCommonMacros, shape.items, shape.group, shape.words, BodyWriter(seed).Write()});
}

}  // namespace

const Family kSharingFamily{
    [](std::span<const uint64_t> seeds) { return KernelsOf(seeds, KernelShapeOf); }, KernelShapeOf};

const Family kPlainSharingFamily{
    [](std::span<const uint64_t> seeds) { return KernelsOf(seeds, ShaderShapeOf, true); },
    ShaderShapeOf};

const Family kShaderFamily{
    [](std::span<const uint64_t> seeds) { return KernelsOf(seeds, ShaderShapeOf); }, ShaderShapeOf,
    ShaderOf};

}  // namespace clprintf2vk::test
