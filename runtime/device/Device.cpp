//===- Device.cpp - What all back ends share ------------------------------===//

#include "device/Device.h"

#include "device/Meter.h"
#include "support/Clock.h"
#include "support/Settings.h"
#include "support/Text.h"

#include <cassert>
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
  assert(InUse >= Size && "a buffer was recycled twice");
  InUse -= Size;
  Pool.emplace(Size, Location{Memory, 0, std::move(LastUse)});
  Pooled += Size;
  // The program, or its neighbours on the device, may need the rest.
  uint64_t Keep = Info.IsGpu ? Info.Memory / 8 : 96 * MiB;
  shrinkPool(Pool.size() > MostBuffers ? 0 : Keep);
}

//===----------------------------------------------------------------------===//
// Images
//===----------------------------------------------------------------------===//

Error Device::build(std::string_view Image,
                    const std::vector<const char *> &Names,
                    std::vector<Function> &Functions) {
  StartupScope Starting("build", Info.Name);
  void *Module = nullptr;
  OFFLOAD_TRY(buildModule(Image, Module));
  Functions.resize(Names.size());
  for (size_t I = 0; I < Names.size(); ++I)
    if (Names[I])
      OFFLOAD_TRY(findFunction(Module, Names[I], Functions[I]));
  return {};
}

const LoadedImage &Device::load(uint64_t Key, std::string_view Image,
                                const std::vector<const char *> &Names) {
  assert(!Info.isHost() && "host threads load no images");
  std::scoped_lock Lock(BuildMutex);
  auto [It, IsNew] = Images.try_emplace(Key);
  if (IsNew)
    It->second.Status = build(Image, Names, It->second.Functions);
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
