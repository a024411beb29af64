//===- Transforms.h - From a copied nest to one that can be modelled ------===//
//
// Each rewrite may speculate, as long as it leaves a placeholder that makes the
// guard or the kernel notice when it was wrong.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TRANSFORMS_TRANSFORMS_H
#define OFFLOAD_PASSES_TRANSFORMS_TRANSFORMS_H

#include "Scratch/Addresses.h"
#include "Scratch/Scratch.h"

namespace offload {

/// Runs all of the below. Afterwards the nest computes with integers and
/// floating-point numbers only, and each access is to `gep i8, base, offset`.
llvm::Error prepareScratch(Scratch &U);

/// Turns branches to asserts, throws and messages into Check placeholders.
llvm::Error removeRarePaths(Scratch &U);

/// Turns exits that depend on data into Stay placeholders.
llvm::Error removeEarlyExits(Scratch &U);

/// Whether the value follows from induction variables and invariants alone.
bool dependsOnCountersOnly(const llvm::Value *V, Scratch &U);

/// For -offload-fp=strict: leaves llvm.fma where the serial code fuses, and no
/// fast-math flag.
llvm::Error fuseLikeHost(Scratch &U);

/// Spells out the tests of UndefinedBehaviorSanitizer and _FORTIFY_SOURCE in
/// plain arithmetic.
void lowerSafetyChecks(Scratch &U);

/// Replaces libm calls by intrinsics or target-neutral calls.
void lowerMath(Scratch &U);

/// Moves invariant computations, and loads of hoisted accesses, to the
/// prologue.
bool hoistInvariants(Scratch &U);

/// Keeps each written hoisted access in a register, for the host to store
/// afterwards.
bool promoteScalars(Scratch &U);

/// Reads a hoisted access at the end of the prologue. For, if given, is an
/// access whose first execution touches the same object.
llvm::Value *hoistLoad(Scratch &U, llvm::Type *T, llvm::Value *Address,
                       llvm::Instruction *For = nullptr);

/// Makes memory that is allocated and freed in one iteration a Temporary.
bool findTemporaries(Scratch &U);

/// Turns memcpy, memmove and memset into loads and stores.
bool expandBlockMoves(Scratch &U);

/// Unrolls short loops over fixed addresses, such as `sum[d] += p[i][d]`.
bool unrollShortLoops(Scratch &U);

/// Gives loops that lack one a simple trip count, and closed forms to the
/// values that they leave behind.
bool simplifyTripCounts(Scratch &U);

/// Carries in a register what each iteration loads of the last one's result, as
/// in `a[i] += a[i - 1]` and `if (a[i] > a[best]) best = i`.
bool carryLoadedValues(Scratch &U);

/// Evaluates the right side of `all = all && test(i)` always, so that it is a
/// reduction.
bool ignoreShortCircuits(Scratch &U);

/// Writes `m[k] = x < m[k] ? x : m[k]` as one operation, which bins can share.
bool nameStoredExtremes(Scratch &U);

/// Speculates that nested vectors have rows of one length.
bool assumeEqualRows(Scratch &U);

/// Refuses what no device can run.
llvm::Error checkLegality(Scratch &U);

/// Replaces pointer arithmetic by integer offsets from those bases.
llvm::Error lowerPointers(Scratch &U);

} // namespace offload

#endif // OFFLOAD_PASSES_TRANSFORMS_TRANSFORMS_H
