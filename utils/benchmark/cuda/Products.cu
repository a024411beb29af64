//===- Products.cu - The products, which Cublas.cu also defines -----------===//

#include "Device.cuh"

#include <cub/warp/warp_reduce.cuh>

/// With Lower set, only the lower triangle.
template <bool Lower, typename T>
static __global__ void productKernel(int N, const T *A, const T *B, T *C) {
  int I = threadY(), J = threadX();
  if (I >= N || J >= (Lower ? I + 1 : N))
    return;
  T Sum = 0;
  for (int K = 0; K < N; ++K)
    Sum += A[I * N + K] * B[K * N + J];
  C[I * N + J] += Sum;
}

template <typename T>
static void multiply(int N, const T *A, const T *B, T *C) {
  DeviceArray<T> DA(A, N * N), DB(B, N * N), DC(C, N * N);
  productKernel<false, T><<<tiles(N, N), Tile>>>(N, DA, DB, DC);
  DC.copyTo(C);
}

void bench::product(int N, const float *A, const float *B, float *C) {
  multiply(N, A, B, C);
}

void bench::product(int N, const double *A, const double *B, double *C) {
  multiply(N, A, B, C);
}

void bench::triangularUpdate(int N, const double *A, double *C) {
  // Transposing first lets the product's reads coalesce.
  DeviceArray<double> DA(A, N * N), Transposed(N * N), DC(C, N * N);
  transposeKernel<double><<<tiles(N, N), Tile>>>(N, DA, Transposed);
  productKernel<true, double><<<tiles(N, N), Tile>>>(N, DA, Transposed, DC);
  DC.copyTo(C);
}

/// A warp a row, so that the reads coalesce.
static __global__ void rowSums(int N, const double *A, const double *X,
                               double *Y) {
  using Reduce = cub::WarpReduce<double>;
  __shared__ Reduce::TempStorage Storage[Line / 32];
  int I = threadX() / 32, Lane = threadX() % 32;
  if (I >= N)
    return;
  double Sum = 0;
  for (int J = Lane; J < N; J += 32)
    Sum += A[I * N + J] * X[J];
  Sum = Reduce(Storage[threadIdx.x / 32]).Sum(Sum);
  if (Lane == 0)
    Y[I] += Sum;
}

static __global__ void columnSums(int N, const double *A, const double *X,
                                  double *Z) {
  int J = threadX();
  if (J >= N)
    return;
  double Sum = 0;
  for (int I = 0; I < N; ++I)
    Sum += A[I * N + J] * X[I];
  Z[J] += Sum;
}

void bench::matrixVectorPair(int N, const double *A, const double *X, double *Y,
                             double *Z) {
  DeviceArray<double> DA(A, N * N), DX(X, N), DY(Y, N), DZ(Z, N);
  rowSums<<<lines(32L * N), Line>>>(N, DA, DX, DY);
  columnSums<<<lines(N), Line>>>(N, DA, DX, DZ);
  DY.copyTo(Y);
  DZ.copyTo(Z);
}
