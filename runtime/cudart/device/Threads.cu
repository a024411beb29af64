//===- Threads.cu - Warps, barriers and printf for OpenCL -----------------===//
//
// Part of the device library, which is linked into kernels as bitcode. A
// function named "offload.nvvm.X" replaces NVPTX's intrinsic "llvm.nvvm.X" in
// SPIR-V. passes/Cuda/Scheduling.cpp explains how threads wait for each other.
//
//===----------------------------------------------------------------------===//

#include "abi/CudaBundle.h"

using namespace offload::abi::cuda;

#define DEVICE __attribute__((device))
#define REPLACES(Intrinsic, Signature)                                         \
  DEVICE Signature __asm__("offload.nvvm." Intrinsic);                         \
  DEVICE Signature

// The compiler gives these their meaning.
extern "C" {
DEVICE unsigned __offload_wait(unsigned Kind, unsigned Mask, unsigned Value,
                               unsigned Lane);
DEVICE void __offload_barrier();
DEVICE Console *__offload_console();
}

static DEVICE unsigned threadRank() {
  return (__nvvm_read_ptx_sreg_tid_z() * __nvvm_read_ptx_sreg_ntid_y() +
          __nvvm_read_ptx_sreg_tid_y()) *
             __nvvm_read_ptx_sreg_ntid_x() +
         __nvvm_read_ptx_sreg_tid_x();
}

static DEVICE unsigned blockSize() {
  return __nvvm_read_ptx_sreg_ntid_x() * __nvvm_read_ptx_sreg_ntid_y() *
         __nvvm_read_ptx_sreg_ntid_z();
}

//===----------------------------------------------------------------------===//
// The scheduler
//===----------------------------------------------------------------------===//

namespace {

struct ThreadState {
  unsigned Status, Mask, Value;

  DEVICE unsigned kind() const { return Status % (1 << WaitKindBits); }
};

/// Sets of lanes.
struct WarpState {
  unsigned Alive, AtBarrier, Released;
  unsigned Ayes; ///< Those whose value is not zero.
};

struct Tables {
  unsigned Alive, AtBarrier, Ayes, Unused; ///< Counts, for the whole block.
  WarpState Warps[32];
  ThreadState Threads[];
};
static_assert(sizeof(Tables) == SchedulerBytes &&
              sizeof(ThreadState) == SchedulerBytesPerThread);

} // namespace

extern "C" __attribute__((shared)) unsigned __offload_scheduler[];

/// Releases each group of lanes that is complete. Without one, or if they wait
/// for no particular lanes, those that are furthest behind go on.
static DEVICE void scheduleWarp(const ThreadState *Lanes, unsigned Count,
                                WarpState &Result) {
  unsigned Alive = 0, AtBarrier = 0, Ayes = 0, Masked = 0;
  unsigned Earliest = ~0U, Behind = 0;
  for (unsigned L = 0; L < Count; ++L) {
    unsigned Bit = 1U << L, Kind = Lanes[L].kind(), Status = Lanes[L].Status;
    Alive |= Kind != HasExited ? Bit : 0;
    AtBarrier |= Kind == ForBlock ? Bit : 0;
    Masked |= Kind == ForShuffle || Kind == ForVote ? Bit : 0;
    Ayes |= Lanes[L].Value ? Bit : 0;
    if (Kind > ForBlock && Status <= Earliest) {
      Behind = (Status == Earliest ? Behind : 0) | Bit;
      Earliest = Status;
    }
  }
  unsigned Released = 0;
  for (unsigned First = 0, Rest = Masked; Rest; ++First) {
    if (!(Rest >> First & 1))
      continue;
    unsigned Mask = Lanes[First].Mask, Kind = Lanes[First].kind(), Group = 0;
    for (unsigned L = First; L < Count; ++L)
      Group |= unsigned(Lanes[L].Mask == Mask && Lanes[L].kind() == Kind) << L;
    Rest &= ~Group;
    Released |= Mask & Alive & ~Group ? 0 : Group;
  }
  Result.Released = Released | (!Released || !(Behind & Masked) ? Behind : 0);
  Result.Alive = Alive;
  Result.AtBarrier = AtBarrier;
  Result.Ayes = Ayes;
}

static DEVICE void countThreads(Tables &T, unsigned Warps) {
  unsigned Alive = 0, AtBarrier = 0, Ayes = 0;
  for (unsigned W = 0; W < Warps; ++W) {
    Alive += __builtin_popcount(T.Warps[W].Alive);
    AtBarrier += __builtin_popcount(T.Warps[W].AtBarrier);
    Ayes += __builtin_popcount(T.Warps[W].Ayes & T.Warps[W].Alive);
  }
  T.Alive = Alive;
  T.AtBarrier = AtBarrier;
  T.Ayes = Ayes;
}

