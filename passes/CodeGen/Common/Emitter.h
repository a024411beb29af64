//===- Emitter.h - Turn the parts of a plan into IR -----------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_COMMON_EMITTER_H
#define OFFLOAD_PASSES_CODEGEN_COMMON_EMITTER_H

#include "Model/Domains.h"
#include "llvm/IR/IRBuilder.h"

namespace offload {

/// Emits 64-bit arithmetic and loops at a builder's position.
class Emitter {
public:
  /// Gives the emitting function's copy of an invariant of the scratch
  /// function.
  using Resolver = std::function<llvm::Value *(llvm::Value *)>;
  /// Emits an instance's counters, under the current bindings.
  using Counters = llvm::function_ref<llvm::SmallVector<llvm::Value *, 4>()>;
  using Instance = llvm::function_ref<void(const isl::id &, Counters)>;

  Emitter(llvm::IRBuilder<> &B, SymbolTable &Symbols, Resolver Resolve)
      : B(B), Symbols(Symbols), Resolve(std::move(Resolve)) {}

  /// From now on, overflow is collected instead of being assumed away.
  void watchOverflow() { Overflow = B.getFalse(); }
  llvm::Value *overflowed() const { return Overflow; }

  void bind(const isl::id &Id, llvm::Value *V) { Bound[Id.get()] = V; }
  llvm::Value *bound(const isl::id &Id) const { return Bound.lookup(Id.get()); }

  llvm::Value *add(llvm::Value *Left, llvm::Value *Right);
  llvm::Value *subtract(llvm::Value *Left, llvm::Value *Right);
  llvm::Value *multiply(llvm::Value *Left, llvm::Value *Right);
  llvm::Value *min(llvm::Value *Left, llvm::Value *Right);
  llvm::Value *max(llvm::Value *Left, llvm::Value *Right);

  llvm::Value *emit(const Symbol &A);
  llvm::Value *emit(const Polynomial &P);
  /// Any value where the function is not defined.
  llvm::Value *emit(const isl::pw_aff &Function);
  llvm::Value *contains(const isl::set &Parameters);

  /// One more than the function's value, and zero where it has none.
  llvm::Value *count(const isl::pw_aff &Last);

  /// The least and greatest sum over these sides of a box.
  std::pair<llvm::Value *, llvm::Value *> hull(llvm::ArrayRef<Box::Side> Sides);

  /// Loops over a schedule, given that the parameters are in Context.
  void scan(const isl::union_map &Schedule, const isl::set &Context,
            Instance Visit);

  /// for (I = First; I < End; I += Step) Body(I)
  void loop(llvm::Value *First, llvm::Value *End, llvm::Value *Step,
            llvm::function_ref<void(llvm::Value *)> Body);
  void when(llvm::Value *Condition, llvm::function_ref<void()> Then);
  /// The same, for a path that must not cost the others any registers.
  void rarely(llvm::Value *Condition, llvm::function_ref<void()> Then);

  /// For (I = First; Continues(I); I = Body(I)). Returns the last I.
  llvm::Value *
  repeat(llvm::Value *First,
         llvm::function_ref<llvm::Value *(llvm::Value *)> Continues,
         llvm::function_ref<llvm::Value *(llvm::Value *)> Body);

  /// Forbids unrolling the loop that has just ended.
  void keepRolled();

  llvm::BasicBlock *newBlock();

  llvm::IRBuilder<> &B;

private:
  llvm::Value *arithmetic(llvm::Instruction::BinaryOps Opcode,
                          llvm::Intrinsic::ID Checked, llvm::Value *Left,
                          llvm::Value *Right);
  llvm::Value *emit(const isl::ast_expr &Expression);
  llvm::Value *emitOperation(const isl::ast_expr &Expression);
  llvm::Value *truth(llvm::Value *V);
  void emit(const isl::ast_node &Node, Instance Visit);

  SymbolTable &Symbols;
  Resolver Resolve;
  llvm::DenseMap<isl_id *, llvm::Value *> Bound;
  llvm::Value *Overflow = nullptr;
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_COMMON_EMITTER_H
