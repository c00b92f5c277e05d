include(${PROJECT_SOURCE_DIR}/cmake/Libclang.cmake)
require_library(pcre2 pcre2.h pcre2-8 "libpcre2-dev" "pcre2")
require_library(yaml yaml.h yaml "libyaml-dev" "yaml")
find_package(Threads REQUIRED)

# What the program and its analysis module both use.
add_library(cudalint_base STATIC cache/inputs.c cache/store.c includes.c lint/summary.c models.c)
embed_files(cudalint_base embedded_models ${PROJECT_SOURCE_DIR}/rules/primitives *.model)
embed_files(cudalint_base embedded_headers ${CMAKE_CURRENT_SOURCE_DIR}/bundled *)
target_link_libraries(cudalint_base PUBLIC cudalint_common dep::pcre2 ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS expand/*.c facts/*.c frontend/*.c ir/*.c trial/*.c
  ${PROJECT_SOURCE_DIR}/rules/*.c ${PROJECT_SOURCE_DIR}/rules/*/check.c)
add_library(cudalint-analysis MODULE ${sources} lint/roots.c lint/source.c)
set_target_properties(cudalint-analysis PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(cudalint-analysis PRIVATE cudalint_base cudalint_ptx dep::libclang)
target_link_options(cudalint-analysis PRIVATE LINKER:--exclude-libs,ALL)

file(GLOB sources CONFIGURE_DEPENDS fixes/*.c lsp/*.c project/*.c)
add_executable(cudalint main.c ${sources} lint/link.c lint/suppressions.c lint/workers.c)
target_link_libraries(cudalint PRIVATE cudalint_base dep::yaml Threads::Threads)
add_dependencies(cudalint cudalint-analysis)

if(CUDALINT_TESTS)
  foreach(test cache cases cli editor fixes formats packaging projects stored)
    add_script_test(${test})
  endforeach()
endif()
