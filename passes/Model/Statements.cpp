//===- Statements.cpp - The pieces of a nest that can be rescheduled ------===//

#include "Model/Statements.h"
#include "Scratch/ForwardSlice.h"
#include "Scratch/Placeholders.h"
#include "Support/Compat.h"
#include "llvm/ADT/SmallSet.h"

using namespace llvm;
using namespace offload;

namespace {

class Splitter {
public:
  Splitter(Model &M, Granularity Grain) : M(M), U(M.U), Grain(Grain) {}

  void split(BasicBlock *Entry, BasicBlock *Stop, Loop &L,
             SmallVector<unsigned, 4> &Position);
  void add(ArrayRef<BasicBlock *> Blocks, Loop &L, ArrayRef<unsigned> Position);
  bool canOpen(Loop &L, bool WithReductions);
  bool isRepeatable(Value *V);
  void distribute(size_t Index);

  Statements Result;

private:
  /// A child loop, or a block with everything up to where its branch rejoins.
  struct Item {
    SmallVector<BasicBlock *, 4> Blocks;
    BasicBlock *Next = nullptr;
    Loop *Child = nullptr;
    size_t TiedUpTo = 0; ///< The last item that must share its statement.
  };

  SmallVector<Item> itemsOf(BasicBlock *Entry, BasicBlock *Stop, Loop &L);
  void tie(MutableArrayRef<Item> Items);
  bool canEnterBranch(const Item &Branch, Loop &L);
  bool takesOnlyRepeatable(ArrayRef<BasicBlock *> Blocks, bool WithReductions);

  Model &M;
  Scratch &U;
  Granularity Grain;
  DenseMap<Value *, bool> Repeatable;
};

} // namespace

static bool hasEffect(const BasicBlock *Block) {
  return any_of(*Block, [](const Instruction &I) {
    return I.mayHaveSideEffects() && !I.isLifetimeStartOrEnd();
  });
}

/// The stack slot that the instruction touches, if any.
static Value *slotOf(Instruction &I) {
  Value *Object = nullptr;
  if (I.isLifetimeStartOrEnd())
    Object = lifetimeObject(cast<CallBase>(I));
  else if (isa<LoadInst, StoreInst>(I))
    Object = accessBase(I);
  return dyn_cast_or_null<AllocaInst>(Object);
}

/// Whether a later statement can cheaply compute the value for itself.
bool Splitter::isRepeatable(Value *V) {
  if (U.isInvariant(V))
    return true;
  if (auto Known = Repeatable.find(V); Known != Repeatable.end())
    return Known->second;
  auto *I = cast<Instruction>(V);
  bool Result = false;
  if (const auto *Known = M.Steps.find(dyn_cast<PHINode>(I));
      Known != M.Steps.end())
    Result =
        isRepeatable(Known->second.Start) && isRepeatable(Known->second.Step);
  else if (const Access *Load = M.accessOf(I);
           Load ? Load->Proven && !M.Arrays[Load->Array].Written
                : !isa<PHINode, LoadInst>(I) &&
                      (!isa<CallInst>(I) || isa<IntrinsicInst>(I)))
    Result = all_of(I->operands(), [&](Value *Op) { return isRepeatable(Op); });
  return Repeatable[V] = Result;
}

bool Splitter::takesOnlyRepeatable(ArrayRef<BasicBlock *> Blocks,
                                   bool WithReductions) {
  SmallPtrSet<BasicBlock *, 16> Inside(Blocks.begin(), Blocks.end());
  SmallPtrSet<Value *, 4> Slots, Started;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block) {
      if (Value *Slot = slotOf(I))
        (I.isLifetimeStartOrEnd() &&
                 cast<CallBase>(I).getIntrinsicID() == Intrinsic::lifetime_start
             ? Started
             : Slots)
            .insert(Slot);
      if (WithReductions && Block == Blocks[0] && isa<PHINode>(I))
        continue;
      for (Value *Operand : I.operands())
        if (auto *From = dyn_cast<Instruction>(Operand))
          if (!Inside.contains(From->getParent()) && !isRepeatable(From))
            return false;
    }
  return all_of(Slots, [&](Value *Slot) { return Started.contains(Slot); });
}

/// A loop can be replaced by a schedule if its counter is all that it carries,
/// and it tests that before it does anything.
bool Splitter::canOpen(Loop &L, bool WithReductions) {
  const Domains::LoopBounds &Bounds = M.Blocks->bounds(L);
  if (!Bounds.Counted || !Bounds.Bounded ||
      !M.Blocks->of(L.getLoopLatch()).Exact || !L.getUniqueExitBlock())
    return false;
  for (PHINode &Phi : L.getHeader()->phis())
    if (M.Steps.count(&Phi) ? !isRepeatable(&Phi) : !WithReductions)
      return false;
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  return takesOnlyRepeatable(L.getBlocks(), WithReductions) &&
         all_of(L.blocks(), [&](BasicBlock *Block) {
           return !hasEffect(Block) || all_of(Exiting, [&](BasicBlock *Test) {
             return U.Dominators.properlyDominates(Test, Block);
           });
         });
}

