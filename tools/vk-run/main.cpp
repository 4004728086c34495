#include "tools/cli/process.h"
#include "tools/vk-run/run_command.h"

int main(int argc, char** argv) {
  return clprintf2vk::cli::RunMain("vk-run", argc, argv, clprintf2vk::cli::VkRunMain);
}
