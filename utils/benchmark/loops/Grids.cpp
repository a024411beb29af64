//===- Grids.cpp - Stencils and a wavefront -------------------------------===//

#include "Measured.h"

#include <algorithm>
#include <offload.h>

static void sweep1d(int N, const double *In, double *Out, double Heat = 0) {
#pragma omp parallel for default(firstprivate)
  for (int I = 1; I < N - 1; ++I)
    Out[I] = (In[I - 1] + In[I + 1]) / 2 + Heat;
}

void bench::steadySteps(int N, int Steps, double *U, double *V) {
  enter_gpu();
  for (int T = 0; T < Steps; ++T) {
    sweep1d(N, U, V);
    sweep1d(N, V, U);
  }
  exit_gpu();
}

void bench::heatedSteps(int N, int Steps, double *U, double *V) {
  enter_gpu();
  for (int T = 0; T < Steps; ++T) {
    sweep1d(N, U, V, 1.0 / (T + 1));
    sweep1d(N, V, U, 1.0 / (T + 2));
  }
  exit_gpu();
}

void bench::drivenSteps(int N, int Steps, double *U, double *V) {
  enter_gpu();
  for (int T = 0; T < Steps; ++T) {
    double Heat = std::rand() % 8;
    sweep1d(N, U, V, Heat);
    sweep1d(N, V, U, -Heat / 2);
  }
  exit_gpu();
}

static void sweep2d(int N, const double *In, double *Out) {
#pragma omp parallel for default(firstprivate)
  for (int I = 1; I < N - 1; ++I)
    for (int J = 1; J < N - 1; ++J)
      Out[I * N + J] =
          0.2 * (In[I * N + J] + In[I * N + J - 1] + In[I * N + J + 1] +
                 In[(I - 1) * N + J] + In[(I + 1) * N + J]);
}

void bench::jacobi2d(int N, int Steps, double *U, double *V) {
  enter_gpu();
  for (int T = 0; T < Steps; ++T) {
    sweep2d(N, U, V);
    sweep2d(N, V, U);
  }
  exit_gpu();
}

static void sweep3d(int N, const double *In, double *Out) {
#pragma omp parallel for default(firstprivate)
  for (int I = 1; I < N - 1; ++I)
    for (int J = 1; J < N - 1; ++J)
      for (int K = 1; K < N - 1; ++K) {
        int At = (I * N + J) * N + K;
        Out[At] = 0.25 * In[At] +
                  0.125 * (In[At - 1] + In[At + 1] + In[At - N] + In[At + N] +
                           In[At - N * N] + In[At + N * N]);
      }
}

void bench::heat3d(int N, int Steps, double *U, double *V) {
  enter_gpu();
  for (int T = 0; T < Steps; ++T) {
    sweep3d(N, U, V);
    sweep3d(N, V, U);
  }
  exit_gpu();
}

/// Neither loop is parallel as written, so there is no place for a pragma.
void bench::editDistance(int N, const uint8_t *X, const uint8_t *Y,
                         int *Table) {
  int W = N + 1;
  enter_gpu();
  for (int I = 1; I <= N; ++I)
    for (int J = 1; J <= N; ++J) {
      int Replace = Table[(I - 1) * W + J - 1] + (X[I - 1] != Y[J - 1]);
      int Gap = std::min(Table[(I - 1) * W + J], Table[I * W + J - 1]) + 1;
      Table[I * W + J] = std::min(Replace, Gap);
    }
  exit_gpu();
}
