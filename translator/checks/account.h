#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "clprintf2vk/faults.h"

// What the wording of each check is built from.

namespace clprintf2vk::checks {

/// A fault in words.
struct Account {
  /// The other place that a fault involves.
  struct Second {
    SourceLocation location;
    std::optional<WorkItem> work_item;
    std::string deed;  ///< What that work-item does, or a whole sentence if there is none.
  };

  /// Bytes of a variable that no pointer names.
  struct Variable {
    std::string name;
    uint64_t offset = 0;
  };

  std::string_view kind;     ///< For programs, such as "bounds".
  std::string_view summary;  ///< What the kernel did.
  SourceLocation location;
  std::string deed;  ///< What the work-item does.
  std::string_view note{};
  uint64_t pointer = 0;  ///< To the bytes in question, if there are any.
  std::optional<Second> second{};
  std::optional<Variable> variable{};
};

/// Such as "local variable 'tile'".
std::string VariableName(std::string_view space, const std::string& name);

/// The object of a pointer that a fault has reported.
std::optional<MemoryObject> FindObject(const FaultScene& scene, uint64_t pointer);

/// Null if the fault has none.
const CheckedPlace* SecondPlace(const FaultScene& scene, const FaultRecord& fault);

/// A coordinate that has no room in the record is shown as the bound that it passed.
std::string DescribeCoordinates(uint64_t packed, uint32_t count);

/// Such as "4 bytes".
std::string Bytes(uint64_t count);

}  // namespace clprintf2vk::checks
