// Memory for kernels that last milliseconds. First touching fresh memory a small page at a time
// can cost more than computing what goes in it, so large blocks ask for huge pages, as NumPy's do.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#include "ecokern/core.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace ecokern {

constexpr std::size_t kHugePage = std::size_t{1} << 21U;

/// Asks for huge pages in a block, and returns how far into it the first one starts.
inline std::size_t ask_for_huge_pages(void* block, [[maybe_unused]] std::size_t bytes) {
  const std::size_t gap = (0U - reinterpret_cast<std::uintptr_t>(block)) % kHugePage;
#ifdef MADV_HUGEPAGE
  if (bytes > gap) madvise(static_cast<std::byte*>(block) + gap, bytes - gap, MADV_HUGEPAGE);
#endif
  return gap;
}

/// An empty vector with room for `capacity` values.
template <class T>
std::vector<T> large_vector(Index capacity) {
  std::vector<T> values;
  const bool is_large = capacity * sizeof(T) >= kHugePage;
  values.reserve(capacity + (is_large ? kHugePage / sizeof(T) : 0));
  if (is_large) ask_for_huge_pages(values.data(), values.capacity() * sizeof(T));
  return values;
}

/// For working vectors: large ones start on a huge page, and none is filled when it grows.
template <class T>
struct ScratchAllocator {
  using value_type = T;

  ScratchAllocator() = default;
  template <class U>
  explicit ScratchAllocator(const ScratchAllocator<U>& /*other*/) {}

  static bool is_large(std::size_t size) { return size * sizeof(T) >= kHugePage / 8; }

  T* allocate(std::size_t size) {
    if (!is_large(size)) return std::allocator<T>().allocate(size);
    const std::size_t bytes = (size * sizeof(T) + kHugePage - 1) / kHugePage * kHugePage;
    void* block = ::operator new(bytes, std::align_val_t{kHugePage});
    ask_for_huge_pages(block, bytes);
    return static_cast<T*>(block);
  }
  void deallocate(T* values, std::size_t size) {
    if (is_large(size)) {
      ::operator delete(values, std::align_val_t{kHugePage});
    } else {
      std::allocator<T>().deallocate(values, size);
    }
  }
  void construct(T* /*value*/) {}
  void construct(T* value, T from) { *value = from; }

  bool operator==(const ScratchAllocator& /*other*/) const { return true; }
  bool operator!=(const ScratchAllocator& /*other*/) const { return false; }
};

using Scratch = std::vector<double, ScratchAllocator<double>>;

struct Release {
  bool from_heap = true;
  template <class T>
  void operator()(T* values) const {
    if (from_heap) delete[] values;
  }
};

/// Uninitialised numbers. They must not outlive the arena that they came from.
template <class T>
using Buffer = std::unique_ptr<T[], Release>;  // NOLINT(*-c-arrays)

template <class T>
Buffer<T> heap_buffer(Index size) {
  return Buffer<T>(new T[size]);
}

/// Hands out one block in order, from any thread, and then turns to the heap. The block is never
/// reused, so it is kept small.
class Arena {
 public:
  explicit Arena(Index expected_bytes) {
    const std::size_t pages = std::min<std::size_t>(expected_bytes / kHugePage, kMaxPages);
    if (pages == 0) return;
    end_ = (pages + 2) * kHugePage;
    block_ = heap_buffer<std::byte>(static_cast<Index>(end_));
    next_ = ask_for_huge_pages(block_.get(), end_);
  }

  template <class T>
  Buffer<T> take(Index size) {
    const std::size_t bytes = (size * sizeof(T) + kLine - 1) / kLine * kLine;
    const std::size_t start = next_.fetch_add(bytes);
    if (start + bytes > end_) return heap_buffer<T>(size);
    return Buffer<T>(reinterpret_cast<T*>(block_.get() + start), Release{false});
  }

 private:
  static constexpr std::size_t kMaxPages = 12;
  static constexpr std::size_t kLine = 64;

  Buffer<std::byte> block_;
  std::atomic<std::size_t> next_{0};
  std::size_t end_ = 0;
};

}  // namespace ecokern
