//===- LinearRecurrences.h - First-order recurrences as scans -------------===//
//
// The part of Reductions.cpp for `x = a * x + b`, where a and b may vary but do
// not depend on x. That covers filters, Horner's rule, polynomial hashes,
// congruential generators, and sums that restart, for which a is zero or one.
//
// A run of such steps is one step again. Its b is what the run gives when it
// starts from zero, and its a is the product of the factors, for which a phi is
// added. Integers wrap, so for them this is exact.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TRANSFORMS_LINEARRECURRENCES_H
#define OFFLOAD_TRANSFORMS_LINEARRECURRENCES_H

#include "Scratch/Scratch.h"

namespace offload {

bool isLinearRecurrence(llvm::PHINode &Phi, Scratch &U);

/// Adds the product of the factors, and checks on the floating-point range.
Reduction prepareLinearRecurrence(llvm::PHINode &Phi, Scratch &U);

} // namespace offload

#endif
