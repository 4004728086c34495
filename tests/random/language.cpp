// The kernels of kLanguageFamily.

#include <algorithm>
#include <optional>

#include "tests/random/family.h"
#include "tests/random/scope.h"

namespace clprintf2vk::test {
namespace {

/// More than a GPU's subgroup, and no multiple of any subgroup size.
constexpr unsigned kGroupSize = 36;
constexpr unsigned kWorkItems = 2 * kGroupSize;
/// Each work-item has a region that it writes at will, its hash of all else that it did, and a
/// target for atomics.
constexpr unsigned kWordsPerItem = 16;

constexpr const char* kPreamble = R"(#ifdef __OPENCL_C_VERSION__
#define EITHER(opencl, ...) opencl
#define SHARED local
#else
#define EITHER(opencl, ...) __VA_ARGS__
#define SHARED static
#endif
#define AS(type, vector) EITHER(as_##type(vector), (type)(vector))
#define CONVERT(type, vector) EITHER(convert_##type(vector), __builtin_convertvector(vector, type))
#define ALIGNED __attribute__((aligned(32)))
#define MIX(h, value) ((uint)(((ulong)(value) + h) * 0x9E3779B97F4A7C15ul >> 32))
// llvm-spirv 15 crashes on a switch that the optimizer has narrowed to a few bits.
#define SELECTOR(value) ((value) + EITHER((uint)get_global_offset(0), 0))
#define PACKED(type) typedef struct __attribute__((packed)) { type value; } packed_##type;
PACKED(uchar) PACKED(ushort) PACKED(uint) PACKED(ulong)
)";

/// How often one statement may run. A kernel then stays well below the 65,535 iterations that
/// lavapipe 22.3 allows a subgroup.
constexpr unsigned kMaxRepeats = 200;
constexpr unsigned kMaxLaps = 4;
constexpr unsigned kMaxDepth = 4;

/// A statement that leaves a construct.
struct Exit {
  std::string statement;
  bool is_uniform = false;  ///< It would skip barriers, so all of a group take it or none.
};

/// Where a statement stands.
struct Position {
  unsigned depth = 0;
  unsigned repeats = 1;
  bool is_uniform = false;  ///< The whole group gets here together, and may meet a barrier.
  std::optional<Exit> leave{};
  std::optional<Exit> next_lap{};
  std::vector<Exit> far_exits{};
};

struct Helper {
  std::string name;
  std::optional<std::string> pointer_space;
  bool returns_record = false;
  unsigned repeats = 1;
};

/// What the functions of one program share.
struct Unit {
  explicit Unit(uint64_t seed)
      : name(KernelName(seed)),
        dice(seed),
        features(dice),
        inner(MakeRecord(dice, name + "_inner", nullptr)),
        record(MakeRecord(dice, name + "_record", &inner)) {}

  std::string name;
  Dice dice;
  Features features;
  Record inner;
  Record record;
  std::vector<Helper> helpers;
};

/// Writes one function. It keeps a hash `h` of the path that it takes. A kernel also has `u`, which
/// is the same throughout a group.
class FunctionWriter {
 public:
  explicit FunctionWriter(Unit& unit)
      : unit_(unit),
        dice_(unit.dice),
        features_(unit.features),
        scope_(unit.dice, unit.features, unit.record) {}

  std::string WriteHelper() {
    Helper helper{.name =
                      Fill("$0_f$1", {unit_.name, static_cast<unsigned>(unit_.helpers.size())})};
    std::string parameters = Fill("uint h, $0 n", {Integer::Any(dice_).name()});
    scope_.AddInteger("n");
    if (features_.pointers && dice_.Percent(70)) {
      helper.pointer_space = features_.generic         ? ""
                             : features_.global_memory ? "global"
                                                       : "private";
      parameters += Fill(", $0 uchar* p", {*helper.pointer_space});
      scope_.AddRegion({*helper.pointer_space, "p"});
    }
    if (features_.structs) {
      parameters += Fill(", $0 s", {unit_.record.name});
      scope_.AddRecord("s");
      helper.returns_record = dice_.Percent(50);
    }
    scope_.DeclareVariables(false);
    const std::string result = helper.returns_record ? "s" : "h";
    const std::string body = Body(dice_.Between(2, 6), {.far_exits = {{"return " + result + ";"}}});
    helper.repeats = most_repeats_;
    unit_.helpers.push_back(helper);
    return Fill("$0static $1 $2($3) {\n$4$5return $6;\n}\n",
                {dice_.Percent(50) ? "__attribute__((noinline)) " : "",
                 helper.returns_record ? unit_.record.name : "uint", helper.name, parameters, body,
                 helper.returns_record ? "" : scope_.Digest(), result});
  }

