# Runs a program, and checks both its exit status and what it printed. CTest's own expressions ignore the status.
execute_process(COMMAND ${command} OUTPUT_VARIABLE printed ERROR_VARIABLE printed RESULT_VARIABLE status)
message("${printed}")
if(NOT status STREQUAL expected_status OR NOT printed MATCHES "${expected_text}")
  message(FATAL_ERROR "It ended with ${status}. Expected were ${expected_status} and \"${expected_text}\".")
endif()
