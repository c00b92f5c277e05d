add_library(cudalint_races STATIC accesses.c channels.c detector.c groups.c history.c races.c store.c)
target_link_libraries(cudalint_races PUBLIC cudalint_common)
