; The result of a checked addition becomes a plain sum.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=safety-checks | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: [[SUM:%.*]] = add i32 %{{.*}}, 3
; CHECK: store i32 [[SUM]]

target triple = "x86_64-pc-linux-gnu"

define void @products(i64 %n, ptr %a, ptr %over) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i32, ptr %a, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %add.ptr = getelementptr inbounds i32, ptr %a, i64 %i.0
  %1 = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %0, i32 3)
  %2 = extractvalue { i32, i1 } %1, 1
  %3 = extractvalue { i32, i1 } %1, 0
  store i32 %3, ptr %add.ptr
  %conv = zext i1 %2 to i8
  %arrayidx1 = getelementptr inbounds i8, ptr %over, i64 %i.0
  store i8 %conv, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)

declare void @enter_gpu()
declare void @exit_gpu()
