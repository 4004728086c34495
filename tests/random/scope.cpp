#include "tests/random/scope.h"

#include <algorithm>
#include <numeric>

namespace clprintf2vk::test {
namespace {

constexpr unsigned kVectorSizes[] = {2, 2, 3, 3, 4, 4, 8, 16};

/// $0 and $1 are operands, $2 is the signed type and $3 the highest bit. Some are idioms that LLVM
/// turns into intrinsics or into integers of odd widths.
constexpr const char* kOperations[] = {
    "$0 + $1",
    "$0 + $1",
    "$0 - $1",
    "$0 * $1",
    "$0 ^ $1",
    "$0 ^ $1",
    "$0 & $1",
    "$0 | $1",
    "~$0",
    "-$0",
    "$0 << ($1 & $3)",
    "$0 >> ($1 & $3)",
    "($2)$0 >> ($1 & $3)",
    "$0 / ($1 | 1)",
    "$0 % ($1 | 1)",
    "($2)$0 / ($2)($1 << 2 | 2)",
    "($2)$0 % ($2)($1 << 2 | 2)",
    "($2)$0 / 8",
    "($2)$0 % 7",
    "$0 << 3 | $0 >> ($3 - 2)",
    "$0 < $1 ? $0 : $1",
    "($2)$0 > ($2)$1 ? $0 : $1",
    "$0 > $1 ? $0 - $1 : 0",
    "($2)$0 < 0 ? -$0 : $0",
    "(char)$0",
    "(short)$0",
    "(int)$0",
    "($0 & 0xFFFFFF) + ($1 & 0xFFF)",
    "(ulong)(uint)$0 * (uint)$1 >> 32",
};

/// Each is exact or correctly rounded, with or without contraction.
constexpr const char* kFloatOperations[] = {
    "(int)((float)(char)$0 * (float)(short)$1)",
    "(long)((float)(short)$0 + (float)(int)$1)",
    "(long)((double)(int)$0 * 0.25 - (double)(ushort)$1)",
    "(float)(ushort)$0 < (float)(short)$1 ? $0 : $1",
};

std::string List(unsigned count, const auto& item, const char* separator = ", ") {
  std::string text;
  for (unsigned i = 0; i < count; ++i) text += (i == 0 ? "" : separator) + std::string(item(i));
  return text;
}

std::string Mix(const std::string& value) { return Fill("h = MIX(h, $0);\n", {value}); }

}  // namespace

Features::Features(Dice& dice)
    : gotos(dice.Percent(45)),
      switches(dice.Percent(50)),
      calls(dice.Percent(40)),
      barriers(dice.Percent(25)),
      prints(dice.Percent(15)),
      atomics(dice.Percent(10)),
      arrays(dice.Percent(50)),
      local_memory(dice.Percent(25)),
      global_memory(dice.Percent(25)),
      constants(dice.Percent(20)),
      pointers(dice.Percent(60)),
      generic(dice.Percent(50)),
      dynamic_indices(dice.Percent(65)),
      structs(dice.Percent(35)),
      vectors(dice.Percent(30)),
      floats(dice.Percent(20)) {}

std::string Integer::signed_name() const {
  return bytes == 1 ? "char" : bytes == 2 ? "short" : bytes == 4 ? "int" : "long";
}

Record MakeRecord(Dice& dice, std::string name, const Record* nested) {
  Record record{.name = std::move(name)};
  std::string body;
  const auto blanks = [](unsigned count) {
    return Fill("{$0}, ", {List(count, [](unsigned) { return "@"; })});
  };
  for (unsigned i = dice.Between(2, 3); i > 0; --i) {
    const std::string type = Integer::Any(dice).name();
    const std::string member = Fill("m$0", {i});
    const unsigned count = dice.Between(2, 4);
    const unsigned kind = dice.Below(8);
    if (kind == 0 && nested != nullptr) {
      body += Fill("  $0 $1;\n", {nested->name, member});
      record.initializer += nested->initializer + ", ";
      for (const Record::Member& inner : nested->members) {
        record.members.push_back({"." + member + inner.path, inner.count});
      }
    } else if (kind == 1) {
      body += Fill("  union { uint whole; ushort halves[2]; uchar bytes[4]; } $0;\n", {member});
      record.initializer += blanks(1);
      record.members.push_back({"." + member + ".whole"});
      record.members.push_back({"." + member + ".halves", 2});
      record.members.push_back({"." + member + ".bytes", 4});
    } else if (kind == 2 || kind == 3) {
      body += Fill(kind == 2 ? "  $0 $1[$2];\n" : "  $0$2 $1;\n", {type, member, count});
      record.initializer += blanks(count);
      record.members.push_back({"." + member, count});
    } else {
      body += Fill("  $0 $1;\n", {type, member});
      record.initializer += "@, ";
      record.members.push_back({"." + member});
    }
  }
  record.initializer = "{" + record.initializer + "}";
  record.definition = Fill("typedef struct $0{\n$1} $2;\n",
                           {dice.Percent(40) ? "__attribute__((packed)) " : "", body, record.name});
  return record;
}

void Scope::DeclareVariables(bool is_kernel) {
  for (unsigned i = dice_.Between(1, is_kernel ? 4 : 2); i > 0; --i) {
    const std::string name = NewName("v");
    declarations_ += Fill("$0 $1 = $2;\n", {Integer::Any(dice_).name(), name, Expression(1)});
    integers_.push_back(name);
  }
  for (unsigned i = features_.arrays ? dice_.Between(is_kernel, 1 + is_kernel) : 0; i > 0; --i) {
    DeclareArray();
  }
  if (features_.structs) {
    const std::string name = NewName("s");
    declarations_ += Fill("$0 $1 = $2;\n", {record_.name, name, RecordInitializer()});
    records_.push_back(name);
    if (is_kernel && dice_.Percent(60)) {
      declarations_ +=
          Fill("$0 $1_pair[2] = {$1, $2};\n", {record_.name, name, RecordInitializer()});
      records_.push_back(name + "_pair[1]");
      records_.push_back(name + (features_.dynamic_indices ? "_pair[h & 1]" : "_pair[0]"));
    }
  }
  for (unsigned i = features_.vectors ? dice_.Between(1, 1 + 2 * is_kernel) : 0; i > 0; --i) {
    DeclareVector();
  }
  if (features_.pointers && !regions_.empty()) {
    for (unsigned i = dice_.Between(1, 1 + is_kernel); i > 0; --i) DeclarePointer();
  }
}

std::string Scope::DeclareCounter() {
  counters_.push_back(NewName("i"));
  declarations_ += Fill("uint $0 = 0;\n", {counters_.back()});
  return counters_.back();
}

void Scope::DeclareArray() {
  const Integer type = Integer::Any(dice_);
  const std::string name = NewName("a");
  const bool is_constant = dice_.Percent(40);
  const std::string values = List(dice_.Between(1, 4), [&](unsigned) {
    return Fill("($0)$1", {type.name(), is_constant ? Constant() : Operand()});
  });
  declarations_ +=
      Fill("$0 $1[$2] ALIGNED = {$3};\n", {type.name(), name, kRegionBytes / type.bytes, values});
  regions_.push_back({"private", Fill("((private uchar*)$0)", {name})});
}

void Scope::DeclarePointer() {
  Region pointer{dice_.From(regions_).space, NewName("p")};
  if (features_.generic && pointer.space != "constant") pointer.space = "";
  if (dice_.Percent(30)) {
    declarations_ +=
        Fill("$0 uchar* $1[2] = {$2, $3};\n",
             {pointer.space, pointer.address, AddressIn(pointer.space), AddressIn(pointer.space)});
    pointer.address += "[h >> 4 & 1]";
  } else {
    declarations_ +=
        Fill("$0 uchar* $1 = $2;\n", {pointer.space, pointer.address, AddressIn(pointer.space)});
  }
  regions_.push_back(pointer);
  pointers_.push_back(pointer);
}

void Scope::DeclareVector() {
  Vector vector{NewName("x"), Integer::Any(dice_), dice_.From(kVectorSizes)};
  // Swizzles need one element type, and conversions one size.
  if (!vectors_.empty() && dice_.Percent(60)) vector.element = vectors_[0].element;
  if (!vectors_.empty() && dice_.Percent(40)) vector.count = vectors_[0].count;
  declarations_ += Fill("$0 $1 = $2;\n", {vector.type(), vector.name, VectorLiteral(vector)});
  vectors_.push_back(vector);
}

std::string Scope::Constant() {
  if (dice_.Percent(50)) return Fill("$0u", {dice_.Below(20)});
  if (dice_.Percent(50)) return std::to_string(dice_.Bits() >> dice_.Below(48)) + "ul";
  return dice_.OneOf({"0x7Fu", "0x80u", "0xFFu", "0x8000u", "0xFFFFu", "0x7FFFFFFFu", "0x80000000u",
                      "0xFFFFFFFFu", "0x8000000000000000ul", "0xFFFFFFFFFFFFFFFFul"});
}

std::string Scope::Index(unsigned count) {
  if (!features_.dynamic_indices || dice_.Percent(40)) return Fill("$0", {dice_.Below(count)});
  const bool by_counter = !counters_.empty() && dice_.Percent(40);
  return Fill("(uint)$0 % $1", {dice_.From(by_counter ? counters_ : integers_), count});
}

std::string Scope::Operand() {
  const unsigned kind = dice_.Below(10);
  if (kind == 0) return Constant();
  if (kind == 1 && !counters_.empty()) return dice_.From(counters_);
  return kind == 2 ? "h" : Place(false);
}

std::string Scope::Place(bool writes) {
  const unsigned kind = dice_.Below(8);
  if (kind < 2 && !regions_.empty()) {
    const Region* region = writes ? WritableRegion() : &dice_.From(regions_);
    if (region != nullptr) return PlaceIn(*region);
  }
  if ((kind == 2 || kind == 3) && !records_.empty()) {
    const std::string record = AnyRecord();
    return MemberOf(record, dice_.From(record_.members));
  }
  if (kind == 4 && !vectors_.empty()) {
    const Vector& vector = dice_.From(vectors_);
    return Fill("$0[$1]", {vector.name, Index(vector.count)});
  }
  return dice_.From(integers_);
}

std::string Scope::PlaceIn(const Region& region) {
  const Integer type = Integer::Any(dice_);
  if (dice_.Percent(15)) {
    return Fill("(($0 packed_$1*)($2 + $3))->value",
                {region.space, type.name(), region.address, Index(kRegionBytes - type.bytes + 1)});
  }
  return Fill("(($0 $1*)$2)[$3]",
              {region.space, type.name(), region.address, Index(kRegionBytes / type.bytes)});
}

std::string Scope::MemberOf(const std::string& record, const Record::Member& member) {
  return record + member.path + (member.count == 0 ? "" : "[" + Index(member.count) + "]");
}

const Region* Scope::WritableRegion() {
  if (regions_.empty()) return nullptr;
  const Region& region = dice_.From(regions_);
  return region.space == "constant" ? nullptr : &region;
}

std::string Scope::AddressIn(const std::string& space) {
  std::vector<std::string> addresses;
  for (const Region& region : regions_) {
    if (region.space == space || (space.empty() && region.space != "constant")) {
      addresses.push_back(Fill("($0 uchar*)$1", {space, region.address}));
    }
  }
  if (addresses.size() < 2 || dice_.Percent(50))
    return addresses.empty() ? "" : dice_.From(addresses);
  return Fill("($0 ? $1 : $2)", {Condition(0), dice_.From(addresses), dice_.From(addresses)});
}

std::string Scope::Expression(Integer type, int depth) {
  const auto operand = [&] {
    // As an int, which is what C would promote it to, a narrow operand could overflow.
    return (type.bytes < 4 ? "(uint)" : "") + Expression(type, depth - 1 - dice_.Below(2));
  };
  std::string value;
  if (depth <= 0) {
    value = Operand();
  } else if (dice_.Percent(8)) {
    value = Fill("($0 ? $1 : $2)", {Condition(depth - 1), operand(), operand()});
  } else {
    const bool floats = features_.floats && dice_.Percent(25);
    const char* pattern = floats ? dice_.From(kFloatOperations) : dice_.From(kOperations);
    value =
        "(" + Fill(pattern, {operand(), operand(), type.signed_name(), type.bytes * 8 - 1}) + ")";
  }
  return Fill("($0)$1", {type.name(), value});
}

std::string Scope::Condition(int depth) {
  const Integer type = Integer::Any(dice_);
  const unsigned kind = dice_.Below(10);
  if (kind < 2 && depth > 0) {
    return Fill("($0 $1 $2)",
                {Condition(depth - 1), dice_.OneOf({"&&", "||", "&", "!="}), Condition(depth - 1)});
  }
  if (kind == 2 && !pointers_.empty()) {
    const Region& pointer = dice_.From(pointers_);
    return Fill("($0 == $1)", {pointer.address, AddressIn(pointer.space)});
  }
  if (kind < 5) {
    return Fill("(($0)$1 $2 ($0)$3)",
                {dice_.Percent(50) ? type.name() : type.signed_name(), Expression(type, depth),
                 dice_.OneOf({"<", "<=", ">", ">="}), Expression(type, 0)});
  }
  // The hash differs between work-items and changes along the way, so these are sure to diverge.
  return Fill("(((h >> $0 ^ $1) & $2) $3 0)", {dice_.Below(24), Expression(type, 0),
                                               dice_.OneOf({"1", "3"}), dice_.OneOf({"==", "!="})});
}

std::string Scope::RecordInitializer() {
  const bool is_constant = dice_.Percent(40);
  std::string text;
  for (const char c : record_.initializer) {
    text += c != '@' ? std::string(1, c) : is_constant ? Constant() : dice_.From(integers_);
  }
  return text;
}

std::string Scope::Assignment() {
  const unsigned kind = dice_.Below(12);
  if (kind < 3 && !vectors_.empty()) return VectorAssignment();
  if (kind == 3 && !pointers_.empty()) {
    const Region& pointer = dice_.From(pointers_);
    return Fill("$0 = $1;\n", {pointer.address, AddressIn(pointer.space)});
  }
  if ((kind == 4 || kind == 5) && !records_.empty()) {
    if (dice_.Percent(70)) return Fill("$0 = $1;\n", {AnyRecord(), AnyRecord()});
    return Fill("$0 = $1 ? $2 : $3;\n", {AnyRecord(), Condition(0), AnyRecord(), AnyRecord()});
  }
  if (kind == 6) {
    if (const Region* region = WritableRegion()) return RegionStatement(*region);
  }
  if (kind == 7) return Mix(Expression());
  return Fill("$0 $1 $2;\n", {Place(true), dice_.OneOf({"=", "^=", "+= 0ul +"}), Expression()});
}

std::string Scope::RegionStatement(const Region& region) {
  const Integer type = Integer::Any(dice_);
  if (dice_.Percent(50)) {
    return Fill(
        "for ($0 $1 *q = ($0 $1*)$2, *end = q + 1 + $3; q $4 end; ++q) *q ^= $5;\n",
        {region.space, type.name(), region.address, Index(std::min(kRegionBytes / type.bytes, 6U)),
         dice_.OneOf({"<", "!="}), Operand()});
  }
  // From one half to the other, so that the two never overlap.
  const Region& source = dice_.From(regions_);
  const unsigned size = dice_.Between(1, kRegionBytes / 2);
  const unsigned half = dice_.Below(2) * kRegionBytes / 2;
  const unsigned slack = kRegionBytes / 2 - size + 1;
  return Fill(
      "{ typedef struct { uchar bytes[$0]; } Run;\n"
      "*($1 Run*)($2 + $3) = *($4 Run*)($5 + $6); }\n",
      {size, region.space, region.address, Fill("$0 + $1", {half, Index(slack)}), source.space,
       source.address, Fill("$0 + $1", {kRegionBytes / 2 - half, Index(slack)})});
}

std::string Scope::VectorLiteral(const Vector& vector) {
  return Fill("($0){$1}", {vector.type(), List(vector.count, [&](unsigned i) {
                             return Fill("($0)$1",
                                         {vector.element.name(), i < 4 ? Operand() : Constant()});
                           })});
}

std::string Scope::VectorAssignment() {
  const Vector& target = dice_.From(vectors_);
  const Vector& source = dice_.From(vectors_);
  const unsigned kind = dice_.Below(6);
  if (kind < 2 && source.element.bytes == target.element.bytes) return Swizzle(target, source);
  if (kind == 2 && target.count != 3 && target.bytes() <= kRegionBytes) {
    if (const Region* region = WritableRegion()) {
      return Fill(dice_.Percent(50) ? "$0 ^= (($1 $2*)$3)[$4];\n" : "(($1 $2*)$3)[$4] = $0;\n",
                  {target.name, region->space, target.type(), region->address,
                   Index(kRegionBytes / target.bytes())});
    }
  }
  std::string other;
  if (source.count == target.count && source.element.bytes != target.element.bytes) {
    other = Fill("CONVERT($0, $1)", {target.type(), source.name});
  } else if (&source != &target && source.bytes() == target.bytes() && source.count != 3 &&
             target.count != 3) {
    other = Fill("AS($0, $1)", {target.type(), source.name});
  } else {
    other = VectorLiteral(target);
  }
  return Fill(dice_.OneOf({"$0 += $1;\n", "$0 -= $1;\n", "$0 *= $1;\n", "$0 ^= ~$1;\n",
                           "$0 += $0 << ($1 & ($3)7);\n", "$0 ^= $1 >> ($0 & ($3)7);\n",
                           "$0 += $1 / ($0 | ($3)1);\n", "$0 ^= AS($2, ($0 < $1));\n"}),
              {target.name, other, target.type(), target.element.name()});
}

/// Reads a swizzle of a vector that is no longer than `target`, and otherwise writes one.
std::string Scope::Swizzle(const Vector& target, const Vector& source) {
  const bool writes = source.count < target.count && dice_.Percent(70);
  std::vector<unsigned> lanes(target.count);
  if (writes) {
    std::iota(lanes.begin(), lanes.end(), 0);
    for (unsigned i = 1; i < target.count; ++i) std::swap(lanes[i], lanes[dice_.Below(i + 1)]);
    lanes.resize(source.count);
  } else {
    for (unsigned& lane : lanes) lane = dice_.Below(source.count);
  }
  std::string selector;
  for (const unsigned lane : lanes) selector += "0123456789abcdef"[lane];
  const std::string by_lane = List(lanes.size(), [&](unsigned i) {
    return Fill(writes ? "$0[$2] = $1[$3]" : "$1[$2]", {target.name, source.name, lanes[i], i});
  });
  return Fill(writes ? "EITHER($0.s$2 = $1, ($3));\n" : "$0 = EITHER($1.s$2, ($4){$3});\n",
              {target.name, source.name, selector, by_lane, target.type()});
}

std::string Scope::Digest() {
  std::string text;
  for (const auto* names : {&integers_, &counters_}) {
    for (const std::string& name : *names) text += Mix(name);
  }
  for (const Vector& vector : vectors_) {
    const auto lane = [&](unsigned i) {
      return Fill("$0[$1] * $2ul", {vector.name, i, 2 * i + 1});
    };
    text += Mix(List(vector.count, lane, " + "));
  }
  for (const std::string& record : records_) {
    for (const Record::Member& member : record_.members) text += Mix(MemberOf(record, member));
  }
  for (const Region& region : regions_) {
    if (region.space == "global" || region.space == "constant") continue;
    const std::string words = Fill("(($0 ulong*)$1)", {region.space, region.address});
    text += features_.dynamic_indices
                ? "for (int i = 0; i < 4; ++i) " + Mix(words + "[i]")
                : Mix(Fill("$0[0] + $0[1] * 3 + $0[2] * 5 + $0[3] * 7", {words}));
  }
  return text;
}

}  // namespace clprintf2vk::test
