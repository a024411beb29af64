; Updates of one kind commute. A sum and a product of one array do not.
;
; RUN: %opt -passes='print<offload-plan>' -disable-output %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: in counts:
; CHECK: array 2 is accumulated
define void @counts(i64 %n, ptr %key, ptr %bins) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i8, ptr %key, i64 %i.0
  %0 = load i8, ptr %arrayidx
  %idxprom = zext i8 %0 to i64
  %arrayidx1 = getelementptr inbounds nuw i64, ptr %bins, i64 %idxprom
  %1 = load i64, ptr %arrayidx1
  %add = add nsw i64 %1, 1
  store i64 %add, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

; CHECK-LABEL: in mixed:
; CHECK: array 2 is claimed
define void @mixed(i64 %n, ptr %key, ptr %bins) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i8, ptr %key, i64 %i.0
  %0 = load i8, ptr %arrayidx
  %idxprom = zext i8 %0 to i64
  %arrayidx1 = getelementptr inbounds nuw i64, ptr %bins, i64 %idxprom
  %1 = load i64, ptr %arrayidx1
  %add = add nsw i64 %1, 1
  store i64 %add, ptr %arrayidx1
  %add2 = add nsw i64 %i.0, 1
  %arrayidx3 = getelementptr inbounds i8, ptr %key, i64 %add2
  %2 = load i8, ptr %arrayidx3
  %idxprom4 = zext i8 %2 to i64
  %arrayidx5 = getelementptr inbounds nuw i64, ptr %bins, i64 %idxprom4
  %3 = load i64, ptr %arrayidx5
  %mul = mul nsw i64 %3, 3
  store i64 %mul, ptr %arrayidx5
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
