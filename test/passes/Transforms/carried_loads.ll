; `a[i] += a[i - 1]` carries its sum in a phi. `a[i - 2]` stays a load.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=carried-loads | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK-LABEL: after carried-loads:
; CHECK: [[FIRST:%.*]] = load i64
; CHECK: [[SUM:%.*]] = phi i64 [ [[FIRST]], %prologue ], [ [[NEXT:%.*]], %for.body ]
; CHECK: [[NEXT]] = add nsw i64 %{{.*}}, [[SUM]]
; CHECK-LABEL: after carried-loads:
; CHECK-NOT: = load
; CHECK: for.body:
; CHECK-COUNT-2: load i64

target triple = "x86_64-pc-linux-gnu"

define void @previous(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %add = add nsw i64 %i.0, 1
  %arrayidx1 = getelementptr inbounds i64, ptr %a, i64 %add
  %1 = load i64, ptr %arrayidx1
  %add2 = add nsw i64 %1, %0
  store i64 %add2, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

define void @second(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %add = add nsw i64 %i.0, 2
  %arrayidx1 = getelementptr inbounds i64, ptr %a, i64 %add
  %1 = load i64, ptr %arrayidx1
  %add2 = add nsw i64 %1, %0
  store i64 %add2, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
