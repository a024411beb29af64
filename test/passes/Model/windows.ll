; A subscript that depends on data is checked. A clamped one has bounds.
;
; RUN: %opt -passes='print<offload-model>' -disable-output %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: in gather:
; CHECK: read [v0][0] checked
define void @gather(i64 %n, ptr %at, ptr %x, ptr %y) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %at, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %arrayidx1 = getelementptr inbounds i64, ptr %x, i64 %0
  %1 = load i64, ptr %arrayidx1
  %arrayidx2 = getelementptr inbounds i64, ptr %y, i64 %i.0
  store i64 %1, ptr %arrayidx2
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

; CHECK-LABEL: in clamped:
; CHECK: read {{.*}} {{exact|bounded}}
; CHECK-NOT: checked
define void @clamped(i64 %n, ptr %x, ptr %y) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %cond.end ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %add = add nsw i64 %i.0, 1
  %cmp1 = icmp slt i64 %add, %n
  br i1 %cmp1, label %cond.true, label %cond.end

cond.true:
  %add2 = add nsw i64 %i.0, 1
  br label %cond.end

cond.end:
  %cond = phi i64 [ %add2, %cond.true ], [ %i.0, %for.body ]
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %cond
  %0 = load i64, ptr %arrayidx
  %arrayidx3 = getelementptr inbounds i64, ptr %y, i64 %i.0
  store i64 %0, ptr %arrayidx3
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
