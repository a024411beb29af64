//===- Walker.cpp - From a mapping tree to IR -----------------------------===//

#include "CodeGen/Kernel/Walker.h"
#include "CodeGen/Common/Ordered.h"
#include "CodeGen/Kernel/Collectives.h"
#include "CodeGen/Kernel/Distribution.h"
#include "CodeGen/Kernel/InnerLoops.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace offload;

void Walker::walk(const Node &At, const Position &Here) {
  if (isScanned(At) || At.as<Leaf>())
    return walkOrdered(At, Here);
  if (At.as<Band>())
    return walkBand(At, Here);
  if (At.as<Lockstep>())
    return walkLockstep(At, Here);
  if (At.as<Promote>())
    return walkPromote(At, Here);
  if (At.as<Reduce>())
    return walkUpdates(At, Here);
  if (At.as<Leader>())
    return E.Emit.when(B.CreateIsNull(E.InGroup),
                       [&] { walk(At.child(), Here); });
  assert(At.as<Barrier>() && "the node cannot be in a kernel");
  E.barrier(At.as<Barrier>()->Orders);
  for (const Node &Child : At.Children)
    walk(Child, Here);
}

/// A barrier in a sequence is needed only where the part before it has run.
static const Node &causeOf(const Node &Root, const Node &Wait) {
  const Node *Cause = &Wait;
  forEach<Sequence>(Root, [&](auto &, const Node &Parent) {
    for (size_t Index = 1; Index < Parent.Children.size(); ++Index)
      if (&Parent.Children[Index] == &Wait && Wait.as<Barrier>() &&
          Wait.Children.empty())
        Cause = &Parent.Children[Index - 1];
  });
  return *Cause;
}

void Walker::walkOrdered(const Node &At, const Position &Here) {
  scanOrdered(
      E.Emit, E.P.M.Isl, At, Here.context(),
      [&](const Stop &To) {
        const Leaf *Own = To.At.as<Leaf>();
        return Own ? Here.instances(*Own->Of)
                   : Here.occupied(causeOf(At, To.At), To.Path);
      },
      [&](const Stop &To, Emitter::Counters Of) {
        if (To.At.as<Leaf>())
          return walkLeaf(To.At, Here, Of());
        Position There = Here;
        for (auto [Dim, Time] : zip(To.Path, Of()))
          There = There.fixed(Dim, Time);
        walk(To.At, There);
      });
}

void Walker::walkBand(const Node &At, const Position &Here) {
  const Band &Loop = *At.as<Band>();
  auto Below = [&](const Node &Child, const Position &There) {
    walk(Child, There);
  };
  Value *Numbered = E.K.reduction() ? E.Control.Threads : nullptr;
  switch (Loop.Bind) {
  case Binding::Serial:
    return walkStrips(At, Here);
  case Binding::Unrolled:
    return walkUnrolled(At, Here);
  case Binding::Grid:
    return shareInTurn(E, At, Here, E.threadIndex(Loop.Axis),
                       Numbered ? Numbered : E.threadCount(Loop.Axis), Below);
  case Binding::Workgroup:
    return shareInTurn(E, At, Here, E.groupIndex(Loop.Axis),
                       E.groupCount(Loop.Axis), Below);
  case Binding::Thread:
    return shareInTurn(E, At, Here, E.InGroup, E.groupSize(), Below);
  case Binding::Chunk:
    return shareInChunks(E, At, Here, E.Thread,
                         Numbered ? Numbered : E.threadCount(), Below);
  case Binding::Host:
  case Binding::Parallel:
  case Binding::Vector:
    llvm_unreachable("the band cannot be here");
  }
}

void Walker::walkStrips(const Node &At, const Position &Here) {
  const Band &Loop = *At.as<Band>();
  Position Whole = Here.bounded(At);
  Position::Range All = Whole.rangeOf(Loop.Dim);
  Value *Step = B.getInt64(Loop.Step);
  E.Emit.loop(All.First, All.End, Step, [&](Value *First) {
    Value *End = E.Emit.min(E.Emit.add(First, Step), All.End);
    walk(At.child(), Whole.narrowed(Loop.Dim, {First, End}));
  });
}

