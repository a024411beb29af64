; A scan and a histogram.
;
;   void f(long n, int *x, int *y, unsigned char *key, int *bins) {
;     int s = 0;
;     for (long i = 0; i < n; ++i) y[i] = s += x[i];
;     for (long i = 0; i < n; ++i) ++bins[key[i]];
;   }
;
; RUN: %opt -passes='print<offload-mapping>' -disable-output %s \
; RUN:   | FileCheck %s

; CHECK:      device grouped, groups of 256 x 1:
; CHECK-NEXT:   scan in work-groups
; CHECK-NEXT:     for i0 x1 step 1024: chunk
; CHECK-NEXT:       for i0 x256 step 4: thread.x
; CHECK-NEXT:         for i0 x4: unrolled
; CHECK-NEXT:           S0
; CHECK:      device binned, groups of 256 x 1:
; CHECK-NEXT:   reduce in work-groups, bins in shared memory
; CHECK-NEXT:     for i0: grid.x, 4 at once
; CHECK-NEXT:       S0

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, ptr %x, ptr %y, ptr %key, ptr %bins) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %s.0 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.cond3

for.body:
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %i = load i32, ptr %arrayidx
  %add = add nsw i32 %s.0, %i
  %arrayidx1 = getelementptr inbounds i32, ptr %y, i64 %i.0
  store i32 %add, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.cond3:
  %i2.0 = phi i64 [ %inc11, %for.body6 ], [ 0, %for.cond ]
  %cmp4 = icmp slt i64 %i2.0, %n
  br i1 %cmp4, label %for.body6, label %for.end12

for.body6:
  %arrayidx7 = getelementptr inbounds i8, ptr %key, i64 %i2.0
  %i7 = load i8, ptr %arrayidx7
  %idxprom = zext i8 %i7 to i64
  %arrayidx8 = getelementptr inbounds nuw i32, ptr %bins, i64 %idxprom
  %i8 = load i32, ptr %arrayidx8
  %inc9 = add nsw i32 %i8, 1
  store i32 %inc9, ptr %arrayidx8
  %inc11 = add nsw i64 %i2.0, 1
  br label %for.cond3

for.end12:
  call void @exit_gpu()
  ret void
}
