//===- FakeDrivers.cpp - Test doubles of the CUDA and OpenCL drivers ------===//

#include "FakeDrivers.h"

#include "cuda/Driver.h"
#include "opencl/Driver.h"
#include "support/RangeSet.h"

#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

using namespace offload;
using namespace offload::rt;
using abi::Word;

namespace {

constexpr int DeviceCount = 2, MaxGroup = 512, MaxGroups = 65535;

struct Kernel {
  abi::HostEntry Body;
  std::vector<Word> Arguments; ///< As clSetKernelArg left them.
};

void compare(const Word *A, Word Part, Word Parts) {
  for (Word I = Part; I < A[4]; I += Parts) {
    char Bits = 0;
    for (Word J = 0, At = 8 * (A[3] + I); J < 8; ++J)
      Bits |= (*pointerTo(A[0] + At + J) != *pointerTo(A[1] + At + J)) << J;
    *pointerTo(A[2] + I) = Bits;
  }
}

void blend(const Word *A, Word Part, Word Parts) {
  for (Word I = Part; I < A[4]; I += Parts)
    if (*pointerTo(A[2] + I / 8) >> I % 8 & 1)
      *pointerTo(A[0] + A[3] + I) = *pointerTo(A[1] + I);
}

void fill(const Word *A, Word Part, Word Parts) {
  for (Word I = Part; I < A[2]; I += Parts)
    std::memcpy(pointerTo(A[0] + 8 * I), &A[1], 8);
}

struct State {
  std::mutex Mutex;
  std::map<std::string, abi::HostEntry> Bodies = {{"offload_compare", compare},
                                                  {"offload_blend", blend},
                                                  {"offload_fill", fill}};
  std::deque<Kernel> Kernels;
  std::map<Address, uint64_t> Buffers, Pinned;
  std::deque<std::function<void()>> Queue;
  uint64_t Ran = 0; ///< Commands that have left the queue.
  std::deque<uint64_t> Events;
  using Graph = std::vector<std::function<void()>>;
  Graph *Capture = nullptr;
  long Graphs = 0;

