//===- MemoryApi.cpp - CUDA's functions for memory and symbols ------------===//
//
// The runtime knows every allocation, so a pointer tells which side it is on,
// and a range that runs off its allocation is refused on every device.
//
//===----------------------------------------------------------------------===//

#include "cudart/Context.h"
#include "support/RangeSet.h"

#include <cstring>

using namespace offload::rt;
using namespace offload::rt::cudart;

//===----------------------------------------------------------------------===//
// Allocation
//===----------------------------------------------------------------------===//

static void remember(void *At, Allocation Made) {
  Resources &All = Resources::get();
  std::scoped_lock Lock(All.Mutex);
  All.Allocations[static_cast<char *>(At)] = Made;
}

static Status allocateMemory(MemoryKind Kind, void **Result, size_t Bytes) {
  return withGpu([&](Gpu &On) {
    if (!Result)
      return cudaErrorInvalidValue;
    void *At = *Result = nullptr;
    if (!Bytes)
      return cudaSuccess;
    OFFLOAD_CUDA_TRY(On.allocate(Kind, Bytes, At));
    remember(*Result = At, {Bytes, Kind, &On});
    return cudaSuccess;
  });
}

/// Frees what starts at \p At, if it is of one of two kinds.
static Status releaseMemory(void *At, MemoryKind Kind, MemoryKind Or,
                            Status Otherwise) {
  return withGpu([&](Gpu &) {
    if (!At)
      return cudaSuccess;
    Resources &All = Resources::get();
    std::unique_lock Lock(All.Mutex);
    auto Found = All.Allocations.find(static_cast<char *>(At));
    if (Found == All.Allocations.end() ||
        (Found->second.Kind != Kind && Found->second.Kind != Or))
      return Otherwise;
    Allocation Old = All.Allocations.extract(Found).mapped();
    Lock.unlock();
    OFFLOAD_CUDA_TRY(Old.Owner->activate());
    Status Outcome = Old.Owner->release(Old.Kind, At);
    // A destructor may free memory after the driver has gone, and taken it.
    return Outcome == cudaErrorCudartUnloading ? cudaSuccess : Outcome;
  });
}

/// Ends the program, since few test whether they were given a pointer.
static Status refuseAt(const char *File, int Line, const char *What,
                       Status Outcome) {
  if (Gpu *On;
      Outcome == cudaErrorNotSupported && !findGpu(currentOrdinal(), On)) {
    Place Where = {File, uint64_t(Line)};
    die({Reason::UnsupportedDevice,
         What + (" is not supported on " + On->Info.Name) +
             (On->Info.IsRemote ? ", a remote device" : "")},
        &Where);
  }
  return Outcome;
}

cudaError_t cudaMalloc(void **Result, size_t Bytes) {
  return allocateMemory(MemoryKind::Device, Result, Bytes);
}
cudaError_t cudaMallocAsync(void **Result, size_t Bytes, cudaStream_t) {
  return cudaMalloc(Result, Bytes);
}
cudaError_t cudaMallocHost(void **Result, size_t Bytes) {
  return allocateMemory(MemoryKind::Pinned, Result, Bytes);
}
cudaError_t cudaHostAlloc(void **Result, size_t Bytes, unsigned) {
  return cudaMallocHost(Result, Bytes);
}
cudaError_t __offload_cuda_malloc_managed(void **Result, size_t Bytes, unsigned,
                                          const char *File, int Line) {
  return refuseAt(File, Line, "managed memory (cudaMallocManaged)",
                  allocateMemory(MemoryKind::Managed, Result, Bytes));
}

