include(${PROJECT_SOURCE_DIR}/cmake/Libclang.cmake)
require_library(pcre2 pcre2.h pcre2-8 "libpcre2-dev" "pcre2")

# What the program uses without loading libclang.
set(light ir/models.c parse/includes.c summary.c)
add_library(cudalint_analyzer_base STATIC ${light})
embed_files(cudalint_analyzer_base embedded_models ${PROJECT_SOURCE_DIR}/rules/primitives *.model)
embed_files(cudalint_analyzer_base embedded_headers ${CMAKE_CURRENT_SOURCE_DIR}/bundled *)
target_link_libraries(cudalint_analyzer_base PUBLIC cudalint_common dep::pcre2 ${CMAKE_DL_LIBS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  *.c ${PROJECT_SOURCE_DIR}/rules/*.c)
list(REMOVE_ITEM sources ${light})
add_library(cudalint-analysis MODULE ${sources})
set_target_properties(cudalint-analysis PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(cudalint-analysis
  PRIVATE cudalint_analyzer_base cudalint_order cudalint_ptx dep::libclang m)
target_link_options(cudalint-analysis PRIVATE LINKER:--exclude-libs,ALL)
