// Every opcode that the program holds moves the counter or stops.
__global__ void run(const unsigned char *code, int *out) {
  int pc = 0, acc = 0;
  for (bool running = true; running;) {
    switch (code[pc]) {
    case 0: running = false; break;
    case 1: acc += code[pc + 1]; pc += 2; break;
    case 2: pc = acc ? code[pc + 1] : pc + 2; break;
    }
  }
  *out = acc;
}