  std::string WriteKernel() {
    is_kernel_ = true;
    std::string start = Fill(
        "uint lid = get_local_id(0), u = get_group_id(0) * 77 + $0;\n"
        "uint h = MIX(u, lid), n = h >> 9;\n"
        "global uint* mine = out + get_global_id(0) * $1;\n",
        {dice_.Below(1000), kWordsPerItem});
    scope_.AddInteger("n");
    const std::string tables = DeclareTables();
    start += DeclareSharedMemory();
    scope_.DeclareVariables(true);
    const std::string body = Body(
        dice_.Between(6, 18), {.is_uniform = features_.barriers,
                               .far_exits = {{"{ mine[8] = h; return; }", features_.barriers}}});
    return Fill("$0kernel void $1(global uint* out) {\n$2$3$4mine[8] = h;\n}\n",
                {tables, unit_.name, start, body, scope_.Digest()});
  }

 private:
  std::string DeclareTables() {
    std::string text;
    for (unsigned i = features_.constants ? 2 : 0; i > 0; --i) {
      const std::string name = Fill("$0_table$1", {unit_.name, i});
      text += Fill("constant uint $0[8] ALIGNED = {", {name});
      for (unsigned j = dice_.Between(4, 8); j > 0; --j) text += Fill("$0u, ", {dice_.Below(~0U)});
      text += "};\n";
      scope_.AddRegion({"constant", Fill("((constant uchar*)$0)", {name})});
    }
    return text;
  }

  std::string DeclareSharedMemory() {
    std::string text;
    if (features_.global_memory) scope_.AddRegion({"global", "((global uchar*)mine)"});
    if (features_.barriers) {
      text += Fill("SHARED $0 mail[$1];\n", {Integer::Any(dice_).name(), kGroupSize});
    }
    if (!features_.local_memory) return text;
    const Integer type = Integer::Any(dice_);
    text += Fill(
        "SHARED $0 tile[$1][$2] ALIGNED;\nfor (int i = 0; i < $2; ++i) tile[lid][i] = n * i;\n",
        {type.name(), kGroupSize, kRegionBytes / type.bytes});
    scope_.AddRegion({"local", "((local uchar*)tile[lid])"});
    if (features_.structs) {
      text += Fill("SHARED $0 shelf[$1];\nshelf[lid] = ($0)$2;\n",
                   {unit_.record.name, kGroupSize, scope_.RecordInitializer()});
      scope_.AddRecord("shelf[lid]");
    }
    return text;
  }

  std::string Body(int statements, const Position& position) {
    budget_ = statements;
    std::string text;
    bool has_called = unit_.helpers.empty();
    while (budget_ > 0) {
      text += Statement(position);
      if (!has_called && (budget_ <= 0 || dice_.Percent(30))) {
        has_called = true;
        text += Call(position, unit_.helpers.back());
      }
    }
    return scope_.declarations() + text;
  }

  std::string Block(const Position& position) {
    std::string text;
    if (dice_.Percent(70)) text = Fill("h = h * 33 + $0;\n", {dice_.Below(100)});
    for (unsigned i = dice_.Between(1, 3); i > 0 && budget_ > 0; --i) text += Statement(position);
    if (dice_.Percent(25)) text += Jump(position);
    return text;
  }

