// The host polls a plain `__managed__` counter.
__managed__ int tiles_done;

__global__ void render() {
  if (threadIdx.x == 0) atomicAdd_system(&tiles_done, 1);
}

int main() {
  render<<<12, 64>>>();
  while (tiles_done < 12); // expect: plain-poll
  return 0;
}
