//===- CudaDevice.cpp - The CUDA back end ---------------------------------===//
//
// It works in the device's primary context, which the program's own CUDA code
// shares, on a stream that neither waits for that code nor holds it up.
//
//===----------------------------------------------------------------------===//

#include "cuda/CudaDevice.h"

#include "core/Meter.h"
#include "cuda/Builtins.h"
#include "cuda/Replay.h"
#include "cuda/StagingRing.h"
#include "support/Library.h"
#include "support/RangeSet.h"
#include "support/Text.h"

#include <cstring>

namespace offload::rt::cu {

namespace {

/// A device's energy counter, through NVML where that is installed.
class EnergyCounter {
public:
  explicit EnergyCounter(const std::string &BusId) {
    int (*Init)(), (*Find)(const char *, Handle *);
    Library Nvml("libnvidia-ml.so.1");
    Nvml.bind("nvmlInit_v2", Init);
    Nvml.bind("nvmlDeviceGetHandleByPciBusId_v2", Find);
    Nvml.bind("nvmlDeviceGetTotalEnergyConsumption", Read);
    if (Nvml.status() || Init() || Find(BusId.c_str(), &Board))
      Read = nullptr;
  }

  std::optional<double> joules() const {
    if (unsigned long long Millijoules; Read && !Read(Board, &Millijoules))
      return double(Millijoules) / 1000;
    return std::nullopt;
  }

private:
  int (*Read)(Handle, unsigned long long *) = nullptr;
  Handle Board = nullptr;
};

class CudaDevice final : public Device {
public:
  CudaDevice(const Driver &Cu, const DeviceInfo &Info, int Id, Handle Context,
             Handle Stream)
      : Device(Info), Cu(Cu), Id(Id), Context(Context), Stream(Stream),
        Ring(Cu, Context, Stream), Queue(Cu, Stream) {}

  Error upload(Location To, const void *From, uint64_t Bytes) override {
    return uploadPieces(
        To, Bytes, [From](char *Piece, uint64_t At, uint64_t Size) {
          std::memcpy(Piece, static_cast<const char *>(From) + At, Size);
        });
  }
  Error download(void *To, Location From, uint64_t Bytes) override {
    return downloadPieces(
        From, Bytes, [To](char *Piece, uint64_t At, uint64_t Size) {
          std::memcpy(static_cast<char *>(To) + At, Piece, Size);
        });
  }
  Error uploadPieces(Location To, uint64_t Bytes, PieceFunction Fill) override {
    OFFLOAD_TRY(submit());
    return triage(Ring.upload(To.Memory + To.Offset, Bytes, Fill));
  }
  Error downloadPieces(Location From, uint64_t Bytes,
                       PieceFunction Read) override {
    OFFLOAD_TRY(submit());
    return triage(Ring.download(From.Memory + From.Offset, Bytes, Read));
  }
  Error copy(Location To, Location From, uint64_t Bytes) override {
    return call("cuMemcpyDtoDAsync", Cu.MemcpyDtoDAsync, To.Memory + To.Offset,
                From.Memory + From.Offset, Bytes, Stream);
  }
  Error fill(Location To, uint64_t Bytes, Word Pattern) override;
  Error builtin(Builtin Which, Function &Out) override {
    return findBuiltin(size_t(Which), Out);
  }
  Error launch(const Function &Entry, const Grid &Shape,
               const Arguments &Values) override;
  Error submit() override;
  Error finish() override {
    return call("cuStreamSynchronize", Cu.StreamSynchronize, Stream);
  }
  std::optional<double> joules() override;

protected:
  Error allocateMemory(uint64_t Bytes, Word &Memory) override;
  void freeMemory(Word Memory) override;
  Error buildModule(const abi::Unit &Unit, void *&Module) override {
    return load(Unit.Ptx, Module);
  }
  Error findFunction(void *Module, const char *Name, Function &Out) override;

private:
  template <typename Signature, typename... Values>
  Error call(const char *Name, Signature *Call, Values... Arguments) {
    ContextScope Current(Cu, Context);
    OFFLOAD_TRY(triage(Current.status()));
    OFFLOAD_TRY(triage(Queue.settle()));
    return triage(Cu.check(Name, Call(Arguments...)));
  }
  Error triage(Error Outcome);
  Error load(const char *Ptx, Handle &Module);
  Error findBuiltin(size_t Index, Function &Out);

