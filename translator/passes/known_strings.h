#pragma once

#include <optional>
#include <string>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/ir/fold.h"

namespace clprintf2vk {

/// The few constant strings that a pointer may point to.
struct KnownStrings {
  struct Candidate {
    ir::StaticAddress address;  ///< With no variable, the null pointer.
    std::optional<std::string> text;

    ir::Value Pointer(ir::Builder& builder) const;
  };
  std::vector<Candidate> candidates;
  /// Some came from a table, and may be entries that this pointer never takes.
  bool is_overestimate = false;
};

/// Looks through selects, phis, constant offsets and loads from constant tables. No value if the
/// pointer may point anywhere else.
std::optional<KnownStrings> FindKnownStrings(ir::Value pointer);

}  // namespace clprintf2vk
