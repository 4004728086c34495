//! Each work-item looks for the smallest divisor of its number.
const std = @import("std");

/// Zig has no printf, so this emits instruction 184 of OpenCL.std itself.
inline fn printf(format: [*:0]const u8, first: anytype, second: anytype) void {
    _ = asm volatile (
        \\%std = OpExtInstImport "OpenCL.std"
        \\%result = OpExtInst %Result %std 184 %format %first %second
        : [result] "" (-> i32),
        : [Result] "t" (i32),
          [format] "" (format),
          [first] "" (first),
          [second] "" (second),
    );
}

fn smallestDivisor(n: u32) ?u32 {
    var candidate: u32 = 2;
    while (candidate * candidate <= n) : (candidate += 1) {
        if (n % candidate == 0) return candidate;
    }
    return null;
}

export fn divisors(first: u32) callconv(.spirv_kernel) void {
    const n = first + std.gpu.global_invocation_id[0];
    if (smallestDivisor(n)) |divisor| {
        printf("%u is a multiple of %u\n", n, divisor);
    } else {
        printf("%u is %s\n", n, @as([*:0]const u8, "prime"));
    }
}
