//===- FakeOpenCl.cpp - A test double of an OpenCL driver -----------------===//

#include "FakeMachine.h"

using namespace fake;

#define CL_CALL                                                                \
  LOCKED;                                                                      \
  if (fails())                                                                 \
  return cl::OutOfResources
#define CL_CREATE                                                              \
  LOCKED;                                                                      \
  if ((*Code = fails() ? cl::OutOfResources : 0))                              \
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
// Only a remote device makes events.
int clWaitForEvents(Uint, const Handle *) { std::abort(); }
int clReleaseEvent(Handle) { std::abort(); }
int clFlush(Handle) {
  CL_CALL;
  return 0;
}
int clFinish(Handle) {
  CL_CALL;
  return wait(), 0;
}

} // extern "C"
