//===- Outline.cpp - Split a tree into host loops and kernels -------------===//

#include "Mapping/Outline.h"
#include "Mapping/Locality.h"

using namespace llvm;
using namespace offload;

static isl::map timesAt(const Statement &S, ArrayRef<DimensionRef> Dims) {
  isl::map Times = isl::map::from_domain(S.Domain);
  for (const DimensionRef &Dim : Dims)
    Times = Times.flat_range_product(isl::map::from_pw_aff(Dim->of(S)));
  return Times;
}

/// Whether the dimension is no loop for the statement, once Given are fixed.
static bool isFixedBy(const Statement &S, const DimensionRef &Dim,
                      ArrayRef<DimensionRef> Given) {
  return constantValue(Dim->of(S)) || timesAt(S, Given)
                                          .reverse()
                                          .apply_range(timesAt(S, Dim))
                                          .is_single_valued()
                                          .is_true();
}

/// Whether the points' innermost loops walk along more rows than down columns,
/// as that of `y[i] += a[i][j] * x[j]` does.
static bool walksRows(const Model &M, const Kernel &K,
                      const Dimension &Fastest) {
  int Balance = 0;
  for (const auto &[S, Loops] : K.Loops) {
    if (Loops.empty())
      continue;
    std::optional<unsigned> Across = counterOf(*S, Fastest);
    std::optional<unsigned> Along = counterOf(*S, *Loops.back());
    if (!Across || !Along)
      continue;
    for (unsigned Each : S->Accesses) {
      Motion X = motionOf(M, M.Accesses[Each], loopAt(*S, *Across));
      Motion Own = motionOf(M, M.Accesses[Each], loopAt(*S, *Along));
      Balance += X == Motion::Far && Own == Motion::Near;
      Balance -= X == Motion::Near && Own == Motion::Far;
    }
  }
  return Balance > 0;
}

Node offload::makeLaunch(Model &M, Dimensions Host, Dimensions Grid, Node Point,
                         isl::union_map Dependences) {
  auto K = std::make_shared<Kernel>();
  K->Body = statementsOf(Point);
  K->Dependences = Dependences;
  int Rival = INT_MIN; // The best contiguity of a point's own loops.
  for (const Statement *S : K->Body) {
    Dimensions Given = Host, &Loops = K->Loops[S];
    append_range(Given, Grid);
    for (const DimensionRef &Dim : pathTo(Point, *S))
      if (!isFixedBy(*S, Dim, Given)) {
        Given.push_back(Dim);
        Loops.push_back(Dim);
        Rival = std::max(
            Rival,
            contiguity(M, to_vector(make_first_range(Dim->Times)), *Dim));
      }
    K->ThreadDepth =
        std::max<unsigned>(K->ThreadDepth, Loops.size() + S->InnerDepth);
  }
  if (!Grid.empty()) {
    int Own = contiguity(M, K->Body, *Grid[0]);
    if (std::max(Own, Rival) <= 0 &&
        none_of(K->Body, [](const Statement *S) { return S->InnerDepth; }))
      K->Moves = Locality::Scattered;
    else if (Own >= Rival && !walksRows(M, *K, *Grid[0]))
      K->Moves = Locality::AlongGrid;
  }
  K->Root = std::move(Point);
  for (const DimensionRef &Dim : Grid)
    K->Root.insertAbove(Band{Dim, Binding::Parallel});
  K->Host = std::move(Host);
  K->Grid = std::move(Grid);
  return {Launch{std::move(K)}};
}

/// Removes the bands that have one of Depths bands above them.
static Node withoutBands(const Node &Root, ArrayRef<unsigned> Depths,
                         unsigned Above = 0) {
  if (Root.as<Leaf>())
    return Root;
  std::vector<Node> Children;
  for (const Node &Child : Root.Children)
    Children.push_back(
        withoutBands(Child, Depths, Above + (Root.as<Band>() != nullptr)));
  if (Root.as<Band>() && !is_contained(Depths, Above))
    return {Root.What, std::move(Children)};
  return sequenceOf(std::move(Children));
}

/// For each depth, one dimension that joins the bands at that depth. It fuses
/// neighbouring loops. A statement with fewer loops runs at time zero.
static Dimensions levelsOf(Model &M, const Node &Root) {
  StatementList Members = statementsOf(Root);
  Dimensions Levels;
  for (const Statement *S : Members)
    for (auto [Depth, Dim] : enumerate(pathTo(Root, *S))) {
      if (Depth == Levels.size()) {
        Levels.push_back(newDimension(M.Isl));
        for (const Statement *Each : Members)
          Levels.back()->Times[Each] = constantOn(Each->Domain, 0);
      }
      Levels[Depth]->Times[S] = Dim->of(*S);
    }
  return Levels;
}

