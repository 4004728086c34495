#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tools/cli/console.h"
#include "tools/cli/process.h"

namespace clprintf2vk::cli {

/// Writes a kernel's text to standard output. Once an interrupt leaves no time for all of it, the
/// middle is left out: the last lines are the ones that locate a hang.
class KernelText {
 public:
  KernelText(Console& console, const InterruptScope& interrupts)
      : console_(console), interrupts_(interrupts) {}

  /// `text` holds whole calls.
  void Print(std::string_view text);
  /// Writes what was held back.
  void Finish();

 private:
  bool MustHurry();
  void KeepOnlyTheEnd(size_t bytes);

  Console& console_;
  const InterruptScope& interrupts_;
  std::optional<bool> began_interrupted_;
  std::string held_back_;
  uint64_t dropped_lines_ = 0;
};

}  // namespace clprintf2vk::cli
