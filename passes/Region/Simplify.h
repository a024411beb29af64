//===- Simplify.h - Clean up what the front end wrote ---------------------===//
//
// Locals become registers, and idioms that hide a loop's condition or an array
// are rewritten. No loop is rotated, unrolled or moved.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_SIMPLIFY_H
#define OFFLOAD_PASSES_REGION_SIMPLIFY_H

#include "Support/Session.h"

namespace offload {

void simplifyForAnalysis(llvm::Function &F, Session &S);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_SIMPLIFY_H
