#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <thread>
#include <vector>

namespace fedsched {

/// `for_each_in_parallel` calls `work(i, failed)` for each i below `count`, on up to `threads` threads, and
/// then rethrows the first exception. After an exception no new call begins, and `failed` tells the calls
/// under way that they may give up.
template <class Work>
void for_each_in_parallel(std::size_t count, std::size_t threads, const Work& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto serve = [&] {
    try {
      for (std::size_t i = next++; i < count && !failed; i = next++) work(i, failed);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < std::min(threads, count); ++i) helpers.emplace_back(serve);
    serve();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace fedsched
