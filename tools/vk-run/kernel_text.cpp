#include "tools/vk-run/kernel_text.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace clprintf2vk::cli {
namespace {

/// A write ends with the first line that reaches this size.
constexpr size_t kWriteBytes = 64 << 10;

/// With a write and what a pipe already holds, this fits the room that an interrupt gives the pipe.
size_t LastBytes() { return isatty(STDOUT_FILENO) != 0 ? 16 << 10 : kHurriedPipeBytes * 3 / 4; }

/// The length of the fewest whole lines at the start of `text` that have `bytes` bytes.
size_t WholeLines(std::string_view text, size_t bytes) {
  return std::min(text.find('\n', bytes - 1), text.size() - 1) + 1;
}

}  // namespace

void KernelText::Print(std::string_view text) {
  while (!text.empty() && !MustHurry()) {
    const size_t size = WholeLines(text, kWriteBytes);
    const WritingScope writing;
    console_.Print(text.substr(0, size));
    text.remove_prefix(size);
  }
  held_back_ += text;
  if (held_back_.size() > 2 * size_t{kHurriedPipeBytes}) KeepOnlyTheEnd(kHurriedPipeBytes);
}

void KernelText::Finish() {
  if (held_back_.empty() && dropped_lines_ == 0) return;
  KeepOnlyTheEnd(LastBytes());
  const WritingScope writing;
  if (dropped_lines_ != 0) {
    console_.EndLine();
    console_.Warn(fmt::format("after the interrupt, {} lines are missing before the last {}",
                              dropped_lines_, std::ranges::count(held_back_, '\n')));
  }
  console_.Print(held_back_);
}

bool KernelText::MustHurry() {
  // An interrupt that stops the kernel asks for its text. One during the text asks for an end.
  const bool is_interrupted = interrupts_.flag();
  if (!began_interrupted_) began_interrupted_ = is_interrupted;
  return *began_interrupted_ ? interrupts_.grace_is_over() : is_interrupted;
}

void KernelText::KeepOnlyTheEnd(size_t bytes) {
  if (held_back_.size() <= bytes) return;
  const size_t excess = held_back_.size() - bytes;
  const size_t lines = WholeLines(held_back_, excess);
  // Text with no line ends has to be cut somewhere.
  const size_t dropped = lines < held_back_.size() ? lines : excess;
  dropped_lines_ +=
      std::max<size_t>(std::count(held_back_.begin(), held_back_.begin() + dropped, '\n'), 1);
  held_back_.erase(0, dropped);
}

}  // namespace clprintf2vk::cli
