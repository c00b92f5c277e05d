#include "common/nvcc/targets.h"

#include "common/base/text.h"

#include <ctype.h>
#include <stdlib.h>

Target parse_target(const char *name) {
  const char *digits = after_prefix(name, "sm_");
  digits = digits ? digits : after_prefix(name, "compute_");
  digits = digits ? digits : after_prefix(name, "lto_");
  char *suffix = NULL;
  unsigned long number = digits ? strtoul(digits, &suffix, 10) : 0;
  if (number < 10 || number > 999)
    return (Target){0};
  return (Target){(unsigned)number, (char)(isalpha((unsigned char)*suffix) ? *suffix : 0)};
}

const char *target_digits(Arena *arena, Target target) {
  return arena_printf(arena, "%u%.1s", target.number, &target.suffix);
}

bool runs_on(Target target, unsigned capability) {
  if (target.suffix == 'a')
    return target.number == capability;
  return target.number <= capability && (!target.suffix || target.number / 10 == capability / 10);
}

bool outranks(Target a, Target b) {
  if (a.number != b.number)
    return a.number > b.number;
  return a.suffix && a.suffix != b.suffix && b.suffix != 'a';
}

Target choose_target(Targets stated, unsigned capability) {
  Target highest = {0}, best = {0};
  EACH (target, stated) {
    highest = outranks(*target, highest) ? *target : highest;
    best = runs_on(*target, capability) && outranks(*target, best) ? *target : best;
  }
  return best.number      ? best
         : highest.number ? highest
                          : (Target){capability ? capability : USUAL_TARGET, 0};
}
