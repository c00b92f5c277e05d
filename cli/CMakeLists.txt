add_library(cudalint_cli STATIC closing.c options.c publish.c)
target_link_libraries(cudalint_cli PUBLIC cudalint_common)

if(CUDALINT_VERIFIER)
  add_executable(cudalint-verify verify_main.c launcher.c)
  target_link_libraries(cudalint-verify PRIVATE cudalint_cli cudalint_verifier)
endif()

if(CUDALINT_ANALYZER)
  require_library(yaml yaml.h yaml "libyaml-dev" "yaml")
  find_package(Threads REQUIRED)
  file(GLOB sources CONFIGURE_DEPENDS fixes/*.c lint/*.c lsp/*.c project/*.c)
  add_executable(cudalint main.c ${sources})
  target_link_libraries(cudalint PRIVATE cudalint_cli cudalint_analyzer_base dep::yaml Threads::Threads)
  add_dependencies(cudalint cudalint-analysis)
endif()

if(CUDALINT_ANALYZER AND CUDALINT_TESTS)
  foreach(test cache cases cli coverage deep editor everyday fixes formats host_code layout packaging
      page projects stored)
    add_script_test(${test})
  endforeach()
endif()
