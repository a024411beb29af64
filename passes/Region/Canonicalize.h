//===- Canonicalize.h - Bring regions into the form that is analysed ------===//
//
// A function with markers is simplified in place, and the small functions that
// its regions call are inlined.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_CANONICALIZE_H
#define OFFLOAD_PASSES_REGION_CANONICALIZE_H

#include "Region/Callees.h"

namespace offload {

/// Reports misplaced markers as an error, and then returns false.
bool checkMarkers(llvm::Function &F, Session &S);

/// Does that first, and has the same result.
bool canonicalize(llvm::Function &F, Callees &Called, Session &S);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_CANONICALIZE_H