  long Calls = 0, FailAt = 0, Waits = 0, LaunchCalls = 0;
  bool ForGood = false, IsInitialised = false;
  const char *BuildLog = nullptr;
  uint64_t Memory = 1 << 30, Used = 0;
  unsigned BestSize = 0, LastSize = 0;
  double Penalty = 0;
};

State &S = *new State;
thread_local int Contexts;

void require(bool Holds, const char *Rule) {
  if (Holds)
    return;
  std::fprintf(stderr, "fake driver: %s\n", Rule);
  std::abort();
}

bool isLost() { return S.ForGood && S.Calls >= S.FailAt; }

bool fails(const char *Call) {
  S.LaunchCalls += std::strstr(Call, "Launch") != nullptr;
  return ++S.Calls == S.FailAt || isLost();
}

void requireWithin(const std::map<Address, uint64_t> &Blocks, Address At,
                   uint64_t Bytes) {
  auto It = Blocks.upper_bound(At);
  require(Bytes && It != Blocks.begin() &&
              Range::sized(std::prev(It)->first, std::prev(It)->second)
                  .contains(Range::sized(At, Bytes)),
          "a copy is empty, or outside device or pinned memory");
}

void runQueue(uint64_t Until = UINT64_MAX) {
  for (; !S.Queue.empty() && S.Ran < Until; S.Queue.pop_front(), ++S.Ran)
    if (!isLost())
      S.Queue.front()();
}

void wait(uint64_t Until = UINT64_MAX) {
  ++S.Waits;
  runQueue(Until);
}

Address allocate(std::map<Address, uint64_t> &Blocks, uint64_t Bytes) {
  void *Memory = nullptr;
  require(Bytes && !posix_memalign(&Memory, 256, Bytes), "bad allocation");
  std::memset(Memory, 0xcd, Bytes);
  Blocks[addressOf(Memory)] = Bytes;
  return addressOf(Memory);
}

Address allocateOnDevice(uint64_t Bytes) {
  if (S.Used + Bytes > S.Memory)
    return 0;
  S.Used += Bytes;
  return allocate(S.Buffers, Bytes);
}

void freeOnDevice(Address At) {
  require(S.Buffers.count(At), "freeing what was not allocated");
  runQueue();
  S.Used -= S.Buffers.extract(At).mapped();
  std::free(pointerTo(At));
}

void queueCopy(Address To, Address From, uint64_t Bytes) {
  require(!Range::sized(To, Bytes).overlaps(Range::sized(From, Bytes)),
          "the sides of a copy overlap");
  S.Queue.emplace_back(
      [=] { std::memcpy(pointerTo(To), pointerTo(From), Bytes); });
}

void queueFill(Address To, uint64_t Bytes, std::string Pattern) {
  requireWithin(S.Buffers, To, Bytes);
  require((To | Bytes) % Pattern.size() == 0, "a fill is not aligned");
  S.Queue.emplace_back([=] {
    for (uint64_t I = 0; I < Bytes; ++I)
      *pointerTo(To + I) = Pattern[I % Pattern.size()];
  });
}

void queueLaunch(abi::HostEntry Body, std::vector<Word> Arguments,
                 std::array<size_t, 3> Groups, std::array<size_t, 3> Group) {
  S.LastSize = Group[0] * Group[1] * Group[2];
  Word Threads = S.LastSize * Groups[0] * Groups[1] * Groups[2];
  require(Threads && S.LastSize <= MaxGroup && Groups[1] <= MaxGroups &&
              Groups[2] <= MaxGroups,
          "a grid is empty or too large");
  std::chrono::duration<double> Delay(
      S.BestSize
          ? S.Penalty * std::fabs(std::log2(1.0 * S.LastSize / S.BestSize))
          : 0);
  S.Queue.emplace_back([=] {
    for (Word Thread = Threads; Thread--;)
      Body(Arguments.data(), Thread, Threads);
    std::this_thread::sleep_for(Delay);
  });
}

Kernel *findKernel(const char *Name) {
  require(S.Bodies.count(Name), "no kernel has that name");
  return &S.Kernels.emplace_back(Kernel{S.Bodies[Name], {}});
}

} // namespace

#define LOCKED std::scoped_lock Lock(S.Mutex)

void fake::defineKernel(const char *Name, abi::HostEntry Body) {
  LOCKED;
  S.Bodies[Name] = Body;
}
void fake::failCall(long Index, bool ForGood) {
  LOCKED;
  S.FailAt = Index;
  S.ForGood = ForGood;
}
void fake::failBuilds(const char *Log) { S.BuildLog = Log; }
void fake::limitMemory(uint64_t Bytes) { S.Memory = Bytes; }
void fake::preferGroupSize(unsigned BestSize, double Seconds) {
  S.BestSize = BestSize;
  S.Penalty = Seconds;
}
long fake::callCount() { return S.Calls; }
long fake::launchCalls() { return S.LaunchCalls; }
unsigned fake::lastGroupSize() { return S.LastSize; }
bool fake::isInitialised() {
  LOCKED;
  return S.IsInitialised;
}
long fake::liveBuffers() { return S.Buffers.size(); }
uint64_t fake::pinnedBytes() {
  uint64_t Total = 0;
  for (auto [At, Bytes] : S.Pinned)
    Total += Bytes;
  return Total;
}
long fake::waitCount() { return S.Waits; }
long fake::liveGraphs() { return S.Graphs; }
int fake::contextDepth() { return Contexts; }

//===----------------------------------------------------------------------===//
// CUDA
//===----------------------------------------------------------------------===//

#define CU_CALL                                                                \
  LOCKED;                                                                      \
  if (fails(__func__))                                                         \
  return 999
#define CU_IN_CONTEXT                                                          \
  require(Contexts, "no context is current");                                  \
  CU_CALL

