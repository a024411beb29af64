; Rows behind pointers take their table's subscripts first.
;
; RUN: %opt -passes='print<offload-model>' -disable-output %s | FileCheck %s
;
; CHECK: read [i0][0] exact
; CHECK: write [i0][0][i1][0] exact

target triple = "x86_64-pc-linux-gnu"

define void @jagged(i64 %n, i64 %m, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc6, %for.inc5 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end7

for.cond1:
  %j.0 = phi i64 [ %inc, %for.body3 ], [ 0, %for.cond ]
  %cmp2 = icmp slt i64 %j.0, %m
  br i1 %cmp2, label %for.body3, label %for.inc5

for.body3:
  %arrayidx = getelementptr inbounds ptr, ptr %a, i64 %i.0
  %0 = load ptr, ptr %arrayidx
  %arrayidx4 = getelementptr inbounds i64, ptr %0, i64 %j.0
  store i64 0, ptr %arrayidx4
  %inc = add nsw i64 %j.0, 1
  br label %for.cond1

for.inc5:
  %inc6 = add nsw i64 %i.0, 1
  br label %for.cond

for.end7:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
