//===- Programs.cu - A solver, a simulation and two pricers ---------------===//

#include "Device.cuh"

#include <cub/device/device_reduce.cuh>

using namespace bench;

namespace {
/// N terms on the device, and what CUB needs to add them up.
class Summation {
public:
  explicit Summation(int N)
      : Terms(N), N(N), Bytes(needed(N)), Scratch(Bytes) {}

  double total() {
    check(cub::DeviceReduce::Sum(Scratch.get(), Bytes, Terms.get(), Total.get(),
                                 N));
    double Result;
    Total.copyTo(&Result);
    return Result;
  }

  DeviceArray<double> Terms;

private:
  static size_t needed(int N) {
    size_t Bytes = 0;
    double *None = nullptr;
    check(cub::DeviceReduce::Sum(nullptr, Bytes, None, None, N));
    return Bytes;
  }

  int N;
  size_t Bytes;
  DeviceArray<char> Scratch;
  DeviceArray<double> Total{1};
};
} // namespace

static __global__ void multiply(int N, const int *Start, const int *Column,
                                const double *Value, const double *X,
                                double *Y) {
  int I = threadX();
  if (I >= N)
    return;
  double Sum = 0;
  for (int K = Start[I]; K < Start[I + 1]; ++K)
    Sum += Value[K] * X[Column[K]];
  Y[I] = Sum;
}

static __global__ void products(int N, const double *X, const double *Y,
                                double *Out) {
  if (int I = threadX(); I < N)
    Out[I] = X[I] * Y[I];
}

static __global__ void combine(int N, double *Out, const double *X,
                               double Factor, const double *Y) {
  if (int I = threadX(); I < N)
    Out[I] = X[I] + Factor * Y[I];
}

void bench::conjugateGradients(const SparseMatrix &A, int Iterations,
                               const double *B, double *X) {
  int N = A.Rows;
  DeviceArray<int> Start(A.Start), Column(A.Column);
  DeviceArray<double> Value(A.Value), DX(X, N), R(B, N), P(B, N), Q(N);
  Summation Sum(N);
  auto Dot = [&](const double *U, const double *V) {
    products<<<lines(N), Line>>>(N, U, V, Sum.Terms);
    return Sum.total();
  };
  double Residual = Dot(R, R);
  for (int Step = 0; Step < Iterations && Residual > 0; ++Step) {
    multiply<<<lines(N), Line>>>(N, Start, Column, Value, P, Q);
    double Alpha = Residual / Dot(P, Q), Previous = Residual;
    combine<<<lines(N), Line>>>(N, DX, DX, Alpha, P);
    combine<<<lines(N), Line>>>(N, R, R, -Alpha, Q);
    Residual = Dot(R, R);
    combine<<<lines(N), Line>>>(N, P, R, Residual / Previous, P);
  }
  DX.copyTo(X);
}

static __global__ void kick(int N, Body *Bodies) {
  int I = threadX();
  if (I >= N)
    return;
  Vec3 Here = Bodies[I].Position, Acceleration = {};
  for (int J = 0; J < N; ++J)
    Acceleration = Acceleration + pull(Here, Bodies[J]);
  Bodies[I].Velocity = Bodies[I].Velocity + Acceleration * TimeStep;
}

static __global__ void drift(int N, Body *Bodies) {
  if (int I = threadX(); I < N)
    Bodies[I].Position = Bodies[I].Position + Bodies[I].Velocity * TimeStep;
}

void bench::advanceBodies(std::vector<Body> &Bodies, int Steps) {
  int N = Bodies.size();
  DeviceArray<Body> OnDevice(Bodies);
  for (int T = 0; T < Steps; ++T) {
    kick<<<lines(N), Line>>>(N, OnDevice);
    drift<<<lines(N), Line>>>(N, OnDevice);
  }
  OnDevice.copyTo(Bodies.data());
}

static __global__ void payoffs(int Paths, int Fixings, double *Out) {
  if (int Path = threadX(); Path < Paths)
    Out[Path] = asianPayoff(Path, Fixings);
}

double bench::priceAsianOption(int Paths, int Fixings) {
  Summation Sum(Paths);
  payoffs<<<lines(Paths), Line>>>(Paths, Fixings, Sum.Terms);
  return exp(-Rate) * Sum.total() / Paths;
}

static __global__ void prices(int N, const double *Spot, const double *Strike,
                              double *Price) {
  if (int I = threadX(); I < N)
    Price[I] = callPrice(Spot[I], Strike[I]);
}

void bench::priceCalls(int N, const double *Spot, const double *Strike,
                       double *Price) {
  DeviceArray<double> DSpot(Spot, N), DStrike(Strike, N), DPrice(N);
  prices<<<lines(N), Line>>>(N, DSpot, DStrike, DPrice);
  DPrice.copyTo(Price);
}
