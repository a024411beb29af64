//===- TimeTiling.cpp - Several steps of a grid while it is in cache ------===//

#include "Schedule/TimeTiling.h"

using namespace llvm;
using namespace offload;

/// A value for each instance of each statement.
using Axis = SmallVector<isl::pw_aff>;

/// Left + Factor * Right.
static Axis plusMultiple(Model &M, Axis Left, int Factor, const Axis &Right) {
  for (auto [Sum, More] : zip(Left, Right))
    Sum = Sum.add(More.scale(M.Isl.value(Factor)));
  return Left;
}

static Axis tilesOf(Model &M, Axis Points, int Side) {
  for (isl::pw_aff &Each : Points)
    Each = Each.scale_down(M.Isl.value(Side)).floor();
  return Points;
}

static bool neverLeadsBack(Model &M, const isl::union_map &Dependences,
                           const Axis &Along) {
  isl::union_map Places = isl::union_map::empty(isl::ctx(M.Isl.get()));
  for (const isl::pw_aff &Each : Along)
    Places = Places.unite(isl::map::from_pw_aff(Each));
  return Dependences
      .is_disjoint(isl::manage(
          isl_union_map_lex_gt_union_map(Places.copy(), Places.copy())))
      .is_true();
}

/// The outermost counter, and then the others, each skewed as little as will
/// do. Empty if a little will not.
static SmallVector<Axis> skewedAxes(Model &M, const Schedule &Original,
                                    unsigned Depth) {
  constexpr int MostSkew = 2;
  const Statements &Nest = *Original.Nest;
  // A phase is one statement's pass over the grid, in one step.
  Axis Steps, Phases, Outer;
  for (auto [Index, S] : enumerate(Nest)) {
    Steps.push_back(dimension(S.Domain, 0));
    Phases.push_back(Steps.back()
                         .scale(M.Isl.value(Nest.size()))
                         .add_constant(M.Isl.value(Index)));
    Outer.push_back(constantOn(S.Domain, 0));
  }
  SmallVector<Axis> Axes{Steps};
  for (unsigned Level = 1; Level < Depth; ++Level) {
    // A statement with fewer loops is taken to set the first row or plane.
    Axis Counters;
    for (const Statement &S : Nest) {
      unsigned Missing = Depth - S.Counters.size();
      Counters.push_back(Level > Missing ? dimension(S.Domain, Level - Missing)
                                         : constantOn(S.Domain, 0));
    }
    for (int Try = 0; Axes.size() == Level; ++Try) {
      if (Try == 2 * (MostSkew + 1))
        return {};
      Axis Skewed = plusMultiple(M, Counters, Try % (MostSkew + 1), Phases);
      Skewed = plusMultiple(M, Skewed, Try / (MostSkew + 1), Outer);
      if (neverLeadsBack(M, Original.Dependences, Skewed))
        Axes.push_back(Skewed);
    }
    Outer = plusMultiple(M, Outer, 1, Axes.back());
  }
  return Axes;
}

std::optional<Schedule> offload::tileTime(Model &M, const Schedule &Original,
                                          bool InPlace) {
  const Statements &Nest = *Original.Nest;
  unsigned Depth = 0;
  for (const Statement &S : Nest)
    Depth = std::max<unsigned>(Depth, S.Counters.size());
  if (Depth < 3 || Depth > 4 || (InPlace && Nest.size() > 1))
    return std::nullopt;
  SmallVector<Axis> Axes = skewedAxes(M, Original, Depth);
  if (Axes.empty())
    return std::nullopt;

  isl::schedule Tree = writtenTree(Nest);
  if (InPlace) {
    // A tile is walked by diagonals too, whose points do not wait for each
    // other's results.
    Tree =
        insertBand(Tree, plusMultiple(M, Axes[Depth - 2], 1, Axes[Depth - 1]));
    for (unsigned Level = Depth - 2; Level--;)
      Tree = insertCounter(Tree, &Nest[0], Level);
  }
  // A tile fits the second-level cache, with rows long enough to vectorise. A
  // fourth loop is not cut.
  std::array<int, 3> Sides = {16, 32, InPlace ? 64 : 512};
  if (Depth == 4)
    Sides = {8, 12, 12};
  Axis Times = tilesOf(M, Axes[0], Sides[0]);
  Axis Rows = tilesOf(M, Axes[1], Sides[1]);
  Axis Columns = tilesOf(M, Axes[2], Sides[2]);
  Axis Diagonals = plusMultiple(M, plusMultiple(M, Times, 1, Rows), 1, Columns);
  Schedule Result = Original;
  Result.Tree =
      insertBand(insertBand(insertBand(Tree, Columns), Times), Diagonals);
  Result.From = Schedule::Origin::Wavefront;
  return Result;
}
