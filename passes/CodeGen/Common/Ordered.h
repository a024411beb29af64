//===- Ordered.h - The loops and sequences at the top of a tree -----------===//
//
// isl's AST builder makes the code for the part of a tree that runs in order.
// It stops at each node of another kind, which the caller then emits.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_COMMON_ORDERED_H
#define OFFLOAD_PASSES_CODEGEN_COMMON_ORDERED_H

#include "CodeGen/Common/Emitter.h"
#include "Mapping/Tree.h"

namespace offload {

/// Whether scanOrdered goes through the node.
bool isScanned(const Node &At);

struct Stop {
  const Node &At;
  Dimensions Path; ///< The bands that the scan has passed on the way.
};

/// For a Leaf: its instances. For any other node: the parameters for which it
/// has anything to do, among them the times of the path.
using StopDomain = llvm::function_ref<isl::set(const Stop &)>;
/// Emits a stop. It can ask for the counters of a leaf, or for the times of the
/// path to any other node.
using StopVisitor = llvm::function_ref<void(const Stop &, Emitter::Counters)>;

void scanOrdered(Emitter &Emit, IslContext &Isl, const Node &Root,
                 const isl::set &Context, StopDomain DomainOf,
                 StopVisitor Visit);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_COMMON_ORDERED_H
