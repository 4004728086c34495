#include <clprintf2vk/run.h>

#include <array>
#include <fstream>
#include <iostream>
#include <iterator>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ifstream file(argv[1], std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  const clprintf2vk::Program program(clprintf2vk::LoadWords(std::as_bytes(std::span(bytes))));

  std::array<int32_t, 1> value{14};
  const std::array arguments{clprintf2vk::ByPointer(value)};
  clprintf2vk::Device({.isolate = true})
      .Run(program, arguments, {}, {.on_text = [](std::string_view text) { std::cout << text; }});
  std::cout << ", and the host sees " << value[0] << '\n';
}
