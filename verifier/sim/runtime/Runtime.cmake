# The stand-in for libcudart. It defines every function of the toolkit's header, so that any program
# links: those that it lacks end the run and give their name.
find_file(runtime_header cuda_runtime_api.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
get_filename_component(runtime_headers ${runtime_header} DIRECTORY)

file(READ ${runtime_header} text)
string(REGEX MATCHALL "CUDARTAPI[ \t\r\n]+cuda[A-Za-z0-9]+" functions "${text}")
list(TRANSFORM functions REPLACE "^CUDARTAPI[ \t\r\n]+" "")
list(APPEND functions __cudaLaunchKernel cudaProfilerStart cudaProfilerStop)
list(REMOVE_DUPLICATES functions)
# These only tune a real GPU.
set(idle "^cuda(Profiler.*|SetDeviceFlags|(Func|Device)Set(Cache|SharedMem)Config|DeviceSetLimit|MemAdvise|MemPrefetchAsync|StreamAttachMemAsync|StreamSetAttribute|GraphUpload)$")
set(stubs "int lack_function(const char *name);\n")
foreach(function IN LISTS functions)
  set(result "lack_function(__func__)")
  if(function MATCHES ${idle})
    set(result 0)
  endif()
  foreach(suffix "" _v2 _v3 _ptsz _ptds)
    string(APPEND stubs "__attribute__((weak, visibility(\"default\"))) "
      "int ${function}${suffix}(void) { return ${result}; }\n")
  endforeach()
endforeach()
file(GENERATE OUTPUT missing_functions.c CONTENT "${stubs}")

file(STRINGS ${runtime_headers}/driver_types.h errors REGEX "^ *cuda(Error[A-Za-z]+|Success) +=")
list(TRANSFORM errors REPLACE "^ *([A-Za-z]+).*" "ERROR(\\1)\n")
list(JOIN errors "" errors)
file(GENERATE OUTPUT cuda_errors.def CONTENT "${errors}")

# It runs inside programs that have no sanitizer, so it has its own copy of what it shares.
file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_library(cudalint-runtime SHARED ${sources} ${CMAKE_CURRENT_BINARY_DIR}/missing_functions.c
  protocol.c ../common/arena.c ../common/clock.c ../common/map.c)
set_target_properties(cudalint-runtime PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(cudalint-runtime SYSTEM PRIVATE ${runtime_headers} ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(cudalint-runtime PRIVATE -fno-sanitize=all)
target_link_options(cudalint-runtime PRIVATE -fno-sanitize=all LINKER:--no-undefined)
target_link_libraries(cudalint-runtime PRIVATE Threads::Threads)
