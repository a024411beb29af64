; A list is followed through an array that only its window bounds.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=indirect-accesses | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: %heap = freeze ptr null
; CHECK: for.body2:
; CHECK: [[NODE:%.*]] = getelementptr i8, ptr %heap,
; CHECK: load ptr, ptr [[NODE]]

target triple = "x86_64-pc-linux-gnu"

define void @lengths(i64 %n, ptr %heads, ptr %out) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc5, %for.end ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end6

for.body:
  %arrayidx = getelementptr inbounds ptr, ptr %heads, i64 %i.0
  %0 = load ptr, ptr %arrayidx
  br label %for.cond1

for.cond1:
  %k.0 = phi i64 [ 0, %for.body ], [ %inc, %for.body2 ]
  %at.0 = phi ptr [ %0, %for.body ], [ %1, %for.body2 ]
  %tobool = icmp ne ptr %at.0, null
  br i1 %tobool, label %for.body2, label %for.end

for.body2:
  %inc = add nsw i64 %k.0, 1
  %1 = load ptr, ptr %at.0
  br label %for.cond1

for.end:
  %arrayidx3 = getelementptr inbounds i64, ptr %out, i64 %i.0
  store i64 %k.0, ptr %arrayidx3
  %inc5 = add nsw i64 %i.0, 1
  br label %for.cond

for.end6:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
