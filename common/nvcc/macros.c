#include "common/nvcc/macros.h"

// In rising order, each once.
static const char *architecture_list(Arena *arena, Targets targets) {
  const char *list = "";
  for (unsigned last = 0;;) {
    unsigned next = 0;
    EACH (target, targets)
      if (target->number > last && (!next || target->number < next))
        next = target->number;
    if (!next)
      return list;
    list = arena_printf(arena, "%s%s%u0", list, last ? "," : "", next);
    last = next;
  }
}

Strings nvcc_macros(Arena *arena, const SourceFlags *flags, Target usual, Target target) {
  Strings macros = {0};
  Target unstated = target.number ? target : usual;
  Targets targets = flags->targets.count ? flags->targets : (Targets){&unstated, 1, 1};
  PUSH(arena, macros,
       arena_printf(arena, "-D__CUDA_ARCH_LIST__=%s", architecture_list(arena, targets)));
  if (flags->is_relocatable)
    PUSH(arena, macros, "-D__CUDACC_RDC__");
  if (lists_text(flags->for_nvcc, "-G") || lists_text(flags->for_nvcc, "--device-debug"))
    PUSH(arena, macros, "-D__CUDACC_DEBUG__");
  if (lists_text(flags->for_nvcc, "per-thread"))
    PUSH(arena, macros, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
  if (target.number)
    PUSH(arena, macros, "-DCUDA_DOUBLE_MATH_FUNCTIONS");
  if (target.suffix)
    PUSH(arena, macros, arena_printf(arena, "-D__CUDA_ARCH_FAMILY_SPECIFIC__=%u0", target.number));
  if (target.suffix == 'a') {
    PUSH(arena, macros, arena_printf(arena, "-D__CUDA_ARCH_SPECIFIC__=%u0", target.number));
    PUSH(arena, macros, arena_printf(arena, "-D__CUDA_ARCH_FEAT_SM%u_ALL", target.number));
  }
  return macros;
}
