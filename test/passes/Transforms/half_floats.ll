; No value of type half is left.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=half-floats | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: for.body:
; CHECK: load i16
; CHECK-NOT: half
; CHECK: store float

target triple = "x86_64-pc-linux-gnu"

define void @widen(i64 %n, ptr %a, ptr %b) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds half, ptr %a, i64 %i.0
  %0 = load half, ptr %arrayidx
  %conv = fpext half %0 to float
  %arrayidx1 = getelementptr inbounds float, ptr %b, i64 %i.0
  store float %conv, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
