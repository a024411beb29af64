//===- CudaDevice.cpp - The CUDA back end ---------------------------------===//
//
// It works in the device's primary context, which the program's own CUDA code
// shares, on streams that neither wait for that code nor hold it up.
//
//===----------------------------------------------------------------------===//

#include "backends/cuda/CudaDevice.h"

#include "backends/cuda/Batcher.h"
#include "backends/cuda/Builtins.h"
#include "device/Meter.h"
#include "support/Library.h"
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
             Streams Queues)
      : Device(Info), Cu(Cu), Id(Id), Context(Context), Stream(Queues.Main),
        Code(Cu, Info.Name), Ring(Cu, Queues),
        Kernels(Cu, info(), Context, Stream, Code, Ring) {}

  Error upload(Location To, const void *From, uint64_t Bytes) override {
    return uploadPieces(
        To, Bytes, [From](char *Piece, uint64_t At, uint64_t Size) {
          std::memcpy(Piece, static_cast<const char *>(From) + At, Size);
        });
  }
  Error download(void *To, Location From, uint64_t Bytes) override {
    return complete({From, Bytes, static_cast<char *>(To), nullptr});
  }
  Error uploadPieces(Location To, uint64_t Bytes, PieceFunction Fill) override {
    return inOrder([&] { return Ring.upload(To, Bytes, Fill); });
  }
  Error downloadPieces(Location From, uint64_t Bytes,
                       PieceFunction Read) override {
    return complete({From, Bytes, nullptr, Read});
  }
  void start(const Download &Job) override {
    if (!isLost() && !triage(Kernels.settle()))
      Ring.start(Job);
  }
  Error complete(const Download &Job) override;
  Error copy(Location To, Location From, uint64_t Bytes) override {
    return call("cuMemcpyDtoDAsync", Cu.MemcpyDtoDAsync, To.Memory + To.Offset,
                From.Memory + From.Offset, Bytes, Stream);
  }
  Error fill(Location To, uint64_t Bytes, Word Pattern) override;
  Error builtin(Builtin Which, Function &Out) override {
    return findBuiltin(size_t(Which), Out);
  }
  Error launch(const Function &Entry, const Grid &Shape,
               const Arguments &Values) override {
    return triage(Kernels.launch(Entry.Handle, Shape, Values));
  }
  Error record(Event &Result, bool IsTimed) override;
  Error secondsBetween(const Event &From, const Event &To,
                       double &Seconds) override;
  Error submit() override { return triage(Kernels.submit()); }
  Error finish() override {
    return call("cuStreamSynchronize", Cu.StreamSynchronize, Stream);
  }
  std::optional<double> joules() override;

protected:
  Error allocateMemory(uint64_t Bytes, Word &Memory) override;
  void freeMemory(Word Memory) override;
  Error buildModule(std::string_view Ptx, void *&Module) override {
    return inOrder([&] { return Code.load(Ptx.data(), Module); });
  }
  Error findFunction(void *Module, const char *Name, Function &Out) override {
    return inOrder([&] { return Code.find(Module, Name, Out); });
  }

private:
  /// Runs Body in the context, behind every launch that has been accepted.
  Error inOrder(FunctionRef<Error()> Body) {
    ContextScope Current(Cu, Context);
    OFFLOAD_TRY(triage(Current.status()));
    OFFLOAD_TRY(triage(Kernels.settle()));
    return triage(Body());
  }
  template <typename Signature, typename... Values>
  Error call(const char *Name, Signature *Call, Values... Arguments) {
    return inOrder([&] { return Cu.check(Name, Call(Arguments...)); });
  }
  Error triage(Error Outcome);
  Error findBuiltin(size_t Index, Function &Out);

  const Driver &Cu;
  int Id;
  Handle Context, Stream;
  Modules Code;
  StagingRing Ring;
  Batcher Kernels;

  std::mutex EventMutex;
  std::array<std::vector<Handle>, 2> SpareEvents; ///< Untimed, then timed.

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
  bool IsSticky = Kernels.hasDropped() || Current.status() ||
                  Cu.StreamSynchronize(Stream) != Success;
  return IsSticky ? markLost({Reason::DeviceError, Outcome.message()})
                  : Outcome;
}

