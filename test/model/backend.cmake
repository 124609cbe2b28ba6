# A GPU backend's real kernels, planner and tile table, run on the CPU one lane at a time.
#                  vendor arch lanes shared KiB
set(chip_gfx90a    hip    910  64     64)
set(chip_gfx942    hip    942  64     64)
set(chip_gfx950    hip    950  64    160)
set(chip_gfx1100   hip   1100  32     64)
set(chip_gfx1201   hip   1200  32     64)
set(chip_sm_80     cuda    80  32    163)
set(MODEL_TARGET gfx942 CACHE STRING "The chip to model: gfx90a, gfx942, gfx950, gfx1100, gfx1201 or sm_80")
set(chip ${chip_${MODEL_TARGET}})
if(NOT chip)
  message(FATAL_ERROR "MODEL_TARGET = \"${MODEL_TARGET}\", must be gfx90a, gfx942, gfx950, gfx1100, gfx1201 or sm_80")
endif()
list(POP_FRONT chip vendor arch lanes shared_kib)

enable_language(CXX)
set(kernel_language CXX)
include(${PROJECT_SOURCE_DIR}/cmake/gpu.cmake)
target_include_directories(crossgemm_objects BEFORE PUBLIC ${backend_directory}/include)
target_include_directories(crossgemm_objects PUBLIC ${PROJECT_SOURCE_DIR}/backend/${vendor})
target_compile_definitions(crossgemm_objects PUBLIC MODEL_NAME="${MODEL_TARGET}" MODEL_ARCH=${arch}
                                                    MODEL_LANES=${lanes} "MODEL_SHARED_BYTES=(${shared_kib} << 10)")
# More optimisation costs more time to compile than it saves. The assembler warns, harmlessly, about the section
# type that GCC gives a template's __shared__ variables.
target_compile_options(crossgemm_objects PUBLIC
                       "$<$<COMPILE_LANGUAGE:CXX>:-O1;-fno-exceptions;-fno-strict-aliasing;-Wa,--no-warn>")
link_with_file(crossgemm_objects PUBLIC --script ${backend_directory}/shared.ld)

file(GLOB model_sources CONFIGURE_DEPENDS ${backend_directory}/*.c)
target_sources(crossgemm_objects PRIVATE ${model_sources})
# These play the hardware, and take most of the time; the sanitizers are for the code that runs on it.
set(hardware allocations.c banks.c fiber.c lanes.c matrix.c shared.c)
list(TRANSFORM hardware PREPEND ${backend_directory}/)
set_source_files_properties(${hardware} PROPERTIES COMPILE_OPTIONS
                            "-O3;-march=native;-fno-strict-aliasing;-fno-sanitize=all")
