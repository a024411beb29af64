//===- Cooperation.cpp - A whole work-group for each point ----------------===//
//
// A grid may be too narrow to fill a device, while its points have long loops:
//
//   for (d) for (i)                          a work-group for each i
//     for (k = i; k < i + d; ++k)            its threads take k in turn
//       t[i][i + d] = min(t[i][i + d], t[i][k] + t[k + 1][i + d]);
//
// The threads share each loop that is parallel, or that only updates some
// elements or scalars. They all follow the serial loops around those, and the
// first thread runs what is left. Barriers keep the dependences.
//
//===----------------------------------------------------------------------===//

#include "Mapping/Rewrites/Rewrites.h"
#include "Mapping/SharedLoops.h"
#include "llvm/ADT/BitVector.h"

using namespace llvm;
using namespace offload;

namespace {

class Cooperation {
public:
  Cooperation(const Plan &P, const Kernel &K) : P(P), K(K) {}

  /// Around lists the dimensions that are fixed, and Pairs the dependences that
  /// they leave.
  Node spread(const Node &At, const isl::union_map &Pairs,
              const Dimensions &Around);

  /// Whether one thread is left with a nest as deep as any in the kernel.
  bool LeavesDeepest = false;

private:
  Node spreadLoop(const Node &At, const isl::union_map &Pairs,
                  Dimensions Around);
  Node spreadStatement(const Node &At);
  Node synchronized(Node Part) const;

  const Plan &P;
  const Kernel &K;
};

} // namespace

/// Loop distribution: the strongly connected components of the statements, in
/// an order that keeps the dependences.
static SmallVector<StatementList> componentsOf(const StatementList &Members,
                                               const isl::union_map &Pairs) {
  size_t Count = Members.size();
  SmallVector<BitVector> Reaches(Count, BitVector(Count));
  for (size_t From = 0; From < Count; ++From)
    for (size_t To = 0; To < Count; ++To)
      Reaches[From][To] =
          From == To || !isEmpty(between(Pairs, Members[From], Members[To]));
  for (size_t Through = 0; Through < Count; ++Through)
    for (BitVector &Row : Reaches)
      if (Row[Through])
        Row |= Reaches[Through];

  // A component reaches more statements than any that depends on it.
  SmallVector<size_t> Order = to_vector(seq<size_t>(Count));
  sort(Order, [&](size_t Left, size_t Right) {
    return std::pair(Reaches[Right].count(), Left) <
           std::pair(Reaches[Left].count(), Right);
  });
  SmallVector<StatementList> Components;
  BitVector Placed(Count);
  for (size_t First : Order) {
    if (Placed[First])
      continue;
    StatementList &Component = Components.emplace_back();
    for (unsigned Other : Reaches[First].set_bits())
      if (Reaches[Other][First]) {
        Component.push_back(Members[Other]);
        Placed.set(Other);
      }
  }
  return Components;
}

/// Adds a barrier, if anything may have to wait for the part.
Node Cooperation::synchronized(Node Part) const {
  if (isEmpty(between(K.Dependences, statementsOf(Part), K.Body)))
    return Part;
  return sequenceOf({std::move(Part), {Barrier{Barrier::Scope::AllMemory}}});
}

Node Cooperation::spreadStatement(const Node &At) {
  const Statement &S = *At.as<Leaf>()->Of;
  Node Result = At;
  bool SharesAll = S.InnerDepth;
  for (const Loop *L : innermostLoops(P.M, S))
    if (std::optional<InnerLoop> Shared = shareLoop(P, S, *L))
      Result.Children.push_back({std::move(*Shared)});
    else
      SharesAll = false;
  LeavesDeepest |= !SharesAll && K.depthOf(S) == K.ThreadDepth;
  LeavesDeepest |= K.reduction() && Result.Children.empty();
  if (Result.Children.empty())
    Result.insertAbove(Leader{});
  return synchronized(std::move(Result));
}

Node Cooperation::spreadLoop(const Node &At, const isl::union_map &Pairs,
                             Dimensions Around) {
  const DimensionRef &Dim = At.as<Band>()->Dim;
  StatementList Members = statementsOf(At);
  isl::union_map Within = atSameTime(Pairs, *Dim);
  Node Result = At;
  if (!K.reduction() && // Its loop carries scalars.
      any_of(Members, [&](auto *S) { return K.isLoop(*S, Dim); })) {
    Result.as<Band>()->Bind = Binding::Thread;
    // One load at a time from each thread would not keep memory busy.
    constexpr size_t Copies = 4, MostInstructions = 60;
    if (Members.size() == 1 && !Members[0]->InnerDepth &&
        K.Loops.find(Members[0])->second.back() == Dim &&
        Members[0]->size() <= MostInstructions)
      Result.as<Band>()->Copies = Copies;
    if (Pairs.is_subset(Within).is_true())
      return synchronized(std::move(Result));
    if (Members.size() == 1 && K.Loops.find(Members[0])->second.back() == Dim)
      if (auto Updates = findUpdates(P, *Members[0], Around);
          !Updates.empty()) {
        Result.insertAbove(
            Reduce{Reduce::Kind::Elements, Reduce::Level::Workgroup, Updates});
        return synchronized(std::move(Result));
      }
  }
  Around.push_back(Dim);
  return {At.What, {spread(At.child(), Within, Around)}};
}

Node Cooperation::spread(const Node &At, const isl::union_map &Pairs,
                         const Dimensions &Around) {
  if (At.as<Leaf>())
    return spreadStatement(At);
  std::vector<Node> Parts;
  auto Inside = [&](ArrayRef<const Statement *> Members) {
    return between(Pairs, Members, Members);
  };
  if (At.as<Sequence>())
    for (const Node &Child : At.Children)
      Parts.push_back(spread(Child, Inside(statementsOf(Child)), Around));
  else
    for (const StatementList &Members : componentsOf(statementsOf(At), Pairs))
      Parts.push_back(
          spreadLoop(*restrictTo(At, Members), Inside(Members), Around));
  return sequenceOf(std::move(Parts));
}

bool offload::cooperate(Mapping &Under) {
  constexpr unsigned MostStatements = 12, LargestGroup = 1024;
  const Kernel &K = Under.K;
  Reduce *Results = Under.V.Root.as<Reduce>();
  if (!K.ThreadDepth || (Results && Results->Of != Reduce::Kind::Carried) ||
      K.Body.size() > MostStatements || !staysTogether(Under.P, K))
    return false;
  Cooperation Threads(Under.P, K);
  Dimensions Around = K.Host;
  append_range(Around, K.Grid);
  Under.point() = Threads.spread(K.point(), K.Dependences, Around);
  if (Results)
    Results->At = Reduce::Level::Workgroup;
  abi::Shape &Shape = Under.V.Shape;
  Shape.Group[0] = Shape.Strip = Under.Target.SubgroupSize;
  Shape.Group[1] = 1;
  Shape.Doublings = Log2_32(LargestGroup / Under.Target.SubgroupSize);
  return !Threads.LeavesDeepest;
}
