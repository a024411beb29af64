//===- Model.h - What is known about one loop nest ------------------------===//
//
// The polyhedral model of a scratch copy: for each block the iterations in
// which it runs, and for each access the elements that it touches. In
//
//   for (i = 0; i < m; ++i)
//     for (j = 0; j < n; ++j) a[i * n + j] = x[column[j]];
//
// the store is to element [i][j] of an array with strides [8 * n][8], and is
// exact. The subscript of x is unknown, so kernels check that address.
//
// Building the model changes no IR.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MODEL_MODEL_H
#define OFFLOAD_PASSES_MODEL_MODEL_H

#include "Model/Domains.h"
#include "Scratch/Addresses.h"
#include "Scratch/ReductionOps.h"

namespace offload {

/// One load or store of the nest, unless it is to a stack slot.
struct Access {
  llvm::Instruction *Inst;
  unsigned Array;
  unsigned Bytes;
  bool Writes;
  llvm::Align Alignment; ///< See provenAlignment.
  Polynomial Offset;
  /// For `rows[i][j]`: the access that loads `rows[i]`.
  std::optional<unsigned> Table;
  /// Those of the table, if any, and then one for each of the array's strides.
  llvm::SmallVector<Polynomial, 3> Subscripts;
  /// The subscripts' values, given the counters of the loops around it.
  isl::set Elements;
  /// The same over the whole nest.
  isl::set Footprint;
  /// Whether it certainly accesses every one of those elements.
  bool Exact = false;
  /// Whether the footprint is bounded. If not, kernels check each address.
  bool Proven = false;
  /// Whether a later access in the same straight line has the very same
  /// Elements, which are then those of a whole group; see Delinearization.cpp.
  bool IsRepeated = false;
  /// Whether a scan's first pass, which stores nothing, needs what it loads.
  bool IsCounted = false;
};

/// All accesses from one base pointer, or from one table of them.
struct Array {
  llvm::Value *Base = nullptr; ///< Null for rows.
  std::optional<unsigned> Table;
  std::string Name;
  llvm::SmallVector<unsigned> Accesses; ///< In the order of the source.
  /// In bytes, outermost first. The last is one.
  llvm::SmallVector<Polynomial, 3> Strides;
  /// From this stride on, each is a constant that the smaller ones are known to
  /// fit inside. For those before it, the guard has to check that.
  unsigned NestedFrom = 0;
  bool Read = false, Written = false;
  bool Checked = false;   ///< Some access is not Access::Proven.
  bool Temporary = false; ///< Its base is a TemporaryCall.
};

struct Model {
  /// For a copy that prepareScratch has accepted. Fails only for what no plan
  /// could run.
  static llvm::Expected<std::unique_ptr<Model>> build(Scratch &U);

  const Access *accessOf(const llvm::Instruction *I) const {
    auto Known = AccessIndex.find(I);
    return Known == AccessIndex.end() ? nullptr : &Accesses[Known->second];
  }
  bool isScan() const {
    return any_of(Reductions, [](const Reduction &F) { return F.IsScan; });
  }
  /// Whether iterations use the running values of the array's elements.
  bool isCursor(const Array &A) const {
    return U.Carried.Cursors.contains(Accesses[A.Accesses[0]].Inst);
  }
  /// Gives isl a whole budget for this nest again, and forgets any failure.
  void renewBudget();
  void print(llvm::raw_ostream &OS) const;

  explicit Model(Scratch &U)
      : U(U), Steps(U.Carried.Steps), Reductions(U.Carried.Reductions),
        FromScan(U.Carried.FromScan) {}

  Scratch &U;
  /// See Recurrences.
  const Inductions &Steps;
  const llvm::SmallVector<Reduction, 1> &Reductions;
  const llvm::SmallPtrSet<const llvm::Value *, 8> &FromScan;

  IslContext Isl;
  llvm::SmallVector<llvm::BasicBlock *> Order; ///< Scratch::blocks.

  /// Values that may wrap at realistic sizes, and so count as unknown.
  std::set<Reading> Distrusted;
  std::unique_ptr<SymbolTable> Symbols;
  std::unique_ptr<Integers> Values;
  std::unique_ptr<Domains> Blocks;
  Assumptions Assumed;

  llvm::SmallVector<Array, 0> Arrays;
  llvm::SmallVector<Access, 0> Accesses;
  llvm::DenseMap<const llvm::Instruction *, unsigned> AccessIndex;
};

/// Fills in Model::Arrays and Model::Accesses, up to their offsets.
llvm::Error findAccesses(Model &M);

/// Chooses each array's strides, and finds the elements of each access.
void delinearize(Model &M);

/// Whether the read moves up its array with the outermost loop, and comes
/// before all of its iteration's writes to that array.
bool leadsWrites(Model &M, unsigned Read);

/// Refuses a scan whose steps depend on what its own iteration stores.
llvm::Error checkScan(Model &M);

} // namespace offload

#endif // OFFLOAD_PASSES_MODEL_MODEL_H
