//===- FakeCuda.cpp - A test double of the CUDA driver --------------------===//

#include "FakeMachine.h"

using namespace fake;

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
  size_t Count = *static_cast<size_t *>(Extra[3]) / sizeof(Word);
  queueLaunch(static_cast<Kernel *>(Function)->Body, {Words, Words + Count},
              {GX, GY, GZ}, {X, Y, Z});
  if (S.Capture) {
    S.Capture->push_back(S.Queue.back());
    S.Queue.pop_back();
  }
  return 0;
}

} // extern "C"
