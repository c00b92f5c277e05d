add_library(cudalint_races STATIC accesses.c channels.c detector.c groups.c history.c races.c store.c)
target_link_libraries(cudalint_races PUBLIC cudalint_common)
# Each event passes through most of these files, so calls between them must be inlined.
set_target_properties(cudalint_races PROPERTIES UNITY_BUILD ON)
target_compile_options(cudalint_races PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3> -fno-semantic-interposition)
