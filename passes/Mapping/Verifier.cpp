//===- Verifier.cpp - Check that a mapped tree keeps the dependences ------===//

#include "Mapping/Verifier.h"
#include "Analysis/Dependences.h"
#include "Mapping/SharedLoops.h"
#include "Support/Session.h"

using namespace llvm;
using namespace offload;

namespace {

class Verifier {
public:
  explicit Verifier(const Plan &P) : P(P) {}

  /// Returns the statements that no barrier has followed yet. With InGroup, all
  /// threads of a work-group come here for one point.
  StatementList check(const Node &At, isl::union_map Pairs, bool InGroup);

  std::string Problem;

private:
  StatementList checkSequence(const Node &At, const isl::union_map &Pairs,
                              bool InGroup);
  StatementList checkBand(const Node &At, const isl::union_map &Pairs,
                          bool InGroup);
  void checkKernel(const Kernel &K, const isl::union_map &Pairs);
  void checkCoverage(const Node &At, std::map<Dimension *, unsigned> Steps);
  void require(bool Holds, const Twine &Otherwise) {
    if (!Holds && Problem.empty())
      Problem = (Otherwise + Where).str();
  }

  const Plan &P;
  std::string Where;
  Dimensions Around;
};

} // namespace

StatementList Verifier::checkSequence(const Node &At,
                                      const isl::union_map &Pairs,
                                      bool InGroup) {
  StatementList Earlier, Open;
  for (const Node &Child : At.Children) {
    StatementList Own = statementsOf(Child);
    require(isEmpty(between(Pairs, Own, Earlier)),
            "a sequence reverses a dependence");
    require(!InGroup || isEmpty(between(Pairs, Open, Own)),
            "a dependence between threads crosses no barrier");
    if (const Barrier *Wait = Child.as<Barrier>();
        Wait && Wait->Orders == Barrier::Scope::AllMemory)
      Open.clear();
    append_range(Open, check(Child, between(Pairs, Own, Own), InGroup));
    append_range(Earlier, Own);
  }
  return Open;
}

StatementList Verifier::checkBand(const Node &At, const isl::union_map &Pairs,
                                  bool InGroup) {
  const Band &Loop = *At.as<Band>();
  isl::union_map Within = atSameTime(Pairs, *Loop.Dim);
  if (isOrdered(Loop.Bind))
    require(isEmpty(backwards(Pairs, *Loop.Dim)),
            "a loop reverses a dependence");
  else
    require(Pairs.is_subset(Within).is_true(),
            "a parallel loop carries a dependence");
  Around.push_back(Loop.Dim);
  // A strip may hold both ends of any pair.
  StatementList Open = check(At.child(), Loop.Step > 1 ? Pairs : Within,
                             InGroup && Loop.Bind != Binding::Thread);
  Around.pop_back();
  require(!InGroup ||
              isEmpty(between(Pairs.subtract(Within), Open, statementsOf(At))),
          "a dependence between threads crosses no barrier");
  return Open;
}

/// The bands of one dimension must come down to single steps, each covering
/// exactly one step of the band above.
void Verifier::checkCoverage(const Node &At,
                             std::map<Dimension *, unsigned> Steps) {
  if (const Band *Loop = At.as<Band>()) {
    require(Loop->Bind != Binding::Parallel, "a band is not bound");
    auto Above = Steps.find(Loop->Dim.get());
    if (Loop->Count && Loop->Bind != Binding::Chunk)
      require(Above != Steps.end() && Above->second == Loop->Count * Loop->Step,
              "the bands of a tile do not cover it");
    Steps[Loop->Dim.get()] = Loop->Step;
  }
  if (At.as<Leaf>())
    require(all_of(make_second_range(Steps),
                   [](unsigned Step) { return Step == 1; }),
            "a tile is never walked");
  else
    for (const Node &Child : At.Children)
      checkCoverage(Child, Steps);
}

void Verifier::checkKernel(const Kernel &K, const isl::union_map &Pairs) {
  for (const Variant &V : K.Variants) {
    Where = (", in the variant " + V.Name).str();
    StatementList Own = statementsOf(V.Root);
    require(std::is_permutation(Own.begin(), Own.end(), K.Body.begin(),
                                K.Body.end()),
            "a statement is lost or repeated");
    checkCoverage(V.Root, {});
    // Only work-groups that share a point can have any size.
    check(V.Root, Pairs, V.hasGroups() && V.Shape.Doublings);
  }
  Where.clear();
}

StatementList Verifier::check(const Node &At, isl::union_map Pairs,
                              bool InGroup) {
  if (const Launch *Start = At.as<Launch>()) {
    checkKernel(*Start->Of, Pairs);
    return {};
  }
  if (At.as<Sequence>())
    return checkSequence(At, Pairs, InGroup);
  if (At.as<Band>())
    return checkBand(At, Pairs, InGroup);
  if (const Leaf *Own = At.as<Leaf>()) {
    require(isEmpty(Pairs), "nothing orders two instances of a statement");
    require(!InGroup || !At.Children.empty(),
            "every thread of a work-group runs one instance");
    return {Own->Of};
  }
  if (const Reduce *Results = At.as<Reduce>();
      Results && Results->Of == Reduce::Kind::Elements) {
    require(findUpdates(P, *Results->Updates[0].In, Around).size() ==
                Results->Updates.size(),
            "a reduction stores to more than the elements that it updates");
    Pairs = isl::union_map::empty(Pairs.ctx());
  }
  if (At.Children.empty())
    return {};
  return check(At.child(), Pairs, InGroup && !At.as<Leader>());
}

/// What is wrong, if anything.
static std::string verifyMapping(const Plan &P) {
  Model &M = P.M;
  isl::union_map Pairs = isl::union_map::empty(isl::ctx(M.Isl.get()));
  for (auto [Array, Priv] : enumerate(P.Privatizations))
    if (Priv.Kind == Privatization::Disjoint)
      Pairs = Pairs.unite(dependences(M, *P.Order.Nest, Array));
  Verifier Check(P);
  Check.check(P.Root, Pairs.intersect_params(P.Dependent.complement()),
              /*InGroup=*/false);
  return Check.Problem;
}

static void spoilMapping(Plan &P, StringRef How) {
  auto Spoil = [&](Node &Root) {
    if (How == "order")
      forEach<Sequence>(Root, [](auto &, Node &At) {
        std::reverse(At.Children.begin(), At.Children.end());
      });
    if (How == "binding")
      forEach<Band>(Root, [](Band &Loop, auto &) {
        if (isOrdered(Loop.Bind))
          Loop.Bind = Binding::Grid;
      });
    if (How == "barrier")
      forEach<Barrier>(Root, [](Barrier &Wait, auto &) {
        Wait.Orders = Barrier::Scope::SharedMemory;
      });
  };
  Spoil(P.Root);
  for (Kernel *K : P.Kernels)
    for (Variant &V : K->Variants)
      Spoil(V.Root);
}

void offload::checkMapping(Plan &P) {
  const std::string &Wanted = P.M.U.S.Opts.VerifyMapping;
  if (Wanted.empty() || Wanted == "0")
    return;
  spoilMapping(P, Wanted);
  if (std::string Problem = verifyMapping(P); !Problem.empty())
    P.M.U.function().getContext().emitError("offload: the mapping is wrong: " +
                                            Problem);
}
