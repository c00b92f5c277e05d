include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Libclang.cmake)
require_library(pcre2 pcre2.h pcre2-8 "libpcre2-dev" "pcre2")
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c expand/*.c facts/*.c frontend/*.c ir/*.c lint/*.c
  ${PROJECT_SOURCE_DIR}/rules/*.c ${PROJECT_SOURCE_DIR}/rules/*/check.c)
add_executable(cudalint ${sources})
embed_files(cudalint embedded_models ${PROJECT_SOURCE_DIR}/rules/primitives *.model)
embed_files(cudalint embedded_pages ${PROJECT_SOURCE_DIR}/rules *.md)
embed_files(cudalint embedded_headers ${CMAKE_CURRENT_SOURCE_DIR}/bundled *)
target_link_libraries(cudalint
  PRIVATE cudalint_common cudalint_ptx dep::libclang dep::pcre2 Threads::Threads ${CMAKE_DL_LIBS})

if(CUDALINT_TESTS)
  add_script_test(cases)
  add_script_test(cli)
endif()
