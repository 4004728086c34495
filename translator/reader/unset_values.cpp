#include "translator/reader/unset_values.h"

#include <algorithm>
#include <bit>
#include <set>
#include <string>
#include <string_view>

#include "translator/ir/unset.h"

namespace clprintf2vk::reader {
namespace {

using ir::Builder;
using ir::Content;
using ir::Space;
using spv::Op;
using Kind = Type::Kind;

/// A larger value is copied member by member, and an array in a loop.
constexpr uint64_t kMaxUnrolledBytes = 256;
constexpr int kMaxCasts = 8;
constexpr uint32_t kUndefinedComponent = 0xFFFFFFFF;
constexpr std::string_view kStructPrefix = "struct.";
constexpr std::string_view kCudaElements[] = {"char",     "short", "int",   "long",
                                              "longlong", "float", "double"};

/// Bytes of a value that one access moves.
struct Piece {
  uint64_t offset = 0;
  uint64_t size = 0;
  Content content = Content::kFiller;
};

bool Tracks(ValueReader& reader) {
  return reader.builder().module().tracks_unset && !reader.module().is_library();
}

/// CUDA's vectors are structs.
bool IsVector(const SourceModule& source, const Type& type) {
  if (type.kind != Kind::kStruct) return type.kind == Kind::kVector;
  std::string_view name = source.Name(type.id);
  const auto is_like_first = [&](const Type::Member& member) {
    return member.type == type.members[0].type && !member.type->is_composite();
  };
  if (!name.starts_with(kStructPrefix) || !name.ends_with(std::to_string(type.length)))
    return false;
  name = name.substr(kStructPrefix.size(), name.size() - kStructPrefix.size() - 1);
  if (name.starts_with('u')) name.remove_prefix(1);
  return std::ranges::count(kCudaElements, name) != 0 &&
         std::ranges::all_of(type.members, is_like_first);
}

/// Unions, text and C++'s empty classes are rightly left unset in part. So is the padding that
/// Clang declares as an array of bytes.
bool IsAllFiller(ValueReader& reader, const Type& type) {
  if (type.kind == Kind::kArray) return type.element->size <= 1;
  return type.kind == Kind::kStruct &&
         (type.size == 1 || reader.source().Name(type.id).starts_with("union."));
}

void AppendMembers(ValueReader& reader, const Type& type, uint64_t offset,
                   std::vector<Piece>& pieces) {
  if (type.scalar_count == 0 || type.is_wide() || IsAllFiller(reader, type)) return;
  if (!type.is_composite()) {
    // An integer may hold bit-fields, of which only some are set.
    pieces.push_back(
        {offset, type.size, type.kind == Kind::kInt ? Content::kBitFields : Content::kNumber});
    return;
  }
  const bool is_vector = IsVector(reader.source(), type);
  for (uint64_t i = 0; i < type.length; ++i) {
    const Type::Member member = type.MemberAt(i);
    if (is_vector) {
      pieces.push_back({offset + member.offset, member.type->size,
                        i == 0 ? Content::kFirstLane : Content::kNextLane});
    } else {
      AppendMembers(reader, *member.type, offset + member.offset, pieces);
    }
  }
}

/// The parts of a value that should be set, in order.
std::vector<Piece> MembersOf(ValueReader& reader, const Type& type, uint32_t align) {
  std::vector<Piece> pieces;
  AppendMembers(reader, type, 0, pieces);
  const std::vector<uint32_t> padding = reader.module().hints().PaddingOf(type, align);
  std::erase_if(pieces, [&](const Piece& piece) {
    return std::ranges::binary_search(padding, piece.offset);
  });
  return pieces;
}

/// Clang stores a vector of three as one of four.
bool IsWidenedTriple(ValueReader& reader, Id id) {
  const Instruction& shuffle = reader.source().Definition(id);
  return shuffle.op() == Op::OpVectorShuffle && shuffle.size() == 9 &&
         shuffle[8] == kUndefinedComponent;
}

CopyEnd At(Builder& b, const CopyEnd& end, uint64_t offset) {
  return {b.PtrAdd(end.address, offset), end.access.At(offset)};
}

void CopyBytes(Builder& b, const CopyEnd& target, const CopyEnd& source, uint64_t size) {
  if (size != 0) b.Copy(target.address, target.access, source.address, source.access, b.U64(size));
}

/// All loads come first, because the two ends may overlap.
void CopyPieces(ValueReader& reader, const Type& type, const CopyEnd& target,
                const CopyEnd& source) {
  std::vector<Piece> pieces;
  const auto fill_until = [&](uint64_t end) {
    for (uint64_t at = pieces.empty() ? 0 : pieces.back().offset + pieces.back().size; at < end;) {
      const uint64_t size = std::min<uint64_t>(ir::AlignAt(8, at), std::bit_floor(end - at));
      pieces.push_back({at, size});
      at += size;
    }
  };
  for (const Piece& member : MembersOf(reader, type, source.access.align)) {
    fill_until(member.offset);
    pieces.push_back(member);
  }
  fill_until(type.size);
  Builder& b = reader.builder();
  const Values values = PerComponent(pieces.size(), [&](uint32_t i) {
    const CopyEnd from = At(b, source, pieces[i].offset);
    return b.Load(from.address, 8 * pieces[i].size, from.access);
  });
  for (size_t i = 0; i < pieces.size(); ++i) {
    CopyEnd to = At(b, target, pieces[i].offset);
    to.access.content = pieces[i].content;
    b.Store(to.address, values[i], to.access);
  }
}

void CopyMembers(ValueReader& reader, const Type& type, const CopyEnd& target,
                 const CopyEnd& source) {
  Builder& b = reader.builder();
  if (type.kind == Kind::kArray) {
    b.For(b.U64(0), b.U64(type.size), b.U64(type.stride), [&](Value offset) {
      CopyAs(reader, *type.element,
             {b.PtrAdd(target.address, offset), target.access.At(type.stride)},
             {b.PtrAdd(source.address, offset), source.access.At(type.stride)});
    });
    return;
  }
  uint64_t done = 0;
  for (const Type::Member& member : type.members) {
    CopyBytes(b, At(b, target, done), At(b, source, done), member.offset - done);
    CopyAs(reader, *member.type, At(b, target, member.offset), At(b, source, member.offset));
    done = member.offset + member.type->size;
  }
  CopyBytes(b, At(b, target, done), At(b, source, done), type.size - done);
}

}  // namespace

bool HasVectors(const SourceModule& source, const Type& type) {
  // Types share their members, so each is looked at once.
  std::set<const Type*> seen;
  for (std::vector<const Type*> work{&type}; !work.empty();) {
    const Type* next = work.back();
    work.pop_back();
    if (IsVector(source, *next)) return true;
    if (!seen.insert(next).second) continue;
    if (next->element != nullptr) work.push_back(next->element);
    for (const Type::Member& member : next->members) work.push_back(member.type);
  }
  return false;
}

bool MayPointToVectors(ModuleReader& module, const Type& pointer) {
  if (pointer.pointee == 0) return true;
  const Type& pointee = module.types().PointeeOf(pointer);
  return pointee.size <= 1 || HasVectors(module.source(), pointee);
}

Values UndefinedValue(ValueReader& reader, const Type& type) {
  Builder& b = reader.builder();
  const std::vector<Scalar> scalars = ScalarsOf(type);
  return PerComponent(scalars.size(), [&](uint32_t i) {
    if (!Tracks(reader) || !reader.is_in_function()) return b.Const(scalars[i].bits, 0);
    return ir::Unset(b, scalars[i].bits, {.is_lane = true});
  });
}

bool Declare(ValueReader& reader, Value address) {
  if (!Tracks(reader) || address->op != ir::Op::kAddress) return false;
  ir::Variable& variable = *address->variable;
  if (variable.space != Space::kPrivate || variable.outlives_call) return false;
  if (reader.builder().location() != 0) variable.location = reader.builder().location();
  reader.builder().Emit(ir::Op::kDeclare, 0, {address});
  return true;
}

void DescribeUndeclaredVariables(ValueReader& reader) {
  if (!Tracks(reader)) return;
  const ir::Function& function = reader.builder().function();
  function.ForEachInst([&](const ir::Inst* inst) {
    for (const ir::Inst* operand : inst->operands) {
      ir::Variable* variable = operand->op == ir::Op::kAddress ? operand->variable : nullptr;
      if (variable == nullptr || variable->space != Space::kPrivate || inst->op == ir::Op::kDeclare)
        continue;
      if (variable->location == 0) variable->location = inst->location;
      if (variable->name == "retval" && !function.result_bits.empty())
        variable->name = "result of " + function.name;
      // A temporary whose first use is as a call's first argument receives the returned struct.
      const bool is_temporary =
          variable->name.starts_with("agg.tmp") || variable->name.starts_with("ref.tmp");
      if (!is_temporary) continue;
      const bool is_result = inst->op == ir::Op::kCall && operand == inst->operands[0];
      variable->name = is_result ? "result of " + inst->callee->name : "temporary";
    }
  });
}

std::vector<Content> ContentsOf(ValueReader& reader, Id id, uint32_t align) {
  if (!Tracks(reader)) return {};
  const Type& type = reader.TypeOf(id);
  if (!type.is_composite()) {
    // An optimizer turns the copy of a small struct into one of an integer, but keeps its
    // alignment.
    if (type.kind != Kind::kInt || align >= type.size || type.is_wide()) return {};
    return {Content::kBitFields};
  }
  std::vector<Piece> members = MembersOf(reader, type, align);
  if (!members.empty() && IsWidenedTriple(reader, id)) members.pop_back();
  // The members count as lanes, because the payload of an empty optional is an OpUndef.
  for (Piece& member : members) member.content = Content::kNextLane;
  if (!members.empty()) members[0].content = Content::kFirstLane;
  std::vector<Content> contents;
  for (const Scalar& scalar : ScalarsOf(type)) {
    const auto member = std::ranges::lower_bound(members, scalar.offset, {}, &Piece::offset);
    const bool is_member = member != members.end() && member->offset == scalar.offset;
    contents.push_back(is_member ? member->content : Content::kFiller);
  }
  return contents;
}

void CopyAs(ValueReader& reader, const Type& type, const CopyEnd& target, const CopyEnd& source) {
  const Space to = target.access.space;
  const Space from = source.access.space;
  const bool may_publish = Tracks(reader) && (to == Space::kGlobal || to == Space::kGeneric) &&
                           from != Space::kGlobal && !IsAllFiller(reader, type);
  if (may_publish && type.size <= kMaxUnrolledBytes)
    return CopyPieces(reader, type, target, source);
  const bool lie_apart = to == Space::kGlobal && from != Space::kGeneric;
  if (may_publish && lie_apart && (type.kind == Kind::kArray || type.kind == Kind::kStruct))
    return CopyMembers(reader, type, target, source);
  CopyBytes(reader.builder(), target, source, type.size);
}

const Type* TypeBehindCasts(ValueReader& reader, Id pointer, uint64_t size) {
  const Type* found = nullptr;
  for (int casts = 0; Tracks(reader) && casts < kMaxCasts && pointer < reader.source().bound();
       ++casts) {
    const Type& type = reader.TypeOf(pointer);
    if (type.kind != Kind::kPointer || type.pointee == 0) break;
    const Op pointee = reader.source().Definition(type.pointee).op();
    if (pointee == Op::OpTypeStruct || pointee == Op::OpTypeArray) {
      const Type& candidate = reader.types().PointeeOf(type);
      if (candidate.size == size) found = &candidate;
    }
    const Instruction& cast = reader.source().Definition(pointer);
    if (cast.op() != Op::OpBitcast && cast.op() != Op::OpPtrCastToGeneric) break;
    pointer = cast[3];
  }
  return found;
}

}  // namespace clprintf2vk::reader
