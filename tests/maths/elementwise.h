#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tests/maths/numbers.h"

namespace clprintf2vk::maths {

struct Type {
  char kind = 'i';  ///< `i` or `f`.
  int width = 32;
  int components = 1;

  /// Such as %f32 or %i8x4. Every kernel declares all of these, and %bool, %boolx4 and so on.
  /// The suffix _global makes a pointer to a scalar.
  std::string Id() const;
  Type Scalar() const { return {kind, width}; }
};

/// A kernel in which work-item %id computes row `id` of the results from that row of the operands.
///
/// The body is SPIR-V assembly. It finds the operands in %x0, %x1, ... and defines %r0, %r1, ...
/// It may instead use %in0, ... and %out0, ..., which point to each column's first scalar. Results
/// start with every bit set. %scratch points to a private variable of the last result's type, %cl
/// is OpenCL.std, and %n0 to %n16 are 64-bit constants.
struct Elementwise {
  std::vector<Type> operands;
  std::vector<Type> results;
  std::string body;
  std::string decorations{};
  std::string constants{};
  /// Run it as DistrustingModule leaves it.
  bool distrusts_device = false;
};

/// The assembly that applies an OpenCL.std or core instruction to the first `count` operands.
std::string Apply(std::string_view name, const Type& result, size_t count,
                  std::string_view id = "%r0");

/// Translates the kernel and runs it on the default device. A column holds each row's components
/// in turn. What the kernel prints goes to `text`, in the order of the rows.
///
/// Throws if a kernel with no double in it comes to need Float64.
std::vector<Column> Evaluate(const Elementwise& kernel, const std::vector<Column>& operands,
                             std::string* text = nullptr);

/// The numbers of the OpenCL.std instructions in the kernels that Evaluate has run.
std::set<uint32_t>& ExecutedInstructions();

}  // namespace clprintf2vk::maths
