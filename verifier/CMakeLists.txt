require_library(zstd zstd.h zstd "libzstd-dev" "zstd")
require_library(lz4 lz4.h lz4 "liblz4-dev" "lz4-c")

add_subdirectory(races)

add_library(cudalint_protocol STATIC protocol.c)
target_link_libraries(cudalint_protocol PUBLIC cudalint_common)

file(GLOB simulator CONFIGURE_DEPENDS sim/*.c sim/code/*.c sim/machine/*.c)
set_source_files_properties(sim/code/floats.c PROPERTIES COMPILE_OPTIONS "-frounding-math;-ffp-contract=off")
add_library(cudalint_verifier STATIC
  ${simulator} attendance.c driver.c evidence.c fatbin.c guard.c hang.c launcher.c nvcc.c outcome.c programs.c race_verdicts.c
  recorder.c replay.c rules.c verdicts.c verify.c
  gpu/client.c gpu/grids.c gpu/host.c gpu/log.c gpu/order.c gpu/stall.c
  gpu/transfers.c gpu/watch.c rewrite/calls.c rewrite/edits.c rewrite/flow.c rewrite/lockstep.c rewrite/logger.c
  rewrite/logging.c rewrite/operations.c rewrite/plan.c rewrite/probes.c rewrite/reads.c rewrite/waits.c
  rewrite/watchlist.c)
target_link_libraries(cudalint_verifier
  PUBLIC cudalint_protocol cudalint_ptx cudalint_races dep::zstd dep::lz4 m ${CMAKE_DL_LIBS})

add_executable(cudalint-verify main.c)
target_link_libraries(cudalint-verify PRIVATE cudalint_verifier)

find_package(CUDAToolkit 12.4 QUIET)
find_package(Threads REQUIRED)
if(CUDAToolkit_FOUND)
  include(sim/runtime/Runtime.cmake)
endif()
if(TARGET CUDA::cupti AND TARGET CUDA::cuda_driver)
  add_library(cudalint-inject MODULE
    inject/graphs.c inject/inject.c inject/log.c inject/modules.c inject/order.c inject/streams.c
    inject/transfers.c inject/works.c)
  set_target_properties(cudalint-inject PROPERTIES C_VISIBILITY_PRESET hidden)
  target_link_libraries(cudalint-inject
    PRIVATE cudalint_protocol CUDA::cupti CUDA::cuda_driver Threads::Threads)
  # It is loaded into other people's programs, whose symbols it must not displace.
  target_link_options(cudalint-inject PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
else()
  message(STATUS "No CUDA Toolkit 12.4 or later with CUPTI was found, so cudalint-verify will not "
    "be able to run kernels on a GPU. Install one, or name it with -DCUDAToolkit_ROOT=FOLDER.")
endif()

if(CUDALINT_TESTS)
  include(${PROJECT_SOURCE_DIR}/tests/verifier/Tests.cmake)
endif()