  std::string Statement(const Position& position) {
    --budget_;
    most_repeats_ = std::max(most_repeats_, position.repeats);
    const unsigned kind = dice_.Below(20);
    if (kind < 8 && position.depth < kMaxDepth) {
      Position inner = position;
      ++inner.depth;
      inner.is_uniform = position.is_uniform && dice_.Percent(60);
      const bool may_repeat = position.repeats * kMaxLaps <= kMaxRepeats;
      if (kind < 3 && may_repeat) return Loop(inner);
      if (kind < 5 && may_repeat && features_.gotos) return GotoGraph(inner);
      return kind == 7 || !features_.switches || dice_.Percent(30) ? If(inner) : Switch(inner);
    }
    if (kind == 8 && position.depth > 0) return Jump(position);
    if ((kind == 9 || kind == 10) && !unit_.helpers.empty())
      return Call(position, dice_.From(unit_.helpers));
    if (kind > 10 && kind < 15 && position.is_uniform) return Exchange();
    if (kind == 15 && features_.prints) {
      return Fill("printf(\"%u %lx\\n\", h, (ulong)$0);\n", {scope_.Expression(1)});
    }
    if (kind == 16 && features_.atomics && is_kernel_) {
      return Fill("atomic_add(out + 9, $0);\n", {scope_.Expression({4}, 1)});
    }
    return scope_.Assignment();
  }

  std::string Number(const Position& position, unsigned count) {
    if (position.is_uniform) return Fill("(u = MIX(u, 1)) % $0", {count});
    return Fill("(h >> $0 ^ $1) % $2", {dice_.Below(16), scope_.Expression(0), count});
  }

  std::string Condition(const Position& position) {
    return position.is_uniform ? Number(position, 2) : scope_.Condition();
  }

  std::string Jump(const Position& position) {
    std::vector<Exit> exits{dice_.From(position.far_exits)};
    for (const std::optional<Exit>& near : {position.leave, position.leave, position.next_lap}) {
      if (near) exits.push_back(*near);
    }
    const Exit& exit = dice_.From(exits);
    if (exit.is_uniform && !position.is_uniform) return "";
    // Returns are rare, because they hide what the function did to its variables.
    const bool returns = exit.statement.find("return") != std::string::npos;
    return Fill("if ($0$1) {\n$2$3\n}\n",
                {Condition(position), returns ? " && " + Number(position, 3) + " == 0" : "",
                 dice_.Percent(30) ? scope_.Assignment() : "", exit.statement});
  }

  std::string If(const Position& inner) {
    return Fill(dice_.Percent(50) ? "if ($0) {\n$1}\n" : "if ($0) {\n$1} else {\n$2}\n",
                {Condition(inner), Block(inner), Block(inner)});
  }

  std::string Loop(Position inner) {
    const std::string counter = scope_.DeclareCounter();
    const std::string label = Fill("after$0", {labels_++});
    inner.repeats *= kMaxLaps;
    inner.leave = {"break;", inner.is_uniform};
    inner.next_lap = {"continue;", inner.is_uniform};
    if (features_.gotos) inner.far_exits.push_back({"goto " + label + ";", inner.is_uniform});
    const std::string laps = dice_.Percent(40) ? Fill("$0", {dice_.Between(2, kMaxLaps)})
                                               : "1 + " + Number(inner, kMaxLaps);
    const std::string form = dice_.OneOf({
        "for ($0 = 0; $0 < $1; ++$0) {\n$2}\n$3:;\n",
        "$0 = $1;\nwhile ($0-- > 0) {\n$2}\n$3:;\n",
        "$0 = 0;\ndo {\n$2} while (++$0 < $1);\n$3:;\n",
        "for ($0 = 0;;) {\nif (++$0 > $1) break;\n$2}\n$3:;\n",
    });
    return Fill(form, {counter, laps, Block(inner), label});
  }

