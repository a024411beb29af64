; The host has no fused multiply-add, so the kernel must round twice as well.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=contraction -offload-fp=strict | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: for.body:
; CHECK: [[PRODUCT:%.*]] = fmul float
; CHECK-NEXT: fadd float [[PRODUCT]]

target triple = "x86_64-pc-linux-gnu"

define void @axpy(i64 %n, ptr %a, float %s) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds float, ptr %a, i64 %i.0
  %0 = load float, ptr %arrayidx
  %1 = call float @llvm.fmuladd.f32(float %0, float %s, float 1.000000e+00)
  %arrayidx1 = getelementptr inbounds float, ptr %a, i64 %i.0
  store float %1, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare float @llvm.fmuladd.f32(float, float, float)

declare void @enter_gpu()
declare void @exit_gpu()
