//===- Workloads.cpp - Inputs and tolerances ------------------------------===//

#include "Measured.h"
#include "Workload.h"

#include <numeric>

using namespace bench;

constexpr double DoubleError = 1e-9, FloatError = 1e-4;

/// Values in [Low, High), the same for the same Stream.
template <typename T>
static std::vector<T> noise(long Count, uint64_t Stream, double Low = 0,
                            double High = 1) {
  std::vector<T> Values(Count);
  for (long I = 0; I < Count; ++I)
    Values[I] = T(Low + (High - Low) * uniform(Stream << 40 | I));
  return Values;
}

static std::vector<uint8_t> bytes(long Count) {
  return noise<uint8_t>(Count, 0, 0, 256);
}

template <typename E> static void runProduct(Trial &T, long N, long) {
  auto A = noise<E>(N * N, 0), B = noise<E>(N * N, 1), C = noise<E>(N * N, 2);
  T.time([&] { product(N, A.data(), B.data(), C.data()); });
  T.result(C, sizeof(E) == sizeof(float) ? FloatError : DoubleError);
}

static void runMinPlus(Trial &T, long N, long) {
  auto A = noise<int>(N * N, 0, 0, 1e6), B = noise<int>(N * N, 1, 0, 1e6);
  auto C = noise<int>(N * N, 2, 0, 1e6);
  T.time([&] { minPlus(N, A.data(), B.data(), C.data()); });
  T.result(C);
}

static void runTriangularUpdate(Trial &T, long N, long) {
  auto A = noise<double>(N * N, 0), C = noise<double>(N * N, 1);
  T.time([&] { triangularUpdate(N, A.data(), C.data()); });
  T.result(C, DoubleError);
}

static void runMatrixVectorPair(Trial &T, long N, long) {
  auto A = noise<double>(N * N, 0), X = noise<double>(N, 1), Y = X, Z = X;
  T.time([&] { matrixVectorPair(N, A.data(), X.data(), Y.data(), Z.data()); });
  T.result(Y, DoubleError);
  T.result(Z, DoubleError);
}

static void runTranspose(Trial &T, long N, long) {
  auto In = noise<float>(N * N, 0), Out = In;
  T.time([&] { transpose(N, In.data(), Out.data()); });
  T.result(Out);
}

static void runLu(Trial &T, long N, long) {
  auto A = noise<double>(N * N, 0);
  for (long I = 0; I < N; ++I)
    A[I * N + I] += double(N); // A dominant diagonal needs no pivoting.
  T.time([&] { factorLu(N, A.data()); });
  T.result(A, DoubleError);
}

template <auto Stencil, int Rank>
static void runStencil(Trial &T, long N, long Steps) {
  auto U = noise<double>(std::lround(std::pow(N, Rank)), 0), V = U;
  std::srand(1);
  T.time([&] { Stencil(N, Steps, U.data(), V.data()); });
  T.result(U, DoubleError);
}

static void runEditDistance(Trial &T, long N, long) {
  auto X = noise<uint8_t>(N, 0, 0, 4), Y = noise<uint8_t>(N, 1, 0, 4);
  std::vector<int> Table((N + 1) * (N + 1));
  for (long I = 0; I <= N; ++I)
    Table[I] = Table[I * (N + 1)] = I;
  T.time([&] { editDistance(N, X.data(), Y.data(), Table.data()); });
  T.result(Table);
}

/// The five-point Laplacian on a square grid.
static SparseMatrix laplacian(int Side) {
  SparseMatrix A = {Side * Side, {0}, {}, {}};
  for (int I = 0; I < A.Rows; ++I) {
    int Left = I % Side ? I - 1 : -1, Right = (I + 1) % Side ? I + 1 : -1;
    for (int J : {I - Side, Left, I, Right, I + Side})
      if (J >= 0 && J < A.Rows) {
        A.Column.push_back(J);
        A.Value.push_back(J == I ? 4.001 : -1);
      }
    A.Start.push_back(A.Column.size());
  }
  return A;
}

static void runConjugateGradients(Trial &T, long Side, long Iterations) {
  SparseMatrix A = laplacian(Side);
  std::vector<double> B = noise<double>(A.Rows, 0), X(A.Rows);
  T.time([&] { conjugateGradients(A, Iterations, B.data(), X.data()); });
  T.result(X, 1e-6); // Each iteration magnifies the rounding of its sums.
}

static void runLongRows(Trial &T, long Rows, long Length) {
  SparseMatrix A = {int(Rows),
                    {0},
                    noise<int>(Rows * Length, 0, 0, double(Rows)),
                    noise<double>(Rows * Length, 1)};
  for (long I = 1; I <= Rows; ++I)
    A.Start.push_back(int(I * Length));
  auto X = noise<double>(Rows, 2), Y = X;
  T.time([&] { sparseProduct(A, X.data(), Y.data()); });
  T.result(Y, DoubleError);
}

static void runLines(Trial &T, long N, long) {
  auto Diagonal = noise<double>(N * N, 0, 3, 4), X = noise<double>(N * N, 1);
  auto Factor = X;
  T.time([&] { solveLines(N, Diagonal.data(), Factor.data(), X.data()); });
  T.result(X, DoubleError);
}

static void runTriangularProduct(Trial &T, long N, long) {
  auto A = noise<double>(N * N, 0), B = noise<double>(N * N, 1);
  T.time([&] { triangularProduct(N, A.data(), B.data()); });
  T.result(B, DoubleError);
}

template <auto Fill> static void runTable(Trial &T, long N, long) {
  auto Table = noise<int>(N * N, 0, 0, 1e6);
  T.time([&] { Fill(N, Table.data()); });
  T.result(Table);
}

