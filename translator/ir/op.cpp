#include "translator/ir/op.h"

#include <iterator>

namespace clprintf2vk::ir {
namespace {

constexpr const char* kNames[] = {
    "constant",
    "address",
    "parameter",
    "spec_constant",
    "argument_word",
    "launch_field",
    "push_constant",
    "device_builtin",
    "phi",
    "add",
    "sub",
    "mul",
    "udiv",
    "sdiv",
    "urem",
    "srem",
    "and",
    "or",
    "xor",
    "shl",
    "lshr",
    "ashr",
    "ptr_add",
    "eq",
    "ne",
    "ult",
    "ule",
    "slt",
    "sle",
    "select",
    "zext",
    "sext",
    "extract",
    "concat",
    "pop_count",
    "find_msb",
    "bit_reverse",
    "fadd",
    "fsub",
    "fmul",
    "fdiv",
    "feq",
    "flt",
    "fle",
    "fmath",
    "fconvert",
    "stof",
    "utof",
    "ftos",
    "ftou",
    "load",
    "store",
    "atomic",
    "copy",
    "barrier",
    "fence",
    "subgroup",
    "call",
    "result",
    "printf",
    "marker",
    "slot_read",
    "slot_write",
    "branch",
    "cond_branch",
    "switch",
    "return",
    "unreachable",
};
static_assert(std::size(kNames) == static_cast<size_t>(Op::kUnreachable) + 1);

}  // namespace

const char* Name(Op op) { return kNames[static_cast<size_t>(op)]; }

}  // namespace clprintf2vk::ir
