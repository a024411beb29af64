//===- ForwardSlice.cpp - What a value affects within one iteration -------===//

#include "Scratch/ForwardSlice.h"
#include "Scratch/Addresses.h"
#include "Scratch/Placeholders.h"

using namespace llvm;
using namespace offload;

SmallVector<BasicBlock *> offload::blocksBetween(BasicBlock *Branch,
                                                 BasicBlock *Join) {
  SetVector<BasicBlock *> Seen(succ_begin(Branch), succ_end(Branch));
  for (size_t Next = 0; Next < Seen.size(); ++Next)
    if (Seen[Next] != Join)
      Seen.insert(succ_begin(Seen[Next]), succ_end(Seen[Next]));
  Seen.remove(Join);
  return to_vector(Seen);
}

static void spread(ValueSet &Reached, ValueSet *Controlled,
                   ArrayRef<Instruction *> Sources, const Loop &Within,
                   const Scratch &U) {
  SmallVector<Instruction *> Pending(Sources);
  Reached.insert(Sources.begin(), Sources.end());
  auto Reach = [&](Instruction *I) {
    if (Within.contains(I) &&
        !(isa<PHINode>(I) && I->getParent() == Within.getHeader()) &&
        Reached.insert(I).second)
      Pending.push_back(I);
  };
  auto Control = [&](Instruction &I) {
    Controlled->insert(&I);
    Reach(&I);
  };
  while (!Pending.empty()) {
    Instruction *I = Pending.pop_back_val();
    for (User *Use : I->users())
      Reach(cast<Instruction>(Use));
    if (isa<StoreInst>(I) && isa<AllocaInst>(accessBase(*I)))
      for (User *Address : accessBase(*I)->users())
        for (User *Access : Address->users())
          Reach(cast<Instruction>(Access));

    auto *Branch = dyn_cast<BranchInst>(I);
    if (!Controlled || !Branch || Branch->isUnconditional() ||
        !Reached.contains(Branch->getCondition()))
      continue;
    BasicBlock *Join = U.PostDominators[I->getParent()]->getIDom()->getBlock();
    for (BasicBlock *Block : blocksBetween(I->getParent(), Join))
      for_each(*Block, Control);
    if (Join)
      for_each(Join->phis(), Control);
  }
}

ForwardSlice::ForwardSlice(ArrayRef<PHINode *> Sources, const Loop &Within,
                           const Scratch &U) {
  SmallVector<Instruction *> Starts(Sources);
  spread(Data, nullptr, Starts, Within, U);
  spread(All, &Controlled, Starts, Within, U);
}

ForwardSlice::ForwardSlice(LoadInst &Source, const Loop &Within,
                           const Scratch &U) {
  spread(Data, nullptr, {&Source}, Within, U);
  spread(All, &Controlled, {&Source}, Within, U);
}
