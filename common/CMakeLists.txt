require_library(jansson jansson.h jansson "libjansson-dev" "jansson")

add_library(cudalint_common STATIC
  arena.c files.c findings.c map.c nvcc_flags.c options.c report.c report_json.c report_text.c)
target_link_libraries(cudalint_common PUBLIC dep::jansson)

add_subdirectory(ptx)
