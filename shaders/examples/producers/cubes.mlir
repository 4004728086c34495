// Each thread prints the cube of its id plus an offset.
module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Addresses, Kernel, Int8, Int64], []>,
                                       api=OpenCL, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    gpu.func @cubes(%offset: i32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
      %id = gpu.thread_id x
      %narrow = arith.index_cast %id : index to i32
      %n = arith.addi %narrow, %offset : i32
      %square = arith.muli %n, %n : i32
      %cube = arith.muli %square, %n : i32
      gpu.printf "%d cubed is %d\n", %n, %cube : i32, i32
      gpu.return
    }
  }
}
