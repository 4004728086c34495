// A settings struct captured by value, with narrow fields, padding and an array.
#include <sycl/sycl.hpp>
namespace ex = sycl::ext::oneapi::experimental;

struct Settings {
  char tag;
  short level;
  float gain;
  long seed;
  double cutoff;
  int taps[3];
};

class ShowSettings;

static void show_tap(const Settings& s, int i) {
  ex::printf("  tap %d: %-4d| scaled %.2f\n", i, s.taps[i], s.taps[i] * s.gain);
}

int main() {
  sycl::queue q;
  Settings s{'k', -12, 0.75f, 5000000000L, 0.001953125, {4, -8, 15}};
  int count = 3;
  q.single_task<ShowSettings>([=] {
     ex::printf("tag=%c level=%hd gain=%f seed=%ld cutoff=%e\n", s.tag, s.level, s.gain, s.seed,
                s.cutoff);
     for (int i = 0; i < count; ++i) show_tap(s, i);
   }).wait();
}
