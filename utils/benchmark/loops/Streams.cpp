//===- Streams.cpp - One pass over arrays and images ----------------------===//

#include "Measured.h"

#include <offload.h>

void bench::histogram(long N, const uint8_t *Values, unsigned *Bins) {
  enter_gpu();
#pragma omp parallel for default(firstprivate) reduction(+ : Bins[ : NumBins])
  for (long I = 0; I < N; ++I)
    ++Bins[Values[I]];
  exit_gpu();
}

/// No pragma: clang's `omp scan` keeps a copy of the array on the stack.
void bench::prefixSums(long N, const unsigned *In, unsigned *Out) {
  unsigned Sum = 0;
  enter_gpu();
  for (long I = 0; I < N; ++I) {
    Sum += In[I];
    Out[I] = Sum;
  }
  exit_gpu();
}

void bench::axpy(long N, float A, const float *X, float *Y) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (long I = 0; I < N; ++I)
    Y[I] += A * X[I];
  exit_gpu();
}

void bench::copyWords(long N, const uint64_t *In, uint64_t *Out) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (long I = 0; I < N; ++I)
    Out[I] = In[I];
  exit_gpu();
}

void bench::scaleWords(long N, const uint64_t *In, uint64_t *Out) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (long I = 0; I < N; ++I)
    Out[I] = 3 * In[I] + 1;
  exit_gpu();
}

uint64_t bench::foldWords(long N, const uint64_t *In) {
  uint64_t Sum = 0;
  enter_gpu();
#pragma omp parallel for reduction(+ : Sum)
  for (long I = 0; I < N; ++I)
    Sum += In[I];
  exit_gpu();
  return Sum;
}

void bench::numberWords(long N, uint64_t *Out) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (long I = 0; I < N; ++I)
    Out[I] = I;
  exit_gpu();
}

void bench::grey(int Pixels, const uint8_t *In, uint8_t *Out) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (int I = 0; I < Pixels; ++I)
    Out[I] = luma(&In[4 * I]);
  exit_gpu();
}

void bench::levels(int Pixels, float Black, float Gain, const uint8_t *In,
                   uint8_t *Out) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (int I = 0; I < 4 * Pixels; ++I)
    Out[I] = toByte((In[I] - Black) * Gain);
  exit_gpu();
}

template <int Radius>
static void convolve(int Width, int Height, const float *Taps,
                     const uint8_t *In, uint8_t *Out) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (int Y = 0; Y < Height; ++Y)
    for (int X = 0; X < Width; ++X)
      bench::convolvePixel<Radius>(X, Y, Width, Height, Taps, In, Out);
  exit_gpu();
}

void bench::convolve3(int Width, int Height, const float *Taps,
                      const uint8_t *In, uint8_t *Out) {
  convolve<1>(Width, Height, Taps, In, Out);
}

void bench::convolve5(int Width, int Height, const float *Taps,
                      const uint8_t *In, uint8_t *Out) {
  convolve<2>(Width, Height, Taps, In, Out);
}
