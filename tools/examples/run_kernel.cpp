// Translates a kernel in memory and runs it on this program's own data.
//
//     example-run-kernel scale.spv
//
// where scale.spv is compiled from
//
//     kernel void scale(float factor, global float* values) {
//       size_t i = get_global_id(0);
//       printf("%g becomes %g\n", values[i], values[i] * factor);
//       values[i] *= factor;
//     }

#include <clprintf2vk/run.h>

#include <fstream>
#include <iostream>
#include <iterator>

int main(int argc, char** argv) try {
  using namespace clprintf2vk;
  if (argc != 2) throw Error("usage: example-run-kernel scale.spv");
  std::ifstream file(argv[1], std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  const Program program(LoadWords(std::as_bytes(std::span(bytes))));

  std::vector<float> values{1, 2, 3};
  const Argument arguments[] = {ByValue(2.5F), ByPointer(values)};
  const auto show = [](const Message& message) {
    std::cout << "work-item " << (*message.work_item)[0] << ": " << message.text;
  };
  Device().Run(program, arguments, {.global = {values.size()}}, {.on_message = show, .sort = true});

  std::cout << "last value: " << values.back() << '\n';
  return 0;
} catch (const clprintf2vk::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
