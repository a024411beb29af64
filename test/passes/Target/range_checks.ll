; A loop gets a copy without the checks that its two ends decide.
;
; RUN: %opt -passes='function(offload-range-checks,verify,simplifycfg)' -S %s | FileCheck %s

declare void @miss(i64)

; The check of the row goes, and that of the loaded subscript stays.
; CHECK-LABEL: define i64 @row(
; CHECK-DAG:   icmp ule i64
; CHECK-DAG:   icmp ult i64 {{.*}}, 4294967296
; CHECK:       br i1 {{.*}}, label %loop.unchecked, label %loop,
; CHECK:       {{^}}loop.unchecked:
; CHECK-NOT:   br i1
; CHECK:       br i1 %far.unchecked,
; CHECK:       {{^}}loop:
; CHECK:       br i1 %outside,
define i64 @row(ptr %columns, i64 %start, i64 %count, i64 %size) #0 {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %latch ]
  %step = shl i64 %k, 3
  %at = add i64 %start, %step
  %outside = icmp uge i64 %at, %size
  br i1 %outside, label %missed, label %gather, !prof !0
gather:
  %place = getelementptr i8, ptr %columns, i64 %at
  %column = load i64, ptr %place
  %far = icmp uge i64 %column, %size
  br i1 %far, label %missed, label %latch, !prof !0
latch:
  %next = add i64 %k, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
missed:
  %where = phi i64 [ %at, %loop ], [ %column, %gather ]
  call void @miss(i64 %where)
  ret i64 0
exit:
  ret i64 %column
}

; Nothing says where this loop ends.
; CHECK-LABEL: define void @uncounted(
; CHECK-NOT:   unchecked
define void @uncounted(ptr %text, i64 %start, i64 %size) #0 {
entry:
  br label %loop
loop:
  %at = phi i64 [ %start, %entry ], [ %next, %latch ]
  %outside = icmp uge i64 %at, %size
  br i1 %outside, label %missed, label %latch, !prof !0
latch:
  %place = getelementptr i8, ptr %text, i64 %at
  %letter = load i8, ptr %place
  %next = add i64 %at, 1
  %done = icmp eq i8 %letter, 0
  br i1 %done, label %exit, label %loop
missed:
  call void @miss(i64 %at)
  ret void
exit:
  ret void
}

; The user's own functions are left alone.
; CHECK-LABEL: define void @no_kernel(
; CHECK-NOT:   unchecked
define void @no_kernel(i64 %start, i64 %end, i64 %size) {
entry:
  br label %loop
loop:
  %at = phi i64 [ %start, %entry ], [ %next, %latch ]
  %outside = icmp uge i64 %at, %size
  br i1 %outside, label %missed, label %latch, !prof !0
latch:
  %next = add i64 %at, 1
  %done = icmp eq i64 %next, %end
  br i1 %done, label %exit, label %loop
missed:
  call void @miss(i64 %at)
  ret void
exit:
  ret void
}

attributes #0 = { "offload-range-checks" }
!0 = !{!"branch_weights", i32 1, i32 1048575}
