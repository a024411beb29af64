//===- Cublas.cu - The products through cuBLAS, without TF32 --------------===//
//
// cuBLAS stores matrices by columns, so it sees each of ours transposed.
//
//===----------------------------------------------------------------------===//

#include "Device.cuh"

#include <cublas_v2.h>

static void check(cublasStatus_t Status) {
  if (Status != CUBLAS_STATUS_SUCCESS)
    errx(1, "cuBLAS: %s", cublasGetStatusString(Status));
}

static cublasHandle_t handle() {
  static cublasHandle_t Handle = nullptr;
  if (!Handle)
    check(cublasCreate(&Handle));
  return Handle;
}

template <typename T, typename Function>
static void multiply(Function Gemm, int N, const T *A, const T *B, T *C) {
  DeviceArray<T> DA(A, N * N), DB(B, N * N), DC(C, N * N);
  T One = 1;
  check(Gemm(handle(), CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &One, DB, N, DA, N,
             &One, DC, N));
  DC.copyTo(C);
}

void bench::product(int N, const float *A, const float *B, float *C) {
  multiply(cublasSgemm, N, A, B, C);
}

void bench::product(int N, const double *A, const double *B, double *C) {
  multiply(cublasDgemm, N, A, B, C);
}

void bench::triangularUpdate(int N, const double *A, double *C) {
  DeviceArray<double> DA(A, N * N), DC(C, N * N);
  double One = 1;
  check(cublasDsyrk(handle(), CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, N, N, &One,
                    DA, N, &One, DC, N));
  DC.copyTo(C);
}

void bench::matrixVectorPair(int N, const double *A, const double *X, double *Y,
                             double *Z) {
  DeviceArray<double> DA(A, N * N), DX(X, N), DY(Y, N), DZ(Z, N);
  double One = 1;
  check(cublasDgemv(handle(), CUBLAS_OP_T, N, N, &One, DA, N, DX, 1, &One, DY,
                    1));
  check(cublasDgemv(handle(), CUBLAS_OP_N, N, N, &One, DA, N, DX, 1, &One, DZ,
                    1));
  DY.copyTo(Y);
  DZ.copyTo(Z);
}
