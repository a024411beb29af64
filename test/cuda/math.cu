// Device math against the host's: from libdevice, from OpenCL, and from
// Offload's own library, which serves where there is no CUDA toolkit.
// RUN: %nvcc -O1 %s -o %t
// RUN: %run-locally
// RUN: %nvcc -O1 %s -o %t -mllvm -offload-libdevice= -mllvm -offload-targets=ptx -DOWN
// RUN: %on-cuda %t
// RUN: %check-report %t.json --launched
#include "expect.h"
#include <cuComplex.h>
#include <math_constants.h>

// clang-format off
#define FUNCTIONS(X) \
  X(exp(x)) X(exp2(x)) X(exp10(x)) X(expm1(x)) \
  X(log(x)) X(log2(x)) X(log10(x)) X(log1p(x)) \
  X(pow(x, y)) X(cbrt(x)) X(hypot(x, y)) X(sqrt(x)) \
  X(sin(x)) X(cos(x)) X(tan(x)) X(asin(x)) \
  X(acos(x)) X(atan(x)) X(atan2(x, y)) X(sinh(x)) \
  X(cosh(x)) X(tanh(x)) X(asinh(x)) X(acosh(x)) \
  X(atanh(x)) X(erf(x)) X(erfc(x)) X(tgamma(x)) \
  X(lgamma(x)) X(fmod(x, y)) X(remainder(x, y)) X(round(x)) \
  X(rint(x)) X(floor(x)) X(fmax(x, y)) X(ldexp(x, -30)) \
  X(logb(x)) X(nextafter(x, y)) X(frexp(x, &exponent))
// clang-format on
#define COUNT(Call) +1
constexpr int count = 0 FUNCTIONS(COUNT);

template <class T> __host__ __device__ void evaluate(T x, T y, T *out) {
  int exponent;
#define STORE(Call) *out++ = Call;
  FUNCTIONS(STORE)
}

template <class T> __global__ void evaluate_all(const T *in, T *out) {
  int x = threadIdx.x, y = blockIdx.x;
  evaluate(in[x], in[y], out + (y * blockDim.x + x) * count);
}

template <class T> void compare(std::vector<T> inputs, T tolerance) {
  int n = inputs.size();
  OnDevice<T> in(inputs), out(n * n * count);
  evaluate_all<T><<<n, n>>>(in, out);
  std::vector<T> got = out.fetch();
#define NAME(Call) #Call,
  const char *names[] = {FUNCTIONS(NAME)};
  bool is_right = true;
  for (int i = 0; i < n * n; ++i) {
    T wanted[count], x = inputs[i % n], y = inputs[i / n];
    evaluate(x, y, wanted);
    for (int f = 0; f < count; ++f) {
      T a = got[i * count + f], b = wanted[f];
      if (a == b || (a != a && b != b) ||
          (std::isfinite(b) && fabs(a - b) <= tolerance * fabs(b)))
        continue;
      printf("%s at %g, %g is %.17g, not %.17g\n", names[f], x, y, a, b);
      is_right = false;
    }
  }
  EXPECT(is_right);
}

__device__ bool near(double a, double b, double tolerance) {
  return fabs(a - b) <= tolerance * fabs(b);
}

__global__ void intrinsics(int *failed, int one, float half) {
  CHECK(__popc(0xf0 * one) == 4 && __clz(one) == 31 && __ffs(8 * one) == 4 &&
        !__ffs(one - 1));
  CHECK(__brev(one) == 1u << 31 &&
        __byte_perm(0x11223344 * one, 0x55, 0x0413) == 0x44553311);
  CHECK(__umulhi(3u << 30, 8 * one) == 6 && __mul24(-3 * one, 5) == -15);
  CHECK(__mul64hi(-(1ll << 62) * one, 12) == -3 && __sad(one, 9, 2) == 10);
  CHECK(__funnelshift_l(1u << 31, one, 2) == 6);
  CHECK(__float2int_rn(2 + half) == 2 && __float2int_ru(half) == 1 &&
        __float2uint_rz(-3 * half) == 0);
  CHECK(__float_as_int(half) == 0x3f000000 && __saturatef(3 * half) == 1);
  CHECK(isnan(sqrtf(-half)) && isinf(half / (one - 1)) && signbit(-half));
  CHECK(near(__expf(half), 1.6487212707, 1e-6) &&
        near(__logf(half), -CUDART_LN2, 1e-6));
  CHECK(near(rsqrtf(half), CUDART_SQRT_TWO, 1e-6) && __fdividef(1, half) == 2);
  float sine, cosine;
  sincospif(half / 3, &sine, &cosine);
  CHECK(near(sine, 0.5, 1e-6) && near(cosine, 0.8660254038, 1e-6));
  CHECK(near(erfinv(0.6 * half), 0.27246271472675436, 1e-14));
  CHECK(near(normcdfinv(2e-10 * half), -6.361340902404056, 1e-14));
  CHECK(near(normcdf(2.0 * half), 0.8413447460685429, 1e-14));
  cuDoubleComplex ratio =
      cuCdiv(make_cuDoubleComplex(-5, 10), make_cuDoubleComplex(3, 4 * one));
  CHECK(near(ratio.x, 1, 1e-15) && near(ratio.y, 2, 1e-15));
}

int main() {
  std::vector<double> inputs = {
      0, 1,    -1,   0.3, -0.7, 1e-9, 0.97, 1.1,      2.5,       -3.25,
      7, 21.7, -9.3, 3e6, 1e22, -4e9, 88,   INFINITY, -INFINITY, NAN};
#ifdef OWN
  // Drivers are less careful at the ends of the range.
  inputs.insert(inputs.end(),
                {-0.0, 1e300, -3e200, 4e-320, 709.5, 170.5, 0.45});
#endif
  compare(inputs, 4e-15);
  compare(std::vector<float>(inputs.begin(), inputs.begin() + 20), 2e-6f);
  OnDevice<int> failed(1);
  intrinsics<<<1, 2>>>(failed, 1, 0.5f);
  expect_no_failure(failed);
}
