//===- Solvers.cu - Loops whose outer levels give few threads -------------===//

#include "Device.cuh"

static __global__ void lineKernel(int N, const double *Diagonal, double *Factor,
                                  double *X) {
  int I = threadX();
  if (I >= N)
    return;
  double Last = 0, Value = 0;
  for (int J = 0; J < N; ++J) {
    Factor[I * N + J] = Last = 1 / (Diagonal[I * N + J] - Last);
    X[I * N + J] = Value = (X[I * N + J] + Value) * Last;
  }
  for (int J = N - 2; J >= 0; --J)
    X[I * N + J] = Value = X[I * N + J] + Factor[I * N + J] * Value;
}

void bench::solveLines(int N, const double *Diagonal, double *Factor,
                       double *X) {
  DeviceArray<double> DD(Diagonal, N * N), DF(N * N), DX(X, N * N);
  lineKernel<<<lines(N), Line>>>(N, DD, DF, DX);
  DF.copyTo(Factor);
  DX.copyTo(X);
}

static __global__ void triangularKernel(int N, const double *A,
                                        const double *Old, double *New) {
  int I = threadY(), J = threadX();
  if (I >= N || J >= N)
    return;
  double Sum = Old[I * N + J];
  for (int K = I + 1; K < N; ++K)
    Sum += A[I * N + K] * Old[K * N + J];
  New[I * N + J] = Sum;
}

void bench::triangularProduct(int N, const double *A, double *B) {
  DeviceArray<double> DA(A, N * N), Old(B, N * N), New(N * N);
  triangularKernel<<<tiles(N, N), Tile>>>(N, DA, Old, New);
  New.copyTo(B);
}

static __global__ void splitKernel(int N, int Length, int *Cost) {
  int I = threadX(), J = I + Length;
  if (J >= N)
    return;
  int Least = Cost[I * N + J];
  for (int K = I; K < J; ++K)
    Least = min(Least, Cost[I * N + K] + Cost[(K + 1) * N + J]);
  Cost[I * N + J] = Least;
}

void bench::cheapestSplits(int N, int *Cost) {
  DeviceArray<int> Table(Cost, N * N);
  for (int Length = 1; Length < N; ++Length)
    splitKernel<<<lines(N - Length), Line>>>(N, Length, Table);
  Table.copyTo(Cost);
}

/// With no negative distance, row K and column K do not change in step K. The
/// loops do not say so.
static __global__ void pathKernel(int N, int K, int *Distance) {
  int I = threadY(), J = threadX();
  if (I < N && J < N && I != K && J != K)
    Distance[I * N + J] =
        min(Distance[I * N + J], Distance[I * N + K] + Distance[K * N + J]);
}

void bench::shortestPaths(int N, int *Distance) {
  DeviceArray<int> Table(Distance, N * N);
  for (int K = 0; K < N; ++K)
    pathKernel<<<tiles(N, N), Tile>>>(N, K, Table);
  Table.copyTo(Distance);
}

/// Takes unknown J out of the rows below it. The one after J is then final.
static __global__ void columnKernel(int N, int J, const double *A, double *X) {
  int I = J + 1 + threadX();
  if (I >= N)
    return;
  double Rest = J < 0 ? X[I] : X[I] - A[I * N + J] * X[J];
  X[I] = I == J + 1 ? Rest / N : Rest;
}

void bench::substitute(int N, const double *A, double *X) {
  DeviceArray<double> DA(A, N * N), DX(X, N);
  for (int J = -1; J < N - 1; ++J)
    columnKernel<<<lines(N - J - 1), Line>>>(N, J, DA, DX);
  DX.copyTo(X);
}

static __global__ void rowKernel(int Rows, const int *Start, const int *Column,
                                 const double *Value, const double *X,
                                 double *Y) {
  int I = threadX();
  if (I >= Rows)
    return;
  double Sum = 0;
  for (int K = Start[I]; K < Start[I + 1]; ++K)
    Sum += Value[K] * X[Column[K]];
  Y[I] = Sum;
}

void bench::sparseProduct(const SparseMatrix &A, const double *X, double *Y) {
  DeviceArray<int> Start(A.Start), Column(A.Column);
  DeviceArray<double> Value(A.Value), DX(X, A.Rows), DY(A.Rows);
  rowKernel<<<lines(A.Rows), Line>>>(A.Rows, Start, Column, Value, DX, DY);
  DY.copyTo(Y);
}

static __global__ void forceKernel(int N, const double *X, double *Force) {
  if (int I = threadX(); I > 0 && I < N - 1)
    Force[I] = X[I - 1] - 2 * X[I] + X[I + 1];
}

static __global__ void addKernel(int N, const double *Rate, double *Value) {
  if (int I = threadX(); I > 0 && I < N - 1)
    Value[I] += 0.1 * Rate[I];
}

void bench::springSteps(int N, int Steps, double *X, double *V, double *Force) {
  DeviceArray<double> DX(X, N), DV(V, N), DF(Force, N);
  for (int T = 0; T < Steps; ++T) {
    forceKernel<<<lines(N), Line>>>(N, DX, DF);
    addKernel<<<lines(N), Line>>>(N, DF, DV);
    addKernel<<<lines(N), Line>>>(N, DV, DX);
  }
  DX.copyTo(X);
  DV.copyTo(V);
  DF.copyTo(Force);
}