/// Every thread of the block calls this once a round, whether it has moved or
/// not. Returns a Verdict and the result of the wait.
extern "C" DEVICE Word __offload_schedule(unsigned Status, unsigned Mask,
                                          unsigned Value, unsigned Lane) {
  Tables &T = *reinterpret_cast<Tables *>(__offload_scheduler);
  unsigned Rank = threadRank(), Size = blockSize(), First = Rank & ~31U;
  ThreadState &Own = T.Threads[Rank];
  WarpState &Warp = T.Warps[Rank / 32];
  Own.Status = Status;
  Own.Mask = Mask;
  Own.Value = Value;
  __offload_barrier();
  unsigned Count = Size - First < 32 ? Size - First : 32;
  if (Rank == First)
    scheduleWarp(&Own, Count, Warp);
  __offload_barrier();
  if (Rank == 0)
    countThreads(T, (Size + 31) / 32);
  unsigned Kind = Own.kind(), Result = 0;
  if (Kind == ForShuffle)
    Result = Lane < Count ? T.Threads[First + Lane].Value : 0;
  else if (Kind == ForVote)
    Result = Warp.Ayes & Warp.Released & Mask;
  else if (Kind == ForCompany && Value)
    for (unsigned L = 0; L < Count; ++L)
      Result |= unsigned(T.Threads[First + L].Status == Status) << L;
  __offload_barrier();
  bool Resumes = Kind == ForBlock ? T.AtBarrier == T.Alive
                                  : Warp.Released >> Rank % 32 & 1;
  Verdict Answer = !T.Alive ? BlockIsDone : Resumes ? Resume : KeepWaiting;
  return Word(Answer) << 32 | (Kind == ForBlock ? T.Ayes : Result);
}

//===----------------------------------------------------------------------===//
// Barriers. LLVM 19 and 22 name them differently.
//===----------------------------------------------------------------------===//

static DEVICE unsigned countInBlock(bool Vote) {
  return __offload_wait(ForBlock, 0, Vote, 0);
}

REPLACES("barrier0", void sync()) { countInBlock(false); }
REPLACES("barrier0.popc", int count(int V)) { return countInBlock(V); }
REPLACES("barrier0.or", int any(int V)) { return countInBlock(V) != 0; }
REPLACES("barrier0.and", int all(int V)) { return !countInBlock(!V); }

REPLACES("barrier.cta.sync.aligned.all", void sync(int)) { sync(); }
REPLACES("barrier.cta.red.popc.aligned.all", int count(int, bool V)) {
  return count(V);
}
REPLACES("barrier.cta.red.or.aligned.all", bool any(int, bool V)) {
  return any(V);
}
REPLACES("barrier.cta.red.and.aligned.all", bool all(int, bool V)) {
  return all(V);
}

//===----------------------------------------------------------------------===//
// Warps
//===----------------------------------------------------------------------===//

REPLACES("read.ptx.sreg.laneid", int lane()) { return threadRank() % 32; }
REPLACES("activemask", unsigned activeMask()) {
  return __offload_wait(ForCompany, 0, /*Value=*/1, 0);
}

REPLACES("vote.ballot.sync", unsigned ballot(unsigned Mask, bool V)) {
  return __offload_wait(ForVote, Mask, V, 0);
}
REPLACES("bar.warp.sync", void syncWarp(unsigned Mask)) { ballot(Mask, false); }
REPLACES("vote.any.sync", bool anyLane(unsigned Mask, bool V)) {
  return ballot(Mask, V);
}
REPLACES("vote.all.sync", bool allLanes(unsigned Mask, bool V)) {
  return !ballot(Mask, !V);
}
REPLACES("vote.uni.sync", bool sameInLanes(unsigned Mask, bool V)) {
  bool Any = anyLane(Mask, V);
  return allLanes(Mask, V) == Any;
}

static DEVICE unsigned fromLane(unsigned Mask, unsigned Value, int Lane) {
  return __offload_wait(ForShuffle, Mask, Value, Lane);
}

/// The bits of a lane's number that a shuffle leaves alone, and the lane beyond
/// which a thread keeps its own value, as the PTX manual defines them.
static DEVICE int segment(int Packed) { return Packed >> 8 & 31; }
static DEVICE int limit(int Packed) {
  return (lane() & segment(Packed)) | (Packed & 31 & ~segment(Packed));
}
static DEVICE int upTo(int Packed, int Lane) {
  return Lane <= limit(Packed) ? Lane : lane();
}

REPLACES("shfl.sync.idx.i32", int pick(int Mask, int V, int Index, int C)) {
  int Lane = (lane() & segment(C)) | (Index & 31 & ~segment(C));
  return fromLane(Mask, V, upTo(C, Lane));
}
REPLACES("shfl.sync.down.i32", int down(int Mask, int V, int By, int C)) {
  return fromLane(Mask, V, upTo(C, lane() + (By & 31)));
}
REPLACES("shfl.sync.bfly.i32", int swap(int Mask, int V, int By, int C)) {
  return fromLane(Mask, V, upTo(C, lane() ^ (By & 31)));
}
REPLACES("shfl.sync.up.i32", int up(int Mask, int V, int By, int C)) {
  int Lane = lane() - (By & 31);
  return fromLane(Mask, V, Lane >= limit(C) ? Lane : lane());
}

