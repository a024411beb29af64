//===- NativeGpu.cpp - CUDA's runtime API on NVIDIA's driver --------------===//
//
// Streams, events and memory are the driver's own, in the primary context that
// regions use too.
//
//===----------------------------------------------------------------------===//

#include "backends/cuda/Modules.h"
#include "cudart/Gpu.h"
#include "cudart/NativeDriver.h"
#include "device/Meter.h"
#include "support/Clock.h"
#include "support/Library.h"
#include "support/RangeSet.h"

#include <unordered_map>

namespace offload::rt::cudart {

static const cu::NativeDriver &nativeDriver() {
  static const cu::NativeDriver Loaded = [] {
    cu::NativeDriver Cu;
    const std::string &Path = settings().CudaLibrary;
    Library Cuda(Path.empty() ? "libcuda.so.1" : Path.c_str());
#define OFFLOAD_CU_BIND(Name, Version, ...)                                    \
  Cuda.bind("cu" #Name Version, Cu.Name);
    OFFLOAD_CU_SOURCE_FUNCTIONS(OFFLOAD_CU_BIND)
#undef OFFLOAD_CU_BIND
    if (Error Failed = Cuda.status() ? Cuda.status() : Cu.load(Path))
      die(Failed);
    return Cu;
  }();
  return Loaded;
}

namespace {

class NativeGpu final : public Gpu {
public:
  NativeGpu(const DeviceName &Name, const DeviceInfo &Info)
      : Gpu(Name, Info), Cu(nativeDriver()) {
    Cu.DeviceGet(&Id, int(*Name.Index));
  }

  Status attribute(cudaDeviceAttr Which, int &Value) override {
    return Status(Cu.DeviceGetAttribute(&Value, Which, Id));
  }
  Status activate() override;
  void reset() override;
  Status limit(cudaLimit Which, size_t &Value, bool Sets) override {
    return Status(Sets ? Cu.CtxSetLimit(Which, Value)
                       : Cu.CtxGetLimit(&Value, Which));
  }

  Status allocate(MemoryKind Kind, size_t Bytes, void *&Result) override;
  Status release(MemoryKind Kind, void *At) override {
    return Status(Kind == MemoryKind::Pinned ? Cu.MemFreeHost(At)
                  : Kind == MemoryKind::Registered
                      ? Cu.MemHostUnregister(At)
                      : Cu.MemFree(rt::addressOf(At)));
  }
  Status freeBytes(size_t &Result) override {
    size_t Total;
    return Status(Cu.MemGetInfo(&Result, &Total));
  }
  Status mapHost(void *Host, void *&Result) override {
    cu::Pointer Mapped = 0;
    cu::Result Code = Cu.MemHostGetDevicePointer(&Mapped, Host, 0);
    Result = pointerTo(Mapped);
    return Status(Code);
  }
  bool holds(MemoryKind Kind) const override {
    return Kind != MemoryKind::Pinned && Kind != MemoryKind::Registered;
  }
  Status copy(Side To, Side From, Rows Shape, const Stream &On) override;
  Status fill(Side To, unsigned char Value, Rows Shape,
              const Stream &On) override {
    cu::Pointer At = rt::addressOf(To.At);
    return Status(Shape.Height == 1
                      ? Cu.MemsetD8Async(At, Value, Shape.Width, On.Handle)
                      : Cu.MemsetD2D8Async(At, To.Pitch, Value, Shape.Width,
                                           Shape.Height, On.Handle));
  }

  Status addressOf(const Symbol &Variable, void *&Result) override;
  Status describe(const Symbol &Kernel, cudaFuncAttributes &Result) override;
  Status allowSharedBytes(const Symbol &Kernel, int Bytes) override {
    cu::Handle Entry;
    OFFLOAD_CUDA_TRY(find(Kernel, Entry));
    return Status(
        Cu.FuncSetAttribute(Entry, cu::FunctionMaxDynamicBytes, Bytes));
  }
  Status residentBlocks(const Symbol &Kernel, int Threads, size_t SharedBytes,
                        int &Result) override {
    cu::Handle Entry;
    OFFLOAD_CUDA_TRY(find(Kernel, Entry));
    return Status(Cu.OccupancyMaxActiveBlocksPerMultiprocessor(
        &Result, Entry, Threads, SharedBytes));
  }
  Status launch(const Symbol &Kernel, const LaunchShape &Shape,
                void **Arguments, const Stream &On) override {
    cu::Handle Entry;
    OFFLOAD_CUDA_TRY(find(Kernel, Entry));
    const dim3 &Grid = Shape.Grid, &Block = Shape.Block;
    return Status(Cu.LaunchKernel(Entry, Grid.x, Grid.y, Grid.z, Block.x,
                                  Block.y, Block.z, Shape.SharedBytes,
                                  On.Handle, Arguments, nullptr));
  }

  Status create(Stream &New, unsigned Flags, int Priority) override {
    return Status(Cu.StreamCreateWithPriority(&New.Handle, Flags, Priority));
  }
  Status destroy(Stream &Old) override {
    return Status(Cu.StreamDestroy(Old.Handle));
  }
  Status wait(const Stream *For, bool Polls) override {
    return Status(!For    ? Cu.CtxSynchronize()
                  : Polls ? Cu.StreamQuery(For->Handle)
                          : Cu.StreamSynchronize(For->Handle));
  }
  Status callHost(const Stream &On, cudaHostFn_t Function,
                  void *Data) override {
    return Status(Cu.LaunchHostFunc(On.Handle, Function, Data));
  }

  Status create(Marker &New) override {
    return Status(
        Cu.EventCreate(&New.Handle, New.IsTimed ? 0 : cu::EventWithoutTiming));
  }
  Status destroy(Marker &Old) override {
    return Status(Cu.EventDestroy(Old.Handle));
  }
  Status record(Marker &Event, const Stream &On) override {
    return Status(Cu.EventRecord(Event.Handle, On.Handle));
  }
  Status wait(const Marker &For, bool Polls) override {
    return Status(Polls ? Cu.EventQuery(For.Handle)
                        : Cu.EventSynchronize(For.Handle));
  }
  Status holdBack(const Stream &Waiter, const Marker &Until) override {
    return Status(Cu.StreamWaitEvent(Waiter.Handle, Until.Handle, 0));
  }
  Status elapsed(const Marker &From, const Marker &To,
                 float &Milliseconds) override {
    return Status(Cu.EventElapsedTime(&Milliseconds, From.Handle, To.Handle));
  }

private:
  /// Needs the lock.
  Status load(const Module &Home, cu::Handle &Result);
  Status find(const Symbol &Kernel, cu::Handle &Result);

  const cu::NativeDriver &Cu;
  int Id = 0;
  std::mutex Mutex;
  cu::Handle Context = nullptr;
  std::map<const Module *, cu::Handle> Modules;
  std::unordered_map<const Symbol *, cu::Handle> Entries;
};

} // namespace

Status NativeGpu::activate() {
  // A region restores the context that it found, so ours stays current.
  static thread_local const NativeGpu *Current;
  if (Current == this)
    return cudaSuccess;
  std::scoped_lock Lock(Mutex);
  OFFLOAD_CUDA_TRY(open());
  if (!Context)
    OFFLOAD_CUDA_TRY(Status(Cu.DevicePrimaryCtxRetain(&Context, Id)));
  OFFLOAD_CUDA_TRY(Status(Cu.CtxSetCurrent(Context)));
  Current = this;
  return cudaSuccess;
}

void NativeGpu::reset() {
  std::scoped_lock Lock(Mutex);
  Entries.clear();
  for (auto [Home, Loaded] : std::exchange(Modules, {}))
    Cu.ModuleUnload(Loaded);
}

Status NativeGpu::allocate(MemoryKind Kind, size_t Bytes, void *&Result) {
  if (Kind == MemoryKind::Pinned)
    return Status(Cu.MemHostAlloc(&Result, Bytes, cu::PortableAndMapped));
  if (Kind == MemoryKind::Registered)
    return Status(Cu.MemHostRegister(Result, Bytes, cu::PortableAndMapped));
  cu::Pointer At = 0;
  auto Allocate = [&] {
    return Kind == MemoryKind::Managed
               ? Cu.MemAllocManaged(&At, Bytes, cu::AttachGlobal)
               : Cu.MemAlloc(&At, Bytes);
  };
  cu::Result Code = Allocate();
  if (Code == cu::OutOfMemory) {
    // Regions keep the memory that they have finished with.
    Opened.load()->emptyPool();
    Code = Allocate();
  }
  Result = pointerTo(At);
  return Status(Code);
}

Status NativeGpu::copy(Side To, Side From, Rows Shape, const Stream &On) {
  bool IsCounted = To.IsOnDevice != From.IsOnDevice && settings().isObserved();
  double Start = IsCounted ? now() : 0;
  cu::Pointer Target = rt::addressOf(To.At), Source = rt::addressOf(From.At);
  auto End = [](Side Of) {
    return cu::Copy2D::End{0,
                           0,
                           Of.IsOnDevice ? cu::OnDevice : cu::OnHost,
                           Of.At,
                           rt::addressOf(Of.At),
                           nullptr,
                           Of.Pitch};
  };
  cu::Copy2D All = {End(From), End(To), Shape.Width, Shape.Height};
  OFFLOAD_CUDA_TRY(
      Status(Shape.Height > 1 ? Cu.Memcpy2DAsync(&All, On.Handle)
             : !From.IsOnDevice
                 ? Cu.MemcpyHtoDAsync(Target, From.At, Shape.Width, On.Handle)
             : !To.IsOnDevice
                 ? Cu.MemcpyDtoHAsync(To.At, Source, Shape.Width, On.Handle)
                 : Cu.MemcpyDtoDAsync(Target, Source, Shape.Width, On.Handle)));
  if (!IsCounted)
    return cudaSuccess;
  OFFLOAD_CUDA_TRY(wait(&On, false));
  countCopy(*Opened, To.IsOnDevice, Shape.Width * Shape.Height, Start);
  return cudaSuccess;
}

Status NativeGpu::load(const Module &Home, cu::Handle &Result) {
  cu::Handle &Loaded = Modules[&Home];
  if (!Loaded) {
    if (!Home.Bundle.Ptx.Size)
      die({Reason::NoImage,
           "this program's kernels were compiled without PTX"});
    StartupScope Starting("build", Info.Name);
    const char *Ptx = Home.text(Home.Bundle.Ptx).data();
    if (Error Failed = cu::Modules(Cu, Info.Name).load(Ptx, Loaded)) {
      Modules.erase(&Home);
      // After a kernel's fault every call fails, and the PTX is not to blame.
      OFFLOAD_CUDA_TRY(Status(Cu.CtxSynchronize()));
      die(Failed);
    }
  }
  Result = Loaded;
  return cudaSuccess;
}

Status NativeGpu::find(const Symbol &Kernel, cu::Handle &Result) {
  std::scoped_lock Lock(Mutex);
  cu::Handle &Entry = Entries[&Kernel];
  if (cu::Handle Home; !Entry) {
    OFFLOAD_CUDA_TRY(load(*Kernel.Home, Home));
    OFFLOAD_CUDA_TRY(Status(Cu.ModuleGetFunction(
        &Entry, Home, Kernel.Home->text(Kernel.Kernel->Entry).data())));
  }
  Result = Entry;
  return cudaSuccess;
}

Status NativeGpu::addressOf(const Symbol &Variable, void *&Result) {
  std::scoped_lock Lock(Mutex);
  cu::Handle Home;
  OFFLOAD_CUDA_TRY(load(*Variable.Home, Home));
  cu::Pointer At = 0;
  size_t Bytes;
  cu::Result Code = Cu.ModuleGetGlobal(
      &At, &Bytes, Home, Variable.Home->text(Variable.Variable->Entry).data());
  Result = pointerTo(At);
  return Status(Code);
}

Status NativeGpu::describe(const Symbol &Kernel, cudaFuncAttributes &Result) {
  cu::Handle Entry;
  OFFLOAD_CUDA_TRY(find(Kernel, Entry));
  cu::Result Failed = cu::Success;
  auto Ask = [&](int What) {
    int Value = 0;
    Failed = Failed ? Failed : Cu.FuncGetAttribute(&Value, What, Entry);
    return Value;
  };
  Result.maxThreadsPerBlock = Ask(cu::FunctionMaxThreads);
  Result.sharedSizeBytes = Ask(cu::FunctionSharedBytes);
  Result.constSizeBytes = Ask(cu::FunctionConstantBytes);
  Result.localSizeBytes = Ask(cu::FunctionLocalBytes);
  Result.numRegs = Ask(cu::FunctionRegisters);
  Result.maxDynamicSharedSizeBytes = Ask(cu::FunctionMaxDynamicBytes);
  return Status(Failed);
}

std::unique_ptr<Gpu> makeNativeGpu(const DeviceName &Name,
                                   const DeviceInfo &Info) {
  return std::make_unique<NativeGpu>(Name, Info);
}

} // namespace offload::rt::cudart
