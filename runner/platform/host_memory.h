#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace clprintf2vk {

/// Zeroed pages that cost nothing until they are touched. Inaccessible ones lie on both sides, so
/// that on a CPU device a kernel that runs off a buffer faults instead of damaging its neighbours.
class HostMemory {
 public:
  enum class Sharing {
    kPrivate,
    /// Another process can attach it. It goes with the last process that has it, however they end.
    kShared,
  };
  /// What another process needs to attach shared memory.
  struct Ticket {
    int id = -1;
    uint64_t size = 0;
  };

  static constexpr size_t kLargePageBytes = size_t{2} << 20;

  HostMemory(size_t size, Sharing sharing);
  explicit HostMemory(Ticket ticket);

  Ticket ticket() const { return ticket_; }
  std::span<std::byte> bytes() const { return pages_.first(ticket_.size); }
  /// At least one whole page.
  std::span<std::byte> pages() const { return pages_; }

  /// Only a hint, which changes no byte. Gives large pages to some of these bytes, which shared
  /// memory does not get by itself: its small ones take ten times as long to fault in and free.
  void PrepareToWrite(std::span<const std::byte> part) const;

 private:
  struct Unmapper {
    size_t size;
    void operator()(std::byte* start) const;
  };

  explicit HostMemory(size_t size);
  bool Attach();

  Ticket ticket_;
  std::unique_ptr<std::byte, Unmapper> reserved_;
  std::span<std::byte> pages_;
};

/// Only a hint, for the start of a program of our own. Opening a driver fills megabytes of heap.
void PreferLargePagesForHeap();

/// The most that this process may map, touched or not.
uint64_t AddressSpaceLimit();

/// Only a hint. A shared segment is otherwise mapped into its reader one fault at a time.
void PrepareToRead(std::span<const std::byte> bytes);

}  // namespace clprintf2vk
