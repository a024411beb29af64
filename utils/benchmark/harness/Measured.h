//===- Measured.h - The functions that the benchmark times ----------------===//
//
// loops/ defines them as ordinary loops, and cuda/ defines them again by hand.
// Each takes host memory and leaves its results there. Matrices are square and
// stored by rows.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_BENCHMARK_MEASURED_H
#define OFFLOAD_BENCHMARK_MEASURED_H

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <vector>

#ifdef __CUDACC__
#define ANY_DEVICE __host__ __device__ inline
#else
#define ANY_DEVICE inline
#endif

namespace bench {

/// C += A B.
void product(int N, const float *A, const float *B, float *C);
void product(int N, const double *A, const double *B, double *C);
/// The lower triangle of C += A A'.
void triangularUpdate(int N, const double *A, double *C);
/// Y += A X and Z += A' X.
void matrixVectorPair(int N, const double *A, const double *X, double *Y,
                      double *Z);
/// C = min(C, A + B) over the inner index.
void minPlus(int N, const int *A, const int *B, int *C);
void transpose(int N, const float *In, float *Out);
/// In place, without pivoting.
void factorLu(int N, double *A);

/// Each step sweeps from U into V and back.
void jacobi2d(int N, int Steps, double *U, double *V);
void heat3d(int N, int Steps, double *U, double *V);
/// Time loops of two short kernels a step, on a line. The second adds heat that
/// depends on the step. In the third, the host draws the heat from rand().
void steadySteps(int N, int Steps, double *U, double *V);
void heatedSteps(int N, int Steps, double *U, double *V);
void drivenSteps(int N, int Steps, double *U, double *V);
/// Fills the interior of the (N + 1)-square Table of edit distances.
void editDistance(int N, const uint8_t *X, const uint8_t *Y, int *Table);

struct SparseMatrix {
  int Rows;
  std::vector<int> Start, Column;
  std::vector<double> Value;
};
/// Solves A X = B from X = 0.
void conjugateGradients(const SparseMatrix &A, int Iterations, const double *B,
                        double *X);

/// Y = A X.
void sparseProduct(const SparseMatrix &A, const double *X, double *Y);

/// Solves a tridiagonal system along each row, with -1 beside the Diagonal.
void solveLines(int N, const double *Diagonal, double *Factor, double *X);
/// B += U B, where U is the part of A above its diagonal.
void triangularProduct(int N, const double *A, double *B);
/// A dynamic program over intervals, as for a chain of products.
void cheapestSplits(int N, int *Cost);
void shortestPaths(int N, int *Distance);
/// Forward substitution, with N on the diagonal.
void substitute(int N, const double *A, double *X);
/// Three passes over a chain of springs in each step.
void springSteps(int N, int Steps, double *X, double *V, double *Force);

struct Vec3 {
  float X, Y, Z;
};
struct Body {
  Vec3 Position, Velocity;
  float Mass;
};
void advanceBodies(std::vector<Body> &Bodies, int Steps);

double priceAsianOption(int Paths, int Fixings);
void priceCalls(int N, const double *Spot, const double *Strike, double *Price);

constexpr int NumBins = 256;
void histogram(long N, const uint8_t *Values, unsigned *Bins);
void prefixSums(long N, const unsigned *In, unsigned *Out);
void axpy(long N, float A, const float *X, float *Y);
void copyWords(long N, const uint64_t *In, uint64_t *Out);
/// Out = 3 In + 1, and loops that only read or only write as many bytes.
void scaleWords(long N, const uint64_t *In, uint64_t *Out);
uint64_t foldWords(long N, const uint64_t *In);
void numberWords(long N, uint64_t *Out);

/// Pixels are RGBA, a byte a channel.
void grey(int Pixels, const uint8_t *In, uint8_t *Out);
void levels(int Pixels, float Black, float Gain, const uint8_t *In,
            uint8_t *Out);
void convolve3(int Width, int Height, const float *Taps, const uint8_t *In,
               uint8_t *Out);
void convolve5(int Width, int Height, const float *Taps, const uint8_t *In,
               uint8_t *Out);

//===----------------------------------------------------------------------===//
// Formulas that both definitions share
//===----------------------------------------------------------------------===//

constexpr float TimeStep = 0.01F, Softening = 0.01F;
constexpr double Rate = 0.03, Volatility = 0.25;

ANY_DEVICE Vec3 operator+(Vec3 A, Vec3 B) {
  return {A.X + B.X, A.Y + B.Y, A.Z + B.Z};
}
ANY_DEVICE Vec3 operator*(Vec3 A, float S) {
  return {A.X * S, A.Y * S, A.Z * S};
}

/// The acceleration that Other gives a body at Here.
ANY_DEVICE Vec3 pull(Vec3 Here, const Body &Other) {
  Vec3 D = Other.Position + Here * -1;
  float Square = D.X * D.X + D.Y * D.Y + D.Z * D.Z + Softening;
  return D * (Other.Mass / (Square * sqrtf(Square)));
}

/// A number in (0, 1) that depends only on the counter.
ANY_DEVICE double uniform(uint64_t Counter) {
  uint64_t Z = (Counter + 1) * 0x9E3779B97F4A7C15ULL;
  Z = (Z ^ Z >> 30) * 0xBF58476D1CE4E5B9ULL;
  Z = (Z ^ Z >> 27) * 0x94D049BB133111EBULL;
  return (double((Z ^ Z >> 31) >> 11) + 0.5) * 0x1p-53;
}

ANY_DEVICE double asianPayoff(int Path, int Fixings) {
  double Dt = 1.0 / Fixings, Spot = 100, Sum = 0;
  for (int T = 0; T < Fixings; ++T) {
    uint64_t Counter = 2 * (uint64_t(Path) * Fixings + T);
    double Normal =
        sqrt(-2 * log(uniform(Counter))) * cos(2 * M_PI * uniform(Counter + 1));
    Spot *= exp((Rate - Volatility * Volatility / 2) * Dt +
                Volatility * sqrt(Dt) * Normal);
    Sum += Spot;
  }
  return fmax(Sum / Fixings - 100, 0.0);
}

/// Black and Scholes' price of a call that expires in a year.
ANY_DEVICE double callPrice(double Spot, double Strike) {
  double D = (log(Spot / Strike) + Rate) / Volatility + Volatility / 2;
  return (Spot * erfc(-D * M_SQRT1_2) -
          Strike * exp(-Rate) * erfc((Volatility - D) * M_SQRT1_2)) /
         2;
}

template <typename T> ANY_DEVICE T clamp(T Value, T Low, T High) {
  return Value < Low ? Low : Value > High ? High : Value;
}

ANY_DEVICE uint8_t luma(const uint8_t *Pixel) {
  return (77 * Pixel[0] + 150 * Pixel[1] + 29 * Pixel[2]) >> 8;
}

ANY_DEVICE uint8_t toByte(float Value) {
  return uint8_t(clamp(Value + 0.5F, 0.0F, 255.0F));
}

/// One pixel of a convolution that repeats the image's edge.
template <int Radius>
ANY_DEVICE void convolvePixel(int X, int Y, int Width, int Height,
                              const float *Taps, const uint8_t *In,
                              uint8_t *Out) {
  float Sum[4] = {};
  for (int Dy = -Radius; Dy <= Radius; ++Dy)
    for (int Dx = -Radius; Dx <= Radius; ++Dx) {
      float Tap = Taps[(Dy + Radius) * (2 * Radius + 1) + Dx + Radius];
      int Row = clamp(Y + Dy, 0, Height - 1);
      int Column = clamp(X + Dx, 0, Width - 1);
      for (int C = 0; C < 4; ++C)
        Sum[C] += Tap * In[(Row * Width + Column) * 4 + C];
    }
  for (int C = 0; C < 4; ++C)
    Out[(Y * Width + X) * 4 + C] = toByte(Sum[C]);
}

} // namespace bench

#endif // OFFLOAD_BENCHMARK_MEASURED_H
