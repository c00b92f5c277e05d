# Makes the imported target dep::libclang, for version 22, or stops and says what to install.
find_path(libclang_RESOURCE_DIR include/__clang_cuda_runtime_wrapper.h
  HINTS ${CMAKE_PREFIX_PATH} ENV CMAKE_PREFIX_PATH PATHS /usr/lib/llvm-22 /usr/local /usr
  PATH_SUFFIXES lib/clang/22 lib64/clang/22 NO_DEFAULT_PATH)
if(libclang_RESOURCE_DIR)
  get_filename_component(llvm_prefix ${libclang_RESOURCE_DIR}/../../.. ABSOLUTE)
  find_path(libclang_INCLUDE_DIR clang-c/Index.h PATHS ${llvm_prefix}/include NO_DEFAULT_PATH)
  find_library(libclang_LIBRARY clang PATHS ${llvm_prefix}/lib ${llvm_prefix}/lib64 NO_DEFAULT_PATH)
endif()
if(NOT libclang_INCLUDE_DIR OR NOT libclang_LIBRARY)
  message(FATAL_ERROR "libclang 22 was not found. Install it with one of:\n"
    "  apt-get install libclang-22-dev libclang-common-22-dev\n"
    "  conda install -c conda-forge clangdev=22\n"
    "and name any unusual prefix in CMAKE_PREFIX_PATH. "
    "To build the verifier alone, pass -DCUDALINT_ANALYZER=OFF.\n")
endif()
require_library(libclang clang-c/Index.h clang "libclang-22-dev" "clangdev=22")

# The program finds clang's own headers from where the library was loaded, so the two can move.
file(REAL_PATH ${libclang_LIBRARY} library_file)
file(REAL_PATH ${libclang_RESOURCE_DIR}/include header_folder)
get_filename_component(library_folder ${library_file} DIRECTORY)
file(RELATIVE_PATH resource_folder ${library_folder} ${header_folder}/..)
target_compile_definitions(dep::libclang INTERFACE RESOURCES_FROM_LIBCLANG="${resource_folder}")