cudaError_t cudaMallocPitch(void **Result, size_t *Pitch, size_t Width,
                            size_t Height) {
  if (!Pitch || Width > INT_MAX)
    return lastError() = cudaErrorInvalidValue;
  *Pitch = alignUp(Width, 512);
  return cudaMalloc(Result, saturatingMultiply(*Pitch, Height));
}
cudaError_t cudaMalloc3D(cudaPitchedPtr *Result, cudaExtent Size) {
  if (!Result)
    return lastError() = cudaErrorInvalidValue;
  *Result = {nullptr, 0, Size.width, Size.height};
  return cudaMallocPitch(&Result->ptr, &Result->pitch, Size.width,
                         saturatingMultiply(Size.height, Size.depth));
}

cudaError_t cudaFree(void *At) {
  return releaseMemory(At, MemoryKind::Device, MemoryKind::Managed,
                       cudaErrorInvalidValue);
}
cudaError_t cudaFreeAsync(void *At, cudaStream_t On) {
  OFFLOAD_CUDA_TRY(cudaStreamSynchronize(On));
  return cudaFree(At);
}
cudaError_t cudaFreeHost(void *At) {
  return releaseMemory(At, MemoryKind::Pinned, MemoryKind::Pinned,
                       cudaErrorInvalidValue);
}

cudaError_t cudaHostRegister(void *At, size_t Bytes, unsigned) {
  return withGpu([&](Gpu &On) {
    if (!At || !Bytes)
      return cudaErrorInvalidValue;
    if (Resources::get().find(At))
      return cudaErrorHostMemoryAlreadyRegistered;
    OFFLOAD_CUDA_TRY(On.allocate(MemoryKind::Registered, Bytes, At));
    remember(At, {Bytes, MemoryKind::Registered, &On});
    return cudaSuccess;
  });
}
cudaError_t cudaHostUnregister(void *At) {
  return releaseMemory(At, MemoryKind::Registered, MemoryKind::Registered,
                       cudaErrorHostMemoryNotRegistered);
}

static bool isHostMemory(MemoryKind Kind) {
  return Kind == MemoryKind::Pinned || Kind == MemoryKind::Registered;
}

cudaError_t __offload_cuda_map_host(void **Result, void *Host, unsigned,
                                    const char *File, int Line) {
  return refuseAt(
      File, Line, "mapping this host memory (cudaHostGetDevicePointer)",
      withGpu([&](Gpu &On) {
        std::optional<Allocation> Found = Resources::get().find(Host);
        return Result && Found && isHostMemory(Found->Kind)
                   ? On.mapHost(Host, *Result)
                   : cudaErrorInvalidValue;
      }));
}

