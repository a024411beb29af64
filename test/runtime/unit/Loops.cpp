//===- Loops.cpp - Units written by hand, as the plugin would -------------===//

#include "Loops.h"

#include "FakeDrivers.h"
#include "support/RangeSet.h"

#include <cstring>
#include <deque>
#include <string>
#include <utility>

namespace test {

using namespace offload::abi;
using offload::rt::addressOf;

GpuRegion::GpuRegion() {
  static Region Source = {AbiVersion, "loops.c", 1, "run", nullptr};
  __offload_enter(&Frame, &Source);
}

namespace {

/// Reads a kernel's arguments in the order of Abi.h.
struct Reader {
  const Word *Next;

  struct View {
    Word Shift, Begin, Size, Aux, Replicas, Apart;
    uint64_t &operator()(Word Base, Word Index) const {
      return *reinterpret_cast<uint64_t *>(Base + 8 * Index + Shift);
    }
  };
  View array(Word Flags = 0) {
    View V = {};
    V.Shift = Next[0] - Next[1];
    Next += 2;
    if (Flags & WindowFlags)
      V.Begin = *Next++, V.Size = *Next++;
    if (Flags & AuxFlags)
      V.Aux = *Next++, V.Replicas = *Next++, V.Apart = *Next++;
    return V;
  }

  /// Returns the driver function's words.
  const Word *rest() {
    Work = *Next++;
    std::memcpy(&C, Next, sizeof C);
    return Next + sizeof C / sizeof(Word);
  }
  template <typename State> State *states(Word Offset) const {
    return reinterpret_cast<State *>(Work + Offset);
  }
  /// Where the chunk of a fold's thread starts.
  Word chunk(Word Thread) const {
    return C.First + (C.Last - C.First) * Thread / C.Threads;
  }

  Word Work = 0;
  Control C = {};
};

/// Owns the records of one unit. Every kernel takes all of the arrays.
struct Loop {
  Loop(Word Line, Word Flags, std::vector<Array> Kinds,
       std::vector<SpanInfo> Infos, std::vector<Kernel> Code,
       DriverFunction Driver = launchOnce)
      : Arrays(std::move(Kinds)), Spans(std::move(Infos)),
        Kernels(std::move(Code)) {
    for (Kernel &K : Kernels) {
      K.Arrays = (1 << Arrays.size()) - 1;
      K.Line = Line;
      for (Word E = 0; E < NumEntries; ++E)
        if (K.Host[E]) {
          Names.push_back(std::to_string(Line) + "." +
                          std::to_string(Names.size()));
          fake::defineKernel(K.Names[E] = Names.back().c_str(), K.Host[E]);
        }
    }
    Record = {AbiVersion,
              "loops.c",
              Line,
              Line,
              Flags | UnitHostRelocates,
              Arrays.size(),
              Arrays.data(),
              Spans.size(),
              Spans.data(),
              Kernels.size(),
              Kernels.data(),
              Driver,
              "ptx",
              "spirv",
              5,
              nullptr,
              0,
              nullptr};
  }

  /// The first word is the extent.
  static void launchOnce(Attempt *A, const Word *Words) {
    const int64_t Extents[3] = {int64_t(Words[0]), 1, 1};
    __offload_launch(A, 0, Extents, Words);
  }

  template <typename Callback>
  Outcome run(GpuRegion &In, std::vector<Word> Bases, std::vector<Span> Places,
              std::vector<Word> Words, void *Result, Word Work,
              Callback Serial) {
    Call C = {
        Bases.data(), Places.data(), Words.data(), Result, Work, Words[0], 1};
    Outcome Answer = __offload_consider(&In.Frame, &Record, Work)
                         ? __offload_run(&In.Frame, &Record, &C)
                         : RunSerial;
    if (Answer != RunDone)
      Serial();
    if (Answer == RunVerify)
      __offload_verify(&In.Frame);
    return Answer;
  }