SmallVector<Splitter::Item> Splitter::itemsOf(BasicBlock *Entry,
                                              BasicBlock *Stop, Loop &L) {
  SmallVector<Item> Items;
  do {
    Item &Next = Items.emplace_back();
    Next.Blocks = {Entry};
    Loop *Child = U.Loops.getLoopFor(Entry);
    if (Child != &L && Child->getUniqueExitBlock()) {
      Next.Child = Child;
      Next.Blocks.assign(Child->block_begin(), Child->block_end());
      Next.Next = Child->getUniqueExitBlock();
    } else if (Child == &L &&
               (L.isLoopExiting(Entry) || Entry->getUniqueSuccessor())) {
      Next.Next = *find_if(successors(Entry), [&](BasicBlock *After) {
        return L.contains(After);
      });
    } else {
      Next.Next = Entry;
      do
        Next.Next = U.PostDominators[Next.Next]->getIDom()->getBlock();
      while (Next.Next && U.Loops.getLoopFor(Next.Next) != &L);
      if (!Next.Next) // An inner loop never ends.
        Next.Next = Stop;
      for (BasicBlock *Block : blocksBetween(Entry, Next.Next))
        if (Block != Entry && L.contains(Block))
          Next.Blocks.push_back(Block);
    }
    Entry = Next.Next;
  } while (Entry != Stop);
  return Items;
}

void Splitter::tie(MutableArrayRef<Item> Items) {
  DenseMap<Value *, size_t> Home; // Of a block, or of a slot's first use.
  for (auto [Index, Each] : enumerate(Items)) {
    Each.TiedUpTo = Index;
    for (BasicBlock *Block : Each.Blocks)
      Home[Block] = Index;
  }
  for (size_t Index = 0; Index < Items.size(); ++Index) {
    auto TieTo = [&](Value *Other) {
      if (auto Known = Home.find(Other);
          Known != Home.end() && Known->second < Index)
        Items[Known->second].TiedUpTo = Index;
    };
    for (BasicBlock *Block : Items[Index].Blocks)
      for (Instruction &I : *Block) {
        if (isa<PHINode>(I) && !U.Loops.isLoopHeader(Block))
          for_each(predecessors(Block), TieTo);
        if (Value *Slot = slotOf(I);
            Slot && !Home.try_emplace(Slot, Index).second)
          TieTo(Slot);
        for (Value *Operand : I.operands())
          if (auto *From = dyn_cast<Instruction>(Operand);
              From && !isRepeatable(From))
            TieTo(From->getParent());
      }
  }
}

/// For `if (i != k) for (...)`.
bool Splitter::canEnterBranch(const Item &Branch, Loop &L) {
  BasicBlock *Test = Branch.Blocks[0];
  ArrayRef<BasicBlock *> Arms = ArrayRef(Branch.Blocks).drop_front();
  if (U.Loops.getLoopFor(Test) != &L || hasEffect(Test) ||
      all_of(Arms, [&](BasicBlock *B) { return U.Loops.getLoopFor(B) == &L; }))
    return false;
  return all_of(successors(Test),
                [&](BasicBlock *Arm) {
                  return Arm == Branch.Next || (Arm->getSinglePredecessor() &&
                                                M.Blocks->of(Arm).Exact);
                }) &&
         all_of(Arms,
                [&](BasicBlock *Block) {
                  return U.Dominators[Block]->getIDom()->getBlock() != Test ||
                         Block->getSinglePredecessor();
                }) &&
         takesOnlyRepeatable(Arms, false);
}

void Splitter::split(BasicBlock *Entry, BasicBlock *Stop, Loop &L,
                     SmallVector<unsigned, 4> &Position) {
  SmallVector<Item> Items = itemsOf(Entry, Stop, L);
  tie(Items);
  SmallVector<BasicBlock *> Pending;
  auto Flush = [&] {
    if (any_of(Pending, hasEffect)) {
      add(Pending, L, Position);
      ++Position.back();
    }
    Pending.clear();
  };
  for (size_t First = 0, Last = 0; First < Items.size(); Last = ++First) {
    for (size_t Index = First; Index <= Last; ++Index)
      Last = std::max(Last, Items[Index].TiedUpTo);
    Item &Only = Items[First];
    if (First == Last && Only.Child && canOpen(*Only.Child, false)) {
      Flush();
      Position.push_back(0);
      split(Only.Blocks[0], Only.Blocks[0], *Only.Child, Position);
      Position.pop_back();
      ++Position.back();
    } else if (First == Last && canEnterBranch(Only, L)) {
      Flush();
      for (BasicBlock *Arm : successors(Only.Blocks[0]))
        if (Arm != Only.Next)
          split(Arm, Only.Next, L, Position);
    } else {
      for (Item &Each : MutableArrayRef(Items).slice(First, Last - First + 1))
        append_range(Pending, Each.Blocks);
      if (Grain != Granularity::Loops)
        Flush();
    }
    First = Last;
  }
  Flush();
}

