//===- SelfTest.cpp - Right results, and planted faults -------------------===//
//
// Each test has a process of its own, since a fault poisons a context. It says
// what the simulator must print, or else that it must print nothing.
//
//===----------------------------------------------------------------------===//

#include <cuda.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <functional>
#include <numeric>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

#define EXPECT(...)                                                            \
  ((__VA_ARGS__)                                                               \
       ? void()                                                                \
       : (std::fprintf(stderr, "line %d: %s\n", __LINE__, #__VA_ARGS__),       \
          _exit(1)))
#define OK(...) EXPECT((__VA_ARGS__) == CUDA_SUCCESS)

namespace {

CUmodule Module;

template <typename T> struct Buffer {
  CUdeviceptr At;
  size_t Size;

  explicit Buffer(size_t Size) : Size(Size) {
    OK(cuMemAlloc(&At, Size * sizeof(T)));
  }
  explicit Buffer(const std::vector<T> &Values) : Buffer(Values.size()) {
    OK(cuMemcpyHtoD(At, Values.data(), Size * sizeof(T)));
  }
  std::vector<T> read() const {
    std::vector<T> Values(Size);
    OK(cuMemcpyDtoH(Values.data(), At, Size * sizeof(T)));
    return Values;
  }
};

/// Small whole numbers, whose sums are exact in any order.
template <typename T> std::vector<T> numbers(size_t Size, size_t Seed = 0) {
  std::vector<T> Values(Size);
  for (size_t I = 0; I < Size; ++I)
    Values[I] = T(int((I * I + Seed * I) % 31) - 15);
  return Values;
}

CUfunction kernel(const char *Name) {
  CUfunction Found;
  OK(cuModuleGetFunction(&Found, Module, Name));
  return Found;
}

struct Shape {
  unsigned Blocks, Threads, Shared = 0;
  CUstream On = nullptr;
  bool IsCooperative = false;
  unsigned Rows = 1;
};

template <typename... Ts>
CUresult launch(const char *Name, Shape S, Ts... Values) {
  void *Each[] = {&Values...};
  CUlaunchAttribute Kind = {};
  Kind.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
  Kind.value.cooperative = S.IsCooperative;
  CUlaunchConfig How = {S.Blocks, S.Rows,   1,    S.Threads, 1,
                        1,        S.Shared, S.On, &Kind,     1};
  return cuLaunchKernelEx(&How, kernel(Name), Each, nullptr);
}

template <typename... Ts>
CUresult run(const char *Name, Shape S, Ts... Values) {
  OK(launch(Name, S, Values...));
  return cuCtxSynchronize();
}

CUstream stream() {
  CUstream New;
  OK(cuStreamCreate(&New, CU_STREAM_NON_BLOCKING));
  return New;
}

void order(CUstream Later, CUstream Earlier) {
  CUevent Event;
  OK(cuEventCreate(&Event, 0));
  OK(cuEventRecord(Event, Earlier));
  OK(cuStreamWaitEvent(Later, Event, 0));
}

std::vector<double> multiply(const std::vector<double> &A,
                             const std::vector<double> &B, size_t N) {
  std::vector<double> C(A.size());
  for (size_t I = 0; I < A.size(); ++I)
    for (size_t J = 0; J < N; ++J)
      C[I / N * N + J] += A[I] * B[I % N * N + J];
  return C;
}

bool product(int Flaw) {
  auto A = numbers<double>(64 * 64), B = numbers<double>(64 * 64, 7);
  Buffer<double> C(A.size());
  OK(run("product", {2, 64, 0, nullptr, false, 2}, C.At, Buffer(A).At,
         Buffer(B).At, 64, Flaw));
  return C.read() == multiply(A, B, 64);
}

void tensor(const char *Name) {
  auto A = numbers<double>(128, 3), B = numbers<double>(64, 7);
  Buffer<double> C(128);
  OK(run(Name, {1, 32}, C.At, Buffer(A).At, Buffer(B).At));
  EXPECT(C.read() == multiply(A, B, 8));
}

bool rotate(int Flaw) {
  auto Values = numbers<double>(264 * 64);
  Buffer<double> A(Values), B(Values);
  OK(run("rotate", {264, 64, 0, nullptr, true}, A.At, B.At, 6, Flaw));
  std::rotate(Values.begin(), Values.begin() + 600, Values.end());
  return A.read() == Values;
}

CUresult reverse(unsigned N, int Flaw) {
  auto Values = numbers<int>(N);
  Buffer<int> Data(Values);
  CUresult Code = run("reverseDynamic", {1, 96, 4 * N}, Data.At, N, Flaw);
  std::reverse(Values.begin(), Values.end());
  EXPECT(Flaw || Data.read() == Values);
  return Code;
}

CUresult misbehave(int Flaw, unsigned Blocks = 1) {
  return run("misbehave", {Blocks, Blocks > 1 ? 1U : 64U}, Buffer<int>(64).At,
             Flaw);
}

/// Uploads on one stream, doubles on another and downloads on a third.
bool pipeline(bool IsOrdered) {
  CUstream Up = stream(), Work = stream(), Down = stream();
  auto Values = numbers<double>(256);
  OK(cuMemHostRegister(Values.data(), 2048, 0));
  Buffer<double> Data(std::vector<double>(256));
  OK(cuMemcpyHtoDAsync(Data.At, Values.data(), 2048, Up));
  if (IsOrdered)
    order(Work, Up);
  OK(launch("scale", {2, 128, 0, Work}, Data.At, Data.At, 256, 2.0));
  order(Down, Work);
  OK(cuMemcpyDtoHAsync(Values.data(), Data.At, 2048, Down));
  EXPECT(cuStreamQuery(Down) == CUDA_ERROR_NOT_READY);
  OK(cuStreamSynchronize(Down));
  bool IsRight = Values[0] == -30;
  OK(cuMemHostUnregister(Values.data()));
  return IsRight;
}

CUresult graph(bool Joins) {
  CUstream Main = stream(), Side = stream();
  Buffer<double> Data(std::vector{1.0, 1.0});
  CUgraph Graph;
  CUgraphExec Built;
  OK(cuStreamBeginCapture(Main, CU_STREAM_CAPTURE_MODE_GLOBAL));
  order(Side, Main);
  OK(launch("scale", {1, 32, 0, Main}, Data.At, Data.At, 1, 2.0));
  OK(launch("scale", {1, 32, 0, Side}, Data.At + 8, Data.At + 8, 1, 3.0));
  if (Joins)
    order(Main, Side);
  if (CUresult Code = cuStreamEndCapture(Main, &Graph))
    return Code;
  OK(cuGraphInstantiate(&Built, Graph, 0));
  for (int Round = 0; Round < 3; ++Round)
    OK(cuGraphLaunch(Built, Main));
  OK(cuStreamSynchronize(Main));
  EXPECT(Data.read() == std::vector{8.0, 27.0});
  return CUDA_SUCCESS;
}

void functions() {
  auto Values = numbers<double>(64);
  for (double &X : Values)
    X += 0.375;
  Buffer<double> To(64 * 12);
  OK(run("functions", {2, 32}, To.At, Buffer(Values).At));
  std::vector<double> Got = To.read();
  for (size_t I = 0; I < Got.size(); ++I) {
    double X = Values[I / 12];
    double Wanted[] = {sin(X),           exp(X / 8),   log(X + 20),
                       pow(X + 20, 1.5), atan2(X, 2),  cbrt(X),
                       erf(X / 8),       cos(X * 1e9), fmod(X, 0.75),
                       tanh(X / 8),      exp(X / 8),   sin(X * 1e6)};
    EXPECT(std::abs(Got[I] / Wanted[I % 12] - 1) < (I % 12 < 9 ? 1e-15 : 5e-7));
  }
}

void sum() {
  auto Values = numbers<double>(10007);
  Buffer<double> Total(1), Partial(9);
  OK(run("sum", {9, 256}, Total.At, Partial.At, Buffer(std::vector{0U}).At,
         Buffer(Values).At, 10007));
  EXPECT(Total.read()[0] == std::accumulate(Values.begin(), Values.end(), 0.0));
}

void collectives() {
  Buffer<unsigned> To(160);
  OK(run("collectives", {1, 32}, To.At));
  std::vector<unsigned> Wanted;
  for (unsigned L = 0; L < 32; ++L)
    Wanted.insert(Wanted.end(),
                  {L * (L + 1) / 2, 0xaaaaaaaa, 15U << L / 4 * 4, 496, 5});
  EXPECT(To.read() == Wanted);
}

void rectangle() {
  auto Values = numbers<int>(12);
  Buffer<int> To(std::vector<int>(8));
  CUDA_MEMCPY2D Copy = {};
  Copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  Copy.srcHost = Values.data();
  Copy.srcPitch = 12;
  Copy.srcY = 1;
  Copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  Copy.dstDevice = To.At;
  Copy.dstPitch = 16;
  Copy.dstXInBytes = 4;
  Copy.WidthInBytes = 8;
  Copy.Height = 2;
  OK(cuMemcpy2DAsync(&Copy, nullptr));
  EXPECT(To.read() ==
         std::vector{0, Values[3], Values[4], 0, 0, Values[6], Values[7], 0});
}

CUresult scale(int N, int Shift = 0) {
  return run("scale", {4, 32}, Buffer<double>(100).At + Shift,
             Buffer(numbers<double>(128)).At, N, 2.0);
}

struct Test {
  const char *Name, *Message;
  std::function<void()> Body;
};

const Test Tests[] = {
    {"functions", "", functions},
    {"shuffles and a fence", "", sum},
    {"collectives", "", collectives},
    {"rectangle", "", rectangle},
    {"cp.async", "", [] { EXPECT(product(0)); }},
    {"m8n8k4", "", [] { tensor("tensorSmall"); }},
    {"m16n8k8", "", [] { tensor("tensorLarge"); }},
    {"grid barrier", "", [] { EXPECT(rotate(0)); }},
    {"streams", "", [] { EXPECT(pipeline(true)); }},
    {"graph", "", [] { OK(graph(true)); }},
    {"divergent loops", "",
     [] {
       Buffer<int> Steps(100);
       OK(run("collatz", {2, 50}, Steps.At));
       EXPECT(Steps.read()[26] == 111 && Steps.read()[96] == 118);
     }},
    {"vectors", "",
     [] {
       auto Values = numbers<float>(256);
       Buffer<float> To(256);
       OK(run("reverseQuads", {2, 32}, To.At, Buffer(Values).At));
       for (auto Quad = Values.begin(); Quad != Values.end(); Quad += 4)
         std::reverse(Quad, Quad + 4);
       EXPECT(To.read() == Values);
     }},
    {"lock", "",
     [] {
       Buffer<int> Both(std::vector{0, 0});
       OK(run("countUnderLock", {3, 70}, Both.At, Both.At + 4));
       EXPECT(Both.read() == std::vector{0, 210});
     }},
    {"polls that are no deadlock", "",
     [] {
       Buffer<unsigned> Flags(std::vector{0U, 0U, 0U});
       OK(run("countAndPoll", {3, 1}, Flags.At, 100000));
       EXPECT(Flags.read() == std::vector{0U, 300000U, 1U});
     }},
    {"short cp.async", "",
     [] {
       auto Values = numbers<int>(71);
       Buffer<int> To(128);
       OK(run("padWithZeros", {1, 32}, To.At, Buffer(Values).At, 71));
       Values.resize(128);
       EXPECT(To.read() == Values);
     }},
    {"large shared memory", "",
     [] {
       OK(cuFuncSetAttribute(kernel("reverseDynamic"),
                             CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                             200000));
       OK(reverse(50000, 0));
     }},

    {"overrun", "out-of-bounds 8-byte store at offset 800",
     [] { EXPECT(scale(101) == CUDA_ERROR_ILLEGAL_ADDRESS); }},
    {"misalignment", "misaligned 8-byte store",
     [] { EXPECT(scale(8, 4) == CUDA_ERROR_MISALIGNED_ADDRESS); }},
    {"use after free", "which is freed",
     [] {
       Buffer<int> Gone(32);
       OK(cuMemFree(Gone.At));
       EXPECT(run("collatz", {1, 32}, Gone.At) == CUDA_ERROR_ILLEGAL_ADDRESS);
       EXPECT(cuMemAlloc(&Gone.At, 8) == CUDA_ERROR_ILLEGAL_ADDRESS);
     }},
    {"unwritten global", "reads unwritten memory at offset 0 of an allocation",
     [] {
       Buffer<double> Data(1);
       OK(run("scale", {1, 1}, Data.At, Data.At, 1, 2.0));
     }},
    {"unwritten shared", "unwritten memory at offset 396 of shared",
     [] { OK(reverse(100, 1)); }},
    {"missing barrier", "race in shared", [] { OK(reverse(100, 2)); }},
    {"shared overrun", "offset 400 of 400 bytes of shared",
     [] { EXPECT(reverse(100, 3)); }},
    {"missing wait", "unwritten memory", [] { EXPECT(!product(1)); }},
    {"no barrier after the wait", "race in shared", [] { product(2); }},
    {"stage reused early", "race in shared", [] { product(3); }},
    {"missing grid barrier", "race in global", [] { EXPECT(!rotate(1)); }},
    {"missing event", "", [] { EXPECT(!pipeline(false)); }},
    {"unjoined capture", "not joined", [] { EXPECT(graph(false)); }},
    {"split barrier", "other threads wait", [] { EXPECT(misbehave(1)); }},
    {"partial barrier", "some threads have exited", [] { OK(misbehave(2)); }},
    {"wrong member mask", "omits this thread", [] { EXPECT(misbehave(3)); }},
    {"blocks race", "race in global", [] { OK(misbehave(4, 2)); }},
    {"assertion", "Flaw != 5",
     [] { EXPECT(misbehave(5) == CUDA_ERROR_ASSERT); }},
    {"stale read-only load", "non-coherent", [] { OK(misbehave(6)); }},
    {"deadlock", "deadlock",
     [] {
       EXPECT(run("awaitAllBlocks", {5000, 1}, Buffer(std::vector{0U}).At));
     }},
    {"cooperative grid", "more blocks than can be resident",
     [] {
       EXPECT(launch("awaitAllBlocks", {5000, 1, 0, nullptr, true}, 0UL) ==
              CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
     }},
    {"tall grid", "zero or too long",
     [] { EXPECT(launch("collatz", {1, 1, 0, nullptr, false, 65536}, 0UL)); }},
    {"shared limit", "too much shared",
     [] { EXPECT(launch("reverseDynamic", {1, 1, 49153}, 0UL, 0, 0)); }},
};

bool passes(const Test &T, const std::string &Ptx) {
  FILE *Log = std::tmpfile();
  std::fflush(stdout);
  pid_t Child = fork();
  if (!Child) {
    dup2(fileno(Log), STDERR_FILENO);
    alarm(120);
    CUcontext Context;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&Context, 0));
    OK(cuCtxSetCurrent(Context));
    OK(cuModuleLoadData(&Module, Ptx.c_str()));
    T.Body();
    _exit(0);
  }
  int Status;
  waitpid(Child, &Status, 0);
  std::string Printed(1 << 16, 0);
  std::rewind(Log);
  Printed.resize(std::fread(Printed.data(), 1, Printed.size(), Log));
  std::fclose(Log);
  bool Passes = !Status && (*T.Message ? Printed.find(T.Message) != Printed.npos
                                       : Printed.empty());
  std::printf("%s %s\n%s", Passes ? "ok  " : "FAIL", T.Name,
              Passes ? "" : Printed.substr(0, 1000).c_str());
  return Passes;
}

} // namespace

int main(int, char **Arguments) {
  setenv("GPUSIM_RACES", "all", 1);
  setenv("GPUSIM_UNWRITTEN", "all", 1);
  std::ostringstream Ptx;
  Ptx << std::ifstream(Arguments[1]).rdbuf();
  int Failures = 0;
  for (const Test &T : Tests) {
    Failures += !passes(T, Ptx.str());
    // Every test loads the same module, so one assembly is enough.
    setenv("GPUSIM_PTXAS", "none", 1);
  }
  return Failures != 0;
}
