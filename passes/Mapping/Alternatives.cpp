//===- Alternatives.cpp - Which nests deserve a second plan ---------------===//

#include "Mapping/Alternatives.h"

using namespace llvm;
using namespace offload;

bool offload::wantsGpuVersion(const Loop &L, const Plan *Planned, Reason Why) {
  constexpr size_t MostLoops = 8, MostInstructions = 600;
  size_t Size = 0;
  for (BasicBlock *Block : L.blocks())
    Size += Block->size();
  if (L.isInnermost() || L.getLoopsInPreorder().size() > MostLoops ||
      Size > MostInstructions)
    return false;
  if (!Planned)
    return is_contained({Reason::Dependence, Reason::PossibleDependence,
                         Reason::CarriedScalar, Reason::SerialPieces},
                        Why);
  const Kernel &K = *Planned->Kernels[0];
  // Substitution, rescheduled, takes launches for each row.
  if (Planned->Order.From == Schedule::Origin::Rescheduled &&
      all_of(L, [](const Loop *Inner) { return Inner->isInnermost(); }) &&
      any_of(Planned->Kernels,
             [](Kernel *Each) { return !Each->Host.empty(); }))
    return true;
  return Planned->Kernels.size() == 1 && K.Host.empty() && K.Grid.size() == 1 &&
         K.ThreadDepth > 1 && !Planned->outerIsParallel();
}

bool offload::wantsTimeTiles(const Plan &Planned) {
  constexpr size_t MostStatements = 4, MostInstructions = 600;
  size_t Statements = 0;
  bool HasGrid = false;
  for (const Kernel *K : Planned.Kernels) {
    if (K->Host.size() != 1 || K->ThreadDepth || K->reduction())
      return false;
    Statements += K->Body.size();
    HasGrid |= K->Grid.size() > 1;
  }
  return HasGrid && Statements <= MostStatements && !Planned.speculates() &&
         isEmpty(Planned.Dependent) &&
         Planned.M.U.function().getInstructionCount() <= MostInstructions;
}
