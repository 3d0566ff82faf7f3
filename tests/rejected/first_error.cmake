# cmake -DCOMMAND=... -DEXPECTED=text -P first_error.cmake
# Passes if the command fails, and its first error holds the text. A stray typo does not pass.

execute_process(COMMAND ${COMMAND} RESULT_VARIABLE status ERROR_VARIABLE output)
string(REGEX MATCH "error: [^\n]*" first "${output}")
string(FIND "${first}" "${EXPECTED}" position)
if(status EQUAL 0 OR position EQUAL -1)
  message(FATAL_ERROR "The first error should say: ${EXPECTED}\n${output}")
endif()
