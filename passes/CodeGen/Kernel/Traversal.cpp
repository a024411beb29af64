//===- Traversal.cpp - Walk one thread over its share of a launch ---------===//

#include "CodeGen/Kernel/Traversal.h"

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
  for (const Symbol &A : E.P.M.Symbols->all())
    if (A.Kind == Symbol::Parameter && A.Value && !isa<Constant>(A.Value) &&
        !K.Parameters.contains(A.Value))
      Context = Context.project_out_param(A.Id);
  return Context;
}

unsigned Traversal::indexOf(const isl::id &Name) const {
  return find_if(K.Body,
                 [&](const Statement *S) {
                   return S->Domain.get_tuple_id().get() == Name.get();
                 }) -
         K.Body.begin();
}

void Traversal::runInstances(const isl::set *Run) {
  E.Emit.scan(schedule(Run), context(Run),
              [&](const isl::id &Name, Emitter::Counters Of) {
                Body.emit(*K.Body[indexOf(Name)], Of());
              });
}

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

std::pair<Value *, Value *> Traversal::range(unsigned Axis) {
  if (Axis + 1 == K.Grid.size())
    return {E.Control.First, E.Control.Last};
  return {B.getInt64(0), E.Extents[Axis]};
}

void Traversal::overAxes(unsigned From, unsigned To,
                         function_ref<void()> Visit) {
  if (From >= To)
    return Visit();
  unsigned Axis = To - 1;
  auto [First, End] = range(Axis);
  rolledLoop(E.Emit.add(First, E.threadIndex(Axis)), End, E.threadCount(Axis),
             [&](Value *Step) {
               bindAxis(Axis, Step);
               overAxes(From, Axis, Visit);
             });
}

void Traversal::overGrid() {
  overAxes(0, K.Grid.size(), [&] { runInstances(); });
}

isl::map Traversal::timesOf(const isl::set &Instances,
                            ArrayRef<isl::pw_aff> Times) {
  isl::map Result = isl::map::from_domain(Instances);
  for (const isl::pw_aff &Time : Times)
    Result = Result.flat_range_product(isl::map::from_pw_aff(Time));
  return Result;
}

isl::set Traversal::anyPoint(const Lockstep &Step, isl::set Within) {
  Within = Within.intersect(Step.Points);
  for (unsigned Axis = 0; Axis < Step.Axes; ++Axis)
    Within = Within.project_out_param(K.Grid[Step.FirstAxis + Axis].Id);
  return Within;
}

void Traversal::bindGiven(const Lockstep &Step, unsigned Statement) {
  for (auto [Counter, Level] :
       zip(K.Body[Statement]->Counters, Step.Members[Statement].Given))
    if (!Level.is_null())
      E.Emit.bind(Counter, E.Emit.bound(Level));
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
  auto Visit = [&](Value *Flat) {
    bindAxes(Flat, 0);
    runInstances();
  };
  First = B.CreateNSWAdd(First, E.Thread);
  // One load at a time from each thread would not keep memory busy.
  constexpr size_t Copies = 4, MostInstructions = 40;
  if (!K.ThreadDepth && !E.P.Speculates && K.Grid.size() == 1 &&
      K.Body[0]->size() <= MostInstructions) {
    Value *Reach = E.Emit.multiply(Threads, B.getInt64(Copies - 1));
    First = E.Emit.repeat(
        First,
        [&, End = End](Value *Flat) {
          return B.CreateICmpSLT(E.Emit.add(Flat, Reach), End);
        },
        [&](Value *Flat) {
          for (size_t Copy = 0; Copy < Copies; ++Copy) {
            Visit(Flat);
            Flat = E.Emit.add(Flat, Threads);
          }
          return Flat;
        });
  }
  E.Emit.loop(First, End, Threads, Visit);
}

/// Of the row that the other axes select.
void Traversal::runColumns(Value *First, Value *End) {
  IslContext &Isl = E.P.M.Isl;
  isl::id From = Isl.id("from"), To = Isl.id("to"), Step = Isl.id("step");
  isl::set Run = toDimensions(
      nonNegative(isl::pw_aff(parameter(Step)).sub(parameter(From)))
          .intersect(
              nonNegative(isl::pw_aff(parameter(To)).sub(parameter(Step)))),
      Step);
  E.Emit.bind(From, E.Emit.add(E.Origins[0], First));
  E.Emit.bind(To,
              E.Emit.add(E.Origins[0], E.Emit.subtract(End, B.getInt64(1))));
  runInstances(&Run);
}

/// For a kernel that reads across its rows. The cache lines that one row of a
/// patch loads are still there for the next.
void Traversal::inPatches(Value *First, Value *End) {
  Value *Side = B.getInt64(32), *Width = E.Extents[0];
  Value *Bottom = E.Emit.add(B.CreateUDiv(End, Width), B.getInt64(1));
  E.Emit.loop(B.CreateUDiv(First, Width), Bottom, Side, [&](Value *Top) {
    Value *Stop = E.Emit.min(E.Emit.add(Top, Side), Bottom);
    E.Emit.loop(B.getInt64(0), Width, Side, [&](Value *Left) {
      Value *Right = E.Emit.min(E.Emit.add(Left, Side), Width);
      E.Emit.loop(Top, Stop, B.getInt64(1), [&](Value *Row) {
        Value *Before = E.Emit.multiply(Row, Width);
        Value *From = E.Emit.max(Left, E.Emit.subtract(First, Before));
        Value *To = E.Emit.min(Right, E.Emit.subtract(End, Before));
        E.Emit.when(B.CreateICmpSLT(From, To), [&] {
          bindAxes(Row, 1);
          runColumns(From, To);
        });
      });
    });
  });
}

void Traversal::contiguous(Value *Threads) {
  // A run that is walked several times should stay in the first-level cache.
  constexpr int64_t LongestRepeatedRun = 1024;
  auto [Start, Stop] = flatRange();
  Value *Priv = B.CreateUDiv(B.CreateAdd(B.CreateSub(Stop, Start),
                                         B.CreateSub(Threads, B.getInt64(1))),
                             Threads);
  Value *First = B.CreateAdd(Start, B.CreateMul(E.Thread, Priv));
  Value *End = E.Emit.min(Stop, B.CreateAdd(First, Priv));

  if (K.Tile && !K.ThreadDepth)
    return inPatches(First, End);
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
        runColumns(Column, E.Emit.add(Column, Length));
        return B.CreateNSWAdd(Flat, Length);
      });
}
