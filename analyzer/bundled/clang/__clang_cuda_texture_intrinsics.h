// clang's own header spells out each fetch as PTX, which takes a third of the time of a small file.
// All that matters here is that a fetch synchronises nothing.
#pragma once
template <class... _Operands> __device__ void __nv_tex_surf_handler(const char *name, _Operands...);
