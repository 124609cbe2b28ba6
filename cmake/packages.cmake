# The `package` and `package_source` targets.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME crossgemm-${PROJECT_VERSION}-${crossgemm_backend}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_VENDOR "The crossgemm authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PACKAGE_DESCRIPTION "Built for the ${crossgemm_backend} backend.")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME crossgemm-${PROJECT_VERSION})
# CPack matches these against whole paths, and the tree itself may lie under a folder called build.
string(REGEX REPLACE "[][.*+?^$()|]" "\\\\\\0" source_pattern "${PROJECT_SOURCE_DIR}")
string(REGEX REPLACE "[][.*+?^$()|]" "\\\\\\0" build_pattern "${PROJECT_BINARY_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/(\\.git|\\.venv|\\.[a-z]*_cache|build[^/]*|dist)(/|$)"
                              "^${build_pattern}(/|$)" "/__pycache__(/|$)")
include(CPack)
