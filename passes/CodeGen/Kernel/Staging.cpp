//===- Staging.cpp - A tile's loads, kept in shared memory ----------------===//
//
// A fill does not ask which elements the tile will use. It loads a whole
// rectangle, as far as that lies in the array's buffer, and no point that
// exists ever reads the rest.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Kernel/Staging.h"

using namespace llvm;
using namespace offload;

Staging::Staging(Entry &E, AccessEmitter &Accesses, const TilePlan &Tile)
    : E(E), B(E.B), M(E.P.M), Accesses(Accesses), Tile(Tile) {
  for (const TilePlan::Stage &S : Tile.Stages) {
    Type *T = ArrayType::get(M.Accesses[S.Access].Inst->getType(),
                             uint64_t(Tile.rows(S)) * Tile.pitch(S));
    auto *Elements = new GlobalVariable(
        *E.F->getParent(), T, /*isConstant=*/false,
        GlobalValue::InternalLinkage, UndefValue::get(T),
        E.F->getName() + "_stage" + Twine(Stores.size()), nullptr,
        GlobalValue::NotThreadLocal, neutral::SharedSpace);
    Elements->setAlignment(Align(16));
    Stores.push_back({Elements, E.slot(B.getInt64Ty())});
  }
  E.F->setConvergent();
  E.F->addFnAttr(neutral::Tiled);
}

std::array<Value *, 2> Staging::placeInGroup() {
  FunctionCallee Callee = E.F->getParent()->getOrInsertFunction(
      neutral::PlaceInGroup, B.getInt64Ty(), B.getInt32Ty());
  cast<Function>(Callee.getCallee())->setOnlyAccessesInaccessibleMemory();
  std::array<Value *, 2> Place{};
  for (unsigned Axis : {0, 1}) // The remainder tells the optimiser its range.
    Place[Axis] = B.CreateURem(B.CreateCall(Callee, B.getInt32(Axis)),
                               B.getInt64(Tile.Sides[Axis].Threads));
  return Place;
}

void Staging::barrier() {
  FunctionCallee Callee =
      E.F->getParent()->getOrInsertFunction(neutral::Barrier, B.getVoidTy());
  cast<Function>(Callee.getCallee())->setConvergent();
  B.CreateCall(Callee);
}

AccessSite Staging::siteOf(unsigned Index) {
  const Access &A = M.Accesses[Index];
  Value *Base = A.Table ? Accesses.loadIfPresent(siteOf(*A.Table))
                        : toWord(B, E.parameter(M.Arrays[A.Array].Base));
  return {Index, Base, E.Emit.emit(A.Offset)};
}

Value *Staging::element(const TilePlan::Stage &S, const Store &In, Value *Row,
                        Value *Column) {
  Value *Index =
      E.Emit.add(E.Emit.multiply(Row, B.getInt64(Tile.pitch(S))), Column);
  return B.CreateInBoundsGEP(In.Elements->getValueType(), In.Elements,
                             {B.getInt64(0), Index});
}

/// Neighbouring threads take neighbouring addresses. All sizes are powers of
/// two, so each pass of the group is a constant step from the first.
void Staging::fillStage(const TilePlan::Stage &S, const Store &Into,
                        Value *First, Value *Thread) {
  const Statement &Owner = *E.K.Body[S.Statement];
  ArrayRef<unsigned> Depths = Tile.Step.Members[S.Statement].Depths;
  unsigned Count = Tile.rows(S) * Tile.columns(S), Threads = Tile.threads();
  unsigned Width = S.Transposed ? Tile.rows(S) : Tile.columns(S);
  // With more threads than elements, the rest load nothing.
  Value *Takes = Count < Threads ? B.CreateICmpULT(Thread, B.getInt64(Count))
                                 : B.getTrue();
  E.Emit.when(Takes, [&] {
    Value *Across = B.CreateURem(Thread, B.getInt64(Width));
    Value *Down = B.CreateUDiv(Thread, B.getInt64(Width));
    SmallVector<std::pair<Value *, Value *>> Loaded;
    for (unsigned Done = 0; Done < Count; Done += Threads) {
      Value *Column = E.Emit.add(Across, B.getInt64(Done % Width));
      Value *Row = E.Emit.add(Down, B.getInt64(Done / Width));
      if (S.Transposed)
        std::swap(Row, Column);
      if (S.Axis)
        E.Emit.bind(Owner.Counters[Depths[*S.Axis]],
                    E.Emit.add(Corner[*S.Axis], Column));
      E.Emit.bind(S.Along ? counter(*S.Along) : Owner.Counters[Depths[1]],
                  E.Emit.add(S.Along ? First : Corner[1], Row));
      Value *V = Accesses.loadIfPresent(siteOf(S.Access));
      Loaded.push_back({V, element(S, Into, Row, Column)});
    }
    for (auto [V, Element] : Loaded)
      B.CreateStore(V, Element);
  });
}

