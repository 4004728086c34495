#pragma once

#include <string>
#include <vector>

#include "tests/random/dice.h"

namespace clprintf2vk::test {

/// Each program uses only some features. That keeps it small, and lets each be seen without others
/// that would hide it: one dynamic index, say, keeps a whole array out of registers.
struct Features {
  explicit Features(Dice& dice);

  bool gotos, switches, calls, barriers, prints, atomics;
  bool arrays, local_memory, global_memory, constants, pointers, generic, dynamic_indices;
  bool structs, vectors, floats;
};

/// An unsigned integer type. Signed arithmetic is done through casts, so nothing can overflow.
struct Integer {
  unsigned bytes = 4;

  static Integer Any(Dice& dice) { return {1U << dice.Below(4)}; }
  std::string signed_name() const;
  std::string name() const { return "u" + signed_name(); }
};

/// A struct with padded, packed, array, vector, union and nested members.
struct Record {
  /// An integer member, or `count` of them to choose from with an index.
  struct Member {
    std::string path;
    unsigned count = 0;
  };
  std::string name;
  std::string definition;
  std::string initializer;  ///< With an @ for each integer.
  std::vector<Member> members;
};

Record MakeRecord(Dice& dice, std::string name, const Record* nested);

inline constexpr unsigned kRegionBytes = 32;

/// kRegionBytes of aligned memory that no other work-item writes.
struct Region {
  std::string space;    ///< Empty for a generic pointer.
  std::string address;  ///< An expression of type `space uchar*`.
};

/// The variables of one function, and the expressions and assignments that use them. Everything is
/// initialized, and no expression has a side effect or undefined behaviour.
class Scope {
 public:
  Scope(Dice& dice, const Features& features, const Record& record)
      : dice_(dice), features_(features), record_(record) {}

  /// These make known what the function already has.
  void AddInteger(std::string name) { integers_.push_back(std::move(name)); }
  void AddRegion(Region region) { regions_.push_back(std::move(region)); }
  void AddRecord(std::string place) { records_.push_back(std::move(place)); }

  /// Declares the function's own variables. A helper gets fewer than a kernel.
  void DeclareVariables(bool is_kernel);
  /// A variable that expressions read and only the caller changes.
  std::string DeclareCounter();
  /// They all go at the top of the function, where no goto can skip them.
  const std::string& declarations() const { return declarations_; }

  std::string Expression(int depth = 2) { return Expression(Integer::Any(dice_), depth); }
  std::string Expression(Integer type, int depth);
  std::string Condition(int depth = 1);
  std::string Assignment();
  std::string RecordInitializer();
  std::string AnyRecord() { return dice_.From(records_); }
  /// A region that can be passed as a pointer to `space`.
  std::string AddressIn(const std::string& space);
  const std::vector<Region>& regions() const { return regions_; }
  /// Statements that mix all the variables into `h`.
  std::string Digest();

 private:
  struct Vector {
    std::string name;
    Integer element;
    unsigned count;

    std::string type() const { return element.name() + std::to_string(count); }
    unsigned bytes() const { return element.bytes * (count == 3 ? 4 : count); }
  };

  std::string NewName(const char* prefix) { return Fill("$0$1", {prefix, names_++}); }
  void DeclareArray();
  void DeclarePointer();
  void DeclareVector();

  std::string Constant();
  std::string Index(unsigned count);
  std::string Operand();
  std::string Place(bool writes);
  std::string PlaceIn(const Region& region);
  std::string MemberOf(const std::string& record, const Record::Member& member);
  const Region* WritableRegion();
  std::string VectorLiteral(const Vector& vector);
  std::string VectorAssignment();
  std::string Swizzle(const Vector& target, const Vector& source);
  std::string RegionStatement(const Region& region);

  Dice& dice_;
  const Features& features_;
  const Record& record_;
  unsigned names_ = 0;
  std::string declarations_;
  std::vector<std::string> integers_;
  std::vector<std::string> counters_;
  std::vector<std::string> records_;
  std::vector<Vector> vectors_;
  std::vector<Region> regions_;
  std::vector<Region> pointers_;  ///< The regions whose address can be assigned to.
};

}  // namespace clprintf2vk::test
