//===- IndexSetSplitting.cpp - Set special iterations apart ---------------===//

#include "Schedule/IndexSetSplitting.h"
#include "Analysis/Dependences.h"
#include "Support/Limits.h"

using namespace llvm;
using namespace offload;

/// Each cut triples the pieces.
static constexpr size_t MostCuts = 2;

/// The pairs whose ends are in the same iteration of the outermost loops.
static isl::union_map inSameStep(const isl::union_map &Pairs, unsigned Loops) {
  isl::union_map Result = isl::union_map::empty(Pairs.ctx());
  Pairs.foreach_map([&](isl::map Part) {
    for (unsigned Depth = 0; Depth < Loops; ++Depth)
      Part = Part.equate(isl::dim::in, Depth, isl::dim::out, Depth);
    Result = Result.unite(Part);
    return isl::stat::ok();
  });
  return Result;
}

/// The value that the counter at Depth has throughout Points, as a function of
/// the outermost Loops counters. Null if it has several.
static isl::pw_aff fixedValue(const isl::set &Points, unsigned Loops,
                              unsigned Depth) {
  unsigned Rank = dimensions(Points);
  isl::map Value =
      isl::map::from_range(isl::set(Points.affine_hull()).reset_tuple_id())
          .project_out(isl::dim::out, Depth + 1, Rank - Depth - 1)
          .project_out(isl::dim::out, Loops, Depth - Loops)
          .move_dims(isl::dim::in, 0, isl::dim::out, 0, Loops);
  if (!Value.is_single_valued().is_true() ||
      isl_set_plain_is_universe(Value.domain().get()) != isl_bool_true)
    return {};
  Value = Value.add_dims(isl::dim::in, Rank - Loops)
              .set_tuple_id(isl::dim::in, Points.get_tuple_id());
  return isl::manage(isl_pw_multi_aff_from_map(Value.release())).at(0);
}

/// Functions that are zero on the hyperplanes which hold an end of every pair.
static SmallVector<isl::pw_aff, 2> findCuts(const Statement &S, isl::map Pairs,
                                            unsigned Loops) {
  SmallVector<isl::pw_aff, 2> Cuts;
  while (!Pairs.is_null() && !Pairs.is_empty().is_true()) {
    // The hyperplane that takes the most parts of the relation with it.
    isl::pw_aff Best;
    isl::map Left = Pairs;
    Pairs.foreach_basic_map([&](const isl::basic_map &Part) {
      for (const isl::set &End :
           {isl::map(Part).domain(), isl::map(Part).range()})
        for (unsigned Depth = Loops; Depth < S.Counters.size(); ++Depth) {
          isl::pw_aff Value = fixedValue(End, Loops, Depth);
          if (Value.is_null())
            continue;
          isl::pw_aff Cut = dimension(S.Domain, Depth).sub(Value);
          isl::set Off = zero(Cut).complement();
          isl::map Rest =
              Pairs.intersect_domain(Off).intersect_range(Off).coalesce();
          if (Best.is_null() || Rest.is_strict_subset(Left).is_true()) {
            Best = Cut;
            Left = Rest;
          }
        }
      return isl::stat::ok();
    });
    if (Best.is_null() || Cuts.size() == MostCuts)
      return {};
    Cuts.push_back(Best);
    Pairs = Left;
  }
  return Cuts;
}

static Statements cutIntoPieces(Model &M, const Statement &S,
                                ArrayRef<isl::pw_aff> Cuts) {
  SmallVector<isl::set> Domains = {S.Domain};
  for (const isl::pw_aff &Cut : Cuts) {
    isl::val One = M.Isl.value(1);
    isl::set Sides[] = {nonNegative(Cut.add_constant(One).neg()), zero(Cut),
                        nonNegative(Cut.add_constant(One.neg()))};
    for (const isl::set &Whole : std::exchange(Domains, {}))
      for (const isl::set &Side : Sides)
        if (isl::set Piece = Whole.intersect(Side); !isEmpty(Piece))
          Domains.push_back(Piece.coalesce());
  }
  Statements Pieces(Domains.size(), S);
  for (auto [Index, Piece] : enumerate(Pieces))
    Piece.Domain =
        Domains[Index].set_tuple_id(M.Isl.id("S" + std::to_string(Index)));
  return Pieces;
}

/// For each piece, the length of the longest chain of pieces that it waits for.
/// Nothing if a piece waits for itself.
static std::optional<SmallVector<unsigned>>
phasesOf(const Statements &Pieces, const isl::union_map &Pairs) {
  SmallVector<std::pair<size_t, size_t>> Edges;
  for (auto [From, First] : enumerate(Pieces))
    for (auto [To, Second] : enumerate(Pieces))
      if (!isEmpty(Pairs.intersect_domain(First.Domain)
                       .intersect_range(Second.Domain)))
        Edges.push_back({From, To});
  SmallVector<unsigned> Phases(Pieces.size());
  for (size_t Round = 0; Round < Pieces.size(); ++Round)
    for (auto [From, To] : Edges)
      Phases[To] = std::max(Phases[To], Phases[From] + 1);
  if (*max_element(Phases) >= Pieces.size())
    return std::nullopt;
  return Phases;
}