cudaError_t cudaMemGetInfo(size_t *Free, size_t *Total) {
  return withGpu([&](Gpu &Of) {
    if (Total)
      *Total = std::min(Of.Info.Memory, Of.Info.LargestBuffer);
    return Free ? Of.freeBytes(*Free) : cudaSuccess;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *Result,
                                     const void *At) {
  return apiCall([&] {
    const std::vector<Gpu *> *All;
    OFFLOAD_CUDA_TRY(listGpus(All));
    if (!Result)
      return cudaErrorInvalidValue;
    void *Same = const_cast<void *>(At);
    *Result = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, Same};
    if (std::optional<Allocation> Found = Resources::get().find(At)) {
      cudaMemoryType Type = Found->Kind == MemoryKind::Managed
                                ? cudaMemoryTypeManaged
                            : isHostMemory(Found->Kind) ? cudaMemoryTypeHost
                                                        : cudaMemoryTypeDevice;
      *Result = {
          Type,
          int(std::find(All->begin(), All->end(), Found->Owner) - All->begin()),
          Same, Type == cudaMemoryTypeDevice ? nullptr : Same};
    }
    return cudaSuccess;
  });
}

//===----------------------------------------------------------------------===//
// Copies and fills
//===----------------------------------------------------------------------===//

/// Finds the device that holds \p Range. \p Owner is null for the host.
static Status locate(Side &Range, Rows Shape, bool MustBeKnown, Gpu *&Owner) {
  Owner = nullptr;
  if (Shape.Width > Range.Pitch)
    return cudaErrorInvalidPitchValue;
  std::optional<Allocation> Found = Resources::get().find(Range.At);
  if (!Found)
    return MustBeKnown || !Range.At ? cudaErrorInvalidValue : cudaSuccess;
  // A copy may well run on past the part of an array that has been registered.
  if (Found->Kind != MemoryKind::Registered &&
      (Shape.Width > Found->Bytes ||
       saturatingMultiply(Shape.Height - 1, Range.Pitch) >
           Found->Bytes - Shape.Width))
    return cudaErrorInvalidValue;
  if ((Range.IsOnDevice = Found->Owner->holds(Found->Kind)))
    Owner = Found->Owner;
  return cudaSuccess;
}

/// The host may read managed memory as soon as a synchronous call returns.
static bool isManaged(const void *At) {
  std::optional<Allocation> Found = Resources::get().find(At);
  return Found && Found->Kind == MemoryKind::Managed;
}

/// Runs Body on \p Owner. If the stream is another device's, both wait.
static Status onOwner(Gpu &Owner, const Stream &On,
                      FunctionRef<Status(const Stream &)> Body) {
  if (&Owner == On.Owner)
    return Body(On);
  OFFLOAD_CUDA_TRY(On.Owner->wait(&On));
  OFFLOAD_CUDA_TRY(Owner.activate());
  Stream Own = {&Owner, nullptr};
  Status Outcome = Body(Own);
  Outcome = Outcome ? Outcome : Owner.wait(&Own);
  OFFLOAD_CUDA_TRY(On.Owner->activate());
  return Outcome;
}

static Status copyRows(Side To, Side From, Rows Shape, cudaMemcpyKind Kind,
                       const Stream &On, bool Waits) {
  if (unsigned(Kind) > cudaMemcpyDefault)
    return cudaErrorInvalidMemcpyDirection;
  if (!Shape.Width || !Shape.Height)
    return cudaSuccess;
  bool IsWithin = Kind == cudaMemcpyDeviceToDevice;
  Gpu *Target, *Source;
  OFFLOAD_CUDA_TRY(
      locate(To, Shape, IsWithin || Kind == cudaMemcpyHostToDevice, Target));
  OFFLOAD_CUDA_TRY(
      locate(From, Shape, IsWithin || Kind == cudaMemcpyDeviceToHost, Source));
  if (To.Pitch == Shape.Width && From.Pitch == Shape.Width)
    Shape = {Shape.Width * Shape.Height, 1};
  auto Copy = [&](Gpu &Owner, Side Into, Side OutOf) {
    return onOwner(Owner, On, [&](const Stream &S) {
      return Owner.copy(Into, OutOf, Shape, S);
    });
  };

  if (!Target && !Source) {
    OFFLOAD_CUDA_TRY(On.Owner->wait(&On));
    for (size_t Y = 0; Y < Shape.Height; ++Y)
      std::memmove(To.At + Y * To.Pitch, From.At + Y * From.Pitch, Shape.Width);
    return cudaSuccess;
  }
  if (Target && Source && Target != Source) {
    std::vector<char> Between(Shape.Width * Shape.Height);
    OFFLOAD_CUDA_TRY(Copy(*Source, {Between.data(), Shape.Width}, From));
    OFFLOAD_CUDA_TRY(Copy(*Target, To, {Between.data(), Shape.Width}));
    return On.Owner->wait(&On);
  }
  OFFLOAD_CUDA_TRY(Copy(Target ? *Target : *Source, To, From));
  return Waits ? On.Owner->wait(&On) : cudaSuccess;
}

static Side sideOf(const void *At, size_t Pitch) {
  return {static_cast<char *>(const_cast<void *>(At)), Pitch};
}

/// Without a stream, the copy is synchronous.
static Status copyCall(Side To, Side From, Rows Shape, cudaMemcpyKind Kind,
                       std::optional<cudaStream_t> Handle) {
  return withStream(Handle.value_or(nullptr), [&](Gpu &, const Stream &On) {
    bool Waits =
        !Handle && (Kind != cudaMemcpyDeviceToDevice || isManaged(To.At));
    return copyRows(To, From, Shape, Kind, On, Waits);
  });
}

cudaError_t cudaMemcpy(void *To, const void *From, size_t Bytes,
                       cudaMemcpyKind Kind) {
  return cudaMemcpy2D(To, Bytes, From, Bytes, Bytes, 1, Kind);
}
cudaError_t cudaMemcpyAsync(void *To, const void *From, size_t Bytes,
                            cudaMemcpyKind Kind, cudaStream_t On) {
  return cudaMemcpy2DAsync(To, Bytes, From, Bytes, Bytes, 1, Kind, On);
}
cudaError_t cudaMemcpyPeer(void *To, int, const void *From, int, size_t Bytes) {
  return cudaMemcpy(To, From, Bytes, cudaMemcpyDeviceToDevice);
}
cudaError_t cudaMemcpyPeerAsync(void *To, int, const void *From, int,
                                size_t Bytes, cudaStream_t On) {
  return cudaMemcpyAsync(To, From, Bytes, cudaMemcpyDeviceToDevice, On);
}
cudaError_t cudaMemcpy2D(void *To, size_t ToPitch, const void *From,
                         size_t FromPitch, size_t Width, size_t Height,
                         cudaMemcpyKind Kind) {
  return copyCall(sideOf(To, ToPitch), sideOf(From, FromPitch), {Width, Height},
                  Kind, {});
}
cudaError_t cudaMemcpy2DAsync(void *To, size_t ToPitch, const void *From,
                              size_t FromPitch, size_t Width, size_t Height,
                              cudaMemcpyKind Kind, cudaStream_t On) {
  return copyCall(sideOf(To, ToPitch), sideOf(From, FromPitch), {Width, Height},
                  Kind, On);
}

static Side planeOf(const cudaPitchedPtr &Box, cudaPos From, size_t Z) {
  return sideOf(static_cast<char *>(Box.ptr) +
                    ((From.z + Z) * Box.ysize + From.y) * Box.pitch + From.x,
                Box.pitch);
}

static Status copyBox(const cudaMemcpy3DParms *Copy,
                      std::optional<cudaStream_t> On) {
  if (!Copy || Copy->srcArray || Copy->dstArray)
    return lastError() = cudaErrorInvalidValue;
  for (size_t Z = 0; Z < Copy->extent.depth; ++Z)
    OFFLOAD_CUDA_TRY(copyCall(planeOf(Copy->dstPtr, Copy->dstPos, Z),
                              planeOf(Copy->srcPtr, Copy->srcPos, Z),
                              {Copy->extent.width, Copy->extent.height},
                              Copy->kind, On));
  return cudaSuccess;
}
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *Copy) {
  return copyBox(Copy, {});
}
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *Copy, cudaStream_t On) {
  return copyBox(Copy, On);
}

