; rand_r becomes the arithmetic of glibc's generator.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=library-calls | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: for.body:
; CHECK-COUNT-3: mul i32 %{{.*}}, 1103515245
; CHECK-NOT: @rand_r

target triple = "x86_64-pc-linux-gnu"

define void @draws(i64 %n, ptr %a, ptr %seeds) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %add.ptr = getelementptr inbounds i32, ptr %seeds, i64 %i.0
  %call = call i32 @rand_r(ptr %add.ptr)
  %arrayidx = getelementptr inbounds i32, ptr %a, i64 %i.0
  store i32 %call, ptr %arrayidx
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare i32 @rand_r(ptr)

declare void @enter_gpu()
declare void @exit_gpu()
