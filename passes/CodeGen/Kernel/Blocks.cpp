//===- Blocks.cpp - Walk one thread over blocks of consecutive points -----===//

#include "CodeGen/Kernel/Blocks.h"
#include "CodeGen/Kernel/Traversal.h"
#include "Plan/Lockstep.h"

using namespace llvm;
using namespace offload;

namespace {

class BlockWalk : Traversal {
public:
  BlockWalk(Entry &E, BodyEmitter &Body, const BlockPlan &Block)
      : Traversal(E, Body), M(E.P.M), Block(Block), Axis(Block.Step.FirstAxis) {
  }
  void run();

private:
  Value *isAligned();
  Value *isWhole(Value *First);
  void runLanes(unsigned Statement, SmallVector<Value *, 4> Counters,
                Value *First);
  void runWhole(Value *First);

  Model &M;
  const BlockPlan &Block;
  const unsigned Axis;
};

} // namespace

/// A buffer is aligned as the host's memory is. If the first block is, all are.
Value *BlockWalk::isAligned() {
  Value *Stray = B.getInt64(0);
  bindAxis(Axis, range(Axis).first);
  for (const auto &[Index, Wide] : Block.Wides) {
    if (Wide.Distance)
      continue;
    const Access &A = M.Accesses[Index];
    bindGiven(Block.Step, Wide.Statement);
    Value *Base = toWord(B, E.parameter(M.Arrays[A.Array].Base));
    Stray =
        B.CreateOr(Stray, B.CreateAnd(B.CreateAdd(Base, E.Emit.emit(A.Offset)),
                                      Wide.Alignment.value() - 1));
  }
  return B.CreateIsNull(Stray);
}

Value *BlockWalk::isWhole(Value *First) {
  Value *Last = E.Emit.add(First, B.getInt64(Block.Lanes - 1));
  Value *Whole = B.CreateICmpSLT(Last, range(Axis).second);
  isl::set Points = Block.Step.Points.gist(context());
  for (Value *End : {First, Last}) { // The points are convex.
    bindAxis(Axis, End);
    Whole = B.CreateAnd(Whole, E.Emit.contains(Points));
  }
  return Whole;
}

void BlockWalk::runLanes(unsigned Index, SmallVector<Value *, 4> Counters,
                         Value *First) {
  const Statement &S = *K.Body[Index];
  unsigned Depth = Block.Step.Members[Index].Depths[0];
  unsigned Counter = M.Values->counter(loopAt(S, Depth));
  SmallVector<SmallVector<Value *, 4>, 0> Lanes;
  for (unsigned Lane = 0; Lane < Block.Lanes; ++Lane) {
    Counters[Depth] = E.Emit.add(First, B.getInt64(Lane));
    Lanes.push_back(Counters);
  }
  Body.emit(S, Lanes, [&](AccessSite Site) {
    const Access &A = M.Accesses[Site.Index];
    unsigned Lane = Site.Lane.value_or(0);
    // Multiplied out, one lane's next row is visibly the next lane's own.
    Polynomial Offset =
        A.Offset.substitute(Counter, Polynomial::symbol(Counter) + Lane);
    if (A.Proven && !M.Symbols->hasVariant(Offset) && Offset.isValid()) {
      E.Emit.bind(S.Counters[Depth], First);
      Site.Offset = E.Emit.emit(Offset);
      E.Emit.bind(S.Counters[Depth], Lanes[Lane][Depth]);
    }
    if (auto Found = Block.Wides.find(Site.Index); Found != Block.Wides.end()) {
      const BlockPlan::Wide &Wide = Found->second;
      Site.Alignment =
          commonAlignment(Wide.Alignment, Wide.Distance + Lane * Wide.Stride);
    }
    return Body.Accesses.emit(Site);
  });
}

void BlockWalk::runWhole(Value *First) {
  isl::union_map Schedule = isl::union_map::empty(isl::ctx(M.Isl.get()));
  for (auto [Member, Times] : zip(Block.Step.Members, K.Times))
    Schedule = Schedule.unite(timesOf(Member.Instances, Times));
  First = E.Emit.add(E.Origins[Axis], First);
  E.Emit.scan(Schedule, anyPoint(Block.Step, context()),
              [&](const isl::id &Name, Emitter::Counters Of) {
                runLanes(indexOf(Name), Of(), First);
              });
}

void BlockWalk::run() {
  Value *Start = range(Axis).first, *End = range(Axis).second;
  Value *Lanes = B.getInt64(Block.Lanes), *Aligned = isAligned();
  Value *Blocks = B.CreateUDiv(
      E.Emit.add(E.Emit.subtract(End, Start), B.getInt64(Block.Lanes - 1)),
      Lanes);
  auto RunBlock = [&](Value *Number) {
    Value *First = E.Emit.add(Start, E.Emit.multiply(Number, Lanes));
    Value *Whole = B.CreateAnd(Aligned, isWhole(First));
    E.Emit.when(Whole, [&] { runWhole(First); });
    // Without wide loads, it is better that neighbours go to different threads.
    E.Emit.when(B.CreateNot(Whole), [&] {
      rolledLoop(B.CreateSelect(Aligned, First, E.Emit.add(Start, Number)),
                 B.CreateSelect(Aligned,
                                E.Emit.min(End, E.Emit.add(First, Lanes)), End),
                 B.CreateSelect(Aligned, B.getInt64(1), Blocks),
                 [&](Value *Step) {
                   bindAxis(Axis, Step);
                   runInstances();
                 });
    });
  };
  overAxes(Axis + 1, K.Grid.size(), [&] {
    rolledLoop(
        E.threadIndex(Axis), Blocks, E.threadCount(Axis),
        [&](Value *Number) { overAxes(0, Axis, [&] { RunBlock(Number); }); });
  });
}

void offload::walkBlocks(Entry &E, BodyEmitter &Body, const BlockPlan &Block) {
  BlockWalk(E, Body, Block).run();
}
