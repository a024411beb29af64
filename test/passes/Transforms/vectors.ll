; A vector operation becomes one for each lane.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=vectors | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: for.body:
; CHECK-COUNT-2: fadd float

target triple = "x86_64-pc-linux-gnu"

define void @pairs(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds <2 x float>, ptr %a, i64 %i.0
  %0 = load <2 x float>, ptr %arrayidx
  %arrayidx1 = getelementptr inbounds <2 x float>, ptr %a, i64 %i.0
  %1 = load <2 x float>, ptr %arrayidx1
  %add = fadd <2 x float> %1, %0
  store <2 x float> %add, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
