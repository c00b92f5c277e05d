// A host helper polls a plain field of a managed allocation.
struct Job { int input, finished; };

__global__ void work(volatile Job *job) { job->finished = job->input; }

static void wait_for(const Job &job) {
  while (!job.finished) {} // expect: plain-poll
}

int main() {
  Job *job;
  cudaMallocManaged(&job, sizeof(Job));
  *job = {3, 0};
  work<<<1, 1>>>(job);
  wait_for(*job);
}
