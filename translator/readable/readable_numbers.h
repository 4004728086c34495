#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "translator/format/format.h"
#include "translator/readable/layer_text.h"
#include "translator/spirv/code.h"

namespace clprintf2vk {

/// The texts that may show one part of a call, and the run-time value that decides among them.
struct Alternatives {
  std::vector<LayerText> texts;
  spirv::CodeValue selector;  ///< An index. Unset if there is one text.
  /// There is a text for each DoubleForm, and the selector is the set of those that suit. All such
  /// parts of a message take the same form, so any number of them costs a single branch.
  bool is_graded = false;
  std::string_view shortfall;  ///< Why the text may differ from printf's, if it may.
};

/// The functions that readable prints add to a module. Their names start with
/// kReadableFunctionPrefix. SPIRV-Tools takes quadratic time over equal names, so each ends in a
/// number.
class ReadableFunctions {
 public:
  using Definer = spirv::Id (*)(spirv::Editor&, spirv::Words&);

  explicit ReadableFunctions(spirv::Editor& module);

  bool has_int64() const { return has_int64_; }
  size_t word_count() const { return words_.size(); }
  /// Makes a function of the code, which returns nothing.
  spirv::Id Define(spirv::Code& code);
  /// The function that `definer` makes, which is made once.
  spirv::Id Shared(Definer definer);
  /// Call this once, at the end.
  void AddToModule();

 private:
  spirv::Id Name(spirv::Id function);

  spirv::Editor& module_;
  bool has_int64_ = false;
  std::map<Definer, spirv::Id> shared_;
  spirv::Words words_;
  spirv::Words names_;
};

/// Shows one conversion's run-time numbers with only what every layer reads: 32-bit integers and
/// floats with a width, a precision and the `0` flag, and a bare `%lu` or `%lx`. Other flags become
/// text around the digits, with a branch for each sign or digit count that changes that text.
class ReadableNumber {
 public:
  ReadableNumber(ValueClass value_class, const Spelling& spelling, uint32_t bits,
                 ReadableFunctions& functions);

  /// How many texts an exact showing of one number takes.
  size_t exact_branches() const { return branches_; }

  /// `words` hold the number as a record does. Without `may_branch` the result has one text or is
  /// graded, and may lose flags and padding, but never shows a wrong value.
  Alternatives Show(std::span<const spirv::CodeValue> words, bool may_branch) const;

 private:
  /// The integers from `lowest` up to the next range's, which all have the same text around them.
  struct Range {
    uint64_t lowest = 0;
    std::string before;
    uint32_t digit_groups = 0;  ///< How many conversions show the digits.
    std::string after;
  };

  void FindRanges();
  void AddRange(uint64_t lowest, uint64_t sample, uint32_t digits);
  Alternatives ShowInRanges(spirv::CodeValue value) const;
  Alternatives ShowInteger(std::span<const spirv::CodeValue> words, bool may_branch) const;
  LayerText ShowWord(spirv::CodeValue value) const;
  Alternatives ShowFloat(spirv::CodeValue bits, bool may_branch) const;
  Alternatives ShowDouble(spirv::CodeValue low, spirv::CodeValue high) const;

  ValueClass value_class_;
  Spelling spelling_;
  uint32_t bits_;
  ReadableFunctions* functions_;
  std::vector<Range> ranges_;  ///< Empty where the layer needs no help.
  size_t branches_ = 1;
};

}  // namespace clprintf2vk
