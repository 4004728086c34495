#pragma once

#include <cstddef>
#include <functional>

namespace clprintf2vk {

/// The stages that each job goes through. A job's data lives in one of the caller's slots.
struct JobStages {
  /// Fills a slot with the next job, or returns false. Runs on one thread at a time.
  std::function<bool(size_t slot)> take;
  /// Runs on several threads at once.
  std::function<void(size_t slot)> work;
  /// Runs on the calling thread, in the order that the jobs were taken, and frees the slot.
  std::function<void(size_t slot)> deliver;
};

/// Runs every job on `threads` threads, the caller's among them, with at most `slots` in flight.
/// An exception from any stage stops the others and passes through.
void RunOrderedJobs(size_t threads, size_t slots, const JobStages& stages);

}  // namespace clprintf2vk
