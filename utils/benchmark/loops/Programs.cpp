//===- Programs.cpp - A solver, a simulation and two pricers --------------===//

#include "Measured.h"

#include <offload.h>

using namespace bench;

static void multiply(const SparseMatrix &A, const double *X, double *Y) {
#pragma omp parallel for
  for (int I = 0; I < A.Rows; ++I) {
    double Sum = 0;
    for (int K = A.Start[I]; K < A.Start[I + 1]; ++K)
      Sum += A.Value[K] * X[A.Column[K]];
    Y[I] = Sum;
  }
}

static double dot(int N, const double *X, const double *Y) {
  double Sum = 0;
#pragma omp parallel for simd reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += X[I] * Y[I];
  return Sum;
}

/// Out = X + Factor Y.
static void combine(int N, double *Out, const double *X, double Factor,
                    const double *Y) {
#pragma omp parallel for
  for (int I = 0; I < N; ++I)
    Out[I] = X[I] + Factor * Y[I];
}

void bench::conjugateGradients(const SparseMatrix &A, int Iterations,
                               const double *B, double *X) {
  int N = A.Rows;
  std::vector<double> R(B, B + N), P(R), Q(N);
  enter_gpu();
  double Residual = dot(N, R.data(), R.data());
  for (int Step = 0; Step < Iterations && Residual > 0; ++Step) {
    multiply(A, P.data(), Q.data());
    double Alpha = Residual / dot(N, P.data(), Q.data());
    combine(N, X, X, Alpha, P.data());
    combine(N, R.data(), R.data(), -Alpha, Q.data());
    double Previous = Residual;
    Residual = dot(N, R.data(), R.data());
    combine(N, P.data(), R.data(), Residual / Previous, P.data());
  }
  exit_gpu();
}

namespace {
class Cluster {
public:
  explicit Cluster(std::vector<Body> &Bodies) : Bodies(Bodies) {}

  void kick() {
#pragma omp parallel for
    for (Body &B : Bodies) {
      Vec3 Acceleration = {};
      for (const Body &Other : Bodies)
        Acceleration = Acceleration + pull(B.Position, Other);
      B.Velocity = B.Velocity + Acceleration * TimeStep;
    }
  }

  void drift() {
#pragma omp parallel for
    for (Body &B : Bodies)
      B.Position = B.Position + B.Velocity * TimeStep;
  }

private:
  std::vector<Body> &Bodies;
};
} // namespace

void bench::advanceBodies(std::vector<Body> &Bodies, int Steps) {
  Cluster Stars(Bodies);
  enter_gpu();
  for (int T = 0; T < Steps; ++T) {
    Stars.kick();
    Stars.drift();
  }
  exit_gpu();
}

double bench::priceAsianOption(int Paths, int Fixings) {
  double Sum = 0;
  enter_gpu();
#pragma omp parallel for reduction(+ : Sum)
  for (int Path = 0; Path < Paths; ++Path)
    Sum += asianPayoff(Path, Fixings);
  exit_gpu();
  return exp(-Rate) * Sum / Paths;
}

void bench::priceCalls(int N, const double *Spot, const double *Strike,
                       double *Price) {
  enter_gpu();
#pragma omp parallel for
  for (int I = 0; I < N; ++I)
    Price[I] = callPrice(Spot[I], Strike[I]);
  exit_gpu();
}
