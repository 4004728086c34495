// Launches a kernel several times on a buffer that stays on the device.
//
//     example-many-launches scale.spv
//
// where scale.spv is that of run_kernel.cpp.

#include <clprintf2vk/runtime.h>

#include <fstream>
#include <iostream>
#include <iterator>

int main(int argc, char** argv) try {
  using namespace clprintf2vk;
  if (argc != 2) throw Error("usage: example-many-launches scale.spv");
  std::ifstream file(argv[1], std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});

  const Runtime runtime;
  const DeviceModule module(runtime, LoadWords(std::as_bytes(std::span(bytes))), {.check = true});
  const DeviceKernel scale(module, "scale");
  Queue queue(runtime, {.on_text = [](std::string_view text) { std::cout << text; }});

  std::vector<float> values{1, 2, 3};
  const DeviceBuffer buffer(runtime, values.size() * sizeof(float));
  queue.Write(buffer, std::as_bytes(std::span(values)));
  for (const float factor : {2.0F, 3.0F, 4.0F}) {
    const DeviceArgument arguments[] = {DeviceValue::Of(factor), buffer};
    queue.Enqueue(scale, arguments, {.global = {values.size()}});
  }
  queue.Read(buffer, std::as_writable_bytes(std::span(values)));

  std::cout << "last value: " << values.back() << '\n';
  return 0;
} catch (const clprintf2vk::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
