//===- Alignment.cpp - What is proved about an address --------------------===//
//
// The IR gives each access the alignment of its type. Programs break that
// promise on x86 and never notice, while a GPU faults:
//
//   x = *(float *)(file + 14 + i * 4);
//
// So kernels rely only on the runtime's test of the base, and on what is proved
// here about the offset from it.
//
//===----------------------------------------------------------------------===//

#include "Model/Alignment.h"
#include "Model/Model.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace offload;

static constexpr Align WidestAccess = Align::Constant<16>();

Align offload::provenAlignment(Instruction &Access, Scratch &U) {
  Align Wanted = std::min(getLoadStoreAlignment(&Access), WidestAccess);
  unsigned Zeros = Log2(Wanted);
  // Sums of multiples of 2^Zeros, and choices among them, are such multiples.
  // Known bits alone would give up on a pointer that steps under conditions.
  SetVector<Value *> Terms;
  Terms.insert(accessOffset(Access));
  for (size_t Next = 0; Next < Terms.size() && Zeros; ++Next) {
    Value *Term = Terms[Next];
    unsigned Known = computeKnownBits(Term, U.layout()).countMinTrailingZeros();
    if (Known < Zeros)
      Known = std::max(
          Known, U.Evolution->getMinTrailingZeros(U.Evolution->getSCEV(Term)));
    if (Known >= Zeros)
      continue;
    if (!isa<PHINode, SelectInst, AddOperator, SubOperator, SExtInst, ZExtInst>(
            Term)) {
      Zeros = Known;
      continue;
    }
    for (Value *Operand :
         drop_begin(cast<User>(Term)->operands(), isa<SelectInst>(Term)))
      Terms.insert(Operand);
  }
  return Align(uint64_t(1) << Zeros);
}
