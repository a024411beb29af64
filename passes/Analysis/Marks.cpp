//===- Marks.cpp - Arrays to which all iterations store one value ---------===//
//
// Stores of one invariant value give the same array in any order. A read may
// see an element before or after another thread has marked it, so it must be
// one of two kinds, which a search by levels both has:
//
//   for (v = 0; v < n; ++v)
//     if (depth[v] == level)                         // an observer
//       for (each neighbour w)
//         if (depth[w] < 0) {                        // a guard
//           depth[w] = level + 1;
//           changed = true;
//         }
//
// An observer only tests the element. Whoever marks it checks that the test
// gives the same for the old value and the mark. So an element that was found
// equal to `level` stays so, and `depth[v] + 1` would be the same mark.
//
// A guard decides whether the store runs. Serially only the first visitor gets
// in, and in parallel any or several may. That is the same if they all do the
// same: store marks at that subscript, and set flags.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Privatization.h"
#include "Scratch/Placeholders.h"

using namespace llvm;
using namespace offload;

/// Whether V loads an element of the array that, wherever At runs, an observer
/// has found equal to an invariant.
static bool isPinned(Value *V, Instruction &At, unsigned Array, Model &M) {
  const Access *Load = M.accessOf(dyn_cast<Instruction>(V));
  if (!Load || Load->Array != Array)
    return false;
  for (unsigned Each : M.Arrays[Array].Accesses) {
    const Access &Other = M.Accesses[Each];
    if (Other.Writes || !(Other.Offset == Load->Offset))
      continue;
    for (User *Use : Other.Inst->users()) {
      auto *Test = dyn_cast<ICmpInst>(Use);
      auto *Branch = Test && Test->isEquality() && Test->hasOneUse()
                         ? dyn_cast<BranchInst>(Test->user_back())
                         : nullptr;
      if (!Branch || none_of(Test->operands(),
                             [&](Value *Op) { return M.U.isInvariant(Op); }))
        continue;
      BasicBlockEdge Equal(
          Branch->getParent(),
          Branch->getSuccessor(Test->getPredicate() == CmpInst::ICMP_NE));
      if (M.U.Dominators.dominates(Equal, At.getParent()))
        return true;
    }
  }
  return false;
}

/// Whether the value is the same in all iterations that reach At.
static bool isUniform(Value *V, Instruction &At, unsigned Array, Model &M,
                      unsigned Depth = 0) {
  if (M.U.isInvariant(V) || isPinned(V, At, Array, M))
    return true;
  return Depth < 4 && isa<CastInst, BinaryOperator>(V) &&
         all_of(
             cast<User>(V)->operands(),
             [&](Value *Operand) {
               return isUniform(Operand, At, Array, M, Depth + 1);
             });
}

/// Adds the conditions that V ends in. Fails if it has any other use, or meets
/// anything but invariants on the way.
static bool findTests(Instruction &V, unsigned Array, Model &M,
                      SmallVectorImpl<Instruction *> &Tests) {
  if (V.getType()->isIntegerTy(1)) {
    Tests.push_back(&V);
    return true;
  }
  return all_of(V.users(), [&](User *Use) {
    auto *I = cast<Instruction>(Use);
    if (isPinned(&V, *I, Array, M))
      return true;
    return isa<CastInst, CmpInst, BinaryOperator>(I) && !I->isIntDivRem() &&
           !I->getType()->isPointerTy() &&
           count_if(I->operands(),
                    [&](Value *Op) { return !M.U.isInvariant(Op); }) == 1 &&
           findTests(*I, Array, M, Tests);
  });
}

/// Whether the phi only feeds a variable that is never set to anything but To,
/// and is not read before the loop has ended.
static bool setsFlag(PHINode &Join, Value *To, Model &M) {
  SetVector<Instruction *> Web;
  Web.insert(&Join);
  for (size_t Next = 0; Next < Web.size(); ++Next)
    for (Use &Operand : Web[Next]->uses()) {
      auto *I = cast<Instruction>(Operand.getUser());
      if (!M.U.root().contains(I))
        continue;
      if (!isa<PHINode>(I) && !(isa<SelectInst>(I) && Operand.getOperandNo()))
        return false;
      Web.insert(I);
    }
  return all_of(Web, [&](Instruction *I) {
    if (isa<PHINode>(I) && I->getParent() == M.U.root().getHeader())
      return Web.contains(
          dyn_cast<Instruction>(cast<PHINode>(I)->getIncomingValueForBlock(
              M.U.root().getLoopLatch())));
    return all_of(drop_begin(I->operands(), isa<SelectInst>(I)), [&](Value *V) {
      return V == To || Web.contains(dyn_cast<Instruction>(V));
    });
  });
}