Error CudaDevice::complete(const Download &Job) {
  Error Failed =
      isLost() ? whyLost() : inOrder([&] { return Ring.complete(Job); });
  if (Failed)
    Ring.cancel(Job);
  return Failed;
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

Error CudaDevice::record(Event &Result, bool IsTimed) {
  Result = {};
  Handle Taken = nullptr;
  std::vector<Handle> &Spares = SpareEvents[IsTimed];
  if (std::scoped_lock Lock(EventMutex); !Spares.empty()) {
    Taken = Spares.back();
    Spares.pop_back();
  }
  if (!Taken)
    OFFLOAD_TRY(call("cuEventCreate", Cu.EventCreate, &Taken,
                     IsTimed ? 0 : EventWithoutTiming));
  // A wait that is already queued does not notice the event's next record.
  std::shared_ptr<void> Owned(Taken, [this, &Spares](Handle Unused) {
    std::scoped_lock Lock(EventMutex);
    Spares.push_back(Unused);
  });
  OFFLOAD_TRY(call("cuEventRecord", Cu.EventRecord, Taken, Stream));
  Result.Handle = std::move(Owned);
  return {};
}

Error CudaDevice::secondsBetween(const Event &From, const Event &To,
                                 double &Seconds) {
  float Milliseconds;
  OFFLOAD_TRY(call("cuEventSynchronize", Cu.EventSynchronize, To.Handle.get()));
  OFFLOAD_TRY(call("cuEventElapsedTime", Cu.EventElapsedTime, &Milliseconds,
                   From.Handle.get(), To.Handle.get()));
  Seconds = 1e-3 * Milliseconds;
  return {};
}

Error CudaDevice::allocateMemory(uint64_t Bytes, Word &Memory) {
  Error Failed = call("cuMemAlloc", Cu.MemAlloc, &Memory, Bytes);
  if (!Failed || isLost())
    return Failed;
  return {Reason::OutOfMemory, Failed.message() + " for " + formatBytes(Bytes)};
}

void CudaDevice::freeMemory(Word Memory) {
  // Queued commands may still use it.
  if (!withRetry(*this, [this] { return finish(); }))
    (void)withRetry(*this,
                    [&] { return call("cuMemFree", Cu.MemFree, Memory); });
}

Error CudaDevice::findBuiltin(size_t Index, Function &Out) {
  constexpr std::array Names = {"offload_compare", "offload_blend",
                                "offload_fill"};
  std::scoped_lock Lock(LazyMutex);
  if (Handle Module; !BuiltinModule) {
    StartupScope Starting("build", info().Name);
    OFFLOAD_TRY(inOrder([&] { return Code.load(BuiltinPtx, Module); }));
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

Error open(const Driver &Cu, int Id, const DeviceInfo &Info,
           std::unique_ptr<Device> &Out) {
  Handle Context;
  OFFLOAD_TRY(Cu.check("cuDevicePrimaryCtxRetain",
                       Cu.DevicePrimaryCtxRetain(&Context, Id)));
  Streams Queues;
  Error Failed;
  if (ContextScope Current(Cu, Context); !(Failed = Current.status()))
    for (Handle *Stream : {&Queues.Main, &Queues.Uploads, &Queues.Downloads})
      if (!Failed)
        Failed = Cu.check("cuStreamCreate",
                          Cu.StreamCreate(Stream, StreamNonBlocking));
  if (Failed)
    Cu.DevicePrimaryCtxRelease(Id);
  else
    Out = std::make_unique<CudaDevice>(Cu, Info, Id, Context, Queues);
  return Failed;
}

} // namespace offload::rt::cu
