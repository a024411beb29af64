//===- Device.cpp - What all back ends share ------------------------------===//

#include "core/Device.h"

#include "core/Meter.h"
#include "core/Settings.h"
#include "support/Clock.h"
#include "support/FloatMode.h"
#include "support/Text.h"

#include <memory>

namespace offload::rt {

Buffer::~Buffer() {
  if (Owner)
    Owner->recycle(Memory, Size, std::move(LastUse));
}

Error Device::whyLost() const {
  std::scoped_lock Lock(LossMutex);
  return LossReason;
}

Error Device::markLost(Error Why) {
  std::scoped_lock Lock(LossMutex);
  if (!Lost.exchange(true))
    LossReason = Why;
  return Why;
}

//===----------------------------------------------------------------------===//
// The memory pool
//===----------------------------------------------------------------------===//

uint64_t Device::capacity() const {
  return Info.InPlace ? Info.Memory
                      : std::min(Info.Memory, settings().MemoryLimit);
}

uint64_t Device::bytesInUse() const {
  std::scoped_lock Lock(Mutex);
  return InUse;
}

uint64_t Device::peakBytes() const {
  std::scoped_lock Lock(Mutex);
  return Peak;
}

void Device::shrinkPool(uint64_t Target) {
  while (Pooled > Target) {
    auto Largest = std::prev(Pool.end());
    if (!isLost())
      freeMemory(Largest->second.Memory);
    Pooled -= Largest->first;
    Pool.erase(Largest);
  }
}

void Device::emptyPool() {
  std::scoped_lock Lock(Mutex);
  shrinkPool(0);
}

Error Device::allocate(uint64_t Bytes, Buffer &Result, Event *IdleAfter) {
  Result = Buffer();
  if (isLost())
    return whyLost();
  auto Full = [&](const char *Limit, uint64_t Size) {
    return Error(Reason::OutOfMemory,
                 format("%s cannot hold %s more: %s %s", Info.Name.c_str(),
                        formatBytes(Bytes).c_str(), Limit,
                        formatBytes(Size).c_str()));
  };
  if (Bytes > std::min(Info.LargestBuffer, uint64_t(1) << 62))
    return Full("its largest buffer is", Info.LargestBuffer);
  uint64_t Size = alignUp(std::max<uint64_t>(Bytes, 1), 256);

  std::unique_lock Lock(Mutex);
  Location Found{0, 0, Event::start()};
  if (auto Fit = Pool.lower_bound(Size);
      Fit != Pool.end() && Fit->first <= Size + Size / 8) {
    std::tie(Size, Found) = *Fit;
    Pooled -= Size;
    Pool.erase(Fit);
  } else {
    if (InUse + Size > capacity())
      return Full("its limit is", capacity());
    shrinkPool(capacity() - InUse - Size);
    InUse += Size;
    Lock.unlock();
    Error Failed = allocateMemory(Size, Found.Memory);
    if (Failed && !isLost()) {
      emptyPool();
      Failed = allocateMemory(Size, Found.Memory);
    }
    Lock.lock();
    InUse -= Size;
    if (Failed)
      return Failed;
  }
  InUse += Size;
  Peak = std::max(Peak, InUse + Pooled);
  Result.Owner = this;
  Result.Memory = Found.Memory;
  Result.Size = Size;
  if (IdleAfter)
    *IdleAfter = std::move(Found.IdleAfter);
  return {};
}

void Device::recycle(Word Memory, uint64_t Size, Event LastUse) {
  constexpr size_t MostBuffers = 1024;
  std::scoped_lock Lock(Mutex);
  InUse -= Size;
  Pool.emplace(Size, Location{Memory, 0, std::move(LastUse)});
  Pooled += Size;
  // The program, or its neighbours on the device, may need the rest.
  uint64_t Keep = Info.IsGpu ? Info.Memory / 8 : 96 * MiB;
  shrinkPool(Pool.size() > MostBuffers ? 0 : Keep);
}

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

Error checkSupport(const abi::Unit &Unit, const DeviceInfo &Info) {
  auto Missing = [&](const char *Target) {
    return Error(Reason::NoImage, "the loop was compiled without the " +
                                      std::string(Target) + " target, which " +
                                      Info.Name + " needs");
  };
  if (Info.Image == ImageKind::Ptx && !Unit.Ptx)
    return Missing("ptx");
  if (Info.Image == ImageKind::Spirv && !Unit.Spirv)
    return Missing("spirv");
  if (Info.Image == ImageKind::Host && Unit.NumKernels &&
      !Unit.Kernels[0].Host[abi::EntryMain])
    return Missing("cpu");

  auto Unsupported = [&](const char *Feature) {
    return Error(Reason::UnsupportedDevice, Info.Name + " has no " + Feature);
  };
  Word Lacking = Unit.Flags & Info.Lacks;
  if (Lacking & abi::UnitUsesDouble)
    return Unsupported("double precision");
  if (Lacking & abi::UnitUsesAtomics64)
    return Unsupported("64-bit atomics");
  if (Lacking & abi::UnitStrictFp && Unit.Flags & abi::UnitUsesFloat)
    return Unsupported("IEEE 754 single precision, which -offload-fp=strict "
                       "needs");
  return {};
}

Error checkFloatMode(const abi::Unit &Unit, const DeviceInfo &Info) {
  FloatMode Mode = RuntimeFloatScope::programMode();
  if (Mode.isDefault() ||
      !(Unit.Flags & (abi::UnitUsesFloat | abi::UnitUsesDouble)))
    return {};
  if (Mode.traps())
    return {Reason::FloatingPointMode,
            "floating-point traps are on, and only the serial loop stops at "
            "the operation that causes one"};
  if (Info.InPlace)
    return {};
  if (!Mode.roundsToNearest())
    return {Reason::FloatingPointMode,
            "the program has changed the rounding direction, but " + Info.Name +
                " rounds to nearest"};
  if (Unit.Flags & abi::UnitIgnoresDenormals)
    return {};
  return {Reason::FloatingPointMode,
          "the program flushes denormals to zero, but " + Info.Name +
              " keeps them"};
}

bool Device::usesTiles(const abi::Unit &Unit) const {
  // A CPU's shared memory is only its cache, and its barriers are costly.
  return settings().Tiles.value_or(Info.IsGpu) &&
         (Info.Image == ImageKind::Ptx || Unit.TiledSpirv);
}

std::string_view Device::spirvOf(const abi::Unit &Unit) const {
  if (usesTiles(Unit))
    return {static_cast<const char *>(Unit.TiledSpirv), Unit.TiledSpirvBytes};
  return {static_cast<const char *>(Unit.Spirv), Unit.SpirvBytes};
}

Error Device::build(const abi::Unit &Unit, Program &Result) {
  OFFLOAD_TRY(checkSupport(Unit, Info));
  if (Info.Image == ImageKind::Host)
    return {};
  StartupScope Starting("build", Info.Name);
  void *Module = nullptr;
  OFFLOAD_TRY(buildModule(Unit, Module));
  Result.Kernels.resize(Unit.NumKernels);
  for (Word K = 0; K < Unit.NumKernels; ++K) {
    const abi::Kernel &Kernel = Unit.Kernels[K];
    for (Word Entry = 0; Entry < abi::NumEntries; ++Entry)
      if (const char *Name = Kernel.Names[Entry];
          Name && (Entry != abi::EntryTiled || usesTiles(Unit)))
        OFFLOAD_TRY(findFunction(Module, Name, Result.Kernels[K][Entry]));
  }
  return {};
}

const Program &Device::program(const abi::Unit &Unit, uint64_t Identity) {
  std::scoped_lock Lock(BuildMutex);
  auto [It, IsNew] = Programs.try_emplace(Identity);
  if (IsNew)
    It->second.Status = build(Unit, It->second);
  return It->second;
}

//===----------------------------------------------------------------------===//
// For back ends with no staging memory, copy queues or events
//===----------------------------------------------------------------------===//

template <typename Mover> static Error inPieces(uint64_t Bytes, Mover Move) {
  uint64_t Step = std::min(Bytes, 4 * MiB);
  std::unique_ptr<char[]> Piece(new char[Step]); // NOLINT(*-avoid-c-arrays)
  for (uint64_t At = 0; At < Bytes; At += Step)
    OFFLOAD_TRY(Move(Piece.get(), At, std::min(Step, Bytes - At)));
  return {};
}

Error Device::uploadPieces(Location To, uint64_t Bytes, PieceFunction Fill) {
  return inPieces(Bytes, [&](char *Piece, uint64_t At, uint64_t Size) {
    Fill(Piece, At, Size);
    return upload(To + At, Piece, Size);
  });
}

Error Device::downloadPieces(Location From, uint64_t Bytes,
                             PieceFunction Read) {
  return inPieces(Bytes, [&](char *Piece, uint64_t At, uint64_t Size) {
    Error Failed = download(Piece, From + At, Size);
    if (!Failed)
      Read(Piece, At, Size);
    return Failed;
  });
}

Error Device::complete(const Download &Job) {
  return Job.To ? download(Job.To, Job.From, Job.Bytes)
                : downloadPieces(Job.From, Job.Bytes, Job.Read);
}

Error Device::record(Event &Result, bool IsTimed) {
  Result = {};
  if (!IsTimed)
    return {};
  OFFLOAD_TRY(finish());
  Result.HostSeconds = now();
  return {};
}

Error Device::secondsBetween(const Event &From, const Event &To,
                             double &Seconds) {
  Seconds = To.HostSeconds - From.HostSeconds;
  return {};
}

} // namespace offload::rt
