// Tracing a tree reduction: nd_range, local memory and barriers in a loop.
#include <sycl/sycl.hpp>
namespace ex = sycl::ext::oneapi::experimental;

class Reduce;

int main() {
  sycl::queue q;
  int* in = sycl::malloc_shared<int>(8, q);
  const int values[8] = {3, 1, 4, 1, 5, 9, 2, 6};
  for (int i = 0; i < 8; ++i) in[i] = values[i];
  q.submit([&](sycl::handler& h) {
     sycl::local_accessor<int, 1> scratch(4, h);
     h.parallel_for<Reduce>(sycl::nd_range<1>(8, 4), [=](sycl::nd_item<1> it) {
       const unsigned lane = it.get_local_id(0);
       const unsigned group = it.get_group(0);
       scratch[lane] = in[it.get_global_id(0)];
       for (unsigned step = it.get_local_range(0) / 2; step > 0; step /= 2) {
         sycl::group_barrier(it.get_group());
         if (lane < step) {
           scratch[lane] += scratch[lane + step];
           ex::printf("group %u step %u lane %u: %d\n", group, step, lane, scratch[lane]);
         }
       }
       if (lane == 0)
         ex::printf("group %u of %lu total %d\n", group, it.get_group_range(0), scratch[0]);
     });
   }).wait();
  sycl::free(in, q);
}
