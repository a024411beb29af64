//===- HostCalls.cpp - Library calls inside a region ----------------------===//

#include "memory/HostCalls.h"

#include "support/HostMemory.h"

#include <cstring>

namespace offload::rt {

/// A smaller copy off the device is most likely on its way to host code.
constexpr uint64_t SmallCopy = KiB;

/// Has Store queue a command that sets all of \p R on \p On.
static Error storeOnDevice(Coherence &View, Device &On, Range R,
                           FunctionRef<Error(Location)> Store) {
  Access A = Access::storing(R);
  DeviceCache &M = View.cacheFor(On, A);
  OFFLOAD_TRY(M.reserve(R));
  OFFLOAD_TRY(View.gather(M, A));
  OFFLOAD_TRY(Store(M.blockAt(R.Begin).use(R)));
  M.commit(A);
  if (Error Failed = View.publish(M, A))
    dieOfLoss(On, Failed);
  return {};
}

static Error copyWithin(Coherence &View, DeviceCache &Source, Range To,
                        Range From) {
  Device &On = Source.device();
  OFFLOAD_TRY(Source.reserve(From));
  OFFLOAD_TRY(View.gather(Source, Access::reading(From)));
  Error Failed = storeOnDevice(View, On, To, [&](Location Target) {
    Location Values = Source.blockAt(From.Begin).use(From);
    Buffer Aside;
    if (To.overlaps(From)) {
      OFFLOAD_TRY(On.allocate(From.size(), Aside));
      OFFLOAD_TRY(copyOnDevice(On, Aside.at(), Values, From.size()));
      Values = Aside.at();
    }
    return copyOnDevice(On, Target, Values, From.size());
  });
  if (Error Lost = View.publish(Source, Access::reading(From)))
    dieOfLoss(On, Lost);
  return Failed;
}

/// Many small copies are better done on the host: on a device each would be a
/// command, and would fragment the cache's sets of ranges.
static bool isOneOfManySmall(Coherence &View, Range R) {
  return R.size() < SmallCopy && View.noteScatteredAccess();
}

/// Before the host stores to all of \p R.
static void overwriteOnHost(Coherence &View, Range R) {
  if (R.size() < SmallCopy && View.isScattering())
    View.acquire(R, /*Write=*/true);
  else
    View.forEachCache([&](DeviceCache &M) { M.drop(R); });
}

void copyMemory(Coherence &View, Address ToBegin, Range From) {
  Range To = Range::sized(ToBegin, From.size());
  if (From.empty() || To == From)
    return;
  DeviceCache *Source = nullptr;
  View.forEachCache([&](DeviceCache &M) {
    bool Wanted = M.held().overlaps(To);
    if (M.newer().overlaps(From) ? Wanted || From.size() >= SmallCopy
                                 : Wanted && M.valid().contains(From))
      Source = &M;
  });
  if (Source && !isOneOfManySmall(View, To) &&
      !copyWithin(View, *Source, To, From))
    return;
  View.acquire(From, /*Write=*/false);
  overwriteOnHost(View, To);
  std::memmove(pointerTo(To.Begin), pointerTo(From.Begin), From.size());
}

void fillMemory(Coherence &View, Range R, uint8_t Byte) {
  if (R.empty())
    return;
  Device *Holder = nullptr;
  View.forEachCache([&](DeviceCache &M) {
    if (2 * (M.held() & R).bytes() > R.size())
      Holder = &M.device();
  });
  if (Holder && isOneOfManySmall(View, R))
    Holder = nullptr;
  overwriteOnHost(View, R);
  auto Fill = [&](Location At) {
    return Holder->fill(At, R.size(), Byte * Word(0x0101010101010101));
  };
  if (!Holder || storeOnDevice(View, *Holder, R, Fill))
    std::memset(pointerTo(R.Begin), Byte, R.size());
}

void readString(Coherence &View, Address Begin) {
  for (Address At = Begin;;) {
    Range Window = View.openWindow({At, At + 1}, /*Write=*/false);
    for (char Letter; At < Window.End; ++At) {
      // The caller may need no terminator, as with "%.3s".
      if ((At == Begin || At % 4096 == 0) && !isReadable(Range{At, At + 1}))
        return;
      readUnchecked(&Letter, {At, At + 1});
      if (!Letter)
        return;
    }
  }
}

void writeStringObject(Coherence &View, Address Object) {
  // libstdc++'s layout. A short string has its characters in the last 16 bytes.
  struct {
    Address Characters;
    uint64_t Length, Capacity, Unused;
  } String = {};
  Range Whole = Range::sized(Object, sizeof String);
  View.acquire(Whole, /*Write=*/true);
  readUnchecked(&String, Whole);
  // Before a constructor these are garbage, which costs only time.
  if (!Whole.overlaps(Range::sized(String.Characters, 1)))
    View.acquire(
        Range::sized(String.Characters, saturatingAdd(String.Capacity, 1)),
        /*Write=*/true);
}

void releaseBlock(Coherence &View, void *Block, const void *Deallocator,
                  bool Keep) {
  if (!Block)
    return;
  std::optional<uint64_t> Size = heapBlockSize(Block, Deallocator);
  if (!Size)
    return View.flush();
  Range R = Range::sized(addressOf(Block), *Size);
  if (Keep)
    View.readOnHost(R);
  View.forget(R);
}

} // namespace offload::rt