/// Calls Visit(Lane, its value) for each lane of the mask.
template <typename Visitor>
static DEVICE void forLanes(unsigned Mask, unsigned Value, Visitor Visit) {
  for (unsigned Rest = ballot(Mask, true); Rest; Rest &= Rest - 1) {
    int Lane = __builtin_popcount((Rest & -Rest) - 1);
    Visit(Lane, fromLane(Mask, Value, Lane));
  }
}

REPLACES("match.any.sync.i32", unsigned match(unsigned Mask, unsigned V)) {
  unsigned Same = 0;
  forLanes(Mask, V, [&](int L, unsigned X) { Same |= unsigned(X == V) << L; });
  return Same;
}
REPLACES("match.any.sync.i64", unsigned match64(unsigned Mask, Word V)) {
  unsigned Low = match(Mask, V);
  return Low & match(Mask, V >> 32);
}

#define REDUX(Name, T, Start, Combined)                                        \
  REPLACES("redux.sync." #Name, T redux_##Name(T V, unsigned Mask)) {          \
    T A = Start;                                                               \
    forLanes(Mask, V, [&](int, T B) { A = Combined; });                        \
    return A;                                                                  \
  }
REDUX(add, unsigned, 0, A + B)
REDUX(xor, unsigned, 0, A ^ B)
REDUX(or, unsigned, V, A | B)
REDUX(and, unsigned, V, (A & B))
REDUX(min, int, V, B < A ? B : A)
REDUX(max, int, V, B > A ? B : A)
REDUX(umin, unsigned, V, B < A ? B : A)
REDUX(umax, unsigned, V, B > A ? B : A)

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

template <typename Function>
static DEVICE unsigned update(unsigned *At, Function Next) {
  unsigned Old = *static_cast<volatile unsigned *>(At);
  while (!__atomic_compare_exchange_n(At, &Old, Next(Old), false,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    ;
  return Old;
}

// LLVM 22 has instructions for these two.
REPLACES("atomic.load.inc.32.p0",
         unsigned increment(unsigned *At, unsigned N)) {
  return update(At, [=](unsigned V) { return V >= N ? 0 : V + 1; });
}
REPLACES("atomic.load.dec.32.p0",
         unsigned decrement(unsigned *At, unsigned N)) {
  return update(At, [=](unsigned V) { return !V || V > N ? N : V - 1; });
}

extern "C" DEVICE void __offload_move(char *To, const char *From, Word Bytes) {
  bool Descends = Word(To) - Word(From) < Bytes;
  for (Word I = 0; I < Bytes; ++I) {
    Word At = Descends ? Bytes - 1 - I : I;
    To[At] = From[At];
  }
}

extern "C" DEVICE void __offload_fill(char *To, char Value, Word Bytes) {
  for (Word I = 0; I < Bytes; ++I)
    To[I] = Value;
}

//===----------------------------------------------------------------------===//
// Output and failures
//===----------------------------------------------------------------------===//

/// \p Bytes is a multiple of four.
static DEVICE void post(bool IsError, const char *Format, const void *Arguments,
                        unsigned Bytes) {
  Console *Out = __offload_console();
  unsigned Size = sizeof(Message) + (Bytes + 7) / 8 * 8;
  Word At =
      sizeof *Out + __atomic_fetch_add(&Out->Used, Size, __ATOMIC_RELAXED);
  if (At >= ConsoleBytes)
    return;
  auto *M = reinterpret_cast<Message *>(reinterpret_cast<char *>(Out) + At);
  M->Bytes = At + Size <= ConsoleBytes ? Size : 0;
  if (!M->Bytes)
    return;
  M->IsError = IsError;
  M->Format = Word(Format);
  auto *To = reinterpret_cast<unsigned *>(M + 1);
  for (unsigned I = 0; I < Bytes / 4; ++I)
    __builtin_memcpy(To + I, static_cast<const unsigned *>(Arguments) + I, 4);
}

extern "C" DEVICE void __offload_printf(const char *Format,
                                        const void *Arguments, unsigned Bytes) {
  post(false, Format, Arguments, Bytes);
}

// The thread ends after either of these.
extern "C" DEVICE void __offload_trap() {
  constexpr Word LaunchFailure = 719;
  __offload_console()->Failure = LaunchFailure;
}

extern "C" DEVICE void __offload_assert(const char *Test, const char *File,
                                        unsigned Line, const char *Function) {
  constexpr Word AssertFailed = 710;
  __offload_console()->Failure = AssertFailed;
  struct {
    const char *File;
    unsigned Line;
    const char *Function;
    int Block[3], Thread[3];
    const char *Test;
  } Arguments = {File,
                 Line,
                 Function,
                 {__nvvm_read_ptx_sreg_ctaid_x(),
                  __nvvm_read_ptx_sreg_ctaid_y(),
                  __nvvm_read_ptx_sreg_ctaid_z()},
                 {__nvvm_read_ptx_sreg_tid_x(), __nvvm_read_ptx_sreg_tid_y(),
                  __nvvm_read_ptx_sreg_tid_z()},
                 Test};
  post(true,
       "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` "
       "failed.\n",
       &Arguments, sizeof Arguments);
}
