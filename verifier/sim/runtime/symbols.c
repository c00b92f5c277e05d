// The calls by which nvcc's generated code registers modules, kernels and variables
// (crt/host_runtime.h). A module is loaded when it is first used.
#include "verifier/build/fatbin.h"
#include "verifier/sim/runtime/runtime.h"

enum { USUAL_DYNAMIC_SHARED = 48 << 10 };

typedef struct {
  uint32_t magic, version;
  const void *image;
  const void *const *parts; // In the second version, which the device linker writes.
} FatbinWrapper;

static Map kernels, variables;
static VEC(Symbol *) loaded_kernels;

// Of machine code alone, only the start is sent.
size_t size_of_image(const void *image) {
  uint32_t magic = 0;
  memcpy(&magic, image, sizeof magic);
  return magic == FATBIN_MAGIC ? fatbin_size(image) : strlen(image);
}

static Message ask_about(SimRequest request, const Symbol *symbol) {
  Binary *binary = symbol->binary;
  for (const void *const *part = binary->parts; !binary->number && part && *part; part++)
    ask(SIM_LINK, 0, *part, size_of_image(*part));
  if (!binary->number)
    binary->number = ask(SIM_MODULE, 0, binary->image, size_of_image(binary->image)).number;
  return ask(request, binary->number, symbol->name, strlen(symbol->name));
}

static void reset_kernel(Symbol *kernel) {
  uint32_t taken = kernel->facts->static_shared;
  kernel->size = taken < USUAL_DYNAMIC_SHARED ? USUAL_DYNAMIC_SHARED - taken : 0;
  memcpy(kernel->cluster, kernel->facts->cluster, sizeof kernel->cluster);
  kernel->allows_large_clusters = false;
}

void reset_kernels(void) {
  EACH (kernel, loaded_kernels)
    reset_kernel(*kernel);
}

Symbol *kernel_at(const void *address) {
  Symbol *kernel = map_get(&kernels, &address, sizeof address);
  if (kernel && !kernel->number) {
    Message answer = ask_about(SIM_KERNEL, kernel);
    if (!answer.number)
      return NULL;
    kernel->number = answer.number;
    kernel->facts = memcpy(arena_alloc(&arena, answer.size), answer.body, answer.size);
    reset_kernel(kernel);
    PUSH(&arena, loaded_kernels, kernel);
  }
  return kernel;
}

Symbol *variable_at(const void *address) {
  Symbol *variable = map_get(&variables, &address, sizeof address);
  if (variable && !variable->number) {
    Message answer = ask_about(SIM_VARIABLE_ADDRESS, variable);
    variable->number = answer.number;
    if (answer.size && !variable->size)
      variable->size = *(const uint64_t *)answer.body;
  }
  return variable && variable->number ? variable : NULL;
}

static void add_symbol(Map *table, const void *address, Symbol symbol) {
  Symbol *kept = NEW(&arena, Symbol);
  *kept = symbol;
  kept->on_host = address;
  *map_slot(&arena, table, &address, sizeof address) = kept;
}

const void *add_kernel(Binary *binary, const char *name) {
  const char *kept = arena_strdup(&arena, name);
  add_symbol(&kernels, kept, (Symbol){binary, .name = kept});
  return kernel_at(kept) ? kept : NULL;
}

const void *add_variable(Binary *binary, const char *name) {
  const char *kept = arena_strdup(&arena, name);
  add_symbol(&variables, kept, (Symbol){binary, .name = kept});
  return variable_at(kept) ? kept : NULL;
}

// NOLINTBEGIN(bugprone-reserved-identifier): nvcc chose these names.
EXPORTED Binary *__cudaRegisterFatBinary(const FatbinWrapper *wrapper) {
  enter_quietly();
  Binary *binary = NEW(&arena, Binary);
  *binary = (Binary){wrapper->image, .parts = wrapper->version == 2 ? wrapper->parts : NULL};
  leave(cudaSuccess);
  return binary;
}

EXPORTED void __cudaRegisterFatBinaryEnd(void) {
}

EXPORTED char __cudaInitModule(void) {
  return true;
}

EXPORTED void __cudaUnregisterFatBinary(void) {
  if (enter_quietly()) {
    if (is_logging)
      tell_touches();
    drain_tasks();
  }
  leave(cudaSuccess);
}

// Each has more parameters, which say nothing that the PTX does not.
EXPORTED void __cudaRegisterFunction(Binary *binary, const void *stub, const char *name) {
  enter_quietly();
  add_symbol(&kernels, stub, (Symbol){binary, .name = name});
  leave(cudaSuccess);
}

EXPORTED void __cudaRegisterVar(Binary *binary, const void *shadow, const char *name,
                                const char *source_name, int is_extern, size_t size) {
  (void)source_name;
  (void)is_extern;
  enter_quietly();
  add_symbol(&variables, shadow, (Symbol){binary, name, .size = size});
  leave(cudaSuccess);
}

EXPORTED void __cudaRegisterManagedVar(Binary *binary, void **pointer, const char *name,
                                       const char *source_name, int is_extern, size_t size) {
  __cudaRegisterVar(binary, pointer, name, source_name, is_extern, size);
  enter();
  const Symbol *variable = variable_at(pointer);
  if (!variable)
    lack(arena_printf(&arena, "the managed variable '%s'", name));
  *pointer = pointer_to(variable->number);
  add_symbol(&variables, *pointer, *variable);
  note_managed(*pointer);
  watch_host_memory((MemoryRange){(uintptr_t)*pointer, size});
  run_in_background();
  leave(cudaSuccess);
}

EXPORTED cudaError_t __cudaGetKernel(const void **kernel, const void *stub) {
  *kernel = stub;
  return cudaSuccess;
}
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
  enter();
  const Symbol *variable = variable_at(symbol);
  *address = variable ? pointer_to(variable->number) : NULL;
  return leave(variable ? cudaSuccess : cudaErrorInvalidSymbol);
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
  enter();
  const Symbol *variable = variable_at(symbol);
  *size = variable ? variable->size : 0;
  return leave(variable ? cudaSuccess : cudaErrorInvalidSymbol);
}
