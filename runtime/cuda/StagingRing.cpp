//===- StagingRing.cpp - Fast copies of pageable memory -------------------===//

#include "cuda/StagingRing.h"

#include "support/RangeSet.h"
#include "support/ThreadPool.h"

namespace offload::rt::cu {

constexpr uint64_t SlotBytes = MiB;

/// Hands out the pieces of one copy.
class StagingRing::Job {
public:
  Job(uint64_t Bytes, uint64_t Step) : Bytes(Bytes), Step(Step) {}

  /// Empty when there are no more.
  Range take() {
    return Range::sized(Next.fetch_add(Step), Step) & Range{0, Bytes};
  }
  void cancel() { Next = Bytes; }

private:
  uint64_t Bytes, Step;
  std::atomic<uint64_t> Next = 0;
};

Error StagingRing::provide(Lane &L) {
  for (Slot &S : L.Slots) {
    if (Handle Event; !S.Free) {
      OFFLOAD_TRY(Cu.check("cuEventCreate",
                           Cu.EventCreate(&Event, EventWithoutTiming)));
      S.Free = Event;
    }
    if (void *Memory; !S.Memory) {
      OFFLOAD_TRY(
          Cu.check("cuMemHostAlloc", Cu.MemHostAlloc(&Memory, SlotBytes, 0)));
      S.Memory = static_cast<char *>(Memory);
    }
  }
  return {};
}

Error StagingRing::run(uint64_t Bytes, FunctionRef<Error(Lane &, Job &)> Work) {
  std::scoped_lock Lock(Mutex);
  size_t Wanted = std::min<uint64_t>(
      {divideUp(Bytes, SlotBytes), hostThreads(), Lanes.size()});
  if (Provided < Wanted) {
    ContextScope Current(Cu, Context);
    Error Failed = Current.status();
    while (!Failed && Provided < Wanted && !(Failed = provide(Lanes[Provided])))
      ++Provided;
    if (!Provided)
      return Failed;
  }
  size_t Count = std::min(Wanted, Provided);
  // With four pieces a lane, staging and the link overlap in short copies too.
  Job Pieces(Bytes, std::clamp(alignUp(Bytes / (4 * Count), 4 * KiB), 256 * KiB,
                               SlotBytes));
  std::vector<Error> Outcomes(Count);
  parallelFor(Count, Count, [&](uint32_t I) {
    ContextScope Current(Cu, Context);
    if ((Outcomes[I] = Current.status()) ||
        (Outcomes[I] = Work(Lanes[I], Pieces)))
      Pieces.cancel();
  });
  for (const Error &Outcome : Outcomes)
    OFFLOAD_TRY(Outcome);
  return {};
}

Error StagingRing::mark(Slot &S) {
  Error Failed = Cu.check("cuEventRecord", Cu.EventRecord(S.Free, Stream));
  // Without the event, the slot would be filled again while still in use.
  if (Failed)
    Cu.StreamSynchronize(Stream);
  return Failed;
}

/// An event that was never recorded counts as reached.
Error StagingRing::await(Slot &S) {
  return Cu.check("cuEventSynchronize", Cu.EventSynchronize(S.Free));
}

Error StagingRing::upload(Pointer To, uint64_t Bytes, PieceFunction Fill) {
  return run(Bytes, [&](Lane &L, Job &Pieces) {
    for (Range Piece; !(Piece = Pieces.take()).empty();) {
      Slot &S = L.Slots[L.Turn ^= 1];
      OFFLOAD_TRY(await(S));
      Fill(S.Memory, Piece.Begin, Piece.size());
      OFFLOAD_TRY(Cu.check("cuMemcpyHtoDAsync",
                           Cu.MemcpyHtoDAsync(To + Piece.Begin, S.Memory,
                                              Piece.size(), Stream)));
      OFFLOAD_TRY(mark(S));
    }
    return Error();
  });
}

Error StagingRing::download(Pointer From, uint64_t Bytes, PieceFunction Read) {
  return run(Bytes, [&](Lane &L, Job &Pieces) {
    // The stream's order keeps these behind any upload from the same slot.
    for (Range Arriving;;) {
      Range Next = Pieces.take();
      Slot &Full = L.Slots[L.Turn], &Empty = L.Slots[L.Turn ^= 1];
      if (!Next.empty()) {
        OFFLOAD_TRY(Cu.check("cuMemcpyDtoHAsync",
                             Cu.MemcpyDtoHAsync(Empty.Memory, From + Next.Begin,
                                                Next.size(), Stream)));
        OFFLOAD_TRY(mark(Empty));
      }
      if (!Arriving.empty()) {
        OFFLOAD_TRY(await(Full));
        Read(Full.Memory, Arriving.Begin, Arriving.size());
      }
      if ((Arriving = Next).empty())
        return Error();
    }
  });
}

} // namespace offload::rt::cu
