; Subscripts are recovered from flat offsets.
;
; RUN: %opt -passes='print<offload-model>' -disable-output %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: in rows:
; CHECK: strides [4*p1] [4] [1]
; CHECK-NEXT: write [i0][i1][0] exact
define void @rows(i64 %n, i64 %m, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc5, %for.inc4 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end6

for.cond1:
  %j.0 = phi i64 [ %inc, %for.body3 ], [ 0, %for.cond ]
  %cmp2 = icmp slt i64 %j.0, %m
  br i1 %cmp2, label %for.body3, label %for.inc4

for.body3:
  %mul = mul nsw i64 %i.0, %m
  %add = add nsw i64 %mul, %j.0
  %arrayidx = getelementptr inbounds float, ptr %a, i64 %add
  store float 0.000000e+00, ptr %arrayidx
  %inc = add nsw i64 %j.0, 1
  br label %for.cond1

for.inc4:
  %inc5 = add nsw i64 %i.0, 1
  br label %for.cond

for.end6:
  call void @exit_gpu()
  ret void
}

; CHECK-LABEL: in fields:
; CHECK: strides [12] [1]
; CHECK-NEXT: read [i0][0] exact
; CHECK-NEXT: write [i0][8] exact
define void @fields(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds [3 x float], ptr %a, i64 %i.0
  %0 = load float, ptr %arrayidx
  %arrayidx2 = getelementptr inbounds [3 x float], ptr %a, i64 %i.0
  %arrayidx3 = getelementptr inbounds [3 x float], ptr %arrayidx2, i64 0, i64 2
  store float %0, ptr %arrayidx3
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
