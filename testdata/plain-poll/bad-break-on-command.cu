// A persistent kernel leaves its endless loop on a command word that it reads plainly.
enum Command { IDLE, QUIT };

__global__ void daemon_kernel(Command *command, unsigned *turns) {
  unsigned n = 0;
  for (;; ++n) { if (*command == QUIT) break; } // expect: plain-poll
  *turns = n;
}
