// The ticket that is being served is read with a plain load.
struct Lock { unsigned next, serving; };
__global__ void add(Lock *l, int *sum) {
  if (threadIdx.x) return;
  const unsigned mine = atomicInc(&l->next, ~0u);
  while (l->serving != mine) {} // expect: plain-poll
  __threadfence();
  ++*sum;
  __threadfence();
  atomicInc(&l->serving, ~0u);
}
