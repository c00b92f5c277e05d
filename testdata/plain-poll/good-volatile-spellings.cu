// Each loop reads through a volatile lvalue: a cast, a reference and a field.
#define READ_ONCE(x) (*(const volatile decltype(x) *)&(x))

struct Doorbell { int id; volatile int rung; };
__device__ int first;

__global__ void three_gates(int *second, Doorbell *third, int *out) {
  while (READ_ONCE(first) == 0) {}
  volatile int &gate = *second;
  while (!gate) {}
  while (third->rung != third->id) {}
  out[threadIdx.x] = 1;
}
