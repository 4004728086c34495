#include "translator/base/ordered_jobs.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace clprintf2vk {
namespace {

class OrderedJobs {
 public:
  OrderedJobs(size_t slots, const JobStages& stages) : stages_(stages), ready_(slots) {}

  void Run(size_t threads) {
    {
      std::vector<std::jthread> workers;
      try {
        while (workers.size() + 1 < threads)
          workers.emplace_back([this] { Guard(&OrderedJobs::Work); });
      } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
        // The system has no more threads to give. The calling one can do everything alone.
      }
      Guard(&OrderedJobs::Deliver);
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void Guard(void (OrderedJobs::*loop)(Lock&)) {
    Lock lock(mutex_);
    try {
      (this->*loop)(lock);
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      if (!failure_) failure_ = std::current_exception();
    }
    changed_.notify_all();
  }

  void Work(Lock& lock) {
    while (!exhausted_ && !failure_) WorkOrWait(lock);
  }

  void Deliver(Lock& lock) {
    while (!(exhausted_ && delivered_ == taken_) && !failure_) {
      const size_t slot = delivered_ % ready_.size();
      if (!ready_[slot]) {
        WorkOrWait(lock);
        continue;
      }
      lock.unlock();
      stages_.deliver(slot);
      lock.lock();
      ready_[slot] = false;
      ++delivered_;
      changed_.notify_one();
    }
  }

  void WorkOrWait(Lock& lock) {
    if (exhausted_ || taken_ - delivered_ == ready_.size()) return changed_.wait(lock);
    const size_t slot = taken_ % ready_.size();
    exhausted_ = !stages_.take(slot);
    if (exhausted_) return;
    ++taken_;
    lock.unlock();
    stages_.work(slot);
    lock.lock();
    ready_[slot] = true;
    changed_.notify_all();
  }

  const JobStages& stages_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<bool> ready_;
  size_t taken_ = 0;
  size_t delivered_ = 0;
  bool exhausted_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void RunOrderedJobs(size_t threads, size_t slots, const JobStages& stages) {
  OrderedJobs(slots, stages).Run(threads);
}

}  // namespace clprintf2vk
