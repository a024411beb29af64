//===- math_constants.h - CUDA's names for common numbers -----------------===//
//
// A name that ends in _F is a float, and the others are doubles.
//
//===----------------------------------------------------------------------===//

#ifndef __MATH_CONSTANTS_H__
#define __MATH_CONSTANTS_H__

#define CUDART_INF __builtin_inf()
#define CUDART_NAN __builtin_nan("")
#define CUDART_MIN_DENORM __DBL_DENORM_MIN__
#define CUDART_ZERO 0.0
#define CUDART_NEG_ZERO (-0.0)
#define CUDART_ONE 1.0
#define CUDART_THIRD (1.0 / 3)
#define CUDART_PI 3.14159265358979323846
#define CUDART_PIO2 (CUDART_PI / 2)
#define CUDART_PIO4 (CUDART_PI / 4)
#define CUDART_2_OVER_PI 0.63661977236758134308
#define CUDART_SQRT_TWO 1.41421356237309504880
#define CUDART_SQRT_HALF (CUDART_SQRT_TWO / 2)
#define CUDART_SQRT_2PI 2.50662827463100050242
#define CUDART_LN2 0.69314718055994530942
#define CUDART_LNT 2.30258509299404568402
#define CUDART_L2E 1.44269504088896340736
#define CUDART_L2T 3.32192809488736234787
#define CUDART_LG2 0.30102999566398119521
#define CUDART_LGE 0.43429448190325182765

#define CUDART_INF_F __builtin_inff()
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_MIN_DENORM_F __FLT_DENORM_MIN__
#define CUDART_MAX_NORMAL_F __FLT_MAX__
#define CUDART_NORM_HUGE_F __FLT_MAX__
#define CUDART_ZERO_F 0.0f
#define CUDART_NEG_ZERO_F (-0.0f)
#define CUDART_ONE_F 1.0f
#define CUDART_THIRD_F ((float)CUDART_THIRD)
#define CUDART_PI_F ((float)CUDART_PI)
#define CUDART_PIO2_F ((float)CUDART_PIO2)
#define CUDART_PIO4_F ((float)CUDART_PIO4)
#define CUDART_2_OVER_PI_F ((float)CUDART_2_OVER_PI)
#define CUDART_SQRT_TWO_F ((float)CUDART_SQRT_TWO)
#define CUDART_SQRT_HALF_F ((float)CUDART_SQRT_HALF)
#define CUDART_LN2_F ((float)CUDART_LN2)
#define CUDART_LNT_F ((float)CUDART_LNT)
#define CUDART_L2E_F ((float)CUDART_L2E)
#define CUDART_L2T_F ((float)CUDART_L2T)
#define CUDART_LG2_F ((float)CUDART_LG2)
#define CUDART_LGE_F ((float)CUDART_LGE)

#endif // __MATH_CONSTANTS_H__
