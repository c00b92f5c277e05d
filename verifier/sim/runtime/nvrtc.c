// Machine code cannot run here, so a program that asks NVRTC for it gets the PTX, which loads
// alike.
#include "verifier/sim/runtime/runtime.h"

#include <dlfcn.h>

static int call_nvrtc(const char *name, void *program, void *result) {
  int (*function)(void *, void *) = NULL;
  *(void **)&function = dlsym(RTLD_DEFAULT, name);
  return function ? function(program, result) : lack_function(name);
}

EXPORTED int nvrtcGetCUBINSize(void *program, size_t *size) {
  return call_nvrtc("nvrtcGetPTXSize", program, size);
}

EXPORTED int nvrtcGetCUBIN(void *program, char *code) {
  return call_nvrtc("nvrtcGetPTX", program, code);
}
