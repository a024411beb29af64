//===- StagingRing.cpp - Fast copies of pageable memory -------------------===//

#include "backends/cuda/StagingRing.h"

#include "support/ThreadPool.h"

#include <algorithm>
#include <cstring>

namespace offload::rt::cu {

/// One for the link to work on, and one for the host.
constexpr size_t SlotsEachWay = 2;

/// Each piece costs a few microseconds of calls, so the best size grows with
/// the square root of the traffic. An outgrown slot stays pinned, because
/// freeing it would wait for the device; hence the few, wide steps.
static uint64_t slotBytesFor(uint64_t Traffic) {
  return Traffic < MiB        ? 64 * KiB
         : Traffic < 64 * MiB ? 256 * KiB
         : Traffic < GiB      ? 512 * KiB
                              : 2 * MiB;
}

/// Shares bytes [At, At + Bytes) of a copy, which are at \p Memory, among
/// threads.
static void visitTogether(char *Memory, uint64_t At, uint64_t Bytes,
                          PieceFunction Visit) {
  constexpr uint64_t Step = 32 * KiB;
  constexpr unsigned MostThreads = 16;
  parallelFor(divideUp(Bytes, Step), MostThreads, [&](uint32_t Part) {
    uint64_t Skip = Part * Step;
    Visit(Memory + Skip, At + Skip, std::min(Step, Bytes - Skip));
  });
}

/// Takes a slot for up to \p Wanted bytes out of Idle, or makes one if that
/// would leave fewer than \p Spare there. The link may still be using it.
Error StagingRing::take(uint64_t Wanted, size_t Spare, Slot &Result) {
  if (Idle.size() <= Spare) {
    Slot New;
    OFFLOAD_TRY(Cu.check("cuEventCreate",
                         Cu.EventCreate(&New.Free, EventWithoutTiming)));
    Idle.push_front(New);
  }
  Slot &S = Idle.front();
  if (uint64_t Bytes = slotBytesFor(Traffic);
      S.Bytes < std::min(Wanted, Bytes)) {
    void *Memory;
    Error Failed =
        Cu.check("cuMemHostAlloc", Cu.MemHostAlloc(&Memory, Bytes, 0));
    if (!Failed)
      S = {static_cast<char *>(Memory), Bytes, S.Free};
    else if (!S.Memory)
      return Failed;
  }
  Result = S;
  Idle.pop_front();
  return {};
}

Error StagingRing::mark(Slot &S, Handle Stream) {
  Error Failed = Cu.check("cuEventRecord", Cu.EventRecord(S.Free, Stream));
  // Without the event, the slot would be filled again while still in use.
  if (Failed)
    Cu.StreamSynchronize(Stream);
  return Failed;
}

/// A copy that must follow every command goes to the main stream. Any other
/// goes to \p Own, once that has reached \p After.
Error StagingRing::chooseStream(const Event &After, Handle Own,
                                Handle &Result) {
  Result = After.isEnd() ? Queues.Main : Own;
  if (!After.Handle)
    return {};
  return Cu.check("cuStreamWaitEvent",
                  Cu.StreamWaitEvent(Own, After.Handle.get(), 0));
}

//===----------------------------------------------------------------------===//
// Uploads
//===----------------------------------------------------------------------===//

/// Sends the piece that starts at \p At, and advances that.
Error StagingRing::send(Pointer To, uint64_t &At, uint64_t Bytes,
                        PieceFunction Fill, Handle Stream) {
  Slot Taken;
  OFFLOAD_TRY(take(Bytes - At, SlotsEachWay - 1, Taken));
  Slot &S = Idle.emplace_back(Taken);
  // An event that was never recorded counts as reached.
  OFFLOAD_TRY(Cu.check("cuEventSynchronize", Cu.EventSynchronize(S.Free)));
  uint64_t Size = std::min(S.Bytes, Bytes - At);
  visitTogether(S.Memory, At, Size, Fill);
  OFFLOAD_TRY(Cu.check("cuMemcpyHtoDAsync",
                       Cu.MemcpyHtoDAsync(To + At, S.Memory, Size, Stream)));
  At += Size;
  return mark(S, Stream);
}

Error StagingRing::upload(const Location &To, uint64_t Bytes,
                          PieceFunction Fill) {
  std::scoped_lock Lock(Mutex);
  Traffic += Bytes;
  Handle Stream;
  Error Failed = chooseStream(To.IdleAfter, Queues.Uploads, Stream);
  for (uint64_t At = 0; At < Bytes && !Failed;) {
    advanceDownloads();
    Failed = send(To.Memory + To.Offset, At, Bytes, Fill, Stream);
  }
  if (Stream == Queues.Main || !Bytes)
    return Failed;
  if (!Failed)
    Failed = Cu.check("cuStreamWaitEvent",
                      Cu.StreamWaitEvent(Queues.Main, Idle.back().Free, 0));
  // Whatever did go out must not land after a later command.
  if (Failed)
    Cu.StreamSynchronize(Stream);
  return Failed;
}

//===----------------------------------------------------------------------===//
// Downloads
//===----------------------------------------------------------------------===//

/// Asks for the next piece of \p P.
Error StagingRing::request(Progress &P) {
  const Download &Job = *P.Job;
  Handle Stream = Job.From.IdleAfter.isEnd() ? Queues.Main : Queues.Downloads;
  if (!P.Requested)
    OFFLOAD_TRY(chooseStream(Job.From.IdleAfter, Queues.Downloads, Stream));
  Slot S;
  OFFLOAD_TRY(take(Job.Bytes - P.Requested, 0, S));
  uint64_t Size = std::min(S.Bytes, Job.Bytes - P.Requested);
  Pointer From = Job.From.Memory + Job.From.Offset + P.Requested;
  // An upload may still be reading the slot.
  Error Failed =
      Cu.check("cuStreamWaitEvent", Cu.StreamWaitEvent(Stream, S.Free, 0));
  if (Failed ||
      (Failed = Cu.check("cuMemcpyDtoHAsync",
                         Cu.MemcpyDtoHAsync(S.Memory, From, Size, Stream))) ||
      (Failed = mark(S, Stream))) {
    Idle.push_back(S);
    return Failed;
  }
  Arriving.push_back({S, &P, P.Requested, Size});
  P.Requested += Size;
  return {};
}

/// Waits for the oldest piece, and hands it over.
void StagingRing::receive() {
  auto [S, P, At, Bytes] = Arriving.front();
  Arriving.pop_front();
  Idle.push_front(S);
  if (P->Failed ||
      (P->Failed = Cu.check("cuEventSynchronize", Cu.EventSynchronize(S.Free))))
    return;
  const Download &Job = *P->Job;
  visitTogether(S.Memory, At, Bytes,
                [&](char *Piece, uint64_t Where, uint64_t Size) {
                  if (Job.To)
                    std::memcpy(Job.To + Where, Piece, Size);
                  else
                    Job.Read(Piece, Where, Size);
                });
  P->Arrived += Bytes;
}

/// Takes in one piece, if any is on its way, and keeps the link supplied.
void StagingRing::advanceDownloads() {
  if (!Arriving.empty())
    receive();
  for (Progress &P : Started) {
    while (!P.Failed && P.Requested < P.Job->Bytes &&
           Arriving.size() < SlotsEachWay)
      P.Failed = request(P);
    if (Arriving.size() == SlotsEachWay)
      return;
  }
}

std::list<StagingRing::Progress>::iterator
StagingRing::find(const Download &Job) {
  return std::find_if(Started.begin(), Started.end(),
                      [&](const Progress &P) { return P.Job == &Job; });
}

void StagingRing::forget(std::list<Progress>::iterator It) {
  for (auto Piece = Arriving.begin(); Piece != Arriving.end();)
    if (Piece->Of == &*It) {
      Idle.push_back(Piece->In);
      Piece = Arriving.erase(Piece);
    } else {
      ++Piece;
    }
  Started.erase(It);
}

void StagingRing::start(const Download &Job) {
  std::scoped_lock Lock(Mutex);
  Traffic += Job.Bytes;
  Started.push_back({&Job});
}

Error StagingRing::complete(const Download &Job) {
  std::scoped_lock Lock(Mutex);
  auto It = find(Job);
  if (It == Started.end()) {
    Traffic += Job.Bytes;
    It = Started.insert(Started.begin(), {&Job});
  }
  while (!It->Failed && It->Arrived < Job.Bytes)
    advanceDownloads();
  Error Failed = It->Failed;
  // Its source may be written again once this returns.
  if (Failed)
    Cu.StreamSynchronize(Queues.Downloads);
  forget(It);
  return Failed;
}

void StagingRing::cancel(const Download &Job) {
  std::scoped_lock Lock(Mutex);
  if (auto It = find(Job); It != Started.end())
    forget(It);
}

} // namespace offload::rt::cu
