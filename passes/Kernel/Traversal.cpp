//===- Traversal.cpp - Walk one thread over its share of a launch ---------===//

#include "Kernel/Traversal.h"

using namespace llvm;
using namespace offload;

/// Of what the bound axes select. With Run, the first axis is not bound but a
/// loop over that set, placed innermost if that is where it vectorises.
isl::union_map Traversal::schedule(const isl::set *Run) {
  IslContext &Isl = E.P.M.Isl;
  isl::union_map Schedule = isl::union_map::empty(isl::ctx(Isl.get()));
  for (unsigned S = 0; S < K.Body.size(); ++S) {
    isl::map Times =
        isl::map::from_domain(K.instances(S, K.Grid.size() - (Run != nullptr)));
    auto Append = [&](isl::map Time) {
      Times = Times.flat_range_product(Time);
    };
    auto AppendRun = [&] {
      Append(isl::map::from_pw_aff(K.Times[S][K.Grid[0].Index])
                 .intersect_range(*Run));
    };
    if (Run && !K.Contiguous)
      AppendRun();
    // Trailing constants order statements within one pass of that loop.
    size_t Loops = K.Times[S].size();
    while (Loops && all_of(K.Times, [&](auto &Each) {
             return constantValue(Each[Loops - 1]).has_value();
           }))
      --Loops;
    for (auto [Level, Time] : enumerate(K.Times[S])) {
      if (!Run || Level != K.Grid[0].Index)
        Append(isl::map::from_pw_aff(Time));
      if (Run && K.Contiguous && Level + 1 == Loops)
        AppendRun();
    }
    Schedule = Schedule.unite(Times);
  }
  return Schedule;
}

/// What holds in any thread.
isl::set Traversal::context(bool HasRun) {
  isl::set Context = K.Launches;
  for (const KernelPlan::Axis &Axis : drop_begin(K.Grid, HasRun)) {
    isl::pw_aff Position = parameter(Axis.Id);
    isl::set Within = Context.intersect(nonNegative(Position.sub(Axis.Least)))
                          .intersect(nonNegative(Axis.Most.sub(Position)));
    if (pieces(Within) <= 2)
      Context = Within;
  }
  // Only what the kernel takes may appear in its code.
  for (const Atom &A : E.P.M.Unknowns->all())
    if (A.Kind == Atom::Parameter && A.Value && !isa<Constant>(A.Value) &&
        !K.Parameters.contains(A.Value))
      Context = Context.project_out_param(A.Id);
  return Context;
}

const Statement &Traversal::statement(const isl::id &Name) {
  return **find_if(K.Body, [&](const Statement *S) {
    return S->Domain.get_tuple_id().get() == Name.get();
  });
}

void Traversal::runInstances(const isl::set *Run) {
  E.Emit.scan(schedule(Run), context(Run),
              [&](const isl::id &Name, Emitter::Counters Of) {
                Body.emit(statement(Name), Of());
              });
}

/// Most threads make one pass, so unrolling it would only cost registers.
void Traversal::rolledLoop(Value *First, Value *End, Value *Step,
                           function_ref<void(Value *)> Visit) {
  E.Emit.loop(First, End, Step, Visit);
  auto &Index =
      cast<PHINode>(B.GetInsertBlock()->getSinglePredecessor()->front());
  LLVMContext &C = B.getContext();
  Index.getIncomingBlock(1)->getTerminator()->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(
          C, nullptr, {},
          {MDNode::get(C, MDString::get(C, "llvm.loop.unroll.disable"))}));
}

/// The part of an axis that this launch covers.
std::pair<Value *, Value *> Traversal::range(unsigned Axis) {
  if (Axis + 1 == K.Grid.size())
    return {E.Control.First, E.Control.Last};
  return {B.getInt64(0), E.Extents[Axis]};
}

void Traversal::overGrid(unsigned Axes) {
  if (!Axes)
    return runInstances();
  if (Axes == 2 && K.Tile)
    return overTiles();
  unsigned Axis = Axes - 1;
  auto [First, End] = range(Axis);
  rolledLoop(E.Emit.add(First, E.threadIndex(Axis)), End, E.threadCount(Axis),
             [&](Value *Step) {
               bindAxis(Axis, Step);
               overGrid(Axis);
             });
}

