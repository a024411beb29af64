//===- Footprint.cpp - The memory that one execution of a unit uses -------===//

#include "launch/Footprint.h"

#include "support/HostMemory.h"
#include "support/Settings.h"
#include "support/Text.h"

#include <cstring>

namespace offload::rt {

using namespace abi;

namespace {

/// More ranges than this are not listed one by one.
constexpr uint64_t MostRanges = 1 << 24;

/// One array's part of a footprint, gathered in any order.
struct ArrayParts {
  std::vector<Range> Touched, Written, Needed, Readable, Stored, MaybeStored;
  std::vector<StridedRange> NeededRuns, StoredRuns;
  std::vector<Range> AllSolid, WrittenSolid;
  Extent All, Stores;
  /// For each table entry, the bytes reached through it.
  std::vector<std::pair<Address, Range>> Rows;
  Range Hull;
};

struct RowPointer {
  Address Entry, Value;
};

class Builder {
public:
  Builder(const Unit &U, const Call &C, Footprint &Result)
      : U(U), C(C), Result(Result), Arrays(U.NumArrays) {
    Result = Footprint();
    Result.Windows.resize(U.NumArrays);
    Result.IsComplete = !(U.Flags & UnitFallible);
  }

  Error addSpans(const Span *Spans, Word Exact, Coherence *View);
  Error addWindows(const Windows &Learned);
  Error checkOverlap() const;
  void addSlack(const Windows &Learned);
  void group();

private:
  Error readTable(const std::vector<std::pair<Address, PlacedSpan>> &Table,
                  Coherence &View, std::vector<RowPointer> &Pointers);
  Error addSpan(size_t Array, PlacedSpan Placed, Word Flags, bool IsRow);
  void noteBase(size_t Array, Address Base);
  bool areEndsReadable(Range R) {
    return Pages.isReadable(R.Begin) && Pages.isReadable(R.End - 1);
  }
  void addRuns(size_t Array, const StridedRange &Runs, Word Flags);
  void setWindow(size_t Array, Range Window);
  Error checkRows(size_t Array);
  bool mayAlias(size_t A, size_t B) const {
    return U.Arrays[A].MayEqual >> B & 1 && C.Bases[A] == C.Bases[B];
  }
  bool isStored(size_t A) const {
    return !(U.Arrays[A].Flags & (ArrayCell | ArrayTemporary));
  }
  std::string nameOf(size_t A) const {
    const char *Name = U.Arrays[A].Name;
    return Name && *Name ? format("'%s'", Name) : "an array";
  }
  Error unreadable(size_t A) const {
    return {Reason::UnreadableMemory, "the loop could reach memory beyond " +
                                          nameOf(A) + " that is not readable"};
  }

