//===- Folds.cpp - Kernels whose threads keep results ---------------------===//

#include "CodeGen/Kernel/Folds.h"
#include "CodeGen/Kernel/Collectives.h"
#include "CodeGen/Kernel/Distribution.h"
#include "CodeGen/Kernel/Walker.h"

using namespace llvm;
using namespace offload;

using State = States::State;

static Value *startsLaunch(Entry &E, Value *Index) {
  return E.B.CreateIsNull(E.B.CreateOr(Index, E.Control.First));
}

/// Runs the thread's iterations, up to where a search ends.
static void runShare(Entry &E, BodyEmitter &Body) {
  Body.Finish = E.Emit.newBlock();
  Walker(E, Body).walk(E.V.Root.child(), Position(E));
  E.B.CreateBr(Body.Finish);
  E.B.SetInsertPoint(Body.Finish);
}

/// Each thread leaves its state for further launches.
static void foldByLaunches(Entry &E, bool IsCounting) {
  IRBuilder<> &B = E.B;
  E.returnUnless(B.CreateICmpULT(E.Thread, E.Control.Threads));
  States Reductions(E);
  State Start = Reductions.identity();
  if (E.P.M.isScan() && !IsCounting)
    Start = Reductions.mix(Reductions.load(E.Control.Out, E.Thread), Start);
  Reductions.setCurrent(Reductions.initial(startsLaunch(E, E.Thread), Start));
  if (E.P.reducesOutOfOrder())
    E.Emit.when(B.CreateICmpULT(E.Thread, E.Control.Count), [&] {
      Reductions.setCurrent(Reductions.load(E.Control.Out, E.Thread));
    });
  BodyEmitter Body(E, Reductions, IsCounting);
  runShare(E, Body);
  Reductions.store(Reductions.current(), E.Control.Out, E.Thread);
}

namespace {

/// Work-groups combine the states; see abi::FoldPhase.
class GroupFold {
public:
  explicit GroupFold(Entry &E);
  void emit();

private:
  Value *isPhase(abi::FoldPhase Phase) {
    return B.CreateICmpEQ(E.Control.Count, B.getInt64(Phase));
  }
  Value *isLeader() { return B.CreateIsNull(E.InGroup); }
  State combineStored(const Monoid &By, Value *First, Value *Count);
  void runSum();
  void runScan();
  void runRound(States &Carry, const Node &Round, const Position &Here);
  Value *publish();
  void finish();

  Entry &E;
  IRBuilder<> &B;
  States Reductions;
  Monoid How, OfCounts;
  Value *Group, *Groups;
  Value *LastState; ///< The index of a scan's state after the last iteration.
};

} // namespace

GroupFold::GroupFold(Entry &E)
    : E(E), B(E.B), Reductions(E),
      How{Reductions.identity(),
          [this](const State &Earlier, const State &Later) {
            return Reductions.combine(Earlier, Later);
          }},
      OfCounts{How.Identity,
               [this](const State &Earlier, const State &Later) {
                 return Reductions.combineCounts(Earlier, Later);
               }},
      Group(E.groupIndex(0)),
      Groups(B.CreateUDiv(
          E.Emit.add(E.Control.Threads, B.getInt64(abi::FoldGroup - 1)),
          E.groupSize())),
      LastState(B.CreateShl(Groups, 1)) {}

/// The states that other groups have stored, in order.
State GroupFold::combineStored(const Monoid &By, Value *First, Value *Count) {
  Value *Each = B.CreateUDiv(E.Emit.add(Count, B.getInt64(abi::FoldGroup - 1)),
                             E.groupSize());
  Value *Start = E.Emit.multiply(E.InGroup, Each);
  States Part(E);
  Part.setCurrent(How.Identity);
  E.Emit.loop(Start, E.Emit.min(E.Emit.add(Start, Each), Count), B.getInt64(1),
              [&](Value *Index) {
                Part.setCurrent(By.Combine(
                    Part.current(),
                    Part.load(E.Control.Out, E.Emit.add(First, Index), true)));
              });
  return combineInGroup(E, By, Part.current()).Total;
}

void GroupFold::runSum() {
  BodyEmitter Body(E, Reductions, /*IsCounting=*/false);
  unsigned BinBytes = E.V.Root.as<Reduce>()->BinBytes;
  if (BinBytes)
    Body.Accesses.openBins(BinBytes);
  E.Emit.when(B.CreateICmpULT(E.Thread, E.Control.Threads),
              [&] { runShare(E, Body); });
  if (BinBytes)
    Body.Accesses.closeBins();
}