static Status fillCall(Side To, int Value, Rows Shape,
                       std::optional<cudaStream_t> Handle) {
  return withStream(
      Handle.value_or(nullptr), [&](Gpu &Current, const Stream &On) {
        if (!Shape.Width || !Shape.Height)
          return cudaSuccess;
        Gpu *Owner;
        OFFLOAD_CUDA_TRY(locate(To, Shape, /*MustBeKnown=*/true, Owner));
        if (To.Pitch == Shape.Width)
          Shape = {Shape.Width * Shape.Height, 1};
        if (!Owner) {
          OFFLOAD_CUDA_TRY(Current.wait(&On));
          for (size_t Y = 0; Y < Shape.Height; ++Y)
            std::memset(To.At + Y * To.Pitch, Value, Shape.Width);
          return cudaSuccess;
        }
        OFFLOAD_CUDA_TRY(onOwner(*Owner, On, [&](const Stream &S) {
          return Owner->fill(To, Value, Shape, S);
        }));
        return !Handle && isManaged(To.At) ? Current.wait(&On) : cudaSuccess;
      });
}

cudaError_t cudaMemset(void *To, int Value, size_t Bytes) {
  return fillCall(sideOf(To, Bytes), Value, {Bytes, 1}, {});
}
cudaError_t cudaMemsetAsync(void *To, int Value, size_t Bytes,
                            cudaStream_t On) {
  return fillCall(sideOf(To, Bytes), Value, {Bytes, 1}, On);
}
cudaError_t cudaMemset2D(void *To, size_t Pitch, int Value, size_t Width,
                         size_t Height) {
  return fillCall(sideOf(To, Pitch), Value, {Width, Height}, {});
}
cudaError_t cudaMemset2DAsync(void *To, size_t Pitch, int Value, size_t Width,
                              size_t Height, cudaStream_t On) {
  return fillCall(sideOf(To, Pitch), Value, {Width, Height}, On);
}
cudaError_t cudaMemset3D(cudaPitchedPtr To, int Value, cudaExtent Size) {
  for (size_t Z = 0; Z < Size.depth; ++Z)
    OFFLOAD_CUDA_TRY(
        fillCall(planeOf(To, {}, Z), Value, {Size.width, Size.height}, {}));
  return cudaSuccess;
}

