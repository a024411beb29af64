//===- ClDevice.cpp - The OpenCL back end ---------------------------------===//
//
// In an ordered queue, PoCL's remote client sends a command only when the
// server has answered the one before, which costs each launch a round trip. So
// a remote device's queue is declared out of order. It stays in order all the
// same: the client sends commands as they come, on one socket, and pocld runs
// them as they arrive. Only uploads take another socket, and so wait for all
// that is queued.
//
//===----------------------------------------------------------------------===//

#include "backends/opencl/ClDevice.h"

#include "backends/opencl/PoclCuda.h"
#include "device/BinaryCache.h"
#include "device/Devices.h"
#include "device/Meter.h"
#include "support/RangeSet.h"

namespace offload::rt::cl {

/// The kernels of enum Builtin.
constexpr std::string_view BuiltinSource = R"(
kernel void offload_compare(global const ulong *now, global const ulong *old,
                            global uchar *mask, ulong first, ulong count) {
  for (ulong i = get_global_id(0); i < count; i += get_global_size(0)) {
    const ulong low = 0x7f7f7f7f7f7f7f7fUL;
    ulong change = now[first + i] ^ old[first + i];
    ulong tops = (((change & low) + low) | change) & ~low;
    mask[i] = tops * 0x0002040810204081UL >> 56;
  }
}
kernel void offload_blend(global uchar *to, global const uchar *from,
                          global const uchar *mask, ulong offset, ulong count) {
  for (ulong i = get_global_id(0); i < count; i += get_global_size(0))
    if (mask[i / 8] >> i % 8 & 1)
      to[offset + i] = from[i];
}
)";

constexpr std::string_view FillSource = R"(
kernel void offload_fill(global ulong *to, ulong first, ulong count, ulong word) {
  for (ulong i = get_global_id(0); i < count; i += get_global_size(0))
    to[first + i] = word;
}
)";

Error ClDevice::open(const Driver &Cl, Handle Platform, Handle Id,
                     const DeviceInfo &Info,
                     std::unique_ptr<ClDevice> &Result) {
  std::unique_ptr<ClDevice> D(new ClDevice(Cl, Id, Info));
  // Before OpenCL 2.1, SPIR-V is an extension with an entry point of its own.
  D->CreateFromSpirv = Cl.CreateProgramWithIL;
  if (Cl.askText(Id, DeviceVersion) < "OpenCL 2.1")
    D->CreateFromSpirv = reinterpret_cast<decltype(D->CreateFromSpirv)>(
        Cl.GetExtensionFunctionAddressForPlatform(Platform,
                                                  "clCreateProgramWithILKHR"));
  if (!D->CreateFromSpirv)
    return {Reason::NoDevice, "its driver lacks clCreateProgramWithILKHR"};
  if (Cl.ask<Bits>(Id, DeviceSingleFp) & FpRoundedDivideSqrt)
    D->Options = "-cl-fp32-correctly-rounded-divide-sqrt";

  constexpr intptr_t ContextPlatform = 0x1084;
  std::array<intptr_t, 3> Properties = {
      ContextPlatform, reinterpret_cast<intptr_t>(Platform), 0};
  Int Code;
  D->Context =
      Cl.CreateContext(Properties.data(), 1, &Id, nullptr, nullptr, &Code);
  OFFLOAD_TRY(check("clCreateContext", Code));
  D->Queue = Cl.CreateCommandQueue(D->Context, Id,
                                   Info.IsRemote ? QueueOutOfOrder : 0, &Code);
  if (Code)
    Cl.ReleaseContext(D->Context);
  OFFLOAD_TRY(check("clCreateCommandQueue", Code));
  Result = std::move(D);
  return {};
}

//===----------------------------------------------------------------------===//
// Commands
//===----------------------------------------------------------------------===//

static Handle handleOf(Word Memory) { return pointerTo(Memory); }

/// The failure of a call that waits may be that of any earlier command, and
/// OpenCL leaves the state of the queue undefined after one.
Error ClDevice::waited(const char *Call, Int Code) {
  Outstanding = 0;
  return Code ? markLost(check(Call, Code)) : Error();
}

/// A driver keeps every command until it has run, so a long time loop must not
/// get too far ahead.
Error ClDevice::queued(const char *Call, Int Code) {
  OFFLOAD_TRY(check(Call, Code));
  unsigned Count = ++Outstanding;
  return Count >= 4096 ? finish() : Count % 64 ? Error() : submit();
}

Error ClDevice::submit() {
  Int Code = Cl.Flush(Queue);
  return Code ? markLost(check("clFlush", Code)) : Error();
}

Error ClDevice::ping() {
  Int Code;
  Handle Spare = Cl.CreateCommandQueue(Context, Id, 0, &Code);
  OFFLOAD_TRY(check("clCreateCommandQueue", Code));
  return check("clReleaseCommandQueue", Cl.ReleaseCommandQueue(Spare));
}

Error ClDevice::finish() { return waited("clFinish", Cl.Finish(Queue)); }

