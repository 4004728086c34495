#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "translator/ir/verify.h"
#include "translator/reader/device_library.h"

namespace clprintf2vk::test {

/// The parts of a module that a test writes. See pass_fixture.cpp for what surrounds them.
struct KernelText {
  std::string body;  ///< Of the kernel `k(global uint* out, uint n)`, after its first label.
  std::string globals{};
  std::string decorations{};
  std::string functions{};
};

spirv::Words Assemble(const std::string& text);
spirv::Words AssembleKernel(const KernelText& text);
/// The well-formed modules of tests/corpus, up to a size.
std::vector<spirv::Words> CorpusModules(uintmax_t max_bytes);

class PassTest : public testing::Test {
 protected:
  /// Reads the kernel's own function, whose parameters are `out` and `n`.
  ir::Function& Read(const KernelText& text);

  /// Runs a pass and then the verifier.
  template <typename Pass, typename... Args>
  void Run(Pass pass, Args&&... args) {
    pass(*function_, std::forward<Args>(args)...);
    EXPECT_EQ(ir::FindViolation(*function_), std::nullopt) << ir::ToText(*function_);
  }

  ir::Values All(ir::Op op) const;
  size_t Count(ir::Op op) const { return All(op).size(); }
  /// The width of each instruction of one kind of access.
  std::vector<int> AccessBits(ir::Op op) const;
  reader::DeviceLibrary& library() { return *library_; }

 private:
  spirv::Words words_;
  std::unique_ptr<ir::Module> module_;
  std::unique_ptr<reader::DeviceLibrary> library_;
  std::unique_ptr<reader::ModuleReader> reader_;
  ir::Function* function_ = nullptr;
};

}  // namespace clprintf2vk::test