  const Unit &U;
  const Call &C;
  Footprint &Result;
  std::vector<ArrayParts> Arrays;
  PageProber Pages;
};

} // namespace

static void readHost(std::vector<char> &To, Range From) {
  To.resize(From.size());
  readCarefully(To.data(), From);
}

bool Footprint::isCurrent(Coherence &View) const {
  std::vector<char> Now;
  return std::all_of(Tables.begin(), Tables.end(), [&](const Table &T) {
    View.readOnHost(T.From);
    readHost(Now, T.From);
    return Now == T.Contents;
  });
}

Error Builder::readTable(
    const std::vector<std::pair<Address, PlacedSpan>> &Table, Coherence &View,
    std::vector<RowPointer> &Pointers) {
  for (const auto &[Entry, Placed] : Table) {
    Range Hull = Placed.Runs.hull();
    View.readOnHost(Hull);
    Footprint::Table &Copy = Result.Tables.emplace_back();
    Copy.From = Hull;
    if (!Placed.Faithful ||
        Hull.size() / sizeof(Address) + Pointers.size() > MostRanges)
      return {Reason::ScatteredRows, "the table of rows is too large"};
    readHost(Copy.Contents, Hull);
    Placed.Runs.forEach(Hull, [&](Range Run) {
      for (Address A = Run.Begin; A + sizeof A <= Run.End; A += sizeof A) {
        Pointers.push_back({A, 0});
        std::memcpy(&Pointers.back().Value, &Copy.Contents[A - Hull.Begin],
                    sizeof A);
      }
    });
  }
  return {};
}

void Builder::noteBase(size_t A, Address Base) {
  const Array &Info = U.Arrays[A];
  // Older objects state no alignment, and assume that of their elements.
  constexpr std::array<Word, 6> Natural = {1, 2, 4, 8, 4, 8};
  Word Alignment =
      Info.Flags >> ArrayAlignShift
          ? alignmentOf(Info.Flags)
          : Natural[Info.Element < Natural.size() ? Info.Element : 0];
  if (isStored(A) && Base % Alignment)
    Result.Misaligned = {
        Reason::MisalignedData,
        format("%s is at an address that is no multiple of %d, which a device "
               "cannot access",
               nameOf(A).c_str(), int(Alignment))};
}

Error Builder::addSpans(const Span *Spans, Word Exact, Coherence *View) {
  std::map<Word, std::vector<RowPointer>> Pointers;
  for (Word S = 0; S < U.NumSpans; ++S)
    if (U.Spans[S].Table != NoTable)
      Pointers[U.Spans[S].Table];

  std::vector<std::pair<Address, PlacedSpan>> Copies;
  for (Word S = 0; S < U.NumSpans; ++S) {
    const SpanInfo &Info = U.Spans[S];
    bool IsRow = Info.Table != NoTable;
    Copies.clear();
    if (!IsRow)
      Copies.emplace_back(0, place(Spans[S], C.Bases[Info.Array]));
    else
      for (RowPointer Row : Pointers[Info.Table])
        Copies.emplace_back(Row.Entry, place(Spans[S], Row.Value));
    if (Copies.empty() || !Copies[0].second.Runs.Width)
      continue;

    Word Flags = Info.Flags;
    if (Exact != ~Word(0) && (S >= 64 || !(Exact >> S & 1)))
      Flags = (Flags & ~SpanExact) | SpanRead;
    if (IsRow)
      for (RowPointer Row : Pointers[Info.Table])
        noteBase(Info.Array, Row.Value);
    for (const auto &[Entry, Placed] : Copies) {
      OFFLOAD_TRY(addSpan(Info.Array, Placed, Flags, IsRow));
      if (IsRow && (Placed.Runs.Begin >= 4 * KiB || Flags & SpanExact))
        Arrays[Info.Array].Rows.emplace_back(Entry, Placed.Runs.hull());
    }
    if (auto It = Pointers.find(S); It != Pointers.end())
      OFFLOAD_TRY(readTable(Copies, *View, It->second));
  }

  for (size_t A = 0; A < Arrays.size(); ++A) {
    ArrayParts &Parts = Arrays[A];
    noteBase(A, C.Bases[A]);
    Parts.All.Solid = RangeSet(std::move(Parts.AllSolid));
    Parts.Stores.Solid = RangeSet(std::move(Parts.WrittenSolid));
    Parts.Hull = Parts.All.hull();
    OFFLOAD_TRY(checkRows(A));
  }
  return {};
}

Error Builder::addSpan(size_t A, PlacedSpan Placed, Word Flags, bool IsRow) {
  StridedRange &Runs = Placed.Runs;
  Range Hull = Runs.hull();
  Word Kind = U.Arrays[A].Flags;
  if (Kind & WindowFlags)
    Result.Windows[A] = Result.Windows[A].hull(Hull);
  if (Kind & ArrayTemporary)
    return {};
  if (Kind & ArrayCell) {
    Arrays[A].AllSolid.push_back(Hull);
    Result.Cells.add(Hull);
    if (Flags & SpanWrite) {
      Arrays[A].WrittenSolid.push_back(Hull);
      Result.WrittenCells.add(Hull);
    }
    return {};
  }

  bool Sparse = !Runs.isSolid() && Runs.Stride[0] - Runs.Width > NearGap;
  bool Listed = Runs.runs() <= 8 || Sparse;
  if (!Placed.Faithful || Runs.Count[1] > MostRanges ||
      (Listed ? Runs.runs() > MostRanges : IsRow)) {
    Runs = StridedRange::solid(Hull);
    Flags &= ~SpanExact;
  }

  // A unit that may fail runs on past the point where the serial code stops.
  if (Flags & SpanSpeculative || U.Flags & UnitFallible) {
    if (!areEndsReadable(Hull))
      return unreadable(A);
    Result.Speculated.add(Hull);
    Flags |= SpanSpeculative;
  } else if (!(Flags & SpanExact)) {
    if (Range Clipped = areEndsReadable(Hull) ? Hull : readableHull(Hull);
        Clipped != Hull) {
      Result.IsClipped = true;
      Runs = StridedRange::solid(Clipped);
    }
  }

  if (Listed)
    Runs.forEach(Hull,
                 [&](Range R) { addRuns(A, StridedRange::solid(R), Flags); });
  else if (Runs.Width)
    addRuns(A, Runs, Flags);
  return {};
}

/// Rows that lie end to end become one range at once.
static void addRange(std::vector<Range> &To, Range More) {
  if (!To.empty() && To.back().End == More.Begin)
    To.back().End = More.End;
  else
    To.push_back(More);
}

void Builder::addRuns(size_t A, const StridedRange &Runs, Word Flags) {
  ArrayParts &Parts = Arrays[A];
  bool Solid = Runs.isSolid(), Exact = Flags & SpanExact;
  auto AddCover = [&](std::vector<Range> &To) {
    if (Solid)
      return addRange(To, Runs.hull());
    for (Range R : coverOf(Runs))
      To.push_back(R);
  };
  auto Add = [&](std::vector<Range> &Ranges,
                 std::vector<StridedRange> &StridedRanges) {
    Solid ? addRange(Ranges, Runs.hull()) : StridedRanges.push_back(Runs);
  };

  AddCover(Parts.Touched);
  Add(Parts.AllSolid, Parts.All.Strided);
  if (Flags & SpanRead)
    Add(Parts.Needed, Parts.NeededRuns);
  if (Flags & SpanWrite) {
    AddCover(Parts.Written);
    Add(Parts.WrittenSolid, Parts.Stores.Strided);
    Exact ? Add(Parts.Stored, Parts.StoredRuns) : AddCover(Parts.MaybeStored);
  }

  // A gap under a page shares its pages with the runs, but a sanitizer would
  // take reading it for the program's fault.
  auto IsNarrow = [&] {
    return Runs.Stride[0] - Runs.Width < 4 * KiB &&
           Runs.Stride[1] < Runs.rowBytes() + 4 * KiB && !isSanitized();
  };
  if (Exact && (Solid || IsNarrow()) && !(Flags & SpanSpeculative))
    addRange(Parts.Readable, Runs.hull());
}

Error Builder::checkRows(size_t A) {
  ArrayParts &Parts = Arrays[A];
  auto &Rows = Parts.Rows;
  if (Rows.empty())
    return {};
  if (Parts.Hull.size() > 16 * Parts.All.Solid.bytes() + 256 * MiB)
    return {Reason::ScatteredRows,
            "the rows of " + nameOf(A) + " are spread over " +
                formatBytes(Parts.Hull.size()) + " of address space"};
  if (!(U.Arrays[A].Flags & ArrayWritten))
    return {};
  std::sort(Rows.begin(), Rows.end(), [](const auto &L, const auto &R) {
    return L.second.Begin < R.second.Begin;
  });
  Address Reach = 0, Owner = 0;
  for (const auto &[Entry, Row] : Rows) {
    if (Row.Begin < Reach && Entry != Owner)
      return {Reason::OverlappingArrays,
              "two rows of " + nameOf(A) + " overlap"};
    if (Row.End > Reach) {
      Reach = Row.End;
      Owner = Entry;
    }
  }
  return {};
}

void Builder::setWindow(size_t A, Range Window) {
  ArrayParts &Parts = Arrays[A];
  Word Kind = U.Arrays[A].Flags;
  Result.Windows[A] = Window;
  if (!isStored(A))
    return;
  Parts.Hull = Parts.Hull.hull(Window);
  if (!(Kind & ArrayChecked))
    return;
  Parts.All = {Window, {}};
  if (Kind & ArrayWritten)
    Parts.Stores = Parts.All;
}

Error Builder::addWindows(const Windows &Learned) {
  for (size_t A = 0; A < Arrays.size(); ++A) {
    const Array &Info = U.Arrays[A];
    if (!(Info.Flags & WindowFlags))
      continue;
    Range Window = Result.Windows[A];
    if (Info.Flags & ArrayChecked)
      Window = Window.hull(Learned.known(A, C.Bases[A]));
    if (Window.End > AddressLimit)
      return unreadable(A);
    Window.End =
        Window.Begin + alignUp(Window.size(), std::max<Word>(Info.Granule, 1));
    if (Info.Flags & ArrayChecked && !isReadable(Window))
      return {Reason::UnboundedIndex, "a subscript of " + nameOf(A) +
                                          " points outside readable memory"};
    if (Info.Flags & ArraySnapshot && !isReadable(Window))
      return unreadable(A);
    setWindow(A, Window);
  }
  return {};
}

Error Builder::checkOverlap() const {
  for (size_t A = 0; A < Arrays.size(); ++A)
    for (size_t B = 0; B < Arrays.size(); ++B)
      if (A != B && Arrays[A].Hull.overlaps(Arrays[B].Hull) &&
          !mayAlias(A, B) && Arrays[A].Stores.mayOverlap(Arrays[B].All))
        return {Reason::OverlappingArrays, "the loop writes " + nameOf(A) +
                                               ", which overlaps " + nameOf(B)};
  return {};
}

void Builder::addSlack(const Windows &Learned) {
  for (size_t A = 0; A < Arrays.size(); ++A) {
    const Array &Info = U.Arrays[A];
    Range Window = Result.Windows[A];
    if (!(Info.Flags & ArrayChecked) || Window.empty())
      continue;
    // A kernel that follows pointers finds one more level with each attempt.
    // Their nodes are mostly near each other, and in no array of their own.
    auto FollowsPointers = [&](size_t I) {
      return (U.Arrays[I].Flags & (ArrayChecked | ArrayWritten)) ==
                 ArrayChecked &&
             !C.Bases[I];
    };
    uint64_t Slack = Learned.slack(A, Window.size());
    if (FollowsPointers(A) && Slack)
      Slack = 4 * Slack + 64 * KiB;
    Range Wide{Window.Begin - std::min(Slack, Window.Begin),
               Window.End + Slack};
    if (Address Base = C.Bases[A]; Base <= Window.Begin)
      Wide.Begin = std::max(Wide.Begin, Base);
    // A window's slack stops short of other arrays, even if overlapping them
    // would be harmless.
    for (size_t B = 0; B < Arrays.size(); ++B) {
      const Extent &Other = Arrays[B].All;
      if (A == B || mayAlias(A, B) ||
          (FollowsPointers(A) && !(U.Arrays[B].Flags & ArrayWritten)))
        continue;
      Wide = Wide & Other.Solid.gapAround(Window);
      for (const StridedRange &Runs : Other.Strided)
        Wide = Wide & RangeSet(Runs.hull()).gapAround(Window);
    }
    if (Range Above{Window.End, Wide.End}; !isReadable(Above))
      Wide.End = readablePrefix(Above).End;
    for (Address Page = alignDown(Window.Begin, 4 * KiB);
         Wide.Begin < Page && !isReadable(Range{Wide.Begin, Window.Begin});)
      Wide.Begin = Page - alignDown((Page - Wide.Begin) / 2, 4 * KiB);
    Word Granule = std::max<Word>(Info.Granule, 1);
    setWindow(A, {Window.Begin - alignDown(Window.Begin - Wide.Begin, Granule),
                  Window.End + alignDown(Wide.End - Window.End, Granule)});
  }
}

/// Adds \p Runs to \p StridedRanges, joining fields that lie side by side.
static void addStrided(StridedRange Runs,
                       std::vector<StridedRange> &StridedRanges,
                       RangeSet &Solid) {
  for (auto It = StridedRanges.begin(); It != StridedRanges.end();) {
    if (It->contains(Runs))
      return;
    std::optional<StridedRange> Both =
        Runs.contains(*It) ? Runs : Runs.joined(*It);
    if (!Both) {
      ++It;
      continue;
    }
    Runs = *Both;
    StridedRanges.erase(It);
    It = StridedRanges.begin();
  }
  Runs.isSolid() ? Solid.add(Runs.hull()) : StridedRanges.push_back(Runs);
}

void Builder::group() {
  std::vector<size_t> Order;
  for (size_t A = 0; A < Arrays.size(); ++A)
    if (isStored(A) && !Arrays[A].Hull.empty())
      Order.push_back(A);
  std::sort(Order.begin(), Order.end(), [&](size_t L, size_t R) {
    return Arrays[L].Hull.Begin < Arrays[R].Hull.Begin;
  });

  std::vector<Access> &Accesses = Result.Accesses;
  for (size_t A : Order) {
    ArrayParts &Parts = Arrays[A];
    Word Kind = U.Arrays[A].Flags;
    Range Window = Result.Windows[A];
    if (Kind & ArrayChecked) {
      Parts.Touched.push_back(Window);
      Parts.Needed.push_back(Window);
      Result.Speculated.add(Window);
      Result.IsComplete = false;
      if (Kind & ArrayWritten) {
        Parts.Written.push_back(Window);
        Parts.MaybeStored.push_back(Window);
      }
    }
    if (Accesses.empty() || !Accesses.back().Hull.overlaps(Parts.Hull))
      Accesses.emplace_back().Owner = &U.Arrays[A];
    Access &To = Accesses.back();
    To.Arrays |= Word(1) << A;
    To.Hull = To.Hull.hull(Parts.Hull);
    To.Touched.add(RangeSet(std::move(Parts.Touched)));
    To.Written.add(RangeSet(std::move(Parts.Written)));
    To.Needed.add(RangeSet(std::move(Parts.Needed)));
    To.Readable.add(RangeSet(std::move(Parts.Readable)));
    To.Stored.add(RangeSet(std::move(Parts.Stored)));
    To.MaybeStored.add(RangeSet(std::move(Parts.MaybeStored)));
    for (const StridedRange &Runs : Parts.NeededRuns)
      addStrided(Runs, To.NeededRuns, To.Needed);
    for (const StridedRange &Runs : Parts.StoredRuns)
      addStrided(Runs, To.StoredRuns, To.Stored);
    // Merging replicas goes over the whole window.
    To.StraysFromSerial |=
        Kind & ArrayAccumulated && !To.Stored.contains(Window);
  }
  for (Access &A : Accesses) {
    A.MaybeStored.remove(A.Stored);
    A.Needed.add(A.MaybeStored);
  }
  for (ArrayParts &Parts : Arrays)
    Result.Stores.push_back(std::move(Parts.Stores));
}

Error findFootprint(const Unit &U, const Call &C, const Windows &Learned,
                    Coherence &View, Footprint &Result) {
  Builder Parts(U, C, Result);
  OFFLOAD_TRY(Parts.addSpans(C.Spans, ~Word(0), &View));
  OFFLOAD_TRY(Parts.addWindows(Learned));
  OFFLOAD_TRY(Parts.checkOverlap());
  // Verification compares whole windows, so they hold nothing foreign.
  if (!settings().Verify)
    Parts.addSlack(Learned);
  Parts.group();
  return {};
}

Error findSliceFootprint(const Unit &U, const Call &C, const Span *Spans,
                         Word Exact, Footprint &Result) {
  Builder Parts(U, C, Result);
  OFFLOAD_TRY(Parts.addSpans(Spans, Exact, nullptr));
  Parts.group();
  return {};
}

} // namespace offload::rt
