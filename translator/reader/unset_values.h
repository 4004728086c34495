#pragma once

#include "translator/reader/value_reader.h"

// What the check for uninitialized values needs from the source: where a variable's life begins,
// which values are undefined, and which stored bytes matter. Unless ir::Module::tracks_unset,
// each of these makes the plain code.

namespace clprintf2vk::reader {

/// Whether values of this type have lanes, which may be set apart from one another.
bool HasVectors(const SourceModule& source, const Type& type);

/// Likewise for what lies behind a pointer, which may have lost its type.
bool MayPointToVectors(ModuleReader& module, const Type& pointer);

/// The scalars of an OpUndef.
Values UndefinedValue(ValueReader& reader, const Type& type);

/// Marks the start of the life of the private variable at `address`. Returns whether it did.
bool Declare(ValueReader& reader, Value address);

/// Gives the line of its first use to each variable whose declaration has none, and Clang's own
/// variables names that mean something in the source. The function must be complete.
void DescribeUndeclaredVariables(ValueReader& reader);

/// The ir::Content of each scalar that is stored with the value `id`, or none if all are numbers.
std::vector<ir::Content> ContentsOf(ValueReader& reader, Id id, uint32_t align);

/// One end of a copy.
struct CopyEnd {
  Value address = nullptr;
  ir::Access access;
};

/// Copies a value of `type` so that its members can be told from its padding.
void CopyAs(ValueReader& reader, const Type& type, const CopyEnd& target, const CopyEnd& source);

/// The type of that size which `pointer` pointed to before it was cast, or null.
const Type* TypeBehindCasts(ValueReader& reader, Id pointer, uint64_t size);

}  // namespace clprintf2vk::reader
