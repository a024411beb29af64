//===- Dense.cpp - Dense linear algebra -----------------------------------===//

// In this folder, the OpenMP pragmas are for the hand-parallelised baseline.
// The other builds ignore them.

#include "Measured.h"

#include <algorithm>
#include <offload.h>

/// The inner loop runs along rows, the order that is fastest on one core.
template <typename T>
static void multiply(int N, const T *A, const T *B, T *C) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (int I = 0; I < N; ++I)
    for (int K = 0; K < N; ++K)
      for (int J = 0; J < N; ++J)
        C[I * N + J] += A[I * N + K] * B[K * N + J];
  exit_gpu();
}

void bench::product(int N, const float *A, const float *B, float *C) {
  multiply(N, A, B, C);
}

void bench::product(int N, const double *A, const double *B, double *C) {
  multiply(N, A, B, C);
}

void bench::triangularUpdate(int N, const double *A, double *C) {
  enter_gpu();
#pragma omp parallel for default(firstprivate) schedule(dynamic)
  for (int I = 0; I < N; ++I)
    for (int J = 0; J <= I; ++J) {
      double Sum = 0;
#pragma omp simd reduction(+ : Sum)
      for (int K = 0; K < N; ++K)
        Sum += A[I * N + K] * A[J * N + K];
      C[I * N + J] += Sum;
    }
  exit_gpu();
}

void bench::matrixVectorPair(int N, const double *A, const double *X, double *Y,
                             double *Z) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (int I = 0; I < N; ++I) {
    double Sum = 0;
#pragma omp simd reduction(+ : Sum)
    for (int J = 0; J < N; ++J)
      Sum += A[I * N + J] * X[J];
    Y[I] += Sum;
  }
#pragma omp parallel for default(firstprivate) reduction(+ : Z[ : N])
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      Z[J] += A[I * N + J] * X[I];
  exit_gpu();
}

void bench::minPlus(int N, const int *A, const int *B, int *C) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (int I = 0; I < N; ++I)
    for (int K = 0; K < N; ++K)
      for (int J = 0; J < N; ++J)
        C[I * N + J] = std::min(C[I * N + J], A[I * N + K] + B[K * N + J]);
  exit_gpu();
}

void bench::transpose(int N, const float *In, float *Out) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      Out[I * N + J] = In[J * N + I];
  exit_gpu();
}

void bench::factorLu(int N, double *A) {
  enter_gpu();
  for (int K = 0; K < N; ++K) {
#pragma omp parallel for default(firstprivate)
    for (int I = K + 1; I < N; ++I) {
      A[I * N + K] /= A[K * N + K];
      for (int J = K + 1; J < N; ++J)
        A[I * N + J] -= A[I * N + K] * A[K * N + J];
    }
  }
  exit_gpu();
}
