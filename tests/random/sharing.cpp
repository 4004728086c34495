// The kernels of kSharingFamily. A word is either one work-item's own, and read by others only
// between two barriers, or it is updated by one commutative atomic operation. So the result depends
// neither on the order in which work-items run nor on the size of a subgroup.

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

constexpr const char* kPrelude = R"(#ifdef __OPENCL_C_VERSION__
#define SHARED local
#else
#define SHARED static
#endif
// LLVM would narrow the selector to a type that llvm-spirv fails on.
#define SELECTOR(value) ((value) + (uint)get_global_offset(0))
#define BOTH (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define GLOBAL_ATOMIC(word) ((volatile global atomic_uint*)(word))
#define LOCAL_ATOMIC(word) ((volatile local atomic_uint*)(word))
#define MIX(value) (h = (h ^ (h >> 13)) * 2654435761u + (value))
)";

constexpr const char* kKernel = R"(
// --global $1 --local $2 --arg u32[$3]
kernel void $0(global uint* all) {
  SHARED uint s[$2], counts[4], lock[2], ticket[1];
  SHARED volatile uint vs[$2];
  const uint l = get_local_id(0), n = get_local_size(0), id = get_global_id(0);
  global uint* const ours = all + $4;
  global uint* const own = all + $5;
  volatile global uint* const vown = own + 3;
  uint u = get_group_id(0) + $6u, h = id * 2654435761u + u, a = l, b = h >> 9, c = 1;
  uint p[8] = {1, 2, 3}, q[3] = {l, 5, 6};
  ulong w = id;
  s[l] = h;
  vs[l] = l;
  if (l == 0) counts[0] = counts[1] = counts[2] = counts[3] = lock[0] = lock[1] = ticket[0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
$7  barrier(BOTH);
  MIX(counts[l & 3] + lock[1]);
  barrier(BOTH);
$8  own[0] = $9;
}
)";

constexpr const char* kSummary =
    "h + 3 * a + 5 * b + 7 * c + (uint)(w >> 7) + 11 * p[b & 7] + 13 * q[h % 3] + s[l] + vs[l]";

Shape ShapeOf(uint64_t seed) {
  Dice dice(~seed);
  const unsigned group = dice.From(kGroupSizes);
  unsigned items = group * dice.Between(1, kMaxGroups - 1);
  if (dice.Percent(25)) items += dice.Below(group);
  return {items, group, kFirstItemWord + items * kWordsPerItem};
}

/// Where a statement stands.
struct Place {
  unsigned depth = 0;
  bool is_uniform = true;  ///< The whole group gets here together, so a barrier may stand here.
  bool may_leave_loop = false;
  bool may_return = false;
};

class KernelWriter {
 public:
  explicit KernelWriter(uint64_t seed) : seed_(seed), dice_(seed) {}

