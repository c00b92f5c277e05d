# find_package(cudalint) gives cudalint_add_target().
get_filename_component(cudalint_PROGRAM ${CMAKE_CURRENT_LIST_DIR}/../../../bin/cudalint ABSOLUTE)
set(cudalint_PROGRAM ${cudalint_PROGRAM} CACHE FILEPATH "The cudalint program")

# Builds the folder's targets so that `verify --run` can watch them, and before the target `name`.
function(_cudalint_prepare_folder name folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
      set_property(TARGET ${target} PROPERTY CUDA_RUNTIME_LIBRARY Shared)
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-g1>")
      get_target_property(is_optional ${target} EXCLUDE_FROM_ALL)
      if(NOT is_optional)
        add_dependencies(${name} ${target})
      endif()
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _cudalint_prepare_folder(${name} ${child})
  endforeach()
endfunction()

# cudalint_add_target(NAME [ALL] [RUN command] [PATHS path...] [OPTIONS option...])
# Adds a target that lints the paths, or else all that the project compiles, with the build's flags.
# With RUN it builds the project, and verifies what the command does in the build's folder.
function(cudalint_add_target name)
  cmake_parse_arguments(PARSE_ARGV 1 lint "ALL" "RUN" "PATHS;OPTIONS")
  if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    message(FATAL_ERROR "cudalint_add_target needs set(CMAKE_EXPORT_COMPILE_COMMANDS ON), "
      "before the targets that it is to lint.")
  endif()
  set(all "")
  if(lint_ALL)
    set(all ALL)
  endif()
  set(verify "")
  if(lint_RUN)
    string(REPLACE "'" "'\\''" folder "${CMAKE_BINARY_DIR}")
    string(REPLACE ";" "$<SEMICOLON>" command "cd '${folder}' && ${lint_RUN}")
    set(verify verify --run "${command}")
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
      CALL _cudalint_prepare_folder [[${name}]] [[${CMAKE_SOURCE_DIR}]])")
  endif()
  add_custom_target(${name} ${all}
    COMMAND ${cudalint_PROGRAM} ${verify} -p ${CMAKE_BINARY_DIR} ${lint_PATHS} ${lint_OPTIONS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} USES_TERMINAL VERBATIM)
endfunction()
