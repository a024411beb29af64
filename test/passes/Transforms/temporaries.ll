; A block that each iteration allocates and frees needs no allocator.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=temporaries | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: prologue:
; CHECK: @offload.temporary(i64 %mul)
; CHECK: for.cond:
; CHECK-NOT: {{@malloc|@free}}

target triple = "x86_64-pc-linux-gnu"

define void @scratch(i64 %n, i64 %m, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %mul = mul nsw i64 %m, 8
  %call = call ptr @malloc(i64 %mul)
  %rem = srem i64 %i.0, %m
  %arrayidx = getelementptr inbounds i64, ptr %call, i64 %rem
  store i64 %i.0, ptr %arrayidx
  %arrayidx1 = getelementptr inbounds i64, ptr %a, i64 %i.0
  %0 = load i64, ptr %arrayidx1
  %arrayidx2 = getelementptr inbounds i64, ptr %call, i64 %0
  %1 = load i64, ptr %arrayidx2
  %arrayidx3 = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 %1, ptr %arrayidx3
  call void @free(ptr %call)
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare ptr @malloc(i64)

declare void @free(ptr)

declare void @enter_gpu()
declare void @exit_gpu()
