// Each work-item prints its share of its group's total.
#include <sycl/sycl.hpp>

void Shares(sycl::queue& queue, const float* values, sycl::nd_range<1> range) {
  queue.parallel_for<class SharesKernel>(range, [=](sycl::nd_item<1> item) {
    const size_t i = item.get_global_id(0);
    const float total = sycl::reduce_over_group(item.get_group(), values[i], sycl::plus<>());
    sycl::ext::oneapi::experimental::printf("%zu has %.0f%% of %g\n", i, 100 * values[i] / total,
                                            total);
  });
}
