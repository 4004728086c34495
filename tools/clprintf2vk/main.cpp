#include "tools/cli/process.h"
#include "tools/clprintf2vk/translate_command.h"

int main(int argc, char** argv) {
  return clprintf2vk::cli::RunMain("clprintf2vk", argc, argv, clprintf2vk::cli::TranslateMain);
}
