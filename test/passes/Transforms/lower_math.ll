; sqrtf is exact and becomes an intrinsic; sinf is left to the target's library.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=math | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: [[ROOT:%.*]] = call float @llvm.sqrt.f32(
; CHECK-NEXT: @offload.math.sin.f32(float [[ROOT]])

target triple = "x86_64-pc-linux-gnu"

define void @both(i64 %n, ptr %a) {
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
  %call = call float @sqrtf(float %0)
  %call1 = call float @sinf(float %call)
  %arrayidx2 = getelementptr inbounds float, ptr %a, i64 %i.0
  store float %call1, ptr %arrayidx2
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare float @sinf(float) nounwind

declare float @sqrtf(float) nounwind

declare void @enter_gpu()
declare void @exit_gpu()
