; `all = all && x[i] > 0` loads in every iteration.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=short-circuits | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: for.body:
; CHECK-NOT: br
; CHECK: load i64
; CHECK: [[TEST:%.*]] = freeze i1
; CHECK-NEXT: and i1 %loadedv, [[TEST]]

target triple = "x86_64-pc-linux-gnu"

define zeroext i1 @every(i64 %n, ptr %x) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %all.0 = phi i8 [ 1, %entry ], [ %storedv, %land.end ]
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %land.end ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %loadedv = trunc i8 %all.0 to i1
  br i1 %loadedv, label %land.rhs, label %land.end

land.rhs:
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %cmp1 = icmp sgt i64 %0, 0
  br label %land.end

land.end:
  %1 = phi i1 [ false, %for.body ], [ %cmp1, %land.rhs ]
  %storedv = zext i1 %1 to i8
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  %loadedv2 = trunc i8 %all.0 to i1
  ret i1 %loadedv2
}

declare void @enter_gpu()
declare void @exit_gpu()