static unsigned depthInside(const Loop &L, Scratch &U) {
  constexpr unsigned VeryShort = 10;
  unsigned Inner = 0;
  for (Loop *Child : L)
    Inner = std::max(Inner, depthInside(*Child, U));
  return Inner +
         (U.Evolution->getSmallConstantMaxTripCount(&L) - 1 >= VeryShort);
}

void Splitter::add(ArrayRef<BasicBlock *> Blocks, Loop &L,
                   ArrayRef<unsigned> Position) {
  Statement &S = Result.emplace_back();
  S.Parent = &L;
  S.Blocks.assign(Blocks.begin(), Blocks.end());
  S.Position.assign(Position.begin(), Position.end());
  isl::set Runs = M.Blocks->of(L.getLoopLatch()).Set;
  for (Loop *Open = &L; Open; Open = Open->getParentLoop())
    S.Counters.insert(S.Counters.begin(),
                      (*M.Symbols)[M.Values->counter(*Open)].Id);
  // A statement that starts with a loop runs when that loop is entered.
  Loop *First = U.Loops.getLoopFor(Blocks[0]);
  Runs = Runs.intersect(
      M.Blocks->of(First == &L ? Blocks[0] : First->getLoopPreheader()).Set);
  S.Domain =
      toDimensions(M.Symbols->hide(Runs, &L), S.Counters)
          .set_tuple_id(M.Isl.id("S" + std::to_string(Result.size() - 1)));

  SetVector<Value *> Used;
  for (BasicBlock *Block : Blocks) {
    for (Instruction &I : *Block)
      Used.insert(&I);
    if (Loop *Inner = U.Loops.getLoopFor(Block); Inner->getParentLoop() == &L)
      S.InnerDepth = std::max(S.InnerDepth, depthInside(*Inner, U));
  }
  for (size_t Index = 0; Index < Used.size(); ++Index) {
    Value *V = Used[Index];
    if (U.isInvariant(V)) {
      if (isa<Argument, Instruction>(V) && !V->getType()->isPointerTy())
        S.Parameters.insert(V);
      continue;
    }
    auto *I = cast<Instruction>(V);
    Loop *Home = U.Loops.getLoopFor(I->getParent());
    if (M.accessOf(I))
      S.Accesses.push_back(M.AccessIndex[I]);
    if (!isa<PHINode>(I) || Home->getHeader() != I->getParent() ||
        !Home->contains(&L)) {
      Used.insert(I->op_begin(), I->op_end());
    } else if (auto *Known = M.Steps.find(cast<PHINode>(I));
               Known != M.Steps.end()) {
      Used.insert(Known->second.Start);
      Used.insert(Known->second.Step);
    } else {
      Used.insert(cast<PHINode>(I)->getIncomingValueForBlock(L.getLoopLatch()));
    }
  }
}

/// What the values affect within the loop. Nothing if that includes a branch.
static std::optional<SetVector<Value *>> reachedFrom(ArrayRef<Value *> Sources,
                                                     const Loop &L) {
  SetVector<Value *> Reached(Sources.begin(), Sources.end());
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (User *Each : Reached[Next]->users()) {
      if (cast<Instruction>(Each)->isTerminator() &&
          L.contains(cast<Instruction>(Each)))
        return std::nullopt;
      Reached.insert(Each);
    }
  return Reached;
}

