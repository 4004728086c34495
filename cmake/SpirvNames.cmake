# Writes `{number, "name"},` rows for the opcodes and OpenCL.std instructions into `folder`.
function(clprintf2vk_write_spirv_names folder)
  get_target_property(roots SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
  list(GET roots 0 root)

  file(STRINGS ${root}/spirv/unified1/spirv.h lines REGEX "^ +SpvOp[A-Za-z0-9_]+ = [0-9]+,")
  string(REGEX REPLACE " +Spv([A-Za-z0-9_]+) = ([0-9]+),;?" "{\\2, \"\\1\"},\n" rows "${lines}")
  file(CONFIGURE OUTPUT ${folder}/opcode_names.inc CONTENT "${rows}")

  file(STRINGS ${root}/spirv/unified1/extinst.opencl.std.100.grammar.json lines
       REGEX "\"op(name|code)\"")
  string(REGEX REPLACE " *\"opname\" *: *(\"[a-z0-9_]+\"),; *\"opcode\" *: *([0-9]+),;?"
         "{\\2, \\1},\n" rows "${lines}")
  file(CONFIGURE OUTPUT ${folder}/opencl_std_names.inc CONTENT "${rows}")
endfunction()
