; `a[i] = a[i + 1]` reads a snapshot. `a[i + 1] = a[i] * a[i]` cannot.
;
; RUN: %opt -passes='print<offload-plan>' -disable-output %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: in left:
; CHECK: array 1 is renamed
; CHECK-NOT: in right:
define void @left(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %add = add nsw i64 %i.0, 1
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %add
  %0 = load i64, ptr %arrayidx
  %arrayidx1 = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 %0, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

define void @right(i64 %n, ptr %a) {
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
  %arrayidx1 = getelementptr inbounds i64, ptr %a, i64 %i.0
  %1 = load i64, ptr %arrayidx1
  %mul = mul nsw i64 %0, %1
  %add = add nsw i64 %i.0, 1
  %arrayidx2 = getelementptr inbounds i64, ptr %a, i64 %add
  store i64 %mul, ptr %arrayidx2
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
