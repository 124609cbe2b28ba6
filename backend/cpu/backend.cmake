file(GLOB cpu_sources CONFIGURE_DEPENDS ${backend_directory}/*.c)
target_sources(crossgemm_objects PRIVATE ${cpu_sources})
