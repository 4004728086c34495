#include "runner/platform/host_memory.h"

#include <linux/mman.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runner/platform/system_call.h"

namespace clprintf2vk {
namespace {

constexpr size_t kGuardBytes = size_t{2} << 20;
constexpr size_t kLeastPreparedBytes = size_t{1} << 18;

[[noreturn]] void FailToMap(size_t size) {
  Fail(ErrorCode::kOutOfMemory, "out of memory: cannot map {} bytes", size);
}

/// Only a hint. Faulting in small pages takes longer than filling them.
void PreferLargePages(std::span<std::byte> pages) {
  madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
}

}  // namespace

HostMemory::HostMemory(size_t size) : ticket_{.size = size}, reserved_(nullptr, {0}) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t rounded = std::max<size_t>((size + page - 1) / page, 1) * page;
  const size_t whole = rounded + 2 * kGuardBytes + kLargePageBytes;
  void* start = mmap(nullptr, whole, PROT_NONE, MAP_ANONYMOUS | MAP_NORESERVE | MAP_PRIVATE, -1, 0);
  if (start == MAP_FAILED) FailToMap(size);
  reserved_ = {static_cast<std::byte*>(start), {whole}};
  const size_t to_large_page = -reinterpret_cast<uintptr_t>(start) % kLargePageBytes;
  pages_ = {reserved_.get() + to_large_page + kGuardBytes, rounded};
}

HostMemory::HostMemory(size_t size, Sharing sharing) : HostMemory(size) {
  if (sharing == Sharing::kPrivate) {
    if (mprotect(pages_.data(), pages_.size(), PROT_READ | PROT_WRITE) != 0) FailToMap(size);
    PreferLargePages(pages_);
    return;
  }
  // Unlike a memory file, a segment does not count against a limit on the size of files.
  ticket_.id = CheckSystem(shmget(IPC_PRIVATE, pages_.size(), SHM_NORESERVE | 0600), "shmget");
  const bool attached = Attach();
  // Linux lets others attach it for as long as we have it.
  shmctl(ticket_.id, IPC_RMID, nullptr);
  if (!attached) FailToMap(size);
}

HostMemory::HostMemory(Ticket ticket) : HostMemory(ticket.size) {
  ticket_ = ticket;
  if (!Attach()) FailToMap(ticket.size);
}

bool HostMemory::Attach() {
  if (shmat(ticket_.id, pages_.data(), SHM_REMAP) != pages_.data()) return false;
  PreferLargePages(pages_);
  return true;
}

void HostMemory::PrepareToWrite(std::span<const std::byte> part) const {
  const size_t offset = part.data() - pages_.data();
  for (size_t i = offset / kLargePageBytes; i < (offset + part.size()) / kLargePageBytes; ++i) {
    std::byte* large_page = &pages_[i * kLargePageBytes];
    // Linux joins small pages only where there is at least one.
    madvise(large_page, 1, MADV_POPULATE_WRITE);
    madvise(large_page, kLargePageBytes, MADV_COLLAPSE);
  }
}

void HostMemory::Unmapper::operator()(std::byte* start) const { munmap(start, size); }

void PrepareToRead(std::span<const std::byte> bytes) {
  if (bytes.size() < kLeastPreparedBytes) return;
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t before = reinterpret_cast<uintptr_t>(bytes.data()) % page;
  madvise(const_cast<std::byte*>(bytes.data()) - before, before + bytes.size(), MADV_POPULATE_READ);
}

void PreferLargePagesForHeap() {
  constexpr size_t kBytes = 5 * HostMemory::kLargePageBytes;
  // The block must come from the heap itself, and stay there once it is freed.
  mallopt(M_MMAP_THRESHOLD, 2 * kBytes);
  mallopt(M_TRIM_THRESHOLD, 4 * kBytes);
  void* block = std::aligned_alloc(HostMemory::kLargePageBytes, kBytes);
  if (block != nullptr) PreferLargePages({static_cast<std::byte*>(block), kBytes});
  std::free(block);
}

uint64_t AddressSpaceLimit() {
  rlimit limit{};
  CheckSystem(getrlimit(RLIMIT_AS, &limit), "getrlimit");
  return limit.rlim_cur;
}

}  // namespace clprintf2vk