extern "C" {

int cuInit(unsigned) {
  CU_CALL;
  S.IsInitialised = true;
  return 0;
}
int cuGetErrorName(int Code, const char **Name) {
  *Name = Code == cu::OutOfMemory ? "CUDA_ERROR_OUT_OF_MEMORY"
                                  : "CUDA_ERROR_UNKNOWN";
  return 0;
}
int cuDeviceGetCount(int *Count) {
  CU_CALL;
  return *Count = DeviceCount, 0;
}
int cuDeviceGet(int *Id, int Ordinal) {
  CU_CALL;
  return *Id = Ordinal, 0;
}
int cuDeviceGetName(char *Name, int Size, int) {
  CU_CALL;
  return std::snprintf(Name, Size, "Fake GPU") < 0;
}
int cuDeviceGetPCIBusId(char *Id, int Size, int) {
  return std::snprintf(Id, Size, "none") < 0;
}
int cuDeviceGetAttribute(int *Value, int What, int) {
  CU_CALL;
  *Value = What == cu::Multiprocessors            ? 4
           : What == cu::ThreadsPerMultiprocessor ? 2048
           : What == cu::CapabilityMajor          ? 9
           : What >= cu::MaxGridX + 3             ? 0
           : What >= cu::MaxGridX                 ? MaxGroups
                                                  : MaxGroup;
  return 0;
}
int cuDeviceTotalMem_v2(size_t *Bytes, int) {
  CU_CALL;
  return *Bytes = 1 << 30, 0;
}
int cuDevicePrimaryCtxRetain(void **Context, int) {
  CU_CALL;
  return *Context = &S, 0;
}
int cuDevicePrimaryCtxRelease_v2(int) { return 0; }
int cuCtxPushCurrent_v2(void *) {
  CU_CALL;
  return ++Contexts, 0;
}
int cuCtxPopCurrent_v2(void **) {
  require(Contexts--, "no context to pop");
  return 0;
}
int cuStreamCreate(void **Stream, unsigned) {
  CU_IN_CONTEXT;
  return *Stream = &S, 0;
}
int cuStreamSynchronize(void *) {
  CU_IN_CONTEXT;
  return wait(), 0;
}
int cuStreamBeginCapture_v2(void *, int) {
  CU_IN_CONTEXT;
  return S.Capture = new State::Graph, ++S.Graphs, 0;
}
int cuStreamEndCapture(void *, void **Graph) {
  LOCKED;
  return *Graph = std::exchange(S.Capture, nullptr), 0;
}
int cuGraphInstantiateWithFlags(void **Built, void *Graph, unsigned long long) {
  CU_IN_CONTEXT;
  return *Built = new State::Graph(*static_cast<State::Graph *>(Graph)),
         ++S.Graphs, 0;
}
int cuGraphLaunch(void *Built, void *) {
  CU_IN_CONTEXT;
  for (const auto &Node : *static_cast<State::Graph *>(Built))
    S.Queue.push_back(Node);
  return 0;
}
int cuGraphDestroy(void *Graph) {
  LOCKED;
  return delete static_cast<State::Graph *>(Graph), --S.Graphs, 0;
}
int cuGraphExecDestroy(void *Built) { return cuGraphDestroy(Built); }
int cuEventCreate(void **Event, unsigned) {
  CU_IN_CONTEXT;
  return *Event = &S.Events.emplace_back(), 0;
}
int cuEventRecord(void *Event, void *) {
  CU_IN_CONTEXT;
  return *static_cast<uint64_t *>(Event) = S.Ran + S.Queue.size(), 0;
}
int cuEventSynchronize(void *Event) {
  CU_IN_CONTEXT;
  return wait(*static_cast<uint64_t *>(Event)), 0;
}
int cuMemAlloc_v2(Address *Memory, size_t Bytes) {
  CU_IN_CONTEXT;
  return (*Memory = allocateOnDevice(Bytes)) ? 0 : cu::OutOfMemory;
}
int cuMemFree_v2(Address Memory) {
  LOCKED;
  require(Contexts, "no context is current");
  return freeOnDevice(Memory), 0;
}
int cuMemHostAlloc(void **Memory, size_t Bytes, unsigned) {
  CU_IN_CONTEXT;
  return *Memory = pointerTo(allocate(S.Pinned, Bytes)), 0;
}
int cuMemcpyHtoDAsync_v2(Address To, const void *From, size_t Bytes, void *) {
  CU_IN_CONTEXT;
  requireWithin(S.Buffers, To, Bytes);
  requireWithin(S.Pinned, addressOf(From), Bytes);
  return queueCopy(To, addressOf(From), Bytes), 0;
}
int cuMemcpyDtoHAsync_v2(void *To, Address From, size_t Bytes, void *) {
  CU_IN_CONTEXT;
  requireWithin(S.Pinned, addressOf(To), Bytes);
  requireWithin(S.Buffers, From, Bytes);
  return queueCopy(addressOf(To), From, Bytes), 0;
}
int cuMemcpyDtoDAsync_v2(Address To, Address From, size_t Bytes, void *) {
  CU_IN_CONTEXT;
  requireWithin(S.Buffers, To, Bytes);
  requireWithin(S.Buffers, From, Bytes);
  return queueCopy(To, From, Bytes), 0;
}
int cuMemsetD8Async(Address To, unsigned char Byte, size_t Bytes, void *) {
  CU_IN_CONTEXT;
  return queueFill(To, Bytes, std::string(1, char(Byte))), 0;
}
int cuModuleLoadDataEx(void **Module, const void *, unsigned, int *Options,
                       void **Values) {
  CU_IN_CONTEXT;
  require(Options[0] == cu::JitErrorLog && Options[1] == cu::JitErrorLogBytes,
          "unexpected options");
  if (!S.BuildLog)
    return *Module = &S, 0;
  std::snprintf(static_cast<char *>(Values[0]), addressOf(Values[1]), "%s",
                S.BuildLog);
  return 218;
}
int cuModuleGetFunction(void **Function, void *, const char *Name) {
  CU_IN_CONTEXT;
  return *Function = findKernel(Name), 0;
}
int cuFuncGetAttribute(int *Value, int, void *) {
  CU_IN_CONTEXT;
  return *Value = MaxGroup, 0;
}
int cuLaunchKernel(void *Function, unsigned GX, unsigned GY, unsigned GZ,
                   unsigned X, unsigned Y, unsigned Z, unsigned, void *,
                   void **Parameters, void **Extra) {
  CU_IN_CONTEXT;
  require(!Parameters && addressOf(Extra[0]) == 1 && addressOf(Extra[2]) == 2 &&
              !Extra[4],
          "badly formed arguments");
  auto *Words = static_cast<Word *>(Extra[1]);
  queueLaunch(static_cast<Kernel *>(Function)->Body,
              {Words, Words + *static_cast<size_t *>(Extra[3]) / sizeof(Word)},
              {GX, GY, GZ}, {X, Y, Z});
  if (S.Capture) {
    S.Capture->push_back(S.Queue.back());
    S.Queue.pop_back();
  }
  return 0;
}

} // extern "C"

