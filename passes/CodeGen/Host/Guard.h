//===- Guard.h - What the host checks and estimates before a launch -------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_GUARD_H
#define OFFLOAD_PASSES_CODEGEN_HOST_GUARD_H

#include "CodeGen/Common/Emitter.h"
#include "Mapping/Plan.h"

namespace offload {

/// Each gives an i1, or a word that saturates, at the emitter's position.
/// @{
llvm::Value *emitIndicesWrap(Emitter &Emit, const Plan &P);
llvm::Value *emitRowsOverlap(Emitter &Emit, const Plan &P);

/// See abi::Call.
llvm::Value *emitWork(Emitter &Emit, const Plan &P);
llvm::Value *emitItems(Emitter &Emit, const Plan &P);
llvm::Value *emitLaunches(Emitter &Emit, const Plan &P);

/// Whether few threads would each have so much to do that it pays to divide
/// that.
llvm::Value *emitIsNarrow(Emitter &Emit, llvm::Value *Work, llvm::Value *Items);
/// @}

/// The trips of the outermost loop.
llvm::Value *emitTrips(Emitter &Emit, const Plan &P);

/// For a narrow launch: whether a work-group for each item beats a launch each.
llvm::Value *emitSuitsGroups(Emitter &Emit, llvm::Value *Work,
                             llvm::Value *Items);

/// Whether the loops that one work-group would share are too short or too long.
llvm::Value *emitMisfitsOneGroup(Emitter &Emit, const Plan &P);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_GUARD_H
