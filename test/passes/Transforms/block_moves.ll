; A short move becomes loads and then stores.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=block-moves | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: for.body:
; CHECK: [[A:%.*]] = load i64
; CHECK: [[B:%.*]] = load i64
; CHECK: store i64 [[A]]
; CHECK: store i64 [[B]]
; CHECK-NOT: memcpy

target triple = "x86_64-pc-linux-gnu"

define void @fixed(i64 %n, ptr %a, ptr %b) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %mul = mul nsw i64 2, %i.0
  %add.ptr = getelementptr inbounds i64, ptr %a, i64 %mul
  %mul1 = mul nsw i64 2, %i.0
  %add.ptr2 = getelementptr inbounds i64, ptr %b, i64 %mul1
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %add.ptr, ptr align 8 %add.ptr2, i64 16, i1 false)
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly, ptr noalias readonly, i64, i1 immarg)

declare void @enter_gpu()
declare void @exit_gpu()