//===----------------------------------------------------------------------===//
// OpenCL
//===----------------------------------------------------------------------===//

#define CL_CALL                                                                \
  LOCKED;                                                                      \
  if (fails(__func__))                                                         \
  return cl::OutOfResources
#define CL_CREATE                                                              \
  LOCKED;                                                                      \
  if ((*Code = fails(__func__) ? cl::OutOfResources : 0))                      \
  return nullptr

using cl::Handle;
using cl::Uint;

static int answer(std::string_view Bytes, size_t Size, void *To,
                  size_t *Needed) {
  require(!To || Size >= Bytes.size(), "the answer does not fit");
  if (To)
    std::memcpy(To, Bytes.data(), Bytes.size());
  if (Needed)
    *Needed = Bytes.size();
  return 0;
}

template <typename Value> static std::string bytesOf(Value V) {
  return {reinterpret_cast<const char *>(&V), sizeof V};
}
static std::string bytesOf(const char *Text) {
  return {Text, std::strlen(Text) + 1};
}

static std::string deviceInfo(Uint What) {
  switch (What) {
  case cl::DeviceName:
    return bytesOf("Fake GPU");
  case cl::DeviceVersion:
  case cl::DriverVersion:
    return bytesOf("OpenCL 3.0 ");
  case cl::DeviceIlVersion:
    return bytesOf("SPIR-V_1.0 SPIR-V_1.2");
  case cl::DeviceExtensions:
    return bytesOf("cl_khr_fp64");
  case cl::DeviceType:
    return bytesOf(cl::TypeGpu);
  case cl::DeviceMemory:
  case cl::DeviceMaxAllocation:
  case cl::DeviceMaxParameterBytes:
    return bytesOf(uint64_t(1) << 30);
  case cl::DeviceSingleFp:
  case cl::DeviceDoubleFp:
    return bytesOf(cl::FpDenormals);
  case cl::DeviceMaxItemSizes:
    return bytesOf(std::array<size_t, 3>{MaxGroup, MaxGroup, MaxGroup});
  case cl::DeviceAddressBits:
    return bytesOf(Uint(64));
  default:
    return bytesOf(Uint(3));
  }
}