  std::vector<Array> Arrays;
  std::vector<SpanInfo> Spans;
  std::vector<Kernel> Kernels;
  std::deque<std::string> Names;
  Unit Record;
};

Kernel kernel(HostEntry Main, Word NumWords, SliceFunction Slice = nullptr) {
  Kernel K = {};
  K.Host[EntryMain] = Main;
  K.NumWords = NumWords;
  K.Rank = 1;
  K.Slice = Slice;
  K.ExactSlices = ~Word(0);
  return K;
}

Kernel folding(Kernel K, Word StateBytes,
               std::vector<std::pair<Entry, HostEntry>> Entries = {}) {
  K.Flags = KernelFolds;
  K.StateBytes = StateBytes;
  for (auto [Which, Body] : Entries)
    K.Host[Which] = Body;
  return K;
}

Array named(const char *Name, Word Flags, Word Identity = 0) {
  return {Name, Flags, Int64, 8, Identity, 0};
}

Span elements(Word First, Word Last) {
  return {int64_t(8 * First), 8, {8, 0}, {int64_t(Last - First), 1}};
}

constexpr Word Reads = SpanRead | SpanExact, Writes = SpanWrite | SpanExact;
constexpr Word Updated = ArrayRead | ArrayWritten;

} // namespace

Outcome triple(GpuRegion &In, uint64_t *To, const uint64_t *From, Word Count,
               Word Work, Word FaultAt) {
  auto Main = [](const Word *A, Word Part, Word Parts) {
    Reader R{A};
    auto To = R.array(), From = R.array();
    const Word *W = R.rest();
    for (Word I = R.C.First + Part; I < R.C.Last; I += Parts)
      To(W[1], I) = I == W[3] ? 0 : 3 * From(W[2], I) + 1;
  };
  auto Slice = [](const Word *, Word First, Word Last, Span *Spans) -> Word {
    Spans[0] = Spans[1] = elements(First, Last);
    return 1;
  };
  static Loop &L = *new Loop(
      10, 0, {named("to", ArrayWritten), named("from", ArrayRead)},
      {{0, Writes, NoTable}, {1, Reads, NoTable}}, {kernel(Main, 4, Slice)});
  return L.run(In, {addressOf(To), addressOf(From)},
               {elements(0, Count), elements(0, Count)},
               {Count, addressOf(To), addressOf(From), FaultAt}, nullptr,
               Work ? Work : 8 * Count, [&] {
                 for (Word I = 0; I < Count; ++I)
                   To[I] = 3 * From[I] + 1;
               });
}

void relaxSerially(uint64_t *U, uint64_t *V, Word Count, Word Steps) {
  for (Word Sweep = 0; Sweep < 2 * Steps; ++Sweep, std::swap(U, V))
    for (Word I = 1; I + 1 < Count; ++I)
      V[I] = U[I - 1] + 2 * U[I + 1];
}

/// Reads array \p Source and writes the other.
template <int Source> static Kernel sweep() {
  auto Main = [](const Word *A, Word Part, Word Parts) {
    Reader R{A};
    const Reader::View Both[2] = {R.array(), R.array()};
    const Word *Bases = R.rest() + 1;
    for (Word I = R.C.First + Part + 1; I <= R.C.Last; I += Parts)
      Both[!Source](Bases[!Source], I) = Both[Source](Bases[Source], I - 1) +
                                         2 * Both[Source](Bases[Source], I + 1);
  };
  auto Slice = [](const Word *, Word First, Word Last, Span *Spans) -> Word {
    std::fill_n(Spans, 4, Span());
    Spans[Source] = elements(First, Last + 2);
    Spans[2 + !Source] = elements(First + 1, Last + 1);
    return 1;
  };
  return kernel(Main, 3, Slice);
}

Outcome relax(GpuRegion &In, uint64_t *U, uint64_t *V, Word Count, Word Steps) {
  auto Driver = [](Attempt *A, const Word *Words) {
    const int64_t Extents[3] = {int64_t(Words[0]), 1, 1};
    for (Word Sweep = 0; Sweep < 2 * Words[3]; ++Sweep)
      if (!__offload_launch(A, Sweep % 2, Extents, Words))
        return;
  };
  static Loop &L = *new Loop(20, 0, {named("u", Updated), named("v", Updated)},
                             {{0, Reads, NoTable},
                              {1, Reads, NoTable},
                              {0, Writes, NoTable},
                              {1, Writes, NoTable}},
                             {sweep<0>(), sweep<1>()}, Driver);
  Span All = elements(0, Count), Inner = elements(1, Count - 1);
  return L.run(In, {addressOf(U), addressOf(V)}, {All, All, Inner, Inner},
               {Count - 2, addressOf(U), addressOf(V), Steps}, nullptr,
               16 * Count * Steps, [&] { relaxSerially(U, V, Count, Steps); });
}

uint64_t digestSerially(const uint64_t *From, Word Count, uint64_t Hash) {
  for (Word I = 0; I < Count; ++I)
    Hash = 31 * Hash + From[I];
  return Hash;
}

namespace {
/// The function x -> Scale * x + Shift.
struct Affine {
  uint64_t Scale = 1, Shift = 0;
  void operator+=(Affine Then) {
    *this = {Then.Scale * Scale, Then.Scale * Shift + Then.Shift};
  }
};

/// Combine and Sum, for a unit with one plain array.
template <typename State> void foldStates(const Word *A, Word Thread, Word) {
  Reader R{A};
  R.array();
  R.rest();
  State All = {};
  for (Word I = Thread * Fanout; I < std::min((Thread + 1) * Fanout, R.C.Count);
       ++I)
    All += R.states<State>(R.C.In)[I];
  if (Thread < R.C.Threads)
    R.states<State>(R.C.Out)[Thread] = All;
}
} // namespace

Outcome digest(GpuRegion &In, const uint64_t *From, Word Count,
               uint64_t &Hash) {
  auto Main = [](const Word *A, Word Thread, Word) {
    Reader R{A};
    auto From = R.array();
    const Word *W = R.rest();
    if (Thread >= R.C.Threads)
      return;
    Affine Mine;
    for (Word I = R.chunk(Thread); I < R.chunk(Thread + 1); ++I)
      Mine += {31, From(W[1], I)};
    R.states<Affine>(R.C.Out)[Thread] = Mine;
  };
  auto Slice = [](const Word *, Word First, Word Last, Span *Spans) -> Word {
    Spans[0] = elements(First, Last);
    return 1;
  };
  static Loop &L =
      *new Loop(30, 0, {named("from", ArrayRead)}, {{0, Reads, NoTable}},
                {folding(kernel(Main, 2, Slice), sizeof(Affine),
                         {{EntryCombine, foldStates<Affine>}})});
  Affine Result;
  Outcome Answer = L.run(In, {addressOf(From)}, {elements(0, Count)},
                         {Count, addressOf(From)}, &Result, 8 * Count,
                         [&] { Hash = digestSerially(From, Count, Hash); });
  if (Answer == RunDone)
    Hash = Result.Scale * Hash + Result.Shift;
  return Answer;
}

template <bool Stores> static void sumChunk(const Word *A, Word Thread, Word) {
  Reader R{A};
  auto Values = R.array();
  const Word *W = R.rest();
  if (Thread >= R.C.Threads)
    return;
  uint64_t &Sum = R.states<uint64_t>(R.C.Out)[Thread];
  Sum = Stores ? Sum : 0;
  for (Word I = R.chunk(Thread); I < R.chunk(Thread + 1); ++I) {
    Sum += Values(W[1], I);
    if (Stores)
      Values(W[1], I) = Sum;
  }
}

Outcome runningSum(GpuRegion &In, uint64_t *Values, Word Count,
                   uint64_t &Total) {
  auto Spread = [](const Word *A, Word Thread, Word) {
    Reader R{A};
    R.array();
    R.rest();
    if (Thread >= R.C.Threads)
      return;
    uint64_t Before =
        R.C.Count <= Fanout ? 0 : R.states<uint64_t>(R.C.Out)[Thread];
    for (Word I = Thread * Fanout;
         I < std::min((Thread + 1) * Fanout, R.C.Count); ++I)
      Before += std::exchange(R.states<uint64_t>(R.C.In)[I], Before);
  };
  auto KeepLast = [](const Word *A, Word Thread, Word) {
    Reader R{A};
    R.array();
    R.rest();
    if (Thread < R.C.Threads)
      R.states<uint64_t>(R.C.Out)[Thread] = R.states<uint64_t>(
          R.C.In)[std::min((Thread + 1) * Fanout, R.C.Count) - 1];
  };
  static Loop &L = *new Loop(40, 0, {named("values", Updated)},
                             {{0, Reads | Writes, NoTable}},
                             {folding(kernel(sumChunk<true>, 2), 8,
                                      {{EntryCount, sumChunk<false>},
                                       {EntrySum, foldStates<uint64_t>},
                                       {EntrySpread, Spread},
                                       {EntryCombine, KeepLast}})});
  return L.run(In, {addressOf(Values)}, {elements(0, Count)},
               {Count, addressOf(Values)}, &Total, 8 * Count, [&] {
                 std::partial_sum(Values, Values + Count, Values);
                 Total = Values[Count - 1];
               });
}

Outcome histogram(GpuRegion &In, uint64_t *Bins, Word BinCount,
                  const uint64_t *From, Word Count) {
  static constexpr auto Slot = [](const Reader::View &Bins, Word Replica,
                                  Word Bin) {
    return reinterpret_cast<uint64_t *>(Bins.Aux + Replica * Bins.Apart) + Bin;
  };
  auto Main = [](const Word *A, Word Thread, Word) {
    Reader R{A};
    auto Bins = R.array(ArrayAccumulated), From = R.array();
    const Word *W = R.rest();
    for (Word I = R.chunk(Thread);
         Thread < R.C.Threads && I < R.chunk(Thread + 1); ++I) {
      Word Bin = From(W[2], I) % W[3];
      uint64_t *At = Bins.Replicas ? Slot(Bins, Thread % Bins.Replicas, Bin)
                                   : &Bins(W[1], Bin);
      for (uint64_t Old = 0; !__atomic_compare_exchange_n(
               At, &Old, 3 * Old, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
        ;
    }
  };
  auto Merge = [](const Word *A, Word Part, Word Parts) {
    Reader R{A};
    auto Bins = R.array(ArrayAccumulated);
    R.array();
    const Word *W = R.rest();
    for (Word Bin = Part; Bin < W[3]; Bin += Parts)
      for (Word Replica = 0; Replica < Bins.Replicas; ++Replica)
        Bins(W[1], Bin) *= *Slot(Bins, Replica, Bin);
  };
  static Loop &L = *new Loop(
      50, 0,
      {named("bins", Updated | ArrayAccumulated, 1), named("from", ArrayRead)},
      {{0, SpanRead | SpanWrite, NoTable}, {1, Reads, NoTable}},
      {folding(kernel(Main, 4), 0, {{EntryMerge, Merge}})});
  return L.run(In, {addressOf(Bins), addressOf(From)},
               {elements(0, BinCount), elements(0, Count)},
               {Count, addressOf(Bins), addressOf(From), BinCount}, nullptr,
               8 * Count, [&] {
                 for (Word I = 0; I < Count; ++I)
                   Bins[From[I] % BinCount] *= 3;
               });
}

void scatterSerially(uint64_t *To, const uint64_t *Index, Word Count) {
  for (Word I = 0; I < Count && Index[I] != Stop; ++I)
    To[Index[I]] += I + 1;
}

static void raiseTo(Word &Slot, Word Value) {
  for (Word Old = 0; Old < Value && !__atomic_compare_exchange_n(
                                        &Slot, &Old, Value, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
    ;
}

Outcome scatter(GpuRegion &In, uint64_t *To, const uint64_t *Index, Word Count,
                Word Work) {
  auto Main = [](const Word *A, Word Thread, Word) {
    Reader R{A};
    auto To = R.array(ArrayClaimed), Index = R.array();
    const Word *W = R.rest();
    auto Raise = [&](uint32_t What) {
      __atomic_fetch_or(&R.states<Status>(0)->Failures, What, __ATOMIC_RELAXED);
    };
    for (Word I = R.chunk(Thread);
         Thread < R.C.Threads && I < R.chunk(Thread + 1); ++I) {
      Word At = W[1] + 8 * Index(W[2], I);
      if (Index(W[2], I) == Stop) {
        Raise(FailRarePath);
      } else if (At < To.Begin || At + 8 > To.Begin + To.Size) {
        raiseTo(R.states<Miss>(sizeof(Status))->NotBegin, ~At);
        raiseTo(R.states<Miss>(sizeof(Status))->End, At + 8);
        Raise(FailMiss);
      } else if (__atomic_exchange_n(reinterpret_cast<uint32_t *>(To.Aux) +
                                         (At - To.Begin) / 8,
                                     1, __ATOMIC_RELAXED)) {
        Raise(FailConflict);
      } else {
        To(At, 0) += I + 1;
      }
    }
  };
  static Loop &L =
      *new Loop(60, UnitFallible,
                {named("to", Updated | ArrayChecked | ArrayClaimed),
                 named("index", ArrayRead)},
                {{1, Reads, NoTable}}, {folding(kernel(Main, 3), 0)});
  return L.run(In, {addressOf(To), addressOf(Index)}, {elements(0, Count)},
               {Count, addressOf(To), addressOf(Index)}, nullptr,
               Work ? Work : 8 * Count,
               [&] { scatterSerially(To, Index, Count); });
}

Outcome shiftRows(GpuRegion &In, uint64_t **Rows, Word Count, Word Width) {
  auto Main = [](const Word *A, Word Part, Word Parts) {
    Reader R{A};
    auto Table = R.array(), Cells = R.array();
    const Word *W = R.rest();
    for (Word I = Part; I < W[0]; I += Parts)
      for (Word J = 0; J < W[2]; ++J)
        Cells(Table(W[1], I), J) += I;
  };
  static Loop &L = *new Loop(
      70, 0, {named("rows", ArrayRead), named("rows[]", Updated)},
      {{0, Reads, NoTable}, {1, Reads | Writes, 0}}, {kernel(Main, 3)});
  return L.run(
      In, {addressOf(Rows), 0}, {elements(0, Count), elements(0, Width)},
      {Count, addressOf(Rows), Width}, nullptr, 8 * Count * Width, [&] {
        for (Word I = 0; I < Count; ++I)
          for (Word J = 0; J < Width; ++J)
            Rows[I][J] += I;
      });
}

Outcome copyNonzero(GpuRegion &In, uint64_t *To, const uint64_t *Wanted,
                    Word Count) {
  auto Main = [](const Word *A, Word Part, Word Parts) {
    Reader R{A};
    auto To = R.array(), Wanted = R.array();
    const Word *W = R.rest();
    for (Word I = R.C.First + Part; I < R.C.Last; I += Parts)
      if (uint64_t Value = Wanted(W[2], I))
        To(W[1], I) = Value;
  };
  auto Slice = [](const Word *, Word First, Word Last, Span *Spans) -> Word {
    Spans[0] = Spans[1] = elements(First, Last);
    return 1;
  };
  static Loop &L = *new Loop(
      80, 0, {named("to", ArrayWritten), named("wanted", ArrayRead)},
      {{0, SpanWrite, NoTable}, {1, Reads, NoTable}}, {kernel(Main, 3, Slice)});
  return L.run(In, {addressOf(To), addressOf(Wanted)},
               {elements(0, Count), elements(0, Count)},
               {Count, addressOf(To), addressOf(Wanted)}, nullptr, 8 * Count,
               [&] {
                 for (Word I = 0; I < Count; ++I)
                   if (Wanted[I])
                     To[I] = Wanted[I];
               });
}

} // namespace test
