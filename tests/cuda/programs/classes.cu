#include <iostream>

#include "check.h"

enum class Mode : char { kPlain, kNegated };

struct Square {
  __device__ int operator()(int x) const { return x * x; }
};

class Complex {
 public:
  __host__ __device__ Complex(double real, double imaginary) : real_(real), imaginary_(imaginary) {}
  __device__ Complex operator*(const Complex& other) const {
    return {real_ * other.real_ - imaginary_ * other.imaginary_, real_ * other.imaginary_ + imaginary_ * other.real_};
  }
  __device__ Complex operator+(const Complex& other) const { return {real_ + other.real_, imaginary_ + other.imaginary_}; }
  __device__ bool Escapes() const { return real_ * real_ + imaginary_ * imaginary_ > 4; }

 private:
  double real_, imaginary_;
};

__host__ __device__ const char* Side() {
#ifdef __CUDA_ARCH__
  return "device";
#else
  return "host";
#endif
}

template <typename Function>
__global__ void apply(int* values, Function function, Mode mode, bool shows) {
  const int value = function(values[threadIdx.x]);
  values[threadIdx.x] = mode == Mode::kNegated ? -value : value;
  const dim3 shape = blockDim;
  const uint3 place = threadIdx;
  if (shows && place.x == shape.x - 1) printf("on the %s\n", Side());
}

__device__ __noinline__ int Steps(Complex z, Complex c) {
  int steps = 0;
  for (; steps < 9 && !z.Escapes(); ++steps) z = z * z + c;
  return steps;
}

__global__ void julia(char* picture, Complex c) {
  const char shades[] = " .:-=+*%#@";
  const Complex z(threadIdx.x / 12.0 - 1.5, blockIdx.x / 3.0 - 1);
  picture[blockIdx.x * blockDim.x + threadIdx.x] = shades[Steps(z, c)];
}

int main() {
  int* values = Upload<int>({1, 2, 3, 4});
  const int step = 5;
  apply<<<1, 4>>>(values, Square(), Mode::kPlain, false);
  apply<<<1, 4>>>(values, [=] __device__(int x) { return x + step; }, Mode::kNegated, true);
  std::cout << "on the " << Side() << "\n";
  for (int value : Download(values, 4)) std::cout << value << ";";
  std::cout << std::endl;

  char* picture = Upload(std::vector<char>(7 * 37));
  julia<<<7, 37>>>(picture, Complex(-0.8, 0.156));
  const std::vector<char> text = Download(picture, 7 * 37);
  for (int row = 0; row < 7; ++row) printf("|%.37s|\n", &text[row * 37]);
}