  const Driver &Cu;
  int Id;
  Handle Context, Stream;
  StagingRing Ring;
  Replay Queue;

  std::mutex LazyMutex;
  Handle BuiltinModule = nullptr;
  std::array<Function, 3> Builtins;
  std::optional<EnergyCounter> Energy;
};

} // namespace

/// A kernel's fault makes every later call fail, which tells it from a call
/// that was merely refused.
Error CudaDevice::triage(Error Outcome) {
  if (!Outcome)
    return {};
  ContextScope Current(Cu, Context);
  bool IsSticky = Queue.hasDropped() || Current.status() ||
                  Cu.StreamSynchronize(Stream) != Success;
  return IsSticky ? markLost(Outcome) : Outcome;
}

Error CudaDevice::fill(Location To, uint64_t Bytes, Word Pattern) {
  Pointer At = To.Memory + To.Offset;
  if (Pattern == uint8_t(Pattern) * Word(0x0101010101010101))
    return call("cuMemsetD8Async", Cu.MemsetD8Async, At, uint8_t(Pattern),
                Bytes, Stream);
  Function Fill;
  OFFLOAD_TRY(findBuiltin(2, Fill));
  Grid Shape;
  Shape.Group[0] = std::min(Fill.MaxGroup, 256U);
  Shape.Groups[0] =
      divideUp(std::min(Bytes / 8, info().Threads), Shape.Group[0]);
  return launch(Fill, Shape, {At, Pattern, Bytes / 8});
}

Error CudaDevice::launch(const Function &Entry, const Grid &Shape,
                         const Arguments &Values) {
  ContextScope Current(Cu, Context);
  OFFLOAD_TRY(triage(Current.status()));
  return triage(Queue.launch(Entry.Handle, Shape, Values));
}

Error CudaDevice::submit() {
  if (!Queue.isWatching())
    return {};
  ContextScope Current(Cu, Context);
  OFFLOAD_TRY(triage(Current.status()));
  return triage(Queue.settle());
}

Error CudaDevice::allocateMemory(uint64_t Bytes, Word &Memory) {
  Error Failed = call("cuMemAlloc", Cu.MemAlloc, &Memory, Bytes);
  if (!Failed || isLost())
    return Failed;
  return {Reason::OutOfMemory, Failed.message() + " for " + formatBytes(Bytes)};
}

void CudaDevice::freeMemory(Word Memory) {
  // Queued commands may still use it.
  if (!persistently(*this, [this] { return finish(); }))
    (void)persistently(*this,
                       [&] { return call("cuMemFree", Cu.MemFree, Memory); });
}

Error CudaDevice::load(const char *Ptx, Handle &Module) {
  std::string Log(16 * KiB, '\0');
  std::array<int, 2> Options = {JitErrorLog, JitErrorLogBytes};
  std::array<void *, 2> Values = {Log.data(), pointerTo(Log.size() - 1)};
  Error Failed = call("cuModuleLoadDataEx", Cu.ModuleLoadDataEx, &Module, Ptx,
                      Options.size(), Options.data(), Values.data());
  if (!Failed || isLost())
    return Failed;
  return {Reason::BuildFailed,
          Failed.message() + (Log[0] ? "\n" : "") + Log.c_str()};
}

Error CudaDevice::findFunction(void *Module, const char *Name, Function &Out) {
  Handle Found;
  int MaxGroup;
  OFFLOAD_TRY(
      call("cuModuleGetFunction", Cu.ModuleGetFunction, &Found, Module, Name));
  OFFLOAD_TRY(call("cuFuncGetAttribute", Cu.FuncGetAttribute, &MaxGroup,
                   FunctionMaxThreads, Found));
  Out = {Found, nullptr, unsigned(MaxGroup)};
  return {};
}

Error CudaDevice::findBuiltin(size_t Index, Function &Out) {
  constexpr std::array Names = {"offload_compare", "offload_blend",
                                "offload_fill"};
  std::scoped_lock Lock(LazyMutex);
  if (Handle Module; !BuiltinModule) {
    StartupScope Starting("build", info().Name);
    OFFLOAD_TRY(load(BuiltinPtx, Module));
    BuiltinModule = Module;
  }
  if (!Builtins[Index].Handle)
    OFFLOAD_TRY(findFunction(BuiltinModule, Names[Index], Builtins[Index]));
  Out = Builtins[Index];
  return {};
}

std::optional<double> CudaDevice::joules() {
  std::scoped_lock Lock(LazyMutex);
  if (!Energy) {
    std::array<char, 32> BusId = {};
    Cu.DeviceGetPCIBusId(BusId.data(), BusId.size(), Id);
    Energy.emplace(BusId.data());
  }
  return Energy->joules();
}

//===----------------------------------------------------------------------===//
// Discovery
//===----------------------------------------------------------------------===//

static Error open(const Driver &Cu, int Id, const DeviceInfo &Info,
                  std::unique_ptr<Device> &Out) {
  Handle Context, Stream = nullptr;
  OFFLOAD_TRY(Cu.check("cuDevicePrimaryCtxRetain",
                       Cu.DevicePrimaryCtxRetain(&Context, Id)));
  Error Failed;
  if (ContextScope Current(Cu, Context); !(Failed = Current.status()))
    Failed =
        Cu.check("cuStreamCreate", Cu.StreamCreate(&Stream, StreamNonBlocking));
  if (Failed)
    Cu.DevicePrimaryCtxRelease(Id);
  else
    Out = std::make_unique<CudaDevice>(Cu, Info, Id, Context, Stream);
  return Failed;
}

static Error describe(const Driver &Cu, int Ordinal, Offer &Out) {
  int Id;
  std::array<char, 256> Name = {};
  size_t Memory;
  OFFLOAD_TRY(Cu.check("cuDeviceGet", Cu.DeviceGet(&Id, Ordinal)));
  OFFLOAD_TRY(Cu.check("cuDeviceGetName",
                       Cu.DeviceGetName(Name.data(), Name.size() - 1, Id)));
  OFFLOAD_TRY(Cu.check("cuDeviceTotalMem", Cu.DeviceTotalMem(&Memory, Id)));
  Error Failed;
  auto Ask = [&](int What) -> unsigned {
    int Value = 0;
    if (!Failed)
      Failed = Cu.check("cuDeviceGetAttribute",
                        Cu.DeviceGetAttribute(&Value, What, Id));
    return Value;
  };

  DeviceInfo &Info = Out.Info;
  Info.Model = Name.data();
  Info.Image = ImageKind::Ptx;
  Info.IsGpu = true;
  Info.Memory = Info.LargestBuffer = Memory;
  Info.ComputeUnits = Ask(Multiprocessors);
  Info.Threads = std::min<uint64_t>(uint64_t(Info.ComputeUnits) *
                                        Ask(ThreadsPerMultiprocessor),
                                    MostFoldThreads);
  for (int Axis = 0; Axis < 3; ++Axis) {
    Info.MaxGroupSide[Axis] = Ask(MaxBlockX + Axis);
    Info.MaxGroups[Axis] = Ask(MaxGridX + Axis);
  }
  // Keeps the threads of one dimension within 31 bits.
  Info.MaxGroups[0] = std::min<uint64_t>(Info.MaxGroups[0], 1 << 20);
  if (unsigned Major = Ask(CapabilityMajor); Major < 7)
    Out.Unusable =
        format("its compute capability is %u.%u, but kernels need 7.0", Major,
               Ask(CapabilityMinor));
  else if (Ask(ComputeMode) == ComputeModeProhibited)
    Out.Unusable = "its compute mode prohibits contexts";
  Out.Open = [&Cu, Id, Info](std::unique_ptr<Device> &Opened) {
    return open(Cu, Id, Info, Opened);
  };
  return Failed;
}

Error discover(std::vector<Offer> &Offers) {
  static Driver Cu;
  OFFLOAD_TRY(Cu.load());
  OFFLOAD_TRY(Cu.check("cuInit", Cu.Init(0), Reason::NoDevice));
  int Count;
  OFFLOAD_TRY(Cu.check("cuDeviceGetCount", Cu.DeviceGetCount(&Count),
                       Reason::NoDevice));
  for (int Ordinal = 0; Ordinal < Count; ++Ordinal) {
    Offer &Next = Offers.emplace_back();
    Next.Info.Name = "cuda:" + std::to_string(Ordinal);
    if (Error Failed = describe(Cu, Ordinal, Next))
      Next.Unusable = Failed.message();
  }
  return {};
}

} // namespace offload::rt::cu
