#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>

#include "clprintf2vk/image.h"
#include "translator/ir/module.h"
#include "translator/ir/op.h"
#include "translator/reader/source_module.h"

namespace clprintf2vk::reader {

/// A SPIR-V type with its OpenCL C layout. The reader takes every value apart into its scalars, in
/// memory order; an integer wider than 64 bits is several scalars, the lowest first.
struct Type {
  enum class Kind {
    kVoid,
    kBool,
    kInt,
    kFloat,
    kPointer,
    kEvent,
    kImage,
    kSampler,
    kVector,
    kArray,
    kStruct
  };
  struct Member {
    const Type* type = nullptr;
    uint64_t offset = 0;
    uint64_t first_scalar = 0;
  };

  Kind kind = Kind::kVoid;
  Id id = 0;
  uint32_t bits = 0;  ///< Of a scalar type.
  uint64_t size = 0;
  uint32_t align = 1;
  uint64_t scalar_count = 0;
  const Type* element = nullptr;
  uint64_t stride = 0;
  uint64_t length = 0;  ///< Of a vector, an array or a struct.
  std::vector<Member> members;
  spv::StorageClass storage = spv::StorageClass::Generic;
  Id pointee = 0;  ///< Zero for an untyped pointer.
  bool is_mapped = false;
  ImageType image{};

  bool is_composite() const { return kind >= Kind::kVector; }
  /// A vector's element, or else the type itself.
  const Type& component() const { return kind == Kind::kVector ? *element : *this; }
  uint32_t component_count() const { return kind == Kind::kVector ? length : 1; }
  bool is_wide() const { return component().bits > 64; }
  /// Whether it is a pointer that becomes an address where it is stored or cast.
  bool is_mapped_pointer() const { return component().is_mapped; }
  bool is_32_bit_pointer() const {
    return component().kind == Kind::kPointer && component().size == 4;
  }
  /// Throws Error if there is no such member.
  Member MemberAt(uint64_t index) const;
  /// Where a pointer of this type may point.
  ir::Space space() const;
};

/// One scalar of a type.
struct Scalar {
  Type::Kind kind;
  uint32_t bits;
  uint64_t offset;

  /// Set for a pointer that has 32 bits in memory: where it may point.
  std::optional<ir::Space> address_space{};
  uint32_t address_bits = 0;

  /// What a load or a store of it moves.
  uint32_t stored_bits() const { return address_space ? address_bits : (bits + 7) / 8 * 8; }
};

/// Throws Error if the type is too large to hold as a value.
std::vector<Scalar> ScalarsOf(const Type& type);

/// Builds each type on first use, so that an unsupported one stops only the kernels that need it.
class TypeTable {
 public:
  TypeTable(const SourceModule& source, const ir::Module& module,
            std::function<uint64_t(Id)> evaluate_length)
      : source_(source), module_(module), evaluate_length_(std::move(evaluate_length)) {}

  const Type& Get(Id id);
  const Type& PointeeOf(const Type& pointer);
  /// In the words of OpenCL C, for messages and --list.
  std::string Describe(const Type& type, bool is_unsigned = false, int depth = 0);
  /// Forgets every type, so that each is built again. No reference to one may remain.
  void Clear() {
    types_.clear();
    heights_.clear();
  }

 private:
  Type Build(const Instruction& inst);
  Type BuildImage(const Instruction& inst);
  Type BuildSequence(const Instruction& inst);
  Type BuildStruct(const Instruction& inst);

  const SourceModule& source_;
  const ir::Module& module_;
  std::function<uint64_t(Id)> evaluate_length_;
  std::unordered_map<Id, Type> types_;
  std::unordered_map<const Type*, int> heights_;
  int depth_ = 0;
};

/// Counts one level of recursion while it lives. Throws Error past the limit, which is also what
/// ends a cycle.
class NestingGuard {
 public:
  static constexpr int kLimit = 200;

  NestingGuard(int& depth, const char* what);
  ~NestingGuard() { --depth_; }
  NestingGuard(const NestingGuard&) = delete;
  NestingGuard& operator=(const NestingGuard&) = delete;

 private:
  int& depth_;
};

}  // namespace clprintf2vk::reader