  std::string Write() {
    const Shape shape = ShapeOf(seed_);
    return Fill(kKernel, {KernelName(seed_), shape.items, shape.group, shape.words,
                          Fill("$0 + get_group_id(0) * $1", {kCounters, kWordsPerGroup}),
                          Fill("$0 + id * $1", {kFirstItemWord, kWordsPerItem}), dice_.Below(100),
                          Block({}, dice_.Between(3, 6)), Ending(), kSummary});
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
      case 5: return "vs[l]";
      case 6: return "*vown";
      default: return dice_.OneOf({"own[1]", "own[2]", "own[1 + (a & 1)]"});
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
      case 4: return Fill("((uint)(w >> $0))", {dice_.Below(40)});
      default: return Fill("($0 $1 $2)", {part(), dice_.OneOf({"+", "-", "*", "^", "|"}), part()});
    }
  }

  std::string Condition(unsigned depth = 1) {
    switch (dice_.Below(4)) {
      case 0: return Fill("(l $0 $1)", {dice_.OneOf({"<", ">", "==", "&"}), dice_.Below(20)});
      case 1: return Fill("($0 % 3 == 0)", {Expression(depth)});
      default: return Fill("($0 & $1)", {Expression(depth), 1U << dice_.Below(5)});
    }
  }

  std::string Fence() {
    return dice_.OneOf(
        {"mem_fence(CLK_GLOBAL_MEM_FENCE);", "mem_fence(CLK_LOCAL_MEM_FENCE);",
         "atomic_work_item_fence(BOTH, memory_order_seq_cst, memory_scope_device);",
         "atomic_work_item_fence(BOTH, memory_order_acquire, memory_scope_work_group);"});
  }

  /// A counter's number decides how it is updated.
  std::string Atomic() {
    const bool is_local = dice_.Percent(50);
    const unsigned counter = dice_.Below(4);
    const std::string word =
        is_local ? Fill("counts + $0", {counter}) : Fill("all + $0 + (a & 4)", {counter});
    const std::string space = is_local ? "local" : "global";
    const std::string atomic = Fill(is_local ? "LOCAL_ATOMIC($0)" : "GLOBAL_ATOMIC($0)", {word});
    const char* const operation = counter == 0 ? "xor" : counter == 1 ? "max" : "add";
    switch (dice_.Below(counter < 2 ? 3 : 6)) {
      case 0: return Fill("atomic_$0($1, $2);", {operation, word, Expression()});
      case 1: return Fill("atomic_fetch_$0($1, $2);", {operation, atomic, Expression()});
      case 2:
        return Fill("atomic_fetch_$0_explicit($1, $2, memory_order_$3);",
                    {operation, atomic, Expression(), dice_.OneOf({"relaxed", "acq_rel"})});
      case 3:
        return Fill(
            "{ uint add = $1, old = atomic_load($0); "
            "while (!atomic_compare_exchange_strong($0, &old, old + add)); }",
            {atomic, Expression()});
      default:
        return Fill(
            "{ volatile $0 uint* at = $1; uint add = $2, old; "
            "do old = *at; while (atomic_cmpxchg(at, old, old + add) != old); }",
            {space, word, Expression()});
    }
  }

  /// LLVM moves the critical section out of the loop, where lanes in lockstep never reach it.
  std::string Locked() {
    return Fill(R"({
      uint add = $0;
#ifdef __OPTIMIZE__
      atomic_add(lock + 1, add);
      atomic_add(ours, add);
#else
      for (uint done = 0; !done;) {
        if (atomic_exchange(LOCAL_ATOMIC(lock), 1) == 0) {
          lock[1] += add;
          ours[0] += add;
          atomic_store(LOCAL_ATOMIC(lock), 0);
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
    if (roll < 86) return Locked();
    if (roll < 88) return Fill(R"(if (l % 8 == 0) printf("%u %u\n", id, $0);)", {Expression()});
    if (place.may_return && roll < 94) return Fill("if $0 { own[0] = h; return; }", {Condition()});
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
        return Fill("{ uint i$0 = $1 & 3; do {\n$2} while (i$0-- > 0); }",
                    {name, Expression(), block()});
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

  std::string Together(Place place) {
    const unsigned name = place.depth++;
    const auto between_barriers = [](const char* fence, const std::string& read) {
      return Fill("barrier($0); $1 barrier($0);", {fence, read});
    };
    switch (dice_.Below(place.depth < kMaxDepth ? 11 : 8)) {
      case 0:
      case 1:
        return between_barriers(
            "CLK_LOCAL_MEM_FENCE",
            Fill("$0 += $1[$2 % n];", {Variable(), dice_.OneOf({"s", "vs"}), Expression(1)}));
      case 2:
        return between_barriers("CLK_GLOBAL_MEM_FENCE",
                                Fill("MIX(own[((int)($0 % n) - (int)l) * $1 + $2]);",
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
      case 8: return Fill("if (u & $0) {\n$1}", {dice_.Between(1, 3), Block(place, 2)});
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
    if (dice_.Percent(75)) return Block({.is_uniform = false, .may_return = true}, 2);
    return R"(  s[l] ^= h;
  if (atomic_fetch_add(LOCAL_ATOMIC(ticket), 1) == n - 1) {
    for (uint i = 0; i < n; ++i) ours[1] = ours[1] * 31 + s[i];
  }
)";
  }

  uint64_t seed_;
  Dice dice_;
};

std::string SourceOf(std::span<const uint64_t> seeds) {
  std::string source = kPrelude;
  for (const uint64_t seed : seeds) source += KernelWriter(seed).Write();
  return source;
}

}  // namespace

const Family kSharingFamily{SourceOf, ShapeOf};

}  // namespace clprintf2vk::test
