; The first row's length bounds the inner loop, and each row's is compared.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=equal-rows | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: [[LENGTH:%.*]] = sdiv exact i64
; CHECK: for.cond:
; CHECK: @offload.check(
; CHECK: icmp slt i64 %j.0, [[LENGTH]]

target triple = "x86_64-pc-linux-gnu"

%struct.Row = type { ptr, ptr }

define void @clear(i64 %n, ptr %rows) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc9, %for.inc8 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end10

for.cond1:
  %j.0 = phi i64 [ %inc, %for.body4 ], [ 0, %for.cond ]
  %arrayidx = getelementptr inbounds %struct.Row, ptr %rows, i64 %i.0
  %end = getelementptr inbounds nuw %struct.Row, ptr %arrayidx, i32 0, i32 1
  %0 = load ptr, ptr %end
  %arrayidx2 = getelementptr inbounds %struct.Row, ptr %rows, i64 %i.0
  %1 = load ptr, ptr %arrayidx2
  %sub.ptr.lhs.cast = ptrtoint ptr %0 to i64
  %sub.ptr.rhs.cast = ptrtoint ptr %1 to i64
  %sub.ptr.sub = sub i64 %sub.ptr.lhs.cast, %sub.ptr.rhs.cast
  %sub.ptr.div = sdiv exact i64 %sub.ptr.sub, 8
  %cmp3 = icmp slt i64 %j.0, %sub.ptr.div
  br i1 %cmp3, label %for.body4, label %for.inc8

for.body4:
  %arrayidx5 = getelementptr inbounds %struct.Row, ptr %rows, i64 %i.0
  %2 = load ptr, ptr %arrayidx5
  %arrayidx7 = getelementptr inbounds i64, ptr %2, i64 %j.0
  store i64 0, ptr %arrayidx7
  %inc = add nsw i64 %j.0, 1
  br label %for.cond1

for.inc8:
  %inc9 = add nsw i64 %i.0, 1
  br label %for.cond

for.end10:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