Error ClDevice::upload(Location To, const void *From, uint64_t Bytes) {
  return waited("clEnqueueWriteBuffer",
                Cl.EnqueueWriteBuffer(Queue, handleOf(To.Memory), true,
                                      To.Offset, Bytes, From, 0, nullptr,
                                      nullptr));
}

Error ClDevice::download(void *To, Location From, uint64_t Bytes) {
  return waited("clEnqueueReadBuffer",
                Cl.EnqueueReadBuffer(Queue, handleOf(From.Memory), true,
                                     From.Offset, Bytes, To, 0, nullptr,
                                     nullptr));
}

Error ClDevice::startUpload(Location To, const void *From, uint64_t Bytes,
                            Handle &Done) {
  if (Outstanding)
    OFFLOAD_TRY(finish());
  return check("clEnqueueWriteBuffer",
               Cl.EnqueueWriteBuffer(Queue, handleOf(To.Memory), false,
                                     To.Offset, Bytes, From, 0, nullptr,
                                     &Done));
}

Error ClDevice::startDownload(void *To, Location From, uint64_t Bytes,
                              Handle &Done) {
  return queued("clEnqueueReadBuffer",
                Cl.EnqueueReadBuffer(Queue, handleOf(From.Memory), false,
                                     From.Offset, Bytes, To, 0, nullptr,
                                     &Done));
}

Error ClDevice::await(Handle Done) {
  Int Code = Cl.WaitForEvents(1, &Done);
  Cl.ReleaseEvent(Done);
  return Code ? markLost(check("clWaitForEvents", Code)) : Error();
}

Error ClDevice::copy(Location To, Location From, uint64_t Bytes) {
  return queued("clEnqueueCopyBuffer",
                Cl.EnqueueCopyBuffer(Queue, handleOf(From.Memory),
                                     handleOf(To.Memory), From.Offset,
                                     To.Offset, Bytes, 0, nullptr, nullptr));
}

Error ClDevice::fillWords(Location To, uint64_t Bytes, Word Pattern) {
  std::scoped_lock Lock(FillMutex);
  if (Handle Module; !Fill.Handle) {
    OFFLOAD_TRY(buildCached(FillSource, /*IsSpirv=*/false, Module));
    OFFLOAD_TRY(findFunction(Module, "offload_fill", Fill));
  }
  uint64_t Count = Bytes / sizeof(Word);
  Grid Shape;
  Shape.Group[0] = std::min(Fill.MaxGroup, 256U);
  Shape.Groups[0] = divideUp(std::min(Count, info().Threads), Shape.Group[0]);
  return launch(Fill, Shape,
                {To.Memory, To.Offset / sizeof(Word), Count, Pattern});
}

Error ClDevice::fill(Location To, uint64_t Bytes, Word Pattern) {
  size_t Period = (To.Offset | Bytes) % sizeof Pattern ? 1 : sizeof Pattern;
  // PoCL's CUDA driver ends the process at a pattern of over four bytes.
  if (info().IsPoclCuda && Period > 4) {
    if (uint32_t(Pattern) != Pattern >> 32)
      return fillWords(To, Bytes, Pattern);
    Period = 4;
  }
  return queued("clEnqueueFillBuffer",
                Cl.EnqueueFillBuffer(Queue, handleOf(To.Memory), &Pattern,
                                     Period, To.Offset, Bytes, 0, nullptr,
                                     nullptr));
}

Error ClDevice::launch(const Function &Entry, const Grid &Shape,
                       const Arguments &Values) {
  std::array<size_t, 3> Global, Local;
  for (size_t Axis = 0; Axis < 3; ++Axis) {
    Local[Axis] = Shape.Group[Axis];
    Global[Axis] = Shape.Groups[Axis] * Shape.Group[Axis];
  }
  std::unique_lock Lock(LaunchMutex);
  // A cl_mem is a word too.
  for (Uint I = 0; I < Values.size(); ++I)
    OFFLOAD_TRY(
        check("clSetKernelArg",
              Cl.SetKernelArg(Entry.Handle, I, sizeof(Word), &Values[I])));
  if (Shape.SharedBytes)
    OFFLOAD_TRY(
        check("clSetKernelArg", Cl.SetKernelArg(Entry.Handle, Values.size(),
                                                Shape.SharedBytes, nullptr)));
  Int Code =
      Cl.EnqueueNDRangeKernel(Queue, Entry.Handle, 3, nullptr, Global.data(),
                              Local.data(), 0, nullptr, nullptr);
  Lock.unlock();
  return queued("clEnqueueNDRangeKernel", Code);
}

Error ClDevice::allocateMemory(uint64_t Bytes, Word &Memory) {
  Int Code;
  Handle Created =
      Cl.CreateBuffer(Context, MemReadWrite, Bytes, nullptr, &Code);
  OFFLOAD_TRY(check("clCreateBuffer", Code, Reason::OutOfMemory));
  // A driver may put off allocating until first use, when failing costs more.
  // PoCL's client also holds back a buffer's first command, which others must
  // not overtake.
  if (uint32_t Zero = 0; info().IsGpu || info().IsRemote) {
    Code = Cl.EnqueueFillBuffer(Queue, Created, &Zero, sizeof Zero, 0,
                                sizeof Zero, 0, nullptr, nullptr);
    if (!Code && info().IsRemote)
      OFFLOAD_TRY(finish());
    if (Code)
      Cl.ReleaseMemObject(Created);
  }
  Memory = addressOf(Created);
  return check("clEnqueueFillBuffer", Code, Reason::OutOfMemory);
}

