//===- Grids.cu - Matrices and grids, other than the products -------------===//

#include "Device.cuh"

#include <algorithm>

static __global__ void minPlusKernel(int N, const int *A, const int *B,
                                     int *C) {
  int I = threadY(), J = threadX();
  if (I >= N || J >= N)
    return;
  int Least = C[I * N + J];
  for (int K = 0; K < N; ++K)
    Least = min(Least, A[I * N + K] + B[K * N + J]);
  C[I * N + J] = Least;
}

void bench::minPlus(int N, const int *A, const int *B, int *C) {
  DeviceArray<int> DA(A, N * N), DB(B, N * N), DC(C, N * N);
  minPlusKernel<<<tiles(N, N), Tile>>>(N, DA, DB, DC);
  DC.copyTo(C);
}

void bench::transpose(int N, const float *In, float *Out) {
  DeviceArray<float> DIn(In, N * N), DOut(N * N);
  transposeKernel<float><<<tiles(N, N), Tile>>>(N, DIn, DOut);
  DOut.copyTo(Out);
}

static __global__ void scaleColumn(int N, int K, double *A) {
  if (int I = K + 1 + threadX(); I < N)
    A[I * N + K] /= A[K * N + K];
}

static __global__ void eliminate(int N, int K, double *A) {
  int I = K + 1 + threadY(), J = K + 1 + threadX();
  if (I < N && J < N)
    A[I * N + J] -= A[I * N + K] * A[K * N + J];
}

void bench::factorLu(int N, double *A) {
  DeviceArray<double> DA(A, N * N);
  for (int K = 0; K < N - 1; ++K) {
    int Left = N - K - 1;
    scaleColumn<<<lines(Left), Line>>>(N, K, DA);
    eliminate<<<tiles(Left, Left), Tile>>>(N, K, DA);
  }
  DA.copyTo(A);
}

static __global__ void sweep1d(int N, const double *In, double *Out,
                               double Heat) {
  if (int I = threadX(); I > 0 && I < N - 1)
    Out[I] = (In[I - 1] + In[I + 1]) / 2 + Heat;
}

/// Heat gives what each of a step's two sweeps adds.
template <typename Function>
static void stepLine(int N, int Steps, double *U, double *V, Function Heat) {
  DeviceArray<double> DU(U, N), DV(V, N);
  for (int T = 0; T < Steps; ++T) {
    double2 Added = Heat(T);
    sweep1d<<<lines(N), Line>>>(N, DU, DV, Added.x);
    sweep1d<<<lines(N), Line>>>(N, DV, DU, Added.y);
  }
  DU.copyTo(U);
  DV.copyTo(V);
}

void bench::steadySteps(int N, int Steps, double *U, double *V) {
  stepLine(N, Steps, U, V, [](int) { return double2{0, 0}; });
}

void bench::heatedSteps(int N, int Steps, double *U, double *V) {
  stepLine(N, Steps, U, V,
           [](int T) { return double2{1.0 / (T + 1), 1.0 / (T + 2)}; });
}

void bench::drivenSteps(int N, int Steps, double *U, double *V) {
  stepLine(N, Steps, U, V, [](int) {
    double Heat = std::rand() % 8;
    return double2{Heat, -Heat / 2};
  });
}

static __global__ void sweep2d(int N, const double *In, double *Out) {
  int I = threadY(), J = threadX(), At = I * N + J;
  if (I > 0 && I < N - 1 && J > 0 && J < N - 1)
    Out[At] =
        0.2 * (In[At] + In[At - 1] + In[At + 1] + In[At - N] + In[At + N]);
}

static __global__ void sweep3d(int N, const double *In, double *Out) {
  int I = blockIdx.z + 1, J = threadY(), K = threadX(),
      At = (I * N + J) * N + K;
  if (J > 0 && J < N - 1 && K > 0 && K < N - 1)
    Out[At] =
        0.25 * In[At] + 0.125 * (In[At - 1] + In[At + 1] + In[At - N] +
                                 In[At + N] + In[At - N * N] + In[At + N * N]);
}

static void relax(void (*Sweep)(int, const double *, double *), dim3 Grid,
                  size_t Cells, int N, int Steps, double *U, double *V) {
  DeviceArray<double> DU(U, Cells), DV(V, Cells);
  for (int T = 0; T < Steps; ++T) {
    Sweep<<<Grid, Tile>>>(N, DU, DV);
    Sweep<<<Grid, Tile>>>(N, DV, DU);
  }
  DU.copyTo(U);
  DV.copyTo(V);
}

void bench::jacobi2d(int N, int Steps, double *U, double *V) {
  relax(sweep2d, tiles(N, N), N * N, N, Steps, U, V);
}

void bench::heat3d(int N, int Steps, double *U, double *V) {
  relax(sweep3d, tiles(N, N, N - 2), N * N * N, N, Steps, U, V);
}

/// The cells with I + J == Sum, for I in [First, Last].
static __global__ void diagonal(int W, int Sum, int First, int Last,
                                const uint8_t *X, const uint8_t *Y,
                                int *Table) {
  int I = First + threadX(), J = Sum - I, At = I * W + J;
  if (I <= Last)
    Table[At] = min(Table[At - W - 1] + (X[I - 1] != Y[J - 1]),
                    min(Table[At - W], Table[At - 1]) + 1);
}

void bench::editDistance(int N, const uint8_t *X, const uint8_t *Y,
                         int *Table) {
  DeviceArray<uint8_t> DX(X, N), DY(Y, N);
  DeviceArray<int> DTable(Table, (N + 1) * (N + 1));
  for (int Sum = 2; Sum <= 2 * N; ++Sum) {
    int First = std::max(1, Sum - N), Last = std::min(N, Sum - 1);
    diagonal<<<lines(Last - First + 1), Line>>>(N + 1, Sum, First, Last, DX, DY,
                                                DTable);
  }
  DTable.copyTo(Table);
}
