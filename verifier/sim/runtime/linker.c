// The driver's linker. What it makes is PTX, which a program may store and load like machine code.
#include "verifier/sim/runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

struct CUlinkState_st {
  Arena arena;
  VEC(Message) parts;
};

CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values, CUlinkState *state) {
  for (unsigned i = 0; i < count; i++)
    if (values[i] &&
        (options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER))
      *(char *)values[i] = '\0';
  *state = calloc(1, sizeof **state);
  return *state ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static cudaError_t add_part(void *into, const void *image, size_t size) {
  CUlinkState state = into;
  PUSH(&state->arena, state->parts,
       (Message){.body = memcpy(arena_alloc(&state->arena, size), image, size), .size = size});
  return cudaSuccess;
}

// An archive is taken for the device runtime, of which the simulator has its own.
CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void *data, size_t size,
                       UNUSED const char *name, UNUSED unsigned count, UNUSED CUjit_option *options,
                       UNUSED void **values) {
  if (type == CU_JIT_INPUT_LIBRARY)
    return CUDA_SUCCESS;
  return (CUresult)add_part(state, data, type == CU_JIT_INPUT_PTX ? strnlen(data, size) : size);
}

CUresult cuLinkAddFile(CUlinkState state, CUjitInputType type, const char *path,
                       UNUSED unsigned count, UNUSED CUjit_option *options, UNUSED void **values) {
  return type == CU_JIT_INPUT_LIBRARY ? CUDA_SUCCESS : (CUresult)take_file(add_part, state, path);
}

CUresult cuLinkComplete(CUlinkState state, void **image, size_t *size) {
  enter();
  EACH (part, state->parts)
    ask(SIM_LINK, 0, part->body, part->size);
  Message whole = ask(SIM_LINKED_TEXT, 0, NULL, 0);
  *image = arena_strndup(&state->arena, whole.body, whole.size);
  if (size)
    *size = whole.size + 1;
  return (CUresult)leave(cudaSuccess);
}

CUresult cuLinkDestroy(CUlinkState state) {
  arena_free(&state->arena);
  free(state);
  return CUDA_SUCCESS;
}
