//===- Model.h - What is known about one loop nest ------------------------===//

#ifndef OFFLOAD_PASSES_MODEL_MODEL_H
#define OFFLOAD_PASSES_MODEL_MODEL_H

#include "Model/Domains.h"
#include "Scratch/Addresses.h"
#include "Scratch/ReductionOps.h"

namespace offload {

struct Access {
  llvm::Instruction *Inst;
  unsigned Array;
  unsigned Bytes;
  bool Writes;
  llvm::Align Alignment; ///< See provenAlignment.
  Polynomial Offset;
  /// For a row: the access that loads its pointer.
  std::optional<unsigned> Table;
  /// Those of the table, if any, and then one for each of the array's strides.
  llvm::SmallVector<Polynomial, 3> Subscripts;
  /// The subscripts' values, given the counters of the loops around it.
  isl::set Elements;
  /// The same over the whole nest.
  isl::set Footprint;
  bool Exact = false;  ///< It accesses all of those.
  bool Proven = false; ///< They are bounded. If not, kernels check the address.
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
  bool Read = false, Written = false, Checked = false;
  bool Temporary = false;
};

/// Phis of the outermost loop whose updates can be made in separate runs of
/// iterations, and then combined.
struct Reduction {
  /// Set for a sum or the like. Otherwise iterations overwrite the phis.
  std::optional<ReductionOp> Combine;
  /// Set if they overwrite only when this holds of the new and the old value of
  /// the first phi.
  std::optional<llvm::CmpInst::Predicate> Improves;
  /// If they are overwritten, the last one holds the iteration that did it.
  llvm::SmallVector<llvm::PHINode *, 3> Phis;
  /// Whether iterations use the running value, which makes it a scan.
  bool IsScan = false;
};

struct Model {
  /// Fails only for what no plan could run.
  static llvm::Expected<std::unique_ptr<Model>> build(Scratch &U);

  const Access *accessOf(const llvm::Instruction *I) const {
    auto Known = AccessIndex.find(I);
    return Known == AccessIndex.end() ? nullptr : &Accesses[Known->second];
  }
  bool isScan() const {
    return any_of(Reductions, [](const Reduction &F) { return F.IsScan; });
  }
  void print(llvm::raw_ostream &OS) const;

  explicit Model(Scratch &U) : U(U) {}

  Scratch &U;
  IslContext Isl;
  llvm::SmallVector<llvm::BasicBlock *> Order; ///< Scratch::blocks.
  Inductions Steps;
  std::set<Reading> Distrusted;
  std::unique_ptr<SymbolTable> Symbols;
  std::unique_ptr<Integers> Values;
  std::unique_ptr<Domains> Blocks;
  Assumptions Assumed;

  llvm::SmallVector<Array, 0> Arrays;
  llvm::SmallVector<Access, 0> Accesses;
  llvm::DenseMap<const llvm::Instruction *, unsigned> AccessIndex;

  llvm::SmallVector<Reduction, 1> Reductions;
  /// What is computed from the running value of a scan.
  llvm::SmallPtrSet<const llvm::Value *, 8> FromScan;
};

/// Fills in Model::Arrays and Model::Accesses, up to their offsets.
llvm::Error findAccesses(Model &M);

/// Chooses each array's strides, and finds the elements of each access.
void delinearize(Model &M);

/// Explains every phi of the outermost loop as an induction or a reduction.
llvm::Error findReductions(Model &M);

/// Refuses a scan whose steps depend on what its own iteration stores.
llvm::Error checkScan(Model &M);

/// Lets the floating-point sums of inner loops be reordered.
void relaxInnerSums(Model &M);

} // namespace offload

#endif // OFFLOAD_PASSES_MODEL_MODEL_H