/// The thread's points are a work-group apart, so that neighbouring threads
/// still take neighbouring ones. They run in lockstep if all exist, and else in
/// turn.
void Traversal::runBlock(Value *X, Value *Y) {
  const KernelPlan::Tiling &Tile = *K.Tile;
  Value *Corner[2] = {X, Y}, *Ends[2];
  auto At = [&](unsigned Axis, unsigned Lane) {
    return E.Emit.add(Corner[Axis],
                      B.getInt64(uint64_t(Lane) * Tile.Group[Axis]));
  };
  auto BindLane = [&](unsigned Column, unsigned Row) {
    bindAxis(0, At(0, Column));
    bindAxis(1, At(1, Row));
  };
  Value *IsFull = B.getTrue();
  for (unsigned Axis : {0, 1}) {
    Ends[Axis] = E.Emit.min(At(Axis, Tile.Lanes[Axis]), range(Axis).second);
    IsFull = B.CreateAnd(
        IsFull, B.CreateICmpSLT(At(Axis, Tile.Lanes[Axis] - 1), Ends[Axis]));
  }
  isl::set Known = context(false);
  for (unsigned Column : {0U, Tile.Lanes[0] - 1}) // The points are convex.
    for (unsigned Row : {0U, Tile.Lanes[1] - 1}) {
      BindLane(Column, Row);
      IsFull = B.CreateAnd(IsFull, E.Emit.contains(Tile.Points.gist(Known)));
    }

  Value *Origins[2] = {E.Emit.add(E.Origins[0], X),
                       E.Emit.add(E.Origins[1], Y)};
  auto BindFirst = [&] {
    for (unsigned Axis : {0, 1})
      E.Emit.bind(K.Grid[Axis].Id, Origins[Axis]);
  };
  E.Emit.when(IsFull, [&] {
    BindFirst();
    E.Emit.scan(schedule(nullptr), Known.intersect(Tile.Points.gist(Known)),
                [&](const isl::id &Name, Emitter::Counters Of) {
                  SmallVector<SmallVector<Value *, 4>, 0> Lanes;
                  for (unsigned Row = 0; Row < Tile.Lanes[1]; ++Row)
                    for (unsigned Column = 0; Column < Tile.Lanes[0];
                         ++Column) {
                      BindLane(Column, Row);
                      Lanes.push_back(Of());
                    }
                  Body.emit(statement(Name), Lanes);
                  BindFirst();
                });
  });
  E.Emit.when(B.CreateNot(IsFull), [&] {
    rolledLoop(Y, Ends[1], B.getInt64(Tile.Group[1]), [&](Value *Row) {
      bindAxis(1, Row);
      rolledLoop(X, Ends[0], B.getInt64(Tile.Group[0]), [&](Value *Column) {
        bindAxis(0, Column);
        runInstances();
      });
    });
  });
}

void Traversal::overTiles() {
  auto OverAxis = [&](unsigned Axis, function_ref<void(Value *)> Visit) {
    Value *Group = B.getInt64(K.Tile->Group[Axis]),
          *Lanes = B.getInt64(K.Tile->Lanes[Axis]);
    Value *Thread = E.threadIndex(Axis), *InGroup = B.CreateURem(Thread, Group);
    auto [First, End] = range(Axis);
    First =
        E.Emit.add(First, E.Emit.multiply(B.CreateSub(Thread, InGroup), Lanes));
    rolledLoop(E.Emit.add(First, InGroup), End,
               E.Emit.multiply(E.threadCount(Axis), Lanes), Visit);
  };
  OverAxis(1,
           [&](Value *Y) { OverAxis(0, [&](Value *X) { runBlock(X, Y); }); });
}

std::pair<Value *, Value *> Traversal::flatRange() {
  Value *Plane = B.getInt64(1);
  for (Value *Extent : drop_end(E.Extents))
    Plane = E.Emit.multiply(Plane, Extent);
  return {E.Emit.multiply(E.Control.First, Plane),
          E.Emit.multiply(E.Control.Last, Plane)};
}

void Traversal::bindAxes(Value *Flat, unsigned From) {
  for (unsigned Axis = From; Axis < K.Grid.size(); ++Axis) {
    bool IsLast = Axis + 1 == K.Grid.size();
    bindAxis(Axis, IsLast ? Flat : B.CreateURem(Flat, E.Extents[Axis]));
    if (!IsLast)
      Flat = B.CreateUDiv(Flat, E.Extents[Axis]);
  }
}

void Traversal::interleaved(Value *Threads) {
  auto [First, End] = flatRange();
  E.Emit.loop(B.CreateNSWAdd(First, E.Thread), End, Threads, [&](Value *Flat) {
    bindAxes(Flat, 0);
    runInstances();
  });
}

void Traversal::contiguous(Value *Threads) {
  // A run that is walked several times should stay in the first-level cache.
  constexpr int64_t LongestRepeatedRun = 1024;
  auto [Start, Stop] = flatRange();
  Value *Share = B.CreateUDiv(B.CreateAdd(B.CreateSub(Stop, Start),
                                          B.CreateSub(Threads, B.getInt64(1))),
                              Threads);
  Value *First = B.CreateAdd(Start, B.CreateMul(E.Thread, Share));
  Value *End = E.Emit.min(Stop, B.CreateAdd(First, Share));

  IslContext &Isl = E.P.M.Isl;
  isl::id From = Isl.id("from"), To = Isl.id("to"), Step = Isl.id("step");
  isl::set Run = toDimensions(
      nonNegative(isl::pw_aff(parameter(Step)).sub(parameter(From)))
          .intersect(
              nonNegative(isl::pw_aff(parameter(To)).sub(parameter(Step)))),
      Step);
  E.Emit.repeat(
      First, [&](Value *Flat) { return B.CreateICmpSLT(Flat, End); },
      [&](Value *Flat) {
        Value *Column = Flat, *Length = B.CreateSub(End, Flat);
        if (K.Grid.size() > 1) {
          Column = B.CreateURem(Flat, E.Extents[0]);
          Length = E.Emit.min(Length, B.CreateSub(E.Extents[0], Column));
          bindAxes(B.CreateUDiv(Flat, E.Extents[0]), 1);
        }
        if (K.ThreadDepth && K.Contiguous)
          Length = E.Emit.min(Length, B.getInt64(LongestRepeatedRun));
        Value *Begin = E.Emit.add(E.Origins[0], Column);
        E.Emit.bind(From, Begin);
        E.Emit.bind(To,
                    E.Emit.add(Begin, E.Emit.subtract(Length, B.getInt64(1))));
        runInstances(&Run);
        return B.CreateNSWAdd(Flat, Length);
      });
}
