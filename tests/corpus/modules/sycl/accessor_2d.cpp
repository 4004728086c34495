// A two-dimensional buffer read through an accessor. The shape is not square,
// so mixing up SYCL's and OpenCL's dimension order changes the output.
#include <sycl/sycl.hpp>
namespace ex = sycl::ext::oneapi::experimental;

class DumpMatrix;

int main() {
  int cells[6] = {10, -20, 30, 255, 4096, -1};
  sycl::queue q;
  sycl::buffer<int, 2> matrix(cells, sycl::range<2>(2, 3));
  q.submit([&](sycl::handler& h) {
     sycl::accessor m(matrix, h, sycl::read_only);
     h.parallel_for<DumpMatrix>(sycl::range<2>(2, 3), [=](sycl::item<2> it) {
       const int v = m[it.get_id()];
       ex::printf("m[%d][%d] #%u = %+5d 0x%08x\n", int(it[0]), int(it[1]),
                  unsigned(it.get_linear_id()), v, v);
     });
   }).wait();
}
