// One fence serves both acquires, and one serves both releases.
struct Account { int lock, cents; };

__global__ void transfer(Account *accounts, const int2 *pairs) {
  if (threadIdx.x != 0) return;
  const int2 p = pairs[blockIdx.x];
  if (p.x == p.y) return;
  int *first = &accounts[min(p.x, p.y)].lock, *second = &accounts[max(p.x, p.y)].lock;
  while (atomicCAS(first, 0, 1)) {}
  while (atomicCAS(second, 0, 1)) {}
  __threadfence();
  accounts[p.x].cents -= 100;
  accounts[p.y].cents += 100;
  __threadfence();
  atomicExch(second, 0);
  atomicExch(first, 0);
}
