// Shows the runner each module that the program loads, and swaps in the PTX that comes back.
#include "common/base/files.h"
#include "verifier/build/fatbin.h"
#include "verifier/gpu/inject/inject.h"

#include <fatbinary_section.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Asking for a kernel's registers also makes the driver compile it now, rather than at first use.
static CUresult count_registers(CUlibrary library, const char *name, int *registers) {
  CUdevice device;
  if (cuCtxGetDevice(&device) != CUDA_SUCCESS)
    device = 0;
  CUkernel kernel;
  CUresult status = cuLibraryGetKernel(&kernel, library, name);
  return status ? status
                : cuKernelGetAttribute(registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel, device);
}

static bool send_registers(Arena *scratch, const void *image, Message names) {
  CUlibrary library;
  bool loaded = !cuLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0);
  VEC(int) counts = {0};
  for (const char *name = names.body; name < names.body + names.size; name += strlen(name) + 1) {
    int registers = 0;
    if (loaded)
      count_registers(library, name, &registers);
    PUSH(scratch, counts, registers);
  }
  if (loaded)
    cuLibraryUnload(library);
  return send_message(runner.socket, (Message){MESSAGE_REGISTERS, 0, (const char *)counts.items,
                                               counts.count * sizeof(int)});
}

// Text that does not compile must not reach the program, which could then not go on.
static bool compiles(const char *ptx, const char *first_kernel) {
  char log[1024] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)}; // NOLINT(performance-no-int-to-ptr)
  CUlibrary library;
  CUresult status =
      cuLibraryLoadData(&library, ptx, options, values, COUNT_OF(options), NULL, NULL, 0);
  if (status == CUDA_SUCCESS) {
    int registers;
    status = count_registers(library, first_kernel, &registers);
    cuLibraryUnload(library);
  }
  const char *name = "an unknown error";
  cuGetErrorName(status, &name);
  send_text(runner.socket, MESSAGE_LOADED, status, *log ? log : name);
  return status == CUDA_SUCCESS;
}

// The text to load instead of `image`, or NULL. The driver may read it for as long as it runs.
static const char *ask_for_replacement(const void *image, const char *bytes, size_t size) {
  Arena scratch = {0};
  Message names, ptx;
  // Lets us call the driver while the program captures a stream.
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  cuThreadExchangeStreamCaptureMode(&mode);
  pthread_mutex_lock(&runner.lock);
  bool replaced =
      send_message(runner.socket, (Message){MESSAGE_IMAGE, (uintptr_t)runner.board, bytes, size}) &&
      receive_message(&scratch, runner.socket, &names) && names.kind == MESSAGE_KERNELS &&
      send_registers(&scratch, image, names) &&
      receive_message(&runner.arena, runner.socket, &ptx) && compiles(ptx.body, names.body);
  pthread_mutex_unlock(&runner.lock);
  cuThreadExchangeStreamCaptureMode(&mode);
  arena_free(&scratch);
  return replaced ? ptx.body : NULL;
}

static bool starts_with(const char *image, uint32_t magic) {
  return !strncmp(image, (const char *)&magic, sizeof magic);
}

void replace_image(const void **image) {
  const char *bytes = *image;
  if (bytes && starts_with(bytes, FATBINC_MAGIC)) {
    const __fatBinC_Wrapper_t *wrapper = *image;
    if (wrapper->version == FATBINC_LINK_VERSION) {
      pthread_mutex_lock(&runner.lock);
      send_text(runner.socket, MESSAGE_LINKED, 0, "");
      pthread_mutex_unlock(&runner.lock);
      return;
    }
    bytes = (const char *)wrapper->data;
  }
  if (!bytes || !strncmp(bytes, "\177ELF", 4))
    return;
  size_t size = starts_with(bytes, FATBIN_MAGIC) ? fatbin_size(bytes) : strlen(bytes);
  const char *ptx = ask_for_replacement(*image, bytes, size);
  if (ptx)
    *image = ptx;
}

void replace_image_file(const char **path) {
  Arena scratch = {0};
  size_t size;
  const char *bytes = *path ? read_file(&scratch, *path, &size) : NULL;
  const char *ptx = bytes ? ask_for_replacement(bytes, bytes, size) : NULL;
  arena_free(&scratch);
  int file = ptx ? memfd_create("cudalint-ptx", MFD_CLOEXEC) : -1;
  if (file < 0 || write(file, ptx, strlen(ptx)) != (ssize_t)strlen(ptx))
    return;
  pthread_mutex_lock(&runner.lock);
  *path = arena_printf(&runner.arena, "/proc/self/fd/%d", file);
  pthread_mutex_unlock(&runner.lock);
}
