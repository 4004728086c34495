// parallel_for over a plain range, with USM pointers and a captured float.
#include <sycl/sycl.hpp>
namespace ex = sycl::ext::oneapi::experimental;

class Axpy;

int main() {
  sycl::queue q;
  constexpr size_t n = 6;
  float* x = sycl::malloc_shared<float>(n, q);
  float* y = sycl::malloc_shared<float>(n, q);
  const float xs[n] = {1.f, -2.f, 0.25f, 1000.f, 0.f, 7.5f};
  for (size_t i = 0; i < n; ++i) {
    x[i] = xs[i];
    y[i] = float(i);
  }
  float a = 2.5f;
  q.parallel_for<Axpy>(sycl::range<1>(n), [=](sycl::id<1> id) {
     const size_t i = id[0];
     y[i] += a * x[i];
     ex::printf("y[%lu] = %9.3f (x = %g, %s)\n", i, y[i], x[i],
                y[i] < 0 ? "negative" : "not negative");
   }).wait();
  sycl::free(x, q);
  sycl::free(y, q);
}
