#pragma once

#include <optional>
#include <string_view>

#include "translator/reader/value_reader.h"

// The families of instructions, one to a file. Each Read function returns the scalars of the
// instruction's value, or no value if the instruction belongs to another family.

namespace clprintf2vk::reader {

std::optional<Values> ReadArithmetic(ValueReader& reader, const Instruction& inst);
std::optional<Values> ReadAtomic(ValueReader& reader, const Instruction& inst);
std::optional<Values> ReadCall(ValueReader& reader, const Instruction& inst);
std::optional<Values> ReadComposite(ValueReader& reader, const Instruction& inst);
std::optional<Values> ReadConversion(ValueReader& reader, const Instruction& inst);
std::optional<Values> ReadGroup(ValueReader& reader, const Instruction& inst);
std::optional<Values> ReadImage(ValueReader& reader, const Instruction& inst);
std::optional<Values> ReadMemory(ValueReader& reader, const Instruction& inst);
std::optional<Values> ReadWideInteger(ValueReader& reader, const Instruction& inst);

/// An OpExtInst of GLSL.std.450, as far as the device library uses it.
Values ReadGlslStd(ValueReader& reader, const Instruction& inst);
/// Reads an OpFunctionCall that traps or fails an assertion. Returns false for any other.
bool ReadTrap(ValueReader& reader, const Instruction& call, bool is_import);
/// An OpFunctionCall of a function with no body, which must be a built-in.
Values ReadImportedCall(ValueReader& reader, const Instruction& call);

// From memory.cpp.
Values LoadValue(ir::Builder& builder, Value address, const Type& type, ir::Access access);
void StoreValue(ir::Builder& builder, Value address, const Type& type, const Values& scalars,
                ir::Access access, std::span<const ir::Content> contents = {});
/// Whether a pointer parameter stands for a copy of what it points to.
bool IsByValue(const SourceModule& source, Id parameter);

// From conversions.cpp.
/// The same bits, cut into scalars of other widths. Missing bits are zero.
Values Repack(ir::Builder& builder, const Values& scalars, std::span<const uint32_t> widths);
/// Converts between integer types, clamping to the target's range.
Value Saturate(ir::Builder& builder, Value x, bool from_signed, unsigned bits, bool to_signed);
/// Converts a number as a cast with this rounding and saturation would.
struct Conversion {
  Shape from;
  bool from_signed = false;
  Shape to;
  bool to_signed = false;
  std::optional<ir::Rounding> rounding;
  bool saturates = false;
};
Value Convert(ir::Builder& builder, Value x, const Conversion& conversion);

/// `index * stride` as an offset for a pointer. In a 32-bit module the product wraps, as optimizers
/// count on.
Value ScaleIndex(ValueReader& reader, Value index, bool is_signed, uint64_t stride);

}  // namespace clprintf2vk::reader