/// Outside a Lockstep, the copies run one after the other.
void Walker::walkUnrolled(const Node &At, const Position &Here) {
  const Band &Loop = *At.as<Band>();
  Position::Range All = Here.rangeOf(Loop.Dim);
  auto Run = [&](Value *Time) { walk(At.child(), Here.fixed(Loop.Dim, Time)); };
  Value *IsWhole = B.CreateICmpEQ(E.Emit.subtract(All.End, All.First),
                                  B.getInt64(Loop.Count));
  E.Emit.when(IsWhole, [&] {
    for (unsigned Copy = 0; Copy < Loop.Count; ++Copy)
      Run(E.Emit.add(All.First, B.getInt64(Copy)));
  });
  E.Emit.when(B.CreateNot(IsWhole), [&] {
    E.Emit.loop(All.First, All.End, B.getInt64(1), Run);
    E.Emit.keepRolled();
  });
}

void Walker::walkLockstep(const Node &At, const Position &Here) {
  Lanes Own(E, Body.Accesses, At, Here);
  auto RunTile = [&] {
    SaveAndRestore Active(Tile, &Own);
    SaveAndRestore Idle(Body.HasIdleLanes, Own.isMasked());
    Own.start();
    walk(*Own.Below, Here.inLockstep(Own.Facts));
    // PoCL 6.0 mixes up threads that branch apart on the way to a loop's test.
    if (E.V.hasGroups())
      E.barrier();
  };
  if (Own.isMasked())
    return E.Emit.when(Own.hasPoints(), RunTile);

  Value *Aligned = Own.isAligned();
  Value *Whole = B.CreateAnd(Aligned, Own.isWhole());
  E.Emit.when(Whole, RunTile);
  E.Emit.when(B.CreateNot(Whole), [&] {
    // Without wide loads, it is better that neighbours go to different threads.
    const DimensionRef &Dim = Own.Facts.Dims[0];
    Position::Range Block = Here.rangeOf(Dim), All = Position(E).rangeOf(Dim);
    auto InBlocks = [&](Value *Time, unsigned Rounding) {
      return B.CreateUDiv(
          E.Emit.add(E.Emit.subtract(Time, All.First), B.getInt64(Rounding)),
          B.getInt64(Own.length()));
    };
    E.Emit.loop(B.CreateSelect(Aligned, Block.First,
                               E.Emit.add(All.First, InBlocks(Block.First, 0))),
                B.CreateSelect(Aligned, Block.End, All.End),
                B.CreateSelect(Aligned, B.getInt64(1),
                               InBlocks(All.End, Own.length() - 1)),
                [&](Value *Time) { walk(*Own.Below, Here.fixed(Dim, Time)); });
    E.Emit.keepRolled();
  });
}

void Walker::walkPromote(const Node &At, const Position &Here) {
  const Promote &Copy = *At.as<Promote>();
  switch (Copy.To) {
  case Promote::Space::Registers:
    Promoted.load(Copy, *Tile, Here);
    walk(At.child(), Here);
    return Promoted.store(Copy, *Tile, Here);
  case Promote::Space::Shared:
    // Inside a statement, the counters are bound already.
    if (!StripStart)
      bindGivens(E.Emit, Here.givens(*Copy.In));
    Promoted.fill(Copy, *Tile,
                  Copy.AlongBand ? Here.rangeOf(Copy.AlongBand).First
                                 : StripStart);
    return walk(At.child(), Here);
  case Promote::Space::Packed:
    Promoted.pack(Copy, Here);
    return walk(At.child(), Here);
  }
}