void Staging::fill(unsigned Statement, const Loop *Along, Value *First) {
  auto IsDue = [&](const TilePlan::Stage &S) {
    return S.Statement == Statement && S.Along == Along;
  };
  if (none_of(Tile.Stages, IsDue))
    return;
  barrier(); // Others may still be reading the last strip.
  auto [X, Y] = placeInGroup();
  Value *Thread =
      E.Emit.add(E.Emit.multiply(Y, B.getInt64(Tile.Sides[0].Threads)), X);
  for (auto [S, Into] : zip(Tile.Stages, Stores))
    if (IsDue(S)) {
      fillStage(S, Into, First, Thread);
      if (Along)
        B.CreateStore(First, Into.First);
    }
  barrier();
}

Value *Staging::read(unsigned Statement, unsigned Access,
                     std::array<Value *, 2> Place) {
  for (auto [S, In] : zip(Tile.Stages, Stores)) {
    if (S.Statement != Statement || S.Access != Access)
      continue;
    Value *Row = S.Along
                     ? E.Emit.subtract(E.Emit.bound(counter(*S.Along)),
                                       B.CreateLoad(B.getInt64Ty(), In.First))
                     : Place[1];
    return B.CreateLoad(
        M.Accesses[Access].Inst->getType(),
        element(S, In, Row, S.Axis ? Place[*S.Axis] : B.getInt64(0)));
  }
  return nullptr;
}

/// The header has no effect, so it can run again at the start of each strip:
///
///   Strip:  fill; End = min(Counter + length, Trips)
///   Header: if (Counter < End) goto Body
///   More:   if (Counter < Trips) goto Strip; else goto Exit
void Staging::cutIntoStrips(unsigned Statement,
                            const BodyEmitter::InnerLoop &Copy,
                            const isl::pw_aff &LastCount) {
  IRBuilderBase::InsertPointGuard Resume(B);
  BasicBlock *Header = Copy.Counter->getParent();
  BasicBlock *Strip = E.Emit.newBlock(), *More = E.Emit.newBlock();
  Copy.Preheader->getTerminator()->replaceSuccessorWith(Header, Strip);
  B.SetInsertPoint(Strip);
  for (PHINode &Phi : Header->phis()) {
    PHINode *Start = B.CreatePHI(Phi.getType(), 2);
    Start->addIncoming(Phi.getIncomingValueForBlock(Copy.Preheader),
                       Copy.Preheader);
    Start->addIncoming(&Phi, More);
    Phi.setIncomingValueForBlock(Copy.Preheader, Start);
  }
  Value *First = Copy.Counter->getIncomingValueForBlock(Copy.Preheader);
  Value *Trips = E.Emit.count(LastCount);
  Value *End = E.Emit.min(E.Emit.add(First, B.getInt64(Tile.Strip)), Trips);
  fill(Statement, Copy.Original, First);
  E.Emit.bind(counter(*Copy.Original), Copy.Counter);
  Header->replacePhiUsesWith(Copy.Preheader, B.GetInsertBlock());
  B.CreateBr(Header);

  Instruction *Test = Copy.HeaderEnd->getTerminator();
  BasicBlock *Inside = Test->getSuccessor(0), *Exit = Test->getSuccessor(1);
  if (!Copy.Original->contains(*succ_begin(Copy.Original->getHeader())))
    std::swap(Inside, Exit);
  Test->eraseFromParent();
  B.SetInsertPoint(Copy.HeaderEnd);
  B.CreateCondBr(B.CreateICmpSLT(Copy.Counter, End), Inside, More);
  B.SetInsertPoint(More);
  B.CreateCondBr(B.CreateICmpSLT(Copy.Counter, Trips), Strip, Exit);
  Exit->replacePhiUsesWith(Copy.HeaderEnd, More);
}
