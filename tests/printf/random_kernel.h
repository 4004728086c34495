#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "tests/printf/random_conversion.h"

namespace clprintf2vk {

/// OpenCL C that prints random conversions of values from a buffer, which no compiler can fold.
struct RandomKernel {
  std::string source = R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
      #pragma OPENCL EXTENSION cl_khr_fp64 : enable
      #pragma clang diagnostic ignored "-Wformat"
      kernel void run(global const ulong* in) {
      )";
  std::vector<uint64_t> input;
  std::vector<std::vector<RandomConversion>> calls;
  std::vector<std::string> expected_lines;

  RandomKernel(uint64_t seed, size_t call_count, uint32_t max_conversions) {
    ConversionGenerator generator(seed);
    while (calls.size() < call_count) {
      std::string format = std::to_string(calls.size());
      std::string line = format;
      std::string operands;
      for (RandomConversion& conversion :
           calls.emplace_back(1 + generator.Below(max_conversions))) {
        do {
          conversion = generator.Next();
        } while (!SurvivesPromotion(conversion));
        const char* separator = std::array{"|", "|", "", "l", "%%"}[generator.Below(5)];
        format += separator + conversion.format;
        line += CPrintf(separator) + conversion.expected;
        operands += ", " + Operand(conversion);
      }
      source += fmt::format("printf(\"{}\\n\"{});\n", format, operands);
      expected_lines.push_back(line);
    }
    source += "}\n";
  }

 private:
  /// A scalar half is widened on the device, which may flush a subnormal or change a NaN's sign.
  static bool SurvivesPromotion(const RandomConversion& conversion) {
    const PrintOperand& operand = conversion.operand;
    if (operand.kind != PrintOperand::Kind::kFloat || operand.bits != 16 ||
        operand.components > 1) {
      return true;
    }
    const uint64_t exponent = conversion.values[0] >> 10 & 31;
    return exponent != 0 && exponent != 31;
  }

  std::string Operand(const RandomConversion& conversion) {
    const PrintOperand& operand = conversion.operand;
    const int size = std::countr_zero(operand.bits) - 3;
    const std::string integer = std::array{"uchar", "ushort", "uint", "ulong"}[size];
    const std::string count = operand.components > 1 ? std::to_string(operand.components) : "";
    std::string values;
    for (const uint64_t value : conversion.values) {
      values += fmt::format("{}({})in[{}]", values.empty() ? "" : ", ", integer, input.size());
      input.push_back(value);
    }
    if (!count.empty()) values = fmt::format("({}{})({})", integer, count, values);
    if (operand.kind == PrintOperand::Kind::kInteger) return values;
    return fmt::format("as_{}{}({})", std::array{"", "half", "float", "double"}[size], count,
                       values);
  }
};

}  // namespace clprintf2vk
