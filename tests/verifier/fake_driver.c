// A libcuda.so.1 with just enough in it for the runner to find one GPU, or with FAKE_NO_GPU none.
#include <stdlib.h>

enum { ERROR_NO_DEVICE = 100, ERROR_INVALID_DEVICE = 101, ATTRIBUTE_MAJOR = 75 };

int cuInit(unsigned flags) {
  (void)flags;
  return getenv("FAKE_NO_GPU") ? ERROR_NO_DEVICE : 0;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return ordinal ? ERROR_INVALID_DEVICE : 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  (void)device;
  *value = attribute == ATTRIBUTE_MAJOR ? 9 : 0;
  return 0;
}