// The driver keeps the memory until the commands that use it are done.
void ClDevice::freeMemory(Word Memory) {
  Cl.ReleaseMemObject(handleOf(Memory));
}

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

/// Releases \p Module if it fails.
Error ClDevice::build(Handle Module) {
  Error Failed =
      check("clBuildProgram",
            Cl.BuildProgram(Module, 1, &Id, Options, nullptr, nullptr));
  if (!Failed)
    return {};
  std::string Log = readText([&](size_t Size, void *Value, size_t *Needed) {
    return Cl.GetProgramBuildInfo(Module, Id, ProgramBuildLog, Size, Value,
                                  Needed);
  });
  Cl.ReleaseProgram(Module);
  return {Reason::BuildFailed,
          Failed.message() + (Log.empty() ? "" : "\n") + Log};
}

void ClDevice::keepBinary(Handle Module, uint64_t Key) {
  size_t Size = 0;
  if (Cl.GetProgramInfo(Module, ProgramBinarySizes, sizeof Size, &Size,
                        nullptr) ||
      !Size)
    return;
  std::string Binary(Size, '\0');
  if (char *Bytes = Binary.data(); !Cl.GetProgramInfo(
          Module, ProgramBinaries, sizeof(char *), &Bytes, nullptr))
    rememberBinary(Key, Binary);
}

Error ClDevice::buildCached(std::string_view Source, bool IsSpirv,
                            Handle &Module) {
  uint64_t Key = Hasher()
                     .add(info().Model)
                     .add(Cl.askText(Id, DeviceVersion))
                     .add(Cl.askText(Id, DriverVersion))
                     .add(Options)
                     .add(Source)
                     .value();
  // A server keeps its own cache.
  bool CachesBinaries = !info().IsRemote;
  Int Code;
  if (std::string Binary = CachesBinaries ? recallBinary(Key) : "";
      !Binary.empty()) {
    const char *Bytes = Binary.data();
    size_t Size = Binary.size();
    Module = Cl.CreateProgramWithBinary(Context, 1, &Id, &Size, &Bytes, nullptr,
                                        &Code);
    if (Code == Success && !build(Module))
      return {};
  }
  const char *Text = Source.data();
  size_t Size = Source.size();
  Module = IsSpirv
               ? CreateFromSpirv(Context, Text, Size, &Code)
               : Cl.CreateProgramWithSource(Context, 1, &Text, &Size, &Code);
  OFFLOAD_TRY(
      check(IsSpirv ? "clCreateProgramWithIL" : "clCreateProgramWithSource",
            Code, Reason::BuildFailed));
  OFFLOAD_TRY(build(Module));
  if (CachesBinaries)
    keepBinary(Module, Key);
  renewDriverExitHook();
  return {};
}

Error ClDevice::buildModule(std::string_view Spirv, void *&Module) {
  if (info().IsPoclCuda)
    return buildCached(adaptToPoclCuda(Spirv), /*IsSpirv=*/true, Module);
  return buildCached(Spirv, /*IsSpirv=*/true, Module);
}

Error ClDevice::findFunction(void *Module, const char *Name, Function &Result) {
  Int Code;
  Result.Handle = Cl.CreateKernel(Module, Name, &Code);
  OFFLOAD_TRY(check("clCreateKernel", Code, Reason::BuildFailed));
  size_t MaxGroup = 0;
  OFFLOAD_TRY(
      check("clGetKernelWorkGroupInfo",
            Cl.GetKernelWorkGroupInfo(Result.Handle, Id, KernelGroupSize,
                                      sizeof MaxGroup, &MaxGroup, nullptr),
            Reason::BuildFailed));
  Result.MaxGroup = std::max<size_t>(MaxGroup, 1);
  Uint Count = 0;
  Cl.GetKernelInfo(Result.Handle, KernelArguments, sizeof Count, &Count,
                   nullptr);
  if (Count * sizeof(Word) > Cl.ask<size_t>(Id, DeviceMaxParameterBytes))
    return {Reason::UnsupportedDevice,
            info().Name + " takes fewer kernel arguments than the " +
                std::to_string(Count) + " that this loop needs"};
  return {};
}

Error ClDevice::builtin(Builtin Which, Function &Result) {
  std::call_once(BuiltinsOnce, [this] {
    StartupScope Starting("build", info().Name);
    Handle Module;
    if (!(BuiltinsStatus = buildCached(BuiltinSource, false, Module)) &&
        !(BuiltinsStatus =
              findFunction(Module, "offload_compare", Builtins[0])))
      BuiltinsStatus = findFunction(Module, "offload_blend", Builtins[1]);
  });
  Result = Builtins[size_t(Which)];
  return BuiltinsStatus;
}

} // namespace offload::rt::cl
