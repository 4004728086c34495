#include "runner/attempt.h"

#include <memory>

namespace clprintf2vk {

Exchange::Exchange(const Job& job, bool shared)
    : counters_memory(sizeof(transport::StreamCounters), shared),
      stream(job.plan.capacity * sizeof(uint32_t), shared),
      report_memory_(sizeof(Report), shared) {
  std::construct_at(&report());
  for (const BoundArguments::Buffer& buffer : job.arguments.buffers) {
    buffers.emplace_back(buffer.data.size(), shared && buffer.read_back);
  }
}

std::span<uint32_t> Exchange::records() const {
  const std::span<uint32_t> words = stream.As<uint32_t>();
  return words.first(std::min<size_t>({counters().cursor, report().capacity, words.size()}));
}

}  // namespace clprintf2vk
