option(CROSSGEMM_STRICT "Compile with strict warnings, as errors" OFF)
option(CROSSGEMM_SANITIZE "Compile host code with ASan and UBSan" OFF)

if(CROSSGEMM_STRICT)
  # Parameters go unused wherever a backend needs less than the interface offers.
  set(warnings -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wno-unused-parameter -Werror)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX,HIP>:${warnings}>"
    "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wstrict-prototypes;-Wmissing-prototypes;-Wvla>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Wno-unused-parameter,-Werror>")
endif()

if(CROSSGEMM_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=address,undefined;-fno-sanitize-recover=all;-g1>")
  add_link_options(-fsanitize=address,undefined)
endif()
