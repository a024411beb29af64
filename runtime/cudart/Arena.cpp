//===- Arena.cpp - All of a device's memory, as one buffer ----------------===//

#include "cudart/Arena.h"

#include "support/RangeSet.h"

#include <algorithm>
#include <sys/mman.h>

namespace offload::rt::cudart {

constexpr uint64_t PageBytes = 4 * KiB;

static void *mapHostMemory(Word At, uint64_t Bytes, int Access) {
  return mmap(pointerTo(At), Bytes, Access,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE |
                  (At ? MAP_FIXED : 0),
              -1, 0);
}

Arena::Arena(Device &On)
    : On(On), Limit(std::min(On.info().LargestBuffer, On.capacity())) {
  if (On.info().IsRemote) {
    // No process has such addresses, and each device gets its own.
    static std::atomic<Word> Next = Word(1) << 58;
    Base = Next.fetch_add(Word(1) << 48);
  }
  // The process may have a limit on its address space.
  for (; !Base && Limit >= MiB; Limit /= Base ? 1 : 2)
    if (void *Reserved = mapHostMemory(0, Limit, PROT_NONE);
        Reserved != MAP_FAILED)
      Base = addressOf(Reserved);
  Limit = Base ? Limit / PageBytes * PageBytes : 0;
  addGap(Base, Limit);
}

void Arena::addGap(Word Address, uint64_t Bytes) {
  if (!Bytes)
    return;
  if (auto After = Gaps.extract(Address + Bytes))
    Bytes += After.mapped();
  auto Next = Gaps.lower_bound(Address);
  if (Next != Gaps.begin() &&
      std::prev(Next)->first + std::prev(Next)->second == Address)
    std::prev(Next)->second += Bytes;
  else
    Gaps.emplace(Address, Bytes);
}

Error Arena::grow(uint64_t Needed) {
  uint64_t Live = Blocks.empty() ? 0
                                 : Blocks.rbegin()->first +
                                       Blocks.rbegin()->second.Bytes - Base;
  Buffer Larger;
  uint64_t Wanted = std::min(Needed + Needed / 2 + 4 * MiB, Limit);
  if (!On.allocate(Wanted, Larger) || !On.allocate(Wanted = Needed, Larger)) {
    if (Live)
      OFFLOAD_TRY(On.copy(Larger.at(), Storage.at(), Live));
    Storage = std::move(Larger);
    Larger = Buffer();
    On.emptyPool();
    Size = Wanted;
    return {};
  }
  // The device cannot hold both buffers, so the contents wait on the host.
  std::unique_ptr<char[]> Saved(
      new (std::nothrow) char[Live]); // NOLINT(*-c-arrays)
  if (!Saved || !Live)
    return {Reason::OutOfMemory, "the device is full"};
  OFFLOAD_TRY(On.download(Saved.get(), Storage.at(), Live));
  Storage = Buffer();
  On.emptyPool();
  Error Failed = On.allocate(Needed, Storage);
  if (!Failed)
    Size = Needed;
  else if (Error Again = On.allocate(Size, Storage))
    return On.markLost({Reason::DeviceError, Again.message()});
  OFFLOAD_TRY(On.upload(Storage.at(), Saved.get(), Live));
  return Failed;
}

Error Arena::allocate(uint64_t Bytes, bool IsOnHost, Word &Address) {
  Error Full(Reason::OutOfMemory, "the device is full");
  if (Bytes > Limit)
    return Full;
  uint64_t Unit = IsOnHost ? PageBytes : 256;
  Bytes = alignUp(std::max<uint64_t>(Bytes, 1), Unit);
  auto Fit = std::find_if(Gaps.begin(), Gaps.end(), [&](auto Gap) {
    return alignUp(Gap.first, Unit) + Bytes <= Gap.first + Gap.second;
  });
  if (Fit == Gaps.end())
    return Full;
  auto [Start, Room] = *Fit;
  Address = alignUp(Start, Unit);
  // A GPU forgives a kernel that reads a little past the last allocation.
  if (uint64_t End = std::min(Address + Bytes - Base + 64 * KiB, Limit);
      End > Size)
    OFFLOAD_TRY(grow(End));
  if (IsOnHost &&
      mapHostMemory(Address, Bytes, PROT_READ | PROT_WRITE) == MAP_FAILED)
    return Full;
  Gaps.erase(Fit);
  addGap(Start, Address - Start);
  addGap(Address + Bytes, Start + Room - (Address + Bytes));
  Blocks[Address] = {Bytes, IsOnHost};
  InUse += Bytes;
  return {};
}

void Arena::release(Word Address) {
  Block Freed = Blocks.extract(Address).mapped();
  if (Freed.IsOnHost)
    mapHostMemory(Address, Freed.Bytes, PROT_NONE);
  InUse -= Freed.Bytes;
  addGap(Address, Freed.Bytes);
}

const std::pair<const Word, Arena::Block> *Arena::find(Word Address) const {
  auto After = Blocks.upper_bound(Address);
  if (After == Blocks.begin())
    return nullptr;
  const auto &Found = *std::prev(After);
  return Address - Found.first < Found.second.Bytes ? &Found : nullptr;
}

} // namespace offload::rt::cudart
