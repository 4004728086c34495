#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "translator/spirv/code.h"

namespace clprintf2vk {

using CodeWords = std::vector<spirv::CodeValue>;

/// The functions that readable prints add to a module, named so that they can be taken out again.
class SharedFunctions {
 public:
  using Body = std::function<CodeWords(const CodeWords& parameters)>;

  explicit SharedFunctions(spirv::Editor& module);

  spirv::Editor& module() const { return module_; }
  bool has_int64() const { return has_int64_; }

  /// Calls the function from words to words that `key` stands for. The first call builds it with
  /// `body`. There must be at least one argument and one result.
  CodeWords Call(const std::string& key, std::span<const spirv::CodeValue> arguments,
                 const Body& body);
  /// Makes a function of the code, which returns nothing.
  spirv::Id Define(spirv::Code& code);
  /// Call this once, at the end.
  void AddToModule();

 private:
  struct Function {
    spirv::Id id = 0;
    spirv::Id result_type = 0;
    size_t result_count = 0;
  };

  Function Build(size_t parameter_count, const Body& body);
  spirv::Id Name(spirv::Id function);

  spirv::Editor& module_;
  bool has_int64_ = false;
  std::map<std::string, Function> functions_;
  spirv::Words words_;
  spirv::Words names_;
};

}  // namespace clprintf2vk
