#include "tests/translator/pass_fixture.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "runner/compile/source.h"

namespace clprintf2vk::test {

spirv::Words Assemble(const std::string& text) { return clprintf2vk::Assemble(text, "test"); }

spirv::Words AssembleKernel(const KernelText& text) {
  std::string constants;
  for (int i = 0; i <= 16; ++i) {
    constants +=
        fmt::format("%uint_{0} = OpConstant %uint {0}\n%ulong_{0} = OpConstant %ulong {0}\n", i);
  }
  std::string pointers;
  for (const char* type : {"uchar", "ushort", "uint", "ulong", "float", "double", "uint4"}) {
    pointers += fmt::format(
        "%own_{0} = OpTypePointer Function %{0}\n%global_{0} = OpTypePointer CrossWorkgroup %{0}\n"
        "%local_{0} = OpTypePointer Workgroup %{0}\n%generic_{0} = OpTypePointer Generic %{0}\n",
        type);
  }
  return Assemble(fmt::format(R"(
    OpCapability Addresses
    OpCapability Kernel
    %std = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    %file = OpString "test.cl"
    {}
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uchar = OpTypeInt 8 0
    %ushort = OpTypeInt 16 0
    %uint = OpTypeInt 32 0
    %ulong = OpTypeInt 64 0
    %float = OpTypeFloat 32
    %double = OpTypeFloat 64
    {}
    %uint4 = OpTypeArray %uint %ulong_4
    {}
    %kernel_type = OpTypeFunction %void %global_uint %uint
    {}
    {}
    %k = OpFunction %void None %kernel_type
    %out = OpFunctionParameter %global_uint
    %n = OpFunctionParameter %uint
    %entry = OpLabel
    {}
    OpReturn
    OpFunctionEnd)",
                              text.decorations, constants, pointers, text.globals, text.functions,
                              text.body));
}

std::vector<spirv::Words> CorpusModules(uintmax_t max_bytes) {
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(CORPUS_FOLDER)) {
    if (entry.path().extension() == ".spv" && entry.file_size() <= max_bytes &&
        entry.path().stem() != "tuple_bug") {
      paths.insert(entry.path());
    }
  }
  std::vector<spirv::Words> modules;
  modules.reserve(paths.size());
  for (const std::filesystem::path& path : paths) modules.push_back(LoadModule(path).words);
  return modules;
}

ir::Function& PassTest::Read(const KernelText& text) {
  words_ = AssembleKernel(text);
  module_ = std::make_unique<ir::Module>();
  library_ = std::make_unique<reader::DeviceLibrary>(*module_);
  reader_ = std::make_unique<reader::ModuleReader>(words_, *module_, library_.get());
  function_ = reader_->FunctionOf(reader_->source().entry_points()[0].function);
  return *function_;
}

ir::Values PassTest::All(ir::Op op) const {
  ir::Values found;
  function_->ForEachInst([&](ir::Inst* inst) {
    if (inst->op == op) found.push_back(inst);
  });
  return found;
}

std::vector<int> PassTest::AccessBits(ir::Op op) const {
  std::vector<int> bits;
  for (const ir::Inst* inst : All(op)) bits.push_back(inst->access_bits);
  return bits;
}

}  // namespace clprintf2vk::test
