require_library(zstd zstd.h zstd "libzstd-dev" "zstd")
require_library(lz4 lz4.h lz4 "liblz4-dev" "lz4-c")

find_package(Threads REQUIRED)

add_library(cudalint_protocol STATIC watch/protocol.c)
target_link_libraries(cudalint_protocol PUBLIC cudalint_common)

file(GLOB sources CONFIGURE_DEPENDS *.c build/*.c deep/*.c gpu/*.c gpu/rewrite/*.c judge/*.c sim/*.c
  sim/code/*.c sim/machine/*.c watch/*.c)
list(FILTER sources EXCLUDE REGEX watch/protocol.c$)
set_source_files_properties(sim/code/floats.c PROPERTIES COMPILE_OPTIONS "-frounding-math;-ffp-contract=off")
set_source_files_properties(sim/code/vectors.c sim/machine/rows.c PROPERTIES
  COMPILE_OPTIONS "-fopenmp-simd;-ffp-contract=off;-fno-math-errno;-fno-trapping-math")
add_library(cudalint_verifier STATIC ${sources})
target_link_libraries(cudalint_verifier
  PUBLIC cudalint_protocol cudalint_ptx cudalint_order dep::zstd dep::lz4 m Threads::Threads
    ${CMAKE_DL_LIBS})

find_package(CUDAToolkit 12.4 QUIET)

# It runs inside programs that have no sanitizer.
add_library(cudalint-host SHARED host/hooks.c host/touches.c)
set_target_properties(cudalint-host PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_options(cudalint-host PRIVATE -fno-sanitize=all -ftls-model=initial-exec)
target_link_options(cudalint-host PRIVATE -fno-sanitize=all)
target_link_libraries(cudalint-host PRIVATE Threads::Threads)

# Without a toolkit, NVIDIA's packages from PyPI will do.
file(TO_CMAKE_PATH "$ENV{CMAKE_PREFIX_PATH}" packaged_headers)
list(APPEND packaged_headers ${CMAKE_PREFIX_PATH})
list(TRANSFORM packaged_headers APPEND /nvidia/cu13/include)
find_file(runtime_header cuda_runtime_api.h PATHS ${CUDAToolkit_INCLUDE_DIRS} ${packaged_headers}
  NO_DEFAULT_PATH)
if(runtime_header)
  include(sim/runtime/Runtime.cmake)
endif()
if(TARGET CUDA::cupti AND TARGET CUDA::cuda_driver)
  file(GLOB sources CONFIGURE_DEPENDS gpu/inject/*.c)
  add_library(cudalint-inject MODULE ${sources} host/teller.c)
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
