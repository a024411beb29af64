; A comparison and a choice that are stored back become one minimum.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=stored-extremes | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: [[LEAST:%.*]] = call i64 @llvm.smin.i64(
; CHECK: store i64 [[LEAST]]

target triple = "x86_64-pc-linux-gnu"

define void @least(i64 %n, ptr %key, ptr %x, ptr %m) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %key, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %add.ptr = getelementptr inbounds i64, ptr %m, i64 %0
  %arrayidx1 = getelementptr inbounds i64, ptr %x, i64 %i.0
  %1 = load i64, ptr %arrayidx1
  %2 = load i64, ptr %add.ptr
  %cmp2 = icmp slt i64 %1, %2
  %. = select i1 %cmp2, i64 %1, i64 %2
  store i64 %., ptr %add.ptr
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
