// Upstream Clang ships no SYCL headers, so the kernel launch is spelled out.
// The call goes to the variadic __spirv_ocl_printf with a generic-space format.
int __spirv_ocl_printf(const char* format, ...);

template <typename Name, typename Body>
[[clang::sycl_kernel_entry_point(Name)]] void task(Body body) {
  body();
}

struct Report;

void report(int events, float seconds) {
  task<Report>([=] { __spirv_ocl_printf("%d %s in %f s\n", events, "events", seconds); });
}