static void runSubstitution(Trial &T, long N, long) {
  auto A = noise<double>(N * N, 0), X = noise<double>(N, 1, 1, 2);
  T.time([&] { substitute(N, A.data(), X.data()); });
  T.result(X, DoubleError);
}

static void runSprings(Trial &T, long N, long Steps) {
  auto X = noise<double>(N, 0, 10, 11), V = noise<double>(N, 1), Force = V;
  T.time([&] { springSteps(N, Steps, X.data(), V.data(), Force.data()); });
  T.result(X, DoubleError);
}

static void runBodies(Trial &T, long N, long Steps) {
  auto Places = noise<float>(3 * N, 0);
  std::vector<Body> Bodies(N);
  for (long I = 0; I < N; ++I)
    Bodies[I] = {{Places[I], Places[N + I], Places[2 * N + I]}, {}, 1.0F / N};
  T.time([&] { advanceBodies(Bodies, Steps); });
  std::vector<float> Velocities;
  for (const Body &B : Bodies)
    Velocities.insert(Velocities.end(),
                      {B.Velocity.X, B.Velocity.Y, B.Velocity.Z});
  T.result(Velocities, FloatError);
}

static void runMonteCarlo(Trial &T, long Paths, long Fixings) {
  std::vector<double> Price(1);
  T.time([&] { Price[0] = priceAsianOption(Paths, Fixings); });
  T.result(Price, DoubleError);
}

static void runBlackScholes(Trial &T, long N, long) {
  auto Spot = noise<double>(N, 0, 50, 150), Price = Spot;
  auto Strike = noise<double>(N, 1, 50, 150);
  T.time([&] { priceCalls(N, Spot.data(), Strike.data(), Price.data()); });
  T.result(Price, DoubleError);
}

static void runHistogram(Trial &T, long N, long) {
  auto Values = bytes(N);
  std::vector<unsigned> Bins(NumBins);
  T.time([&] { histogram(N, Values.data(), Bins.data()); });
  T.result(Bins);
}

static void runScan(Trial &T, long N, long) {
  auto In = noise<unsigned>(N, 0, 0, 16), Out = In;
  T.time([&] { prefixSums(N, In.data(), Out.data()); });
  T.result(Out);
}

static void runAxpy(Trial &T, long N, long) {
  auto X = noise<float>(N, 0), Y = X;
  T.time([&] { axpy(N, 0.5F, X.data(), Y.data()); });
  T.result(Y, FloatError);
}

static void runFold(Trial &T, long N, long) {
  std::vector<uint64_t> In(N), Folded(1);
  std::iota(In.begin(), In.end(), 2);
  T.time([&] { Folded[0] = foldWords(N, In.data()); });
  T.result(Folded);
}

static void runNumber(Trial &T, long N, long) {
  std::vector<uint64_t> Out(N, 1);
  T.time([&] { numberWords(N, Out.data()); });
  T.result(Out);
}

template <auto Copy> static void runCopy(Trial &T, long N, long) {
  std::vector<uint64_t> In(N), Out(N, 1);
  std::iota(In.begin(), In.end(), 2);
  T.time([&] { Copy(N, In.data(), Out.data()); });
  T.result(Out);
}

static void runGrey(Trial &T, long Width, long Height) {
  auto In = bytes(4 * Width * Height), Out = bytes(Width * Height);
  T.time([&] { grey(Width * Height, In.data(), Out.data()); });
  T.result(Out);
}

// In these two, a fused multiply-add can round a channel the other way.
static void runLevels(Trial &T, long Width, long Height) {
  auto In = bytes(4 * Width * Height), Out = In;
  T.time([&] { levels(Width * Height, 16, 1.2F, In.data(), Out.data()); });
  T.result(Out, 0, 1);
}

template <auto Convolve, int Side>
static void runConvolution(Trial &T, long Width, long Height) {
  auto In = bytes(4 * Width * Height), Out = In;
  auto Taps = noise<float>(Side * Side, 1, 0, 2.0 / (Side * Side));
  T.time([&] { Convolve(Width, Height, Taps.data(), In.data(), Out.data()); });
  T.result(Out, 0, 1);
}

const std::map<std::string, Workload> &bench::workloads() {
  static const std::map<std::string, Workload> All = {
      {"axpy", runAxpy},
      {"black-scholes", runBlackScholes},
      {"cg", runConjugateGradients},
      {"conv3", runConvolution<convolve3, 3>},
      {"conv5", runConvolution<convolve5, 5>},
      {"copy", runCopy<copyWords>},
      {"dgemm", runProduct<double>},
      {"download", runNumber},
      {"driven-steps", runStencil<drivenSteps, 1>},
      {"edit-distance", runEditDistance},
      {"grey", runGrey},
      {"heat3d", runStencil<heat3d, 3>},
      {"heated-steps", runStencil<heatedSteps, 1>},
      {"histogram", runHistogram},
      {"jacobi2d", runStencil<jacobi2d, 2>},
      {"intervals", runTable<cheapestSplits>},
      {"levels", runLevels},
      {"line-solver", runLines},
      {"long-rows", runLongRows},
      {"lu", runLu},
      {"matvec-pair", runMatrixVectorPair},
      {"min-plus", runMinPlus},
      {"monte-carlo", runMonteCarlo},
      {"nbody", runBodies},
      {"paths", runTable<shortestPaths>},
      {"scan", runScan},
      {"sgemm", runProduct<float>},
      {"springs", runSprings},
      {"steady-steps", runStencil<steadySteps, 1>},
      {"stream", runCopy<scaleWords>},
      {"substitution", runSubstitution},
      {"syrk", runTriangularUpdate},
      {"transpose", runTranspose},
      {"trmm", runTriangularProduct},
      {"upload", runFold},
  };
  return All;
}
