//===- Solvers.cpp - Loops whose outer levels give few threads ------------===//

#include "Measured.h"

#include <algorithm>
#include <offload.h>

void bench::solveLines(int N, const double *Diagonal, double *Factor,
                       double *X) {
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (int I = 0; I < N; ++I) {
    double Last = 0, Value = 0;
    for (int J = 0; J < N; ++J) {
      Factor[I * N + J] = Last = 1 / (Diagonal[I * N + J] - Last);
      X[I * N + J] = Value = (X[I * N + J] + Value) * Last;
    }
    for (int J = N - 2; J >= 0; --J)
      X[I * N + J] = Value = X[I * N + J] + Factor[I * N + J] * Value;
  }
  exit_gpu();
}

void bench::triangularProduct(int N, const double *A, double *B) {
  enter_gpu();
  for (int I = 0; I < N; ++I)
#pragma omp parallel for default(firstprivate)
    for (int J = 0; J < N; ++J)
      for (int K = I + 1; K < N; ++K)
        B[I * N + J] += A[I * N + K] * B[K * N + J];
  exit_gpu();
}

void bench::cheapestSplits(int N, int *Cost) {
  enter_gpu();
  for (int Length = 1; Length < N; ++Length)
#pragma omp parallel for default(firstprivate)
    for (int I = 0; I < N - Length; ++I)
      for (int K = I; K < I + Length; ++K) {
        int J = I + Length, Split = Cost[I * N + K] + Cost[(K + 1) * N + J];
        Cost[I * N + J] = std::min(Cost[I * N + J], Split);
      }
  exit_gpu();
}

void bench::shortestPaths(int N, int *Distance) {
  enter_gpu();
  for (int K = 0; K < N; ++K)
    for (int I = 0; I < N; ++I)
      for (int J = 0; J < N; ++J) {
        int Through = Distance[I * N + K] + Distance[K * N + J];
        Distance[I * N + J] = std::min(Distance[I * N + J], Through);
      }
  exit_gpu();
}

void bench::substitute(int N, const double *A, double *X) {
  enter_gpu();
  for (int I = 0; I < N; ++I) {
    double Rest = X[I];
    for (int J = 0; J < I; ++J)
      Rest -= A[I * N + J] * X[J];
    X[I] = Rest / N;
  }
  exit_gpu();
}

void bench::sparseProduct(const SparseMatrix &A, const double *X, double *Y) {
  const int *Start = A.Start.data(), *Column = A.Column.data();
  const double *Value = A.Value.data();
  int Rows = A.Rows;
  enter_gpu();
#pragma omp parallel for default(firstprivate)
  for (int I = 0; I < Rows; ++I) {
    double Sum = 0;
    for (int K = Start[I]; K < Start[I + 1]; ++K)
      Sum += Value[K] * X[Column[K]];
    Y[I] = Sum;
  }
  exit_gpu();
}

void bench::springSteps(int N, int Steps, double *X, double *V, double *Force) {
  enter_gpu();
  for (int T = 0; T < Steps; ++T) {
#pragma omp parallel for default(firstprivate)
    for (int I = 1; I < N - 1; ++I)
      Force[I] = X[I - 1] - 2 * X[I] + X[I + 1];
#pragma omp parallel for default(firstprivate)
    for (int I = 1; I < N - 1; ++I)
      V[I] += 0.1 * Force[I];
#pragma omp parallel for default(firstprivate)
    for (int I = 1; I < N - 1; ++I)
      X[I] += 0.1 * V[I];
  }
  exit_gpu();
}
