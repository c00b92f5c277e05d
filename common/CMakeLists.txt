require_library(jansson jansson.h jansson "libjansson-dev" "jansson")
require_library(xxhash xxhash.h xxhash "libxxhash-dev" "xxhash")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c cache/*.c nvcc/*.c report/*.c)
add_library(cudalint_common STATIC ${sources})
embed_files(cudalint_common embedded_pages ${PROJECT_SOURCE_DIR}/rules *.md)
embed_files(cudalint_common embedded_styles ${CMAKE_CURRENT_SOURCE_DIR}/report/formats *.css)
target_link_libraries(cudalint_common PUBLIC dep::jansson dep::xxhash ${CMAKE_DL_LIBS})

add_subdirectory(ptx)
add_subdirectory(order)