extern "C" {

int clGetPlatformIDs(Uint, Handle *Platforms, Uint *Count) {
  CL_CALL;
  S.IsInitialised = true;
  Platforms ? void(*Platforms = &S) : void(*Count = 1);
  return 0;
}
int clGetPlatformInfo(Handle, Uint, size_t Size, void *To, size_t *Needed) {
  CL_CALL;
  return answer(bytesOf("Fake"), Size, To, Needed);
}
int clGetDeviceIDs(Handle, cl::Bits, Uint Size, Handle *Ids, Uint *Count) {
  CL_CALL;
  Ids ? void(std::fill_n(Ids, Size, &S)) : void(*Count = DeviceCount);
  return 0;
}
int clGetDeviceInfo(Handle, Uint What, size_t Size, void *To, size_t *Needed) {
  CL_CALL;
  return answer(deviceInfo(What), Size, To, Needed);
}
void *clGetExtensionFunctionAddressForPlatform(Handle, const char *) {
  return nullptr;
}
Handle clCreateContext(const intptr_t *, Uint, const Handle *, void *, void *,
                       int *Code) {
  CL_CREATE;
  return &S;
}
int clReleaseContext(Handle) { return 0; }
Handle clCreateCommandQueue(Handle, Handle, cl::Bits, int *Code) {
  CL_CREATE;
  return &S;
}
int clReleaseCommandQueue(Handle) { return 0; }
Handle clCreateBuffer(Handle, cl::Bits, size_t Bytes, void *, int *Code) {
  CL_CREATE;
  Address Memory = allocateOnDevice(Bytes);
  *Code = Memory ? 0 : cl::AllocationFailure;
  return pointerTo(Memory);
}
int clReleaseMemObject(Handle Memory) {
  LOCKED;
  return freeOnDevice(addressOf(Memory)), 0;
}
Handle clCreateProgramWithIL(Handle, const void *, size_t, int *Code) {
  CL_CREATE;
  return &S;
}
Handle clCreateProgramWithSource(Handle, Uint, const char **, const size_t *,
                                 int *Code) {
  CL_CREATE;
  return &S;
}
Handle clCreateProgramWithBinary(Handle, Uint, const Handle *,
                                 const size_t *Size, const char **Binary, int *,
                                 int *Code) {
  CL_CREATE;
  require(std::string(*Binary, *Size) == bytesOf("binary"), "not our binary");
  return &S.Kernels; // One that builds even when others do not.
}
int clBuildProgram(Handle Program, Uint, const Handle *, const char *, void *,
                   void *) {
  CL_CALL;
  return S.BuildLog && Program == &S ? -11 : 0;
}
int clGetProgramInfo(Handle, Uint What, size_t Size, void *To, size_t *Needed) {
  CL_CALL;
  std::string Binary = bytesOf("binary");
  if (What == cl::ProgramBinarySizes)
    return answer(bytesOf(Binary.size()), Size, To, Needed);
  return answer(Binary, Binary.size(), *static_cast<char **>(To), nullptr);
}
int clGetProgramBuildInfo(Handle, Handle, Uint, size_t Size, void *To,
                          size_t *Needed) {
  CL_CALL;
  return answer(bytesOf(S.BuildLog ? S.BuildLog : ""), Size, To, Needed);
}
int clReleaseProgram(Handle) { return 0; }
Handle clCreateKernel(Handle, const char *Name, int *Code) {
  CL_CREATE;
  return findKernel(Name);
}
int clGetKernelInfo(Handle, Uint, size_t Size, void *To, size_t *Needed) {
  CL_CALL;
  return answer(bytesOf(Uint(5)), Size, To, Needed);
}
int clGetKernelWorkGroupInfo(Handle, Handle, Uint, size_t Size, void *To,
                             size_t *Needed) {
  CL_CALL;
  return answer(bytesOf(size_t(MaxGroup)), Size, To, Needed);
}
int clSetKernelArg(Handle Function, Uint Index, size_t Size,
                   const void *Value) {
  CL_CALL;
  std::vector<Word> &Arguments = static_cast<Kernel *>(Function)->Arguments;
  Arguments.resize(std::max<size_t>(Arguments.size(), Index + 1));
  return answer({static_cast<const char *>(Value), Size}, sizeof(Word),
                &Arguments[Index], nullptr);
}
int clEnqueueNDRangeKernel(Handle, Handle Function, Uint, const size_t *,
                           const size_t *Global, const size_t *Local,
                           OFFLOAD_CL_EVENTS) {
  CL_CALL;
  for (int Axis = 0; Axis < 3; ++Axis)
    require(Global[Axis] % Local[Axis] == 0, "groups are not uniform");
  auto *K = static_cast<Kernel *>(Function);
  queueLaunch(
      K->Body, K->Arguments,
      {Global[0] / Local[0], Global[1] / Local[1], Global[2] / Local[2]},
      {Local[0], Local[1], Local[2]});
  return 0;
}
int clEnqueueWriteBuffer(Handle, Handle To, Uint Blocks, size_t At,
                         size_t Bytes, const void *From, OFFLOAD_CL_EVENTS) {
  CL_CALL;
  requireWithin(S.Buffers, addressOf(To) + At, Bytes);
  queueCopy(addressOf(To) + At, addressOf(From), Bytes);
  return Blocks ? wait() : void(), 0;
}
int clEnqueueReadBuffer(Handle, Handle From, Uint Blocks, size_t At,
                        size_t Bytes, void *To, OFFLOAD_CL_EVENTS) {
  CL_CALL;
  requireWithin(S.Buffers, addressOf(From) + At, Bytes);
  queueCopy(addressOf(To), addressOf(From) + At, Bytes);
  return Blocks ? wait() : void(), 0;
}
int clEnqueueCopyBuffer(Handle, Handle From, Handle To, size_t FromAt,
                        size_t ToAt, size_t Bytes, OFFLOAD_CL_EVENTS) {
  CL_CALL;
  requireWithin(S.Buffers, addressOf(From) + FromAt, Bytes);
  requireWithin(S.Buffers, addressOf(To) + ToAt, Bytes);
  return queueCopy(addressOf(To) + ToAt, addressOf(From) + FromAt, Bytes), 0;
}
int clEnqueueFillBuffer(Handle, Handle To, const void *Pattern, size_t Period,
                        size_t At, size_t Bytes, OFFLOAD_CL_EVENTS) {
  CL_CALL;
  queueFill(addressOf(To) + At, Bytes,
            {static_cast<const char *>(Pattern), Period});
  return 0;
}
int clFlush(Handle) {
  CL_CALL;
  return 0;
}
int clFinish(Handle) {
  CL_CALL;
  return wait(), 0;
}

} // extern "C"
