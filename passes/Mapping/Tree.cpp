//===- Tree.cpp - The mapping tree ----------------------------------------===//

#include "Mapping/Tree.h"
#include "Mapping/Kernel.h"

using namespace llvm;
using namespace offload;

const isl::pw_aff &Dimension::of(const Statement &S) const {
  const auto *Found = Times.find(&S);
  assert(Found != Times.end() && "the statement is not below this dimension");
  return Found->second;
}

bool offload::isOrdered(Binding Bind) {
  return Bind == Binding::Serial || Bind == Binding::Host;
}

Node offload::sequenceOf(std::vector<Node> Parts) {
  if (Parts.size() == 1)
    return std::move(Parts[0]);
  Node Result{Sequence{}};
  for (Node &Part : Parts)
    if (Part.as<Sequence>())
      append_range(Result.Children, Part.Children);
    else
      Result.Children.push_back(std::move(Part));
  return Result;
}

StatementList offload::statementsOf(const Node &Root) {
  StatementList Result;
  forEach<Leaf>(Root, [&](const Leaf &L, auto &) { Result.push_back(L.Of); });
  for (const Kernel *K : kernelsOf(Root))
    append_range(Result, K->Body);
  return Result;
}

SmallVector<Kernel *> offload::kernelsOf(const Node &Root) {
  SmallVector<Kernel *> Result;
  forEach<Launch>(Root,
                  [&](const Launch &L, auto &) { Result.push_back(&*L.Of); });
  return Result;
}

Dimensions offload::pathTo(const Node &Root, const Statement &S) {
  Dimensions Path;
  for (const Node *At = &Root; !At->as<Leaf>();) {
    if (const Band *Loop = At->as<Band>())
      Path.push_back(Loop->Dim);
    At = &*find_if(At->Children, [&](const Node &Child) {
      return is_contained(statementsOf(Child), &S);
    });
  }
  return Path;
}

std::optional<Node> offload::restrictTo(const Node &Root,
                                        ArrayRef<const Statement *> Kept) {
  if (const Leaf *L = Root.as<Leaf>())
    return is_contained(Kept, L->Of) ? std::optional(Root) : std::nullopt;
  std::vector<Node> Children;
  for (const Node &Child : Root.Children)
    if (std::optional<Node> Part = restrictTo(Child, Kept))
      Children.push_back(std::move(*Part));
  if (Children.empty())
    return std::nullopt;
  return Root.as<Sequence>() ? sequenceOf(std::move(Children))
                             : Node{Root.What, std::move(Children)};
}

DimensionRef offload::newDimension(IslContext &Isl) {
  auto Dim = std::make_shared<Dimension>();
  Dim->Id = Isl.freshId("t");
  return Dim;
}

static isl::union_set spacesOf(isl::ctx Context,
                               ArrayRef<const Statement *> Members) {
  isl::union_set Result = isl::union_set::empty(Context);
  for (const Statement *S : Members)
    Result = Result.unite(isl::set::universe(S->Domain.get_space()));
  return Result;
}

isl::union_map offload::between(const isl::union_map &Pairs,
                                ArrayRef<const Statement *> From,
                                ArrayRef<const Statement *> To) {
  if (Pairs.is_null())
    return {};
  return Pairs.intersect_domain(spacesOf(Pairs.ctx(), From))
      .intersect_range(spacesOf(Pairs.ctx(), To));
}

static isl::multi_union_pw_aff timesOf(const Dimension &Dim) {
  isl::union_pw_aff Time = Dim.Times.front().second;
  for (const auto &[S, Own] : drop_begin(Dim.Times))
    Time = Time.union_add(isl::union_pw_aff(Own));
  return Time;
}

isl::union_map offload::atSameTime(const isl::union_map &Pairs,
                                   const Dimension &Dim) {
  return Pairs.eq_at(timesOf(Dim));
}

isl::union_map offload::backwards(const isl::union_map &Pairs,
                                  const Dimension &Dim) {
  return isl::manage(isl_union_map_lex_gt_at_multi_union_pw_aff(
      Pairs.copy(), timesOf(Dim).release()));
}

isl::set offload::atCurrentTime(const isl::set &Instances, const Statement &S,
                                const Dimension &Dim) {
  return Instances.intersect(Dim.of(S).bind(Dim.Id));
}

std::optional<unsigned> offload::counterOf(const Statement &S,
                                           const Dimension &Dim) {
  for (unsigned Depth = 0; Depth < S.Counters.size(); ++Depth)
    if (Dim.of(S).is_equal(dimension(S.Domain, Depth)).is_true())
      return Depth;
  return std::nullopt;
}

const Loop &offload::loopAt(const Statement &S, unsigned Depth) {
  const Loop *L = S.Parent;
  while (L->getLoopDepth() > Depth + 1)
    L = L->getParentLoop();
  return *L;
}