/// Each thread finds what its run adds, and learns from the others what came
/// before. Then it goes over the run again, with the right running values.
void GroupFold::runRound(States &Carry, const Node &Round,
                         const Position &Here) {
  State Kept = Reductions.current();
  Reductions.setCurrent(How.Identity);
  BodyEmitter Counting(E, Reductions, /*IsCounting=*/true);
  Walker(E, Counting).walk(Round, Here);
  Combined Added = combineInGroup(
      E, OfCounts, Reductions.mix(Reductions.current(), How.Identity));
  State Before = Carry.current();
  Carry.setCurrent(
      Reductions.mix(OfCounts.Combine(Before, Added.Total), How.Identity));
  Reductions.setCurrent(
      Reductions.mix(OfCounts.Combine(Before, Added.Before), Kept));
  E.Emit.when(isPhase(abi::FoldRun), [&] {
    BodyEmitter Body(E, Reductions, /*IsCounting=*/false);
    Walker(E, Body).walk(Round, Here);
    const DimensionRef &Dim = E.K.Grid[0];
    Value *Left =
        E.Emit.subtract(Position(E).rangeOf(Dim).End, Here.rangeOf(Dim).First);
    Value *Last = B.CreateUDiv(E.Emit.subtract(Left, B.getInt64(1)),
                               B.getInt64(abi::ScanRun));
    E.Emit.when(B.CreateICmpEQ(E.InGroup, Last), [&] {
      Reductions.store(Reductions.current(), E.Control.Out, LastState);
    });
  });
  E.barrier(); // See Walker::walkLockstep.
}

void GroupFold::runScan() {
  States Carry(E);
  Value *Earlier = B.CreateSelect(isPhase(abi::FoldRun), Group, B.getInt64(0));
  Carry.setCurrent(Reductions.initial(
      startsLaunch(E, Group), combineStored(OfCounts, Groups, Earlier)));
  shareInChunks(E, E.V.Root.child(), Position(E), Group, Groups,
                [&](const Node &Round, const Position &Here) {
                  runRound(Carry, Round, Here);
                });
  E.Emit.when(B.CreateAnd(isPhase(abi::FoldCount), isLeader()), [&] {
    Carry.store(Carry.current(), E.Control.Out, E.Emit.add(Groups, Group));
  });
  E.barrier(Barrier::Scope::AllMemory);
  E.returnUnless(isPhase(abi::FoldRun));
}

/// Stores the group's state. Tells whether this group has to make the result.
Value *GroupFold::publish() {
  State Total = combineInGroup(E, How, Reductions.current()).Total;
  Value *IsAlone = B.CreateICmpEQ(Groups, B.getInt64(1));
  AllocaInst *IsLast = E.slot(B.getInt1Ty());
  // A scan's result needs the state of its last iteration as well.
  Value *IsDone = E.P.M.isScan() ? B.getFalse() : IsAlone;
  B.CreateStore(B.CreateXor(IsAlone, IsDone), IsLast);
  E.Emit.when(isLeader(), [&] {
    Reductions.store(Total, B.CreateSelect(IsDone, E.Control.In, E.Control.Out),
                     Group);
    E.Emit.when(B.CreateNot(IsAlone), [&] {
      B.CreateStore(E.callTogether(neutral::IsLastGroup, B.getInt1Ty(),
                                   B.CreateTrunc(Groups, B.getInt32Ty())),
                    IsLast);
    });
  });
  E.barrier(Barrier::Scope::AllMemory);
  return broadcast(E, B.CreateLoad(B.getInt1Ty(), IsLast));
}

void GroupFold::finish() {
  State Total = combineStored(How, B.getInt64(0), Groups);
  E.Emit.when(isLeader(), [&] {
    if (E.P.M.isScan())
      Total = Reductions.mix(Reductions.load(E.Control.Out, LastState, true),
                             Total);
    Reductions.store(Total, E.Control.In, B.getInt64(0));
  });
}

void GroupFold::emit() {
  Value *OnlyFinishes = isPhase(abi::FoldFinish);
  E.returnUnless(B.CreateICmpULT(
      Group, B.CreateSelect(OnlyFinishes, B.getInt64(1), Groups)));
  E.Emit.when(B.CreateNot(OnlyFinishes), [&] {
    Reductions.setCurrent(
        Reductions.initial(startsLaunch(E, E.Thread), How.Identity));
    E.P.M.isScan() ? runScan() : runSum();
    if (E.P.stateWords())
      E.returnUnless(publish());
  });
  if (E.P.stateWords())
    finish();
}

/// Every thread of one work-group carries the scalars through all iterations.
static void carryInGroup(Entry &E) {
  IRBuilder<> &B = E.B;
  E.returnUnless(B.CreateIsNull(E.groupIndex(0)));
  States Carried(E);
  Carried.setCurrent(Carried.initial(B.getTrue(), Carried.identity()));
  BodyEmitter Body(E, Carried, /*IsCounting=*/false);
  runShare(E, Body);
  E.Emit.when(B.CreateIsNull(E.InGroup), [&] {
    Carried.store(Carried.current(), E.Control.In, B.getInt64(0));
  });
}

void offload::emitFold(Entry &E) {
  const Reduce &Results = *E.V.Root.as<Reduce>();
  if (Results.At == Reduce::Level::Workgroup &&
      Results.Of == Reduce::Kind::Carried)
    carryInGroup(E);
  else if (Results.At == Reduce::Level::Workgroup)
    GroupFold(E).emit();
  else
    foldByLaunches(E, /*IsCounting=*/false);
}

void offload::emitCounts(Entry &E) { foldByLaunches(E, /*IsCounting=*/true); }