/// The counters that the cuts have left free, the innermost first.
static SmallVector<unsigned, 2> freeCounters(const Statement &Piece,
                                             unsigned Loops) {
  SmallVector<unsigned, 2> Free;
  for (unsigned Depth = Piece.Counters.size(); Depth-- > Loops;)
    if (fixedValue(Piece.Domain, Loops, Depth).is_null())
      Free.push_back(Depth);
  return Free;
}

/// A loop for each free counter, so that a row and a column share one.
static isl::schedule scheduleOfPhase(ArrayRef<const Statement *> Pieces,
                                     unsigned Loops) {
  isl::schedule Result;
  SmallVector<SmallVector<unsigned, 2>> Free;
  size_t Levels = 0;
  for (const Statement *Piece : Pieces) {
    Result = inSequence(Result, isl::schedule::from_domain(Piece->Domain));
    Levels =
        std::max(Levels, Free.emplace_back(freeCounters(*Piece, Loops)).size());
  }
  for (size_t Level = 0; Level < Levels; ++Level) {
    SmallVector<isl::pw_aff> Times;
    for (auto [Piece, Own] : zip(Pieces, Free))
      Times.push_back(Level < Own.size() ? dimension(Piece->Domain, Own[Level])
                                         : constantOn(Piece->Domain, 0));
    Result = insertBand(Result, Times);
  }
  return Result;
}

/// Where a phase has a piece with all of the loops, one statement serves for
/// all of its pieces.
static void joinPieces(Statements &Pieces, SmallVector<unsigned> &Phases,
                       unsigned Loops) {
  for (size_t Whole = 0; Whole < Pieces.size(); ++Whole) {
    Statement &Into = Pieces[Whole];
    if (isEmpty(Into.Domain) ||
        freeCounters(Into, Loops).size() < Into.Counters.size() - Loops)
      continue;
    for (auto [Other, Phase] : zip(Pieces, Phases))
      if (&Other != &Into && Phase == Phases[Whole]) {
        Into.Domain = Into.Domain.unite(
            Other.Domain.set_tuple_id(Into.Domain.get_tuple_id()));
        Other.Domain = isl::set::empty(Other.Domain.get_space());
      }
  }
  for (size_t Index = Pieces.size(); Index--;)
    if (isEmpty(Pieces[Index].Domain)) {
      Pieces.erase(Pieces.begin() + Index);
      Phases.erase(Phases.begin() + Index);
    }
}

static std::optional<Schedule> splitWithin(Model &M, const Schedule &Written,
                                           unsigned Loops) {
  const Statement &S = Written.Nest->front();
  isl::union_map Pairs = inSameStep(Written.Dependences, Loops);
  if (isEmpty(Pairs) || M.Isl.failed())
    return std::nullopt;
  SmallVector<isl::pw_aff, 2> Cuts =
      findCuts(S, isl::map::from_union_map(Pairs), Loops);
  if (Cuts.empty() || M.Isl.failed())
    return std::nullopt;
  Statements Cut = cutIntoPieces(M, S, Cuts);
  auto Phases = phasesOf(Cut, inSameStep(dependences(M, Cut), Loops));
  if (!Phases || M.Isl.failed())
    return std::nullopt;
  joinPieces(Cut, *Phases, Loops);
  Schedule Result;
  Result.From = Schedule::Origin::Split;
  Result.Nest = std::make_shared<const Statements>(std::move(Cut));
  const Statements &Pieces = *Result.Nest;
  Result.Dependences = dependences(M, Pieces);

  std::map<unsigned, SmallVector<const Statement *>> ByPhase;
  for (auto [Piece, Phase] : zip(Pieces, *Phases))
    ByPhase[Phase].push_back(&Piece);
  for (const auto &[Phase, Members] : ByPhase) {
    isl::schedule Own = scheduleOfPhase(Members, Loops);
    Result.Tree = inSequence(Result.Tree, Own);
  }
  for (unsigned Depth = Loops; Depth--;)
    Result.Tree = insertCounter(Result.Tree,
                                to_vector(make_pointer_range(Pieces)), Depth);
  return Result;
}

std::optional<Schedule> offload::splitIndexSet(Model &M,
                                               const Schedule &Written) {
  constexpr size_t MostInstructions = 200; // Each piece is a copy.
  const Statement &S = Written.Nest->front();
  if (M.Isl.failed() || Written.Nest->size() != 1 ||
      S.size() > MostInstructions)
    return std::nullopt;
  M.Isl.allow(limits::SchedulerOperations);
  std::optional<Schedule> Result;
  for (unsigned Loops = 0; !Result && Loops < S.Counters.size(); ++Loops)
    Result = splitWithin(M, Written, Loops);
  if (M.Isl.failed())
    Result.reset();
  M.renewBudget();
  return Result;
}