void Walker::walkUpdates(const Node &At, const Position &Here) {
  const Model &M = E.P.M;
  const Reduce &Results = *At.as<Reduce>();
  assert(Results.Of == Reduce::Kind::Elements && "see Folds.h for the others");
  SmallVector<ReductionOp> Ops;
  for (const Reduce::Update &Each : Results.Updates) {
    Type *T = M.Accesses[Each.Load].Inst->getType();
    Partials.push_back(
        {&Each, E.slot(T), E.slot(B.getInt64Ty()), E.slot(B.getInt64Ty())});
    B.CreateStore(identityOf(Each.Op, T), Partials.back().Sum);
    Ops.push_back(Each.Op);
  }
  B.CreateStore(B.getFalse(), HasUpdated = E.slot(B.getInt1Ty()));
  walk(At.child(), Here);

  auto Get = [&](AllocaInst *Slot) {
    return B.CreateLoad(Slot->getAllocatedType(), Slot);
  };
  Operands Sums;
  for (const Partial &Own : Partials)
    Sums.push_back(Get(Own.Sum));
  Sums = combineInGroup(E, elementwise(B, Ops, Sums), Sums).Total;
  // The first thread has run the first iteration, if there was any.
  E.Emit.when(B.CreateAnd(B.CreateIsNull(E.InGroup), Get(HasUpdated)), [&] {
    for (auto [Own, Sum] : zip(Partials, Sums)) {
      AccessSite Site(Own.Of->Load, Get(Own.Base), Get(Own.Offset));
      Site.Stored = combine(B, Own.Of->Op, Body.Accesses.emit(Site), Sum);
      Site.Index = Own.Of->Store;
      Body.Accesses.emit(Site);
    }
  });
  Partials.clear();
}

Value *Walker::access(const Node &At, const AccessSite &Site) {
  const Model &M = E.P.M;
  const Statement &S = *At.as<Leaf>()->Of;
  if (Tile) {
    unsigned Lane = Site.Lane.value_or(0);
    std::optional<Value *> InCopy = Promoted.access(S, Site, *Tile, Lane);
    return InCopy ? *InCopy : Tile->access(S, Site, Lane);
  }
  for (const Partial &Own : Partials) {
    if (Site.Index == Own.Of->Load)
      return Regrouped.emplace_back(
          B.CreateLoad(Own.Sum->getAllocatedType(), Own.Sum));
    if (Site.Index == Own.Of->Store) {
      B.CreateStore(Site.Base, Own.Base);
      B.CreateStore(Site.Offset, Own.Offset);
      B.CreateStore(B.getTrue(), HasUpdated);
      return B.CreateStore(Site.Stored, Own.Sum);
    }
  }

  // Outside its shared loops, all threads run the statement, and one stores.
  const Access &A = M.Accesses[Site.Index];
  if (!A.Writes || At.Children.empty() || any_of(At.Children, [&](auto &Child) {
        return Child.template as<InnerLoop>()->Of->contains(A.Inst);
      }))
    return Body.Accesses.emit(Site);
  bool IsRead = M.Arrays[A.Array].Read || E.P.MayEqual[A.Array];
  if (IsRead)
    E.barrier(Barrier::Scope::AllMemory);
  E.Emit.when(B.CreateIsNull(E.InGroup), [&] { Body.Accesses.emit(Site); });
  if (IsRead)
    E.barrier(Barrier::Scope::AllMemory);
  return nullptr;
}

void Walker::walkLeaf(const Node &At, const Position &Here,
                      SmallVector<Value *, 4> Counters) {
  const Statement &S = *At.as<Leaf>()->Of;
  SmallVector<SmallVector<Value *, 4>, 1> Instances;
  BodyEmitter::Widening Wide;
  for (unsigned Lane = 0; Lane < (Tile ? Tile->count() : 1); ++Lane) {
    if (Tile) {
      const Uniformity::Member &Own = Tile->Facts.of(S);
      Tile->bind(Lane);
      for (auto [Dim, Depth] : zip(Tile->Facts.Dims, Own.Depths))
        Counters[Depth] = E.Emit.bound(Dim->Id);
      Wide = {Tile->Width, Own.Depths[0], &Own.Varying};
    }
    Instances.push_back(Counters);
  }
  Body.emit(
      S, Instances, [&](const AccessSite &Site) { return access(At, Site); },
      Wide);
  for_each(std::exchange(Regrouped, {}), dropPromisesAfter);

  for (const Node &Child : At.Children) {
    const InnerLoop &How = *Child.as<InnerLoop>();
    const BodyEmitter::InnerLoop &Copy = *find_if(
        Body.InnerLoops, [&](auto &Each) { return Each.Original == How.Of; });
    if (How.Bind == Binding::Thread)
      shareAmongThreads(E, Body, How, Copy);
    else
      cutIntoStrips(E, How, Copy, [&](Value *First) {
        SaveAndRestore Strip(StripStart, First);
        walk(Child.child(), Here);
      });
  }
}