  std::string Switch(Position inner) {
    inner.leave = {"break;", inner.is_uniform};
    const unsigned cases = dice_.Between(2, 5);
    const unsigned stride = dice_.Percent(70) ? 1 : dice_.Between(2, 1U << 20);
    const unsigned default_at = dice_.Below(cases + 2);
    std::string text =
        Fill("switch (SELECTOR($0 * $1)) {\n", {Number(inner, cases + dice_.Below(3)), stride});
    for (unsigned i = 0; i < cases; ++i) {
      text += i == default_at ? "default:\n" : Fill("case $0:\n", {i * stride});
      if (dice_.Percent(85)) text += ";\n" + Block(inner);
      if (dice_.Percent(55)) text += "break;\n";
    }
    return text + ";\n}\n";
  }

  /// Labels that jump to each other at will. Only so many jumps may go backward.
  std::string GotoGraph(Position inner) {
    const unsigned count = dice_.Between(2, 6);
    const unsigned first = labels_;
    const unsigned end = first + count;
    labels_ = end + 1;
    const std::string laps = scope_.DeclareCounter();
    inner.repeats *= kMaxLaps;
    const auto jump_from = [&](unsigned from) {
      const unsigned to = dice_.Between(first, end);
      return Fill(to > from ? "goto node$0;" : "{ if (++$1 < $2) goto node$0; }",
                  {to, laps, kMaxLaps});
    };
    std::string text = Fill("$0 = 0;\nif ($1) goto node$2;\n",
                            {laps, Condition(inner), dice_.Between(first + 1, end - 1)});
    for (unsigned node = first; node < end; ++node) {
      Position here = inner;
      here.far_exits.push_back({jump_from(node), inner.is_uniform});
      text += Fill("node$0:;\n$1", {node, Block(here)});
      text += Fill(dice_.OneOf({"if ($0) $2\n", "if ($0) $2\n", "if ($0) $2 else $3\n",
                                "switch (SELECTOR($1)) { case 0: $2 case 1: $3 }\n"}),
                   {Condition(inner), Number(inner, 3), jump_from(node), jump_from(node)});
    }
    return text + Fill("node$0:;\n", {end});
  }

  std::string Call(const Position& position, const Helper& helper) {
    const std::string address = helper.pointer_space ? scope_.AddressIn(*helper.pointer_space) : "";
    const unsigned repeats = position.repeats * helper.repeats;
    if (repeats > kMaxRepeats || (helper.pointer_space && address.empty())) {
      return scope_.Assignment();
    }
    most_repeats_ = std::max(most_repeats_, repeats);
    return Fill("$0 = $1(h, $2$3$4);\n",
                {helper.returns_record ? scope_.AnyRecord() : "h", helper.name,
                 scope_.Expression(1), address.empty() ? "" : ", " + address,
                 features_.structs ? ", " + scope_.AnyRecord() : ""});
  }

  /// Each work-item takes a value from another.
  std::string Exchange() {
    return Fill(
        "mail[lid] = h ^ $0;\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
        "h = MIX(h, mail[(lid + $1) % $2]);\nbarrier(CLK_LOCAL_MEM_FENCE);\n",
        {scope_.Expression(1), scope_.Expression({4}, 0), kGroupSize});
  }

  Unit& unit_;
  Dice& dice_;
  const Features& features_;
  Scope scope_;
  bool is_kernel_ = false;
  int budget_ = 0;
  unsigned labels_ = 0;
  unsigned most_repeats_ = 1;
};

std::string GenerateProgram(uint64_t seed) {
  Unit unit(seed);
  std::string text = unit.features.structs ? unit.inner.definition + unit.record.definition : "";
  for (unsigned i = unit.features.calls ? unit.dice.Between(1, 2) : 0; i > 0; --i) {
    text += FunctionWriter(unit).WriteHelper();
  }
  return text + FunctionWriter(unit).WriteKernel();
}

std::string SourceOf(std::span<const uint64_t> seeds) {
  std::string text = kPreamble;
  for (const uint64_t seed : seeds) text += "\n" + GenerateProgram(seed);
  return text;
}

Shape ShapeOf(uint64_t) { return {kWorkItems, kGroupSize, kWorkItems * kWordsPerItem}; }

}  // namespace

const Family kLanguageFamily{SourceOf, ShapeOf};

}  // namespace clprintf2vk::test
