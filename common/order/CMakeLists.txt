file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cudalint_order STATIC ${sources})
target_link_libraries(cudalint_order PUBLIC cudalint_common)
# Each event passes through most of these files, so calls between them must be inlined.
set_target_properties(cudalint_order PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(streams.c PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(cudalint_order PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3> -fno-semantic-interposition)
