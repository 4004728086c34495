#include "translator/reader/unsupported.h"

#include "clprintf2vk/fail.h"
#include "translator/spirv/instruction.h"

namespace clprintf2vk::reader {
namespace {

struct Feature {
  const char* name;
  const char* remedy;
  /// Parts of the names of its instructions.
  std::initializer_list<std::string_view> marks;
};

const Feature kFeatures[] = {
    {"pipes", "pass the data through a global buffer", {"Pipe", "ReserveId"}},
    {"device-side enqueue, its queues and its events",
     "launch each kernel from the host",
     {"Enqueue", "Queue", "GetKernel", "NDRange", "DeviceEvent", "UserEvent", "RetainEvent",
      "ReleaseEvent", "ValidEvent", "CaptureEvent"}},
    {"function pointers",
     "call each function by name, choosing with a switch",
     {"FunctionPointer"}},
    {"variable-length arrays",
     "give the array a constant size",
     {"VariableLengthArray", "SaveMemory"}},
    {"inline assembly blocks", "write the operation in the kernel's language", {"OpAsm"}},
};

}  // namespace

void FailUnsupported(spv::Op op) {
  const std::string name = spirv::OpName(op);
  for (const Feature& feature : kFeatures) {
    for (const std::string_view mark : feature.marks) {
      if (name.find(mark) != std::string::npos) {
        Fail(ErrorCode::kUnsupported, "{} are not supported ({})\n  note: {}", feature.name, name,
             feature.remedy);
      }
    }
  }
  Fail(ErrorCode::kUnsupported, "{} is not supported", name);
}

}  // namespace clprintf2vk::reader
