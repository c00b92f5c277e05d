# find_package(cudalint) gives cudalint_add_target().
get_filename_component(cudalint_PROGRAM ${CMAKE_CURRENT_LIST_DIR}/../../../bin/cudalint ABSOLUTE)
set(cudalint_PROGRAM ${cudalint_PROGRAM} CACHE FILEPATH "The cudalint program")

# cudalint_add_target(NAME [ALL] [PATHS path...] [OPTIONS option...])
# Adds a target that lints the paths, or else all that the project compiles, with the build's flags.
function(cudalint_add_target name)
  cmake_parse_arguments(PARSE_ARGV 1 lint "ALL" "" "PATHS;OPTIONS")
  if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    message(FATAL_ERROR "cudalint_add_target needs set(CMAKE_EXPORT_COMPILE_COMMANDS ON), "
      "before the targets that it is to lint.")
  endif()
  set(all "")
  if(lint_ALL)
    set(all ALL)
  endif()
  add_custom_target(${name} ${all}
    COMMAND ${cudalint_PROGRAM} -p ${CMAKE_BINARY_DIR} ${lint_PATHS} ${lint_OPTIONS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} USES_TERMINAL VERBATIM)
endfunction()
