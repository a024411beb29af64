; The result goes to a buffer, and the call that prints it leaves the loop.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=distribution | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: @__offload_open_buffer(
; CHECK-NOT: @printf
; CHECK: store i64 %k.0.lcssa,
; CHECK-NOT: @printf
; CHECK: {{^}}epilogue
; CHECK: call void @offload.serial(

target triple = "x86_64-pc-linux-gnu"

@.str = private constant [5 x i8] c"%ld\0A\00", align 1

define void @steps(i64 %n, ptr %x) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc5, %for.end ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end6

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %i.0
  %0 = load i64, ptr %arrayidx
  br label %for.cond1

for.cond1:
  %k.0 = phi i64 [ 0, %for.body ], [ %inc, %for.inc ]
  %v.0 = phi i64 [ %0, %for.body ], [ %cond, %for.inc ]
  %cmp2 = icmp sgt i64 %v.0, 1
  br i1 %cmp2, label %for.body3, label %for.end

for.body3:
  %and = and i64 %v.0, 1
  %tobool = icmp ne i64 %and, 0
  br i1 %tobool, label %cond.true, label %cond.false

cond.true:
  %mul = mul nsw i64 3, %v.0
  %add = add nsw i64 %mul, 1
  br label %for.inc

cond.false:
  %div = sdiv i64 %v.0, 2
  br label %for.inc

for.inc:
  %cond = phi i64 [ %add, %cond.true ], [ %div, %cond.false ]
  %inc = add nsw i64 %k.0, 1
  br label %for.cond1

for.end:
  %call = call i32 (ptr, ...) @printf(ptr @.str, i64 %k.0)
  %inc5 = add nsw i64 %i.0, 1
  br label %for.cond

for.end6:
  call void @exit_gpu()
  ret void
}

declare i32 @printf(ptr, ...)

declare void @enter_gpu()
declare void @exit_gpu()