/// A sum keeps a loop inside its statement, and the stores beside it too:
///
///   s = 0; for (k) { c[k][j] += x * a[k]; s += b[k][j] * a[k]; } use(s);
///
/// If neither part needs the other, the stores become a statement of their own,
/// which comes first.
void Splitter::distribute(size_t Index) {
  Statement &S = Result[Index];
  SmallVector<Loop *, 1> Inner;
  copy_if(*S.Parent, std::back_inserter(Inner),
          [&](Loop *L) { return is_contained(S.Blocks, L->getHeader()); });
  if (Inner.size() != 1 || !Inner[0]->isInnermost() || !S.InnerDepth ||
      !canOpen(*Inner[0], /*WithReductions=*/true))
    return;
  Loop &L = *Inner[0];
  SmallVector<Value *> Carried, Updates;
  for (PHINode &Phi : L.getHeader()->phis())
    if (!M.Steps.count(&Phi))
      Carried.push_back(&Phi);
  SmallSet<unsigned, 2> Stored;
  for (unsigned Each : S.Accesses)
    if (const Access &A = M.Accesses[Each]; A.Writes && L.contains(A.Inst))
      Stored.insert(A.Array);
  for (BasicBlock *Block : S.Blocks) {
    if (!L.contains(Block) && U.Dominators.dominates(L.getHeader(), Block))
      continue;
    for (Instruction &I : *Block) {
      const Access *A = M.accessOf(&I);
      if (A && Stored.contains(A->Array) && L.contains(Block))
        Updates.push_back(&I);
      else if (I.mayHaveSideEffects() || slotOf(I) ||
               (A && (!A->Proven || M.Arrays[A->Array].Written)))
        return;
    }
  }
  auto OfSums = reachedFrom(Carried, L), OfStores = reachedFrom(Updates, L);
  if (Carried.empty() || Updates.empty() || !OfSums || !OfStores ||
      any_of(*OfStores, [&](Value *V) {
        return OfSums->contains(V) || !L.contains(cast<Instruction>(V));
      }))
    return;

  auto Omit = [&](Statement &From, const SetVector<Value *> &Other) {
    From.Omitted.insert(Other.begin(), Other.end());
    erase_if(From.Accesses, [&](unsigned Each) {
      return Other.contains(M.Accesses[Each].Inst);
    });
  };
  Omit(S, *OfStores);
  SmallVector<unsigned, 4> Position = S.Position;
  ++S.Position.back();
  Position.push_back(0);
  add(L.getBlocks(), L, Position);
  Omit(Result.back(), *OfSums);
}

size_t Statement::size() const {
  size_t Instructions = 0;
  for (BasicBlock *Block : Blocks)
    Instructions += Block->size();
  return Instructions;
}

Statements offload::splitIntoStatements(Model &M, Granularity Grain) {
  Splitter Cutter(M, Grain);
  Loop &Root = M.U.root();
  SmallVector<unsigned, 4> Position{0};
  Cutter.split(Root.getHeader(), Root.getHeader(), Root, Position);
  if (Grain == Granularity::Slices) {
    for (Statement &S : Cutter.Result) // To make room between them.
      for (unsigned &Place : S.Position)
        Place *= 2;
    for (size_t Index = 0, Count = Cutter.Result.size(); Index < Count; ++Index)
      Cutter.distribute(Index);
  }
  return std::move(Cutter.Result);
}

/// The phi of the only child that takes the value in and hands it back.
static PHINode *passedTo(const Loop &Child, PHINode &Outer) {
  auto *Back = dyn_cast<PHINode>(
      Outer.getIncomingValueForBlock(Child.getParentLoop()->getLoopLatch()));
  auto *Inner = Back && Back->getParent() == Child.getUniqueExitBlock()
                    ? dyn_cast_or_null<PHINode>(Back->hasConstantValue())
                    : nullptr;
  if (!Inner || Inner->getParent() != Child.getHeader() ||
      Inner->getIncomingValueForBlock(Child.getLoopPreheader()) != &Outer ||
      !Back->hasOneUse())
    return nullptr;
  return Inner;
}

PHINode *offload::carrierIn(const Loop &L, PHINode *Outermost) {
  if (L.isOutermost())
    return Outermost;
  return passedTo(L, *carrierIn(*L.getParentLoop(), Outermost));
}

std::optional<Statement> offload::perfectBody(Model &M, unsigned Depth) {
  Splitter Cutter(M, Granularity::Loops);
  Loop *L = &M.U.root();
  for (unsigned Level = 1; Level < Depth; ++Level) {
    if (L->getSubLoops().size() != 1)
      return std::nullopt;
    Loop *Child = L->getSubLoops()[0];
    auto Carried = [&](Loop *Of) {
      return to_vector(
          make_filter_range(make_pointer_range(Of->getHeader()->phis()),
                            [&](PHINode *Phi) { return !M.Steps.count(Phi); }));
    };
    if (!Cutter.canOpen(*Child, true) ||
        Carried(L).size() != Carried(Child).size() ||
        !all_of(Carried(L),
                [&](PHINode *Phi) { return passedTo(*Child, *Phi); }) ||
        any_of(L->blocks(), [&](BasicBlock *Block) {
          return !Child->contains(Block) && hasEffect(Block);
        }))
      return std::nullopt;
    L = Child;
  }
  Cutter.add(L->getBlocks(), *L, SmallVector<unsigned, 4>(Depth, 0));
  return Cutter.Result[0];
}
