#include <cublas_v2.h>

int own_cublas_version(void) { return CUBLAS_VERSION; }

cuComplex own_multiply(cuComplex a, cuComplex b) { return cuCmulf(a, b); }
