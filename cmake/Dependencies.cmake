# Makes the imported target dep::NAME, or stops and says what to install.
function(require_library name header library debian_package conda_package)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${library})
  if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
    message(FATAL_ERROR "${name} was not found. Install it with one of:\n"
      "  apt-get install ${debian_package}\n"
      "  conda install -c conda-forge ${conda_package}\n")
  endif()
  add_library(dep::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(dep::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

# A cmocka program, built from tests/PATH.c and linked with the remaining arguments.
function(add_unit_test path)
  string(REPLACE "/" "_" name ${path})
  add_executable(${name} ${PROJECT_SOURCE_DIR}/tests/${path}.c)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE dep::cmocka ${ARGN})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# A unittest module, tests/PATH.py. It finds the programs under $CUDALINT_BUILD.
function(add_script_test path)
  string(REPLACE "/" "_" name ${path})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m unittest -v tests/${path}.py
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "CUDALINT_BUILD=${PROJECT_BINARY_DIR};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;GITHUB_ACTIONS=")
endfunction()
