// The state in memory is the thread's own, and a callee advances it.
struct Task { int state, steps; };
__device__ __noinline__ void advance(Task *t) {
  if (t->state == 0) t->state = 1;
  else if (++t->steps > 10) t->state = 2;
}
__global__ void run(Task *tasks) {
  Task *t = tasks + threadIdx.x;
  while (t->state != 2) advance(t);
}
