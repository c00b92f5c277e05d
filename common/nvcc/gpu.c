// The driver is opened at run time, so that cudalint builds and starts without it.
#include "common/nvcc/gpu.h"

#include <dlfcn.h>

// CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR in cuda.h.
enum { ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };

const char *find_gpu(Arena *arena, unsigned *capability) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!driver)
    return "the NVIDIA driver (libcuda.so.1) is not installed";
  int (*initialise)(unsigned) = dlsym(driver, "cuInit");
  int (*get_device)(int *, int) = dlsym(driver, "cuDeviceGet");
  int (*get_attribute)(int *, int, int) = dlsym(driver, "cuDeviceGetAttribute");
  int status = initialise(0);
  if (status)
    return arena_printf(arena, "the NVIDIA driver finds no usable device (cuInit gives %d)",
                        status);
  *capability = 0;
  for (int ordinal = 0, device = 0; !get_device(&device, ordinal); ordinal++) {
    int major = 0, minor = 0;
    get_attribute(&major, ATTRIBUTE_MAJOR, device);
    get_attribute(&minor, ATTRIBUTE_MINOR, device);
    unsigned own = (unsigned)(major * 10 + minor);
    if (!*capability || own < *capability)
      *capability = own;
  }
  return *capability ? NULL : "the NVIDIA driver lists no device";
}
