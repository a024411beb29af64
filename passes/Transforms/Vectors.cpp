//===- Vectors.cpp - Split vector operations into scalar ones -------------===//
//
// A device thread computes with scalars. Vectors come from vector extension
// types, and from the way that x86-64 passes small structs and complex floats.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Transforms.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace offload;

Expected<bool> offload::scalarizeVectors(Scratch &U) {
  if (none_of(instructions(U.function()),
              [](Instruction &I) { return I.getType()->isVectorTy(); }))
    return false;
  U.S.Passes.scalarize(U.function());
  return true;
}