/// Loop fusion: one launch for two that follow each other, if they have the
/// same points and every dependence between them stays within a point. Kernels
/// with loops are left apart, since each has its own best mapping.
static std::optional<Node> fuse(Model &M, const Node &First, const Node &Second,
                                const isl::union_map &Pairs) {
  constexpr size_t MostInstructions = 400;
  if (!First.as<Launch>() || !Second.as<Launch>())
    return std::nullopt;
  const Kernel &Left = *First.as<Launch>()->Of,
               &Right = *Second.as<Launch>()->Of;
  StatementList Both = Left.Body;
  append_range(Both, Right.Body);
  size_t Size = 0;
  for (const Statement *S : Both)
    Size += S->size();
  if (Left.ThreadDepth || Right.ThreadDepth || Size > MostInstructions ||
      Left.Grid.size() != Right.Grid.size() || contains<Band>(Left.point()) ||
      contains<Band>(Right.point()))
    return std::nullopt;
  auto PointsOf = [](const Kernel &K, const Statement &S) {
    Dimensions All = K.Host;
    append_range(All, K.Grid);
    return timesAt(S, All).range();
  };
  if (!PointsOf(Left, *Left.Body[0])
           .is_equal(PointsOf(Right, *Right.Body[0]))
           .is_true())
    return std::nullopt;
  isl::union_map Inside = between(Pairs, Both, Both);
  Dimensions Grid;
  for (auto [Own, Other] : zip(Left.Grid, Right.Grid)) {
    DimensionRef Dim = Grid.emplace_back(newDimension(M.Isl));
    for (const Statement *S : Both)
      Dim->Times[S] = (is_contained(Left.Body, S) ? Own : Other)->of(*S);
    if (!Inside.is_subset(atSameTime(Inside, *Dim)).is_true())
      return std::nullopt;
  }
  return makeLaunch(M, Left.Host, Grid,
                    sequenceOf({Left.point(), Right.point()}), Inside);
}

static Node outline(Model &M, const Node &At, const isl::union_map &Pairs,
                    const Dimensions &Host) {
  if (At.as<Leaf>() || M.Isl.failed())
    return makeLaunch(M, Host, {}, At, Pairs);
  if (At.as<Sequence>()) {
    std::vector<Node> Parts;
    for (const Node &Child : At.Children) {
      StatementList Own = statementsOf(Child);
      Node Next = outline(M, Child, between(Pairs, Own, Own), Host);
      std::optional<Node> Fused;
      if (!Parts.empty())
        Fused = fuse(M, Parts.back(), Next, Pairs);
      if (Fused)
        Parts.back() = std::move(*Fused);
      else
        Parts.push_back(std::move(Next));
    }
    return sequenceOf(std::move(Parts));
  }

  StatementList Members = statementsOf(At);
  Dimensions Grid, Given = Host;
  SmallVector<unsigned> Depths;
  for (auto [Depth, Dim] : enumerate(levelsOf(M, At)))
    if (!all_of(Members,
                [&, &Dim = Dim](const Statement *S) {
                  return isFixedBy(*S, Dim, Given);
                }) &&
        Pairs.is_subset(atSameTime(Pairs, *Dim)).is_true()) {
      Grid.insert(Grid.begin(), Dim);
      Given.push_back(Dim);
      Depths.push_back(Depth);
    }
  if (!Grid.empty()) {
    // Scattered stores cost more than scattered loads, which tiles can cure.
    auto Merit = [&](const DimensionRef &Dim) {
      return std::pair(contiguity(M, Members, *Dim),
                       contiguity(M, Members, *Dim, /*WritesOnly=*/true));
    };
    auto *Fastest = max_element(Grid, [&](const auto &Left, const auto &Right) {
      return Merit(Left) < Merit(Right);
    });
    std::rotate(Grid.begin(), Fastest, Fastest + 1);
    return makeLaunch(M, Host, Grid, withoutBands(At, Depths), Pairs);
  }

  const DimensionRef &Dim = At.as<Band>()->Dim;
  Given.push_back(Dim);
  Node Inner = outline(M, At.child(), atSameTime(Pairs, *Dim), Given);
  // Launching one thread at each step would gain nothing.
  if (all_of(kernelsOf(Inner), [](const Kernel *K) { return K->Grid.empty(); }))
    return makeLaunch(M, Host, {}, At, Pairs);
  Inner.insertAbove(Band{Dim, Binding::Host});
  return Inner;
}

Node offload::outlineKernels(Model &M, const Node &Serial,
                             const isl::union_map &Dependences) {
  return outline(M, Serial, Dependences, {});
}

Node offload::outlineWhole(Model &M, const Statement &Body,
                           const Node &Serial) {
  Dimensions Grid = pathTo(Serial, Body);
  std::reverse(Grid.begin(), Grid.end());
  return makeLaunch(M, {}, Grid, {Leaf{&Body}},
                    isl::union_map::empty(isl::ctx(M.Isl.get())));
}
