#include "runner/platform/host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "clprintf2vk/fail.h"

namespace clprintf2vk {
namespace {

constexpr size_t kGuardBytes = size_t{2} << 20;

}  // namespace

HostMemory::HostMemory(size_t size, bool shared) : size_(size) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t rounded = std::max<size_t>((size + page - 1) / page, 1) * page;
  constexpr int kFlags = MAP_ANONYMOUS | MAP_NORESERVE;
  void* const whole =
      mmap(nullptr, rounded + 2 * kGuardBytes, PROT_NONE, kFlags | MAP_PRIVATE, -1, 0);
  if (whole == MAP_FAILED)
    Fail(ErrorCode::kOutOfMemory, "out of memory: cannot map {} bytes", size);
  pages_ = {static_cast<std::byte*>(whole) + kGuardBytes, rounded};
  if (mmap(pages_.data(), rounded, PROT_READ | PROT_WRITE,
           kFlags | MAP_FIXED | (shared ? MAP_SHARED : MAP_PRIVATE), -1, 0) == MAP_FAILED) {
    munmap(whole, rounded + 2 * kGuardBytes);
    Fail(ErrorCode::kOutOfMemory, "out of memory: cannot map {} bytes", size);
  }
  // Only a hint. Faulting in small pages takes longer than filling them.
  madvise(pages_.data(), rounded, MADV_HUGEPAGE);
}

HostMemory::HostMemory(HostMemory&& other) noexcept
    : pages_(std::exchange(other.pages_, {})), size_(std::exchange(other.size_, 0)) {}

HostMemory::~HostMemory() {
  if (!pages_.empty()) munmap(pages_.data() - kGuardBytes, pages_.size() + 2 * kGuardBytes);
}

}  // namespace clprintf2vk