//===----------------------------------------------------------------------===//
// Symbols
//===----------------------------------------------------------------------===//

/// The address of \p Bytes at \p Offset in a variable.
static Status findVariable(const void *Host, size_t Offset, size_t Bytes,
                           void **Result) {
  return withGpu([&](Gpu &On) {
    const Symbol *Found = findSymbol(Host);
    if (!Found || !Found->Variable)
      return cudaErrorInvalidSymbol;
    size_t Size = Found->Variable->Size;
    if (!Result || Offset > Size || Bytes > Size - Offset)
      return cudaErrorInvalidValue;
    void *At;
    OFFLOAD_CUDA_TRY(On.addressOf(*Found, At));
    remember(At, {Size, MemoryKind::Variable, &On});
    *Result = static_cast<char *>(At) + Offset;
    return cudaSuccess;
  });
}

cudaError_t cudaGetSymbolAddress(void **Result, const void *Host) {
  return findVariable(Host, 0, 0, Result);
}
cudaError_t cudaGetSymbolSize(size_t *Result, const void *Host) {
  void *At;
  OFFLOAD_CUDA_TRY(findVariable(Host, 0, 0, Result ? &At : nullptr));
  *Result = findSymbol(Host)->Variable->Size;
  return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbol(const void *Host, const void *From, size_t Bytes,
                               size_t Offset, cudaMemcpyKind Kind) {
  void *To;
  OFFLOAD_CUDA_TRY(findVariable(Host, Offset, Bytes, &To));
  return cudaMemcpy(To, From, Bytes, Kind);
}
cudaError_t cudaMemcpyFromSymbol(void *To, const void *Host, size_t Bytes,
                                 size_t Offset, cudaMemcpyKind Kind) {
  void *From;
  OFFLOAD_CUDA_TRY(findVariable(Host, Offset, Bytes, &From));
  return cudaMemcpy(To, From, Bytes, Kind);
}
cudaError_t cudaMemcpyToSymbolAsync(const void *Host, const void *From,
                                    size_t Bytes, size_t Offset,
                                    cudaMemcpyKind Kind, cudaStream_t On) {
  void *To;
  OFFLOAD_CUDA_TRY(findVariable(Host, Offset, Bytes, &To));
  return cudaMemcpyAsync(To, From, Bytes, Kind, On);
}
cudaError_t cudaMemcpyFromSymbolAsync(void *To, const void *Host, size_t Bytes,
                                      size_t Offset, cudaMemcpyKind Kind,
                                      cudaStream_t On) {
  void *From;
  OFFLOAD_CUDA_TRY(findVariable(Host, Offset, Bytes, &From));
  return cudaMemcpyAsync(To, From, Bytes, Kind, On);
}
