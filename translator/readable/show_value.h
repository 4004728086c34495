#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "translator/format/format.h"
#include "translator/readable/layer_text.h"
#include "translator/readable/shared_functions.h"

namespace clprintf2vk {

/// How a run-time value is printed.
struct ValueFormat {
  ValueClass value_class = ValueClass::kInteger;
  Spelling spelling;
  uint32_t bits = 32;

  /// The same for formats that print alike.
  std::string Key() const;
  /// Whether showing it takes much code, as a double or a 64-bit integer does.
  bool IsCostly() const { return bits > 32; }
};

/// Turns run-time values into conversions and operands. Values of one format share a function.
class ValueShower {
 public:
  /// With `plain_only` it keeps to the conversions that the layer documents.
  ValueShower(SharedFunctions& functions, bool plain_only)
      : functions_(functions), plain_only_(plain_only) {}

  bool plain_only() const { return plain_only_; }

  /// `words` hold a number as a record does, or a copied string's length word and its first bytes.
  LayerText Show(const ValueFormat& format, std::span<const spirv::CodeValue> words);

  /// Why the text may differ from printf's, or nothing if it cannot.
  std::string_view Shortfall(const ValueFormat& format) const;

 private:
  LayerText ShowExactly(const ValueFormat& format, const CodeWords& words);
  LayerText ShowPlainly(const ValueFormat& format, const CodeWords& words);

  SharedFunctions& functions_;
  bool plain_only_;
  std::map<std::string, LayerText> texts_;  ///< Their operands are those inside the function.
};

}  // namespace clprintf2vk
