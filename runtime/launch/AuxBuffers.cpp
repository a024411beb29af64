//===- AuxBuffers.cpp - Private copies, replicas and claims ---------------===//

#include "launch/AuxBuffers.h"

#include "launch/Placement.h"

#include <cmath>

namespace offload::rt {

using namespace abi;

static uint64_t sliceBytes(const Array &Kind, uint64_t Window) {
  if (!(Kind.Flags & ArrayStamped))
    return Window;
  return alignUp(Window, 8) + 8 * divideUp(Window, Kind.Granule);
}

/// One thread of Merge goes over all the slices of an element. This many take
/// it about as long as each thread of Main takes for its share of the work.
static Word balancedThreads(Word Work, uint64_t Elements,
                            const DeviceInfo &Info) {
  Word Threads = Info.isHost() ? Info.Threads : Word(std::sqrt(Work / 8));
  return std::max<Word>(std::min(Threads, Work / (Elements + 1)), 2);
}

Error AuxBuffers::allocate(const Footprint &Data, Word MostThreads) {
  const Unit &U = Run.Unit;
  const DeviceInfo &Info = On.info();
  if (std::none_of(U.Arrays, U.Arrays + U.NumArrays,
                   [](const Array &A) { return A.Flags & AuxFlags; }))
    return {};
  bool OnHost = Info.isHost();
  uint64_t Budget = std::min(On.capacity() / 8, Info.IsGpu ? GiB : 64 * MiB);
  Budget = std::min(Budget, Info.LargestBuffer);

  Auxes.resize(U.NumArrays);
  uint64_t BytesPerThread = 0;
  for (Word I = 0; I < U.NumArrays; ++I) {
    Word Flags = U.Arrays[I].Flags;
    Aux &A = Auxes[I];
    // A core prefetches its neighbour's slice if the two share a page.
    uint64_t Window = Data.Windows[I].size();
    A.SliceBytes =
        alignUp(sliceBytes(U.Arrays[I], Window), OnHost ? 4 * KiB : 64);
    if (Flags & ArrayOrdered) {
      uint64_t Bins = Window / std::max<Word>(U.Arrays[I].Granule, 1);
      if (Flags & (ArrayStamped | ArrayScanned) || Bins > Run.workPerLaunch())
        MostThreads = std::min(
            MostThreads, balancedThreads(Run.workPerLaunch(), Bins, Info));
    }
    A.IsPerThread = Flags & (ArrayPrivate | ArrayOrdered);
    // Replicas beat atomics unless filling and merging them is most of the job.
    if (Flags & ArrayAccumulated && OnHost && !A.IsPerThread) {
      uint64_t Bytes = saturatingMultiply(A.SliceBytes, Info.Threads);
      A.IsPerThread = Bytes <= Budget &&
                      Bytes / 4 <= Run.workPerLaunch() + Info.Threads * KiB;
    }
    if (A.IsPerThread)
      BytesPerThread = saturatingAdd(BytesPerThread, A.SliceBytes);
    if (Flags & ArrayAccumulated && OnHost && A.IsPerThread)
      AuxThreads = Info.Threads;
  }
  if (BytesPerThread)
    AuxThreads =
        std::min({AuxThreads, std::max<Word>(Budget / BytesPerThread, 1),
                  std::max<Word>(Run.Call.Items, 64)});
  AuxThreads = std::min(AuxThreads, MostThreads);

  for (Word I = 0; I < U.NumArrays; ++I) {
    const Array &Kind = U.Arrays[I];
    Aux &A = Auxes[I];
    uint64_t Bytes = 0;
    if (A.IsPerThread) {
      Bytes = saturatingMultiply(A.SliceBytes, AuxThreads);
    } else if (Kind.Flags & ArrayClaimed) {
      uint64_t Window = Data.Windows[I].size();
      A.SliceBytes = Bytes =
          Kind.Granule ? alignUp(4 * divideUp(Window, Kind.Granule), 64) : 0;
      if (Kind.Flags & ArraySnapshot)
        Bytes += Window;
    } else if (Kind.Flags & ArrayAccumulated && !OnHost && A.SliceBytes) {
      // Few bins would have every thread wait at the same atomics.
      Word Replicas = std::min<Word>(std::min(Budget, 4 * MiB) / A.SliceBytes,
                                     2 * Word(Info.ComputeUnits));
      Bytes = Replicas < 2 ? 0 : Replicas * A.SliceBytes;
      A.MostReplicas = Replicas < 2 ? 0 : Replicas;
    }
    if (Bytes)
      OFFLOAD_TRY(On.allocate(Bytes, A.Memory));
  }
  return {};
}

Error AuxBuffers::allocateScratch(const Footprint &Data) {
  Auxes.resize(Run.Unit.NumArrays);
  for (size_t I = 0; I < Auxes.size(); ++I)
    if (Run.Unit.Arrays[I].Flags & ArrayAccumulated &&
        Run.Unit.Flags & UnitFallible)
      OFFLOAD_TRY(On.allocate(Data.Windows[I].size(), Auxes[I].Memory));
  return {};
}

Word AuxBuffers::mostThreads(const Kernel &K) const {
  for (size_t I = 0; I < Auxes.size(); ++I)
    if (K.Arrays >> I & 1 && Auxes[I].IsPerThread)
      return AuxThreads;
  return UINT64_MAX;
}

Error AuxBuffers::reset(const Kernel &K, Word Threads) {
  for (size_t I = 0; I < Auxes.size(); ++I) {
    const Array &Kind = Run.Unit.Arrays[I];
    Aux &A = Auxes[I];
    if (!(K.Arrays >> I & 1) ||
        !(Kind.Flags & (ArrayAccumulated | ArrayClaimed)))
      continue;
    uint64_t Bytes = A.SliceBytes;
    Word Pattern = 0;
    if (Kind.Flags & ArrayAccumulated) {
      A.Replicas =
          A.IsPerThread ? Threads : std::min(A.MostReplicas, Threads / 32);
      Bytes *= A.Replicas;
      Pattern = Kind.Identity;
    }
    if (Bytes)
      OFFLOAD_TRY(withRetry(
          On, [&] { return On.fill(A.Memory.at(), Bytes, Pattern); }));
  }
  return {};
}

Error AuxBuffers::takeSnapshots(const Kernel &K, const Placement &Place,
                                const Footprint &Data) {
  for (size_t I = 0; I < Auxes.size(); ++I) {
    if (!(K.Arrays >> I & 1) || !(Run.Unit.Arrays[I].Flags & ArraySnapshot))
      continue;
    Binding Where = Place.bindingOf(I);
    Range Window = Data.Windows[I];
    OFFLOAD_TRY(copyOnDevice(On, Auxes[I].Memory.at(Auxes[I].SliceBytes),
                             {Where.Memory, Window.Begin - Where.Origin},
                             Window.size()));
  }
  return {};
}

AuxBuffers::Slices AuxBuffers::slicesOf(size_t Array) const {
  if (Auxes.empty())
    return {};
  const Aux &A = Auxes[Array];
  return {A.Memory.memory(), A.Replicas, A.SliceBytes};
}

} // namespace offload::rt
