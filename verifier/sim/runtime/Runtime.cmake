# The stand-in for libcudart. It defines every function of the toolkit's headers, so that any program
# links: those that it lacks end the run and give their name.
get_filename_component(runtime_headers ${runtime_header} DIRECTORY)

file(READ ${runtime_header} text)
string(REGEX MATCHALL "CUDARTAPI[ \t\r\n]+cuda[A-Za-z0-9]+" functions "${text}")
list(TRANSFORM functions REPLACE "^CUDARTAPI[ \t\r\n]+" "")
list(APPEND functions cudaProfilerStart cudaProfilerStop)
# The driver and NVIDIA's libraries would look for a real GPU. Each use of a library starts here.
file(READ ${runtime_headers}/cuda.h driver_text)
string(REGEX MATCHALL "CUDAAPI +cu[A-Za-z0-9]+" driver_functions "${driver_text}")
list(TRANSFORM driver_functions REPLACE "^CUDAAPI +" "")
list(APPEND functions ${driver_functions} cublasLtCreate cublasXtCreate cudnnCreate
  cufftCreate cufftPlan1d cufftPlan2d cufftPlan3d cufftPlanMany
  cusolverDnCreate cusolverSpCreate cusparseCreate ncclCommInitAll ncclCommInitRank ncclGetUniqueId)
list(REMOVE_DUPLICATES functions)
# These only tune a real GPU.
set(idle Profiler.* SetDeviceFlags "(Func|Device)Set(Cache|SharedMem)Config" MemAdvise
  DeviceGraphMemTrim   CtxResetPersistingL2Cache DeviceSetMemPool "MemPool(SetAttribute|SetAccess|TrimTo|Destroy)")
list(JOIN idle | idle)
set(stubs "int lack_function(const char *name);\n")
foreach(function IN LISTS functions)
  set(result "lack_function(__func__)")
  if(function MATCHES "^cuda(${idle})$")
    set(result 0)
  endif()
  foreach(suffix "" _v2 _v3 _v4 _ptsz _ptds _v2_ptsz _v2_ptds)
    string(APPEND stubs "__attribute__((weak, visibility(\"default\"))) "
      "int ${function}${suffix}(void) { return ${result}; }\n")
  endforeach()
endforeach()
# A call of cuBLAS that is lacking is passed over, unless the program would read its answer.
if(EXISTS ${runtime_headers}/cublas_api.h)
  file(READ ${runtime_headers}/cublas_api.h blas_text)
endif()
string(REGEX MATCHALL "CUBLASWINAPI[ \t\r\n]+cublas[A-Za-z0-9_]+" blas_functions "${blas_text}")
list(TRANSFORM blas_functions REPLACE "^CUBLASWINAPI[ \t\r\n]+" "")
list(REMOVE_DUPLICATES blas_functions)
list(FILTER blas_functions EXCLUDE REGEX "^cublasGet(Status|Version|Property|CudartVersion)")
string(APPEND stubs "int skip_function(const char *name);\n")
foreach(function IN LISTS blas_functions)
  set(result "skip_function(__func__)")
  if(function MATCHES "^cublas(Destroy|Set(MathMode|AtomicsMode|Workspace|SmCountTarget))")
    set(result 0)
  elseif(function MATCHES "^cublas(Get|I[a-z]am|[A-Z]getr|[A-Za-z]*(dot|nrm2|asum|Dot|Nrm2))")
    set(result "lack_function(__func__)")
  endif()
  string(APPEND stubs "__attribute__((weak, visibility(\"default\"))) "
    "int ${function}(void) { return ${result}; }\n")
endforeach()
file(GENERATE OUTPUT missing_functions.c CONTENT "${stubs}")

# Code built with `--default-stream per-thread` calls twins of the functions that use a stream.
string(REGEX MATCHALL "__CUDART_API_PT(DS|SZ)\\(cuda[A-Za-z0-9]+\\)" twins "${text}")
list(REMOVE_DUPLICATES twins)
string(REGEX REPLACE " +(__dv\\([A-Za-z0-9]*\\)|= *[A-Za-z0-9]+)" "" prototypes "${text}")
set(wrappers "#include \"verifier/sim/runtime/runtime.h\"\n")
string(APPEND wrappers "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n")
foreach(twin IN LISTS twins)
  string(REGEX MATCH "(PT..)\\((.*)\\)" twin ${twin})
  string(TOLOWER ${CMAKE_MATCH_1} suffix)
  set(function ${CMAKE_MATCH_2})
  if(NOT prototypes MATCHES "CUDARTAPI +${function}\\(([^()]*)\\)")
    continue()
  endif()
  set(parameters "${CMAKE_MATCH_1}")
  string(REGEX REPLACE "[^,]*[ *]([A-Za-z0-9_]+)[ \n]*(,|$)" "\\1\\2" arguments "${parameters}")
  string(APPEND wrappers "EXPORTED cudaError_t ${function}_${suffix}(${parameters}) {\n"
    "  is_default_per_thread = true;\n"
    "  cudaError_t status = ${function}(${arguments});\n"
    "  is_default_per_thread = false;\n"
    "  return status;\n}\n")
endforeach()
file(GENERATE OUTPUT per_thread_functions.c CONTENT "${wrappers}")

file(STRINGS ${runtime_headers}/driver_types.h errors REGEX "^ *cuda(Error[A-Za-z]+|Success) +=")
list(TRANSFORM errors REPLACE "^ *([A-Za-z]+).*" "ERROR(\\1)\n")
list(JOIN errors "" errors)
file(GENERATE OUTPUT cuda_errors.def CONTENT "${errors}")

# It runs inside programs that have no sanitizer, so it has its own copy of what it shares.
file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_library(cudalint-runtime SHARED ${sources} ${CMAKE_CURRENT_BINARY_DIR}/missing_functions.c
  ${CMAKE_CURRENT_BINARY_DIR}/per_thread_functions.c watch/protocol.c host/teller.c
  ../common/base/arena.c ../common/base/clock.c ../common/base/map.c ../common/order/streams.c)
set_target_properties(cudalint-runtime PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(cudalint-runtime SYSTEM PRIVATE ${runtime_headers} ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(cudalint-runtime PRIVATE -fno-sanitize=all)
target_link_options(cudalint-runtime PRIVATE -fno-sanitize=all LINKER:--no-undefined)
target_link_libraries(cudalint-runtime PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
