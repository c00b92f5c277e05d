#pragma once

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __CUDALINT_COMPLEX(C, T, f)                                                                \
  __CUDALINT_HD C make_##C(T, T), cuConj##f(C), cuCadd##f(C, C), cuCsub##f(C, C), cuCmul##f(C, C), \
      cuCdiv##f(C, C), cuCfma##f(C, C, C);                                                         \
  __CUDALINT_HD T cuCreal##f(C), cuCimag##f(C), cuCabs##f(C);
__CUDALINT_COMPLEX(cuFloatComplex, float, f)
__CUDALINT_COMPLEX(cuDoubleComplex, double, )
#undef __CUDALINT_COMPLEX

__CUDALINT_HD cuComplex make_cuComplex(float, float), cuComplexDoubleToFloat(cuDoubleComplex);
__CUDALINT_HD cuDoubleComplex cuComplexFloatToDouble(cuComplex);
