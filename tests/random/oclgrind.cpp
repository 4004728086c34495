#include "tests/random/oclgrind.h"

#include "clprintf2vk/fail.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {

std::string AskOclgrind(const std::string& source, const std::string& kernel, const Shape& shape,
                        const std::string& option, const std::string& standard) {
  const TempFolder folder;
  folder.Write("kernel.cl", source);
  folder.Write("kernel.sim",
               fmt::format("kernel.cl\n{}\n{} 1 1\n{} 1 1\n<size={} uint fill=0>\n", kernel,
                           shape.items, shape.group, shape.words * sizeof(uint32_t)));
  const ProgramResult result =
      RunProgram({"oclgrind-kernel", option, "--max-errors", "20", "--build-options",
                  "-w -cl-opt-disable -cl-std=" + standard, "kernel.sim"},
                 {.folder = folder.path()});
  if (result.status != 0) Fail(ErrorCode::kSystem, "Oclgrind failed: {}", result.errors);
  return result.errors;
}

}  // namespace clprintf2vk::test