/// What varies in an offset, up to a factor.
static Polynomial elementOf(const Access &A, Model &M) {
  Polynomial Varying;
  for (const auto &[Factors, Coefficient] : A.Offset)
    if (!M.Symbols->isInvariant(Factors))
      Varying = Varying + Polynomial(Factors, Coefficient);
  return Varying.size() ? Varying.dividedBy(Varying.content()) : Varying;
}

static std::optional<Privatization> match(Model &M, unsigned Index,
                                          bool MayHaveGuard);

static bool isGuard(const Access &Read, Instruction &Test, const Access &Write,
                    Model &M) {
  auto *Branch = dyn_cast<BranchInst>(Test.user_back());
  if (!Branch || !Test.hasOneUse() || !(Read.Offset == Write.Offset))
    return false;
  bool IsFirst = M.U.Dominators.dominates(Branch->getSuccessor(0),
                                          Write.Inst->getParent());
  BasicBlock *Join = Branch->getSuccessor(IsFirst), *Last = nullptr;
  bool HasWrite = false;
  for (BasicBlock *Block = Branch->getSuccessor(!IsFirst); Block != Join;
       Last = Block, Block = Block->getSingleSuccessor()) {
    if (!Block || !Block->getSinglePredecessor())
      return false;
    for (Instruction &I : *Block) {
      const Access *Other = M.accessOf(&I);
      if (Other == &Write)
        HasWrite = true;
      else if (isPinned(&I, I, Write.Array, M))
        continue;
      else if (Other ? !Other->Writes ||
                           !(elementOf(*Other, M) == elementOf(Write, M)) ||
                           !match(M, Other->Array, /*MayHaveGuard=*/false)
                     : I.mayHaveSideEffects())
        return false;
    }
  }
  return HasWrite && all_of(Join->phis(), [&](PHINode &Phi) {
           Value *To = Phi.getIncomingValueForBlock(Last);
           return To == Phi.getIncomingValueForBlock(Branch->getParent()) ||
                  isa<IterationCall>(To) ||
                  (M.U.isInvariant(To) && setsFlag(Phi, To, M));
         });
}

static std::optional<Privatization> match(Model &M, unsigned Index,
                                          bool MayHaveGuard) {
  const Array &A = M.Arrays[Index];
  SmallVector<const Access *> Reads, Writes;
  for (unsigned Each : A.Accesses)
    (M.Accesses[Each].Writes ? Writes : Reads).push_back(&M.Accesses[Each]);
  if (A.Table || Writes.empty() || (A.Read && M.isScan()))
    return std::nullopt;
  // Aligned accesses of one size are the same element, or do not overlap.
  Value *Mark = Writes[0]->Inst->getOperand(0);
  if (!(M.U.isInvariant(Mark) ||
        (Writes.size() == 1 && isUniform(Mark, *Writes[0]->Inst, Index, M))) ||
      !all_of(A.Accesses, [&](unsigned Each) {
        const Access &Use = M.Accesses[Each];
        return getLoadStoreType(Use.Inst) == Mark->getType() &&
               (!Use.Writes || Use.Inst->getOperand(0) == Mark) &&
               isPowerOf2_32(Use.Bytes) && Use.Alignment >= Use.Bytes;
      }))
    return std::nullopt;
  // Where the counters say which element is marked, the reads are no accident.
  if (A.Read && any_of(Writes, [&](const Access *Write) {
        return M.Symbols->isExact(Write->Offset);
      }))
    return std::nullopt;

  Privatization Result;
  Result.Kind = Privatization::Marked;
  for (const Access *Read : Reads) {
    SmallVector<Instruction *, 2> Tests;
    if (!findTests(*Read->Inst, Index, M, Tests))
      return std::nullopt;
    if (MayHaveGuard && Writes.size() == 1 && Tests.size() == 1 &&
        isGuard(*Read, *Tests[0], *Writes[0], M))
      continue;
    if (Tests.empty())
      continue;
    // Its store is meant to change the outcome, so claims have a better chance.
    if (any_of(Writes,
               [&](auto *Write) { return Write->Offset == Read->Offset; }))
      return std::nullopt;
    append_range(Result.Tests, Tests);
  }
  return Result;
}

std::optional<Privatization> offload::asMarked(Model &M, unsigned Index) {
  return match(M, Index, /*MayHaveGuard=*/true);
}
