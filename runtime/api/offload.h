/* Offload: run the loops between enter_gpu() and exit_gpu() on a GPU.
 *
 * C99 and C++11. Without the plugin all of this does nothing and needs no
 * library. SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 */
#ifndef OFFLOAD_H
#define OFFLOAD_H

/* NOLINTBEGIN */
#include <stddef.h>

/* Weak, so that the calls survive optimisation and link without a library. */
#ifdef __clang__
#define OFFLOAD_STUB __attribute__((weak, nothrow, noduplicate))
#else
#define OFFLOAD_STUB __attribute__((weak, nothrow))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum offload_map_kind {
  OFFLOAD_ALLOC = 0,
  OFFLOAD_TO = 1,
  OFFLOAD_FROM = 2,
  OFFLOAD_TOFROM = 3
} offload_map_kind;

typedef struct offload_error {
  const char *file;
  int line;
  int code;
  const char *message; /* With the failing driver call and any build log. */
} offload_error;

typedef void (*offload_error_handler)(const offload_error *error, void *user);

/* Bound a region. Each path from an enter_gpu meets one exit_gpu. */
OFFLOAD_STUB void enter_gpu(void);
OFFLOAD_STUB void exit_gpu(void);

/* Keep a range on the device across regions, until offload_unmap. */
OFFLOAD_STUB void offload_map(const void *p, size_t bytes, int kind);
OFFLOAD_STUB void offload_unmap(const void *p);

/* Refresh one side of part of a mapped range. */
OFFLOAD_STUB void offload_update_host(const void *p, size_t bytes);
OFFLOAD_STUB void offload_update_device(const void *p, size_t bytes);

/* Send errors to a function instead of stderr; null restores stderr. */
OFFLOAD_STUB void offload_set_error_handler(offload_error_handler handler,
                                            void *user);

OFFLOAD_STUB void offload_independent(void);

/* Before a loop: no iteration touches what another writes. */
#define OFFLOAD_INDEPENDENT                                                    \
  switch (offload_independent(), 0)                                            \
  default:

OFFLOAD_STUB void enter_gpu(void) {}
OFFLOAD_STUB void exit_gpu(void) {}
OFFLOAD_STUB void offload_independent(void) {}
OFFLOAD_STUB void offload_map(const void *p, size_t bytes, int kind) {
  (void)p, (void)bytes, (void)kind;
}
OFFLOAD_STUB void offload_unmap(const void *p) { (void)p; }
OFFLOAD_STUB void offload_update_host(const void *p, size_t bytes) {
  (void)p, (void)bytes;
}
OFFLOAD_STUB void offload_update_device(const void *p, size_t bytes) {
  (void)p, (void)bytes;
}
OFFLOAD_STUB void offload_set_error_handler(offload_error_handler handler,
                                            void *user) {
  (void)handler, (void)user;
}

#ifdef __cplusplus
}

namespace offload {

/* A region that lasts until the end of the scope. */
class region {
public:
  __attribute__((always_inline)) region() noexcept { enter_gpu(); }
  __attribute__((always_inline)) ~region() { exit_gpu(); }
  region(const region &) = delete;
  region &operator=(const region &) = delete;
};

/* Keeps a range mapped for as long as it lives, typically as a member that
 * follows the array. It does not own the memory. */
class mapping {
public:
  mapping() noexcept : data_(nullptr), bytes_(0) {}
  mapping(const void *data, size_t bytes, int kind = OFFLOAD_TOFROM) noexcept
      : data_(data), bytes_(bytes) {
    offload_map(data, bytes, kind);
  }
  mapping(mapping &&other) noexcept : data_(other.data_), bytes_(other.bytes_) {
    other.data_ = nullptr;
    other.bytes_ = 0;
  }
  mapping &operator=(mapping &&other) noexcept {
    if (this != &other) {
      reset();
      data_ = other.data_;
      bytes_ = other.bytes_;
      other.data_ = nullptr;
      other.bytes_ = 0;
    }
    return *this;
  }
  ~mapping() { reset(); }

  void update_host() const noexcept { offload_update_host(data_, bytes_); }
  void update_device() const noexcept { offload_update_device(data_, bytes_); }

  /* Unmaps now. */
  void reset() noexcept {
    offload_unmap(data_);
    data_ = nullptr;
    bytes_ = 0;
  }

private:
  const void *data_;
  size_t bytes_;
};

} // namespace offload
#endif

#undef OFFLOAD_STUB
/* NOLINTEND */

#endif /* OFFLOAD_H */
