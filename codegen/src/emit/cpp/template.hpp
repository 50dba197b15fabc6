// @NOTICE@
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// liboffload for C++17. Each `ol*` function is a member of the handle that it takes first, or else a function of the
// namespace. A failure throws `offload::Error`. `Queue` owns a queue, and `QueueRef` only names one.

#ifndef OFFLOAD_OFFLOAD_HPP
#define OFFLOAD_OFFLOAD_HPP

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <deque>
#include <exception>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <memory>
#include <mutex>
#include <ostream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "OffloadAPI.h"

namespace offload {
namespace detail {

template <class Enum> std::ostream &print(std::ostream &out, Enum value) {
  const char *name = name_of(value);
  return name ? out << name : out << static_cast<uint32_t>(value);
}

template <class Flags> std::ostream &print_bits(std::ostream &out, Flags flags) {
  uint32_t rest = static_cast<uint32_t>(flags);
  do {
    uint32_t lowest = rest & (0 - rest);
    rest -= lowest;
    print(out, static_cast<Flags>(lowest)) << (rest ? " | " : "");
  } while (rest);
  return out;
}

} // namespace detail
@VALUES@
/// What every function throws when it fails.
class Error : public std::runtime_error {
public:
  Error(Errc code, const std::string &details) : std::runtime_error(details), code_(code) {}
  Errc code() const noexcept { return code_; }

private:
  Errc code_;
};

/// Throws if a function of the C API has failed.
inline void check(ol_result_t result) {
  if (result)
    throw Error(static_cast<Errc>(result->Code), result->Details);
}

namespace detail {
template <class Container> using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Container &>()))>;

/// True of an owning handle and the one that it extends.
template <class Element, class T>
constexpr bool is_laid_out_as = std::is_convertible_v<Element *, const T *> && sizeof(Element) == sizeof(T);
} // namespace detail

/// Elements that a call reads: a contiguous container, a list in braces, or a pointer and a count.
template <class T> class Span {
public:
  Span() = default;
  Span(const T *data, size_t size) : data_(data), size_(size) {}
  Span(std::initializer_list<T> list) : Span(list.begin(), list.size()) {}
  template <class Container, class Element = detail::ElementOf<const Container>,
            class = std::enable_if_t<detail::is_laid_out_as<Element, T>>>
  Span(const Container &container) : Span(std::data(container), std::size(container)) {}

  const T *data() const noexcept { return data_; }
  size_t size() const noexcept { return size_; }

private:
  const T *data_ = nullptr;
  size_t size_ = 0;
};

/// Bytes that a call reads: those of a contiguous container, or a pointer and a count.
class Bytes {
public:
  Bytes() = default;
  Bytes(const void *data, size_t size) : data_(data), size_(size) {}
  template <class Container, class Element = detail::ElementOf<const Container>,
            class = std::enable_if_t<std::is_trivially_copyable_v<Element>>>
  Bytes(const Container &container) : Bytes(std::data(container), std::size(container) * sizeof(Element)) {}

  const void *data() const noexcept { return data_; }
  size_t size() const noexcept { return size_; }

private:
  const void *data_ = nullptr;
  size_t size_ = 0;
};

/// Memory of a context. Before it is freed, it waits for the queues that it was given to.
class Allocation {
public:
  Allocation() = default;
  /// Takes over what `olMemAlloc` or one of its kin has given.
  Allocation(ol_context_handle_t context, void *address, size_t size) : state_(new State{context, address, size, {}, {}}) {}

  /// The first byte. Work that is given a bare address is not waited for.
  template <class T = void> T *data() const noexcept { return static_cast<T *>(state_ ? state_->address : nullptr); }
  size_t size() const noexcept { return state_ ? state_->size : 0; }
  explicit operator bool() const noexcept { return state_ != nullptr; }
  void reset() noexcept { state_.reset(); }

  /// The device that has it; null for host memory.
  ol_device_handle_t raw_device() const {
    void *address = lend(nullptr);
    ol_alloc_type_t type{};
    ol_device_handle_t device = nullptr;
    check(olGetMemInfo(state_->context, address, OL_MEM_INFO_TYPE, sizeof type, &type));
    if (type != OL_ALLOC_TYPE_HOST)
      check(olGetMemInfo(state_->context, address, OL_MEM_INFO_DEVICE, sizeof device, &device));
    return device;
  }

  /// The first byte, for work on `queue`, which may be null.
  void *lend(ol_queue_handle_t queue) const {
    if (!state_)
      throw Error(Errc::invalid_null_pointer, "the allocation is empty, or was moved from");
    if (queue) {
      std::lock_guard<std::mutex> lock(state_->mutex);
      state_->queues.insert(queue);
    }
    return state_->address;
  }

private:
  struct State {
    ol_context_handle_t context;
    void *address;
    size_t size;
    std::mutex mutex;
    std::unordered_set<ol_queue_handle_t> queues;

    // A queue or a context that is gone has done its waiting.
    ~State() {
      for (ol_queue_handle_t queue : queues)
        olSyncQueue(queue);
      olMemFree(context, address);
    }
  };
  std::unique_ptr<State> state_;
};

/// An allocation or a pointer, as an argument.
template <class Void> class BasicAddress {
public:
  BasicAddress(Void *pointer) : pointer_(pointer) {}
  BasicAddress(const Allocation &allocation) : allocation_(&allocation) {}
  Void *lend(ol_queue_handle_t queue) const { return allocation_ ? allocation_->lend(queue) : pointer_; }

private:
  Void *pointer_ = nullptr;
  const Allocation *allocation_ = nullptr;
};

using Address = BasicAddress<void>;
using ConstAddress = BasicAddress<const void>;

namespace detail {

/// How long the library uses a callback, and so where its exception goes.
enum class Use {
  /// Until the call returns, which throws it again.
  visit,
  /// Once, in a queue, whose `sync` throws it again.
  queued,
  /// From now on. There is no caller to tell, so it is printed.
  lasting,
};

inline void report(const std::exception_ptr &failure) noexcept {
  try {
    if (failure)
      std::rethrow_exception(failure);
  } catch (const std::exception &exception) {
    std::fprintf(stderr, "offload: a callback threw: %s\n", exception.what());
  } catch (...) {
    std::fputs("offload: a callback threw\n", stderr);
  }
}

inline thread_local int callback_depth = 0;

struct AnyClosure {
  explicit AnyClosure(Use kind) : use(kind) {}
  virtual ~AnyClosure() { report(failure); }

  void rethrow() {
    if (failure)
      std::rethrow_exception(std::exchange(failure, nullptr));
  }

  const Use use;
  std::exception_ptr failure;
  std::atomic<bool> has_run{false};
};

template <class Signature> struct Closure;

template <class Result, class... Params> struct Closure<Result(Params...)> : AnyClosure {
  Closure(Use kind, std::function<Result(Params...)> body) : AnyClosure(kind), function(std::move(body)) {}

  static Result call(void *data, Params... params) noexcept {
    struct Running {
      Closure &self;
      ~Running() {
        --callback_depth;
        self.has_run = true;
      }
    } running{*static_cast<Closure *>(data)};
    ++callback_depth;
    try {
      return running.self.function(params...);
    } catch (...) {
      if (running.self.use == Use::lasting)
        report(std::current_exception());
      else
        running.self.failure = std::current_exception();
      return Result();
    }
  }

  std::function<Result(Params...)> function;
};

/// The closures that the library may still call, by the handle that they end with. None is destroyed under the lock.
class Closures {
public:
  static void keep(const void *owner, std::shared_ptr<AnyClosure> closure) {
    List spent;
    std::lock_guard<std::mutex> lock(all().mutex);
    List &list = all().lists[owner];
    for (; !list.empty() && is_spent(list.front()) && !list.front()->failure; list.pop_front())
      spent.push_back(std::move(list.front()));
    list.push_back(std::move(closure));
  }

  /// Throws the first exception of the host functions that have run.
  static void rethrow(const void *queue) {
    for (const auto &closure : take(queue, is_spent))
      closure->rethrow();
  }

  /// From within a callback, one may still be running, and so stays.
  static void forget(const void *owner) {
    take(owner, [](const auto &closure) { return callback_depth == 0 || is_spent(closure); });
  }

private:
  using List = std::deque<std::shared_ptr<AnyClosure>>;

  static bool is_spent(const std::shared_ptr<AnyClosure> &closure) { return closure->use == Use::queued && closure->has_run; }

  template <class Predicate> static std::vector<std::shared_ptr<AnyClosure>> take(const void *owner, Predicate is_taken) {
    std::vector<std::shared_ptr<AnyClosure>> taken;
    std::lock_guard<std::mutex> lock(all().mutex);
    if (auto found = all().lists.find(owner); found != all().lists.end()) {
      List left;
      for (auto &closure : found->second)
        is_taken(closure) ? taken.push_back(std::move(closure)) : left.push_back(std::move(closure));
      if (found->second = std::move(left); found->second.empty())
        all().lists.erase(found);
    }
    return taken;
  }

  /// Never destroyed, since handles may be static too.
  static Closures &all() {
    static Closures *closures = new Closures;
    return *closures;
  }

  std::mutex mutex;
  std::unordered_map<const void *, List> lists;
};

template <class Count> Count common_count(std::initializer_list<size_t> sizes) {
  if (std::min(sizes) != std::max(sizes))
    throw Error(Errc::invalid_size, "arrays that go together differ in length");
  if (std::max(sizes) > std::numeric_limits<Count>::max())
    throw Error(Errc::invalid_size, "an array is too long");
  return static_cast<Count>(*sizes.begin());
}

template <class T> auto raw_handles(Span<T> handles) {
  std::vector<typename T::Raw> raw;
  for (size_t i = 0; i < handles.size(); i++)
    raw.push_back(handles.data()[i].raw());
  return raw;
}

template <class T> std::vector<T> terminated(Span<T> values) {
  std::vector<T> list(values.data(), values.data() + values.size());
  list.emplace_back();
  return list;
}

template <class T, class Raw, class Query, class... Args> T one(Query query, Args... args) {
  Raw value{};
  check(query(args..., sizeof value, &value));
  return T(value);
}

template <class T, class Raw, class Size, class Query, class... Args>
std::vector<T> many(Size size, Query query, Args... args) {
  size_t bytes = 0;
  check(size(args..., &bytes));
  std::vector<Raw> values(bytes / sizeof(Raw));
  if (bytes)
    check(query(args..., bytes, values.data()));
  std::vector<T> answer;
  for (const Raw &value : values)
    answer.push_back(T(value));
  return answer;
}

template <class... Args> std::string text(Args... args) { return many<char, char>(args...).data(); }

} // namespace detail

/// Names an object, or none. Once the object is gone, using the handle throws.
template <class RawHandle> class Handle {
public:
  using Raw = RawHandle;

  Handle() = default;
  explicit Handle(Raw handle) noexcept : raw_(handle) {}

  Raw raw() const noexcept { return raw_; }
  explicit operator bool() const noexcept { return raw_ != nullptr; }
  friend bool operator==(Handle a, Handle b) noexcept { return a.raw_ == b.raw_; }
  friend bool operator!=(Handle a, Handle b) noexcept { return a.raw_ != b.raw_; }

protected:
  /// Some functions would take null to mean something.
  Raw self() const {
    if (!raw_)
      throw Error(Errc::invalid_null_handle, "the handle is empty, or was moved from");
    return raw_;
  }

  Raw raw_ = nullptr;
};

/// A handle that destroys its object. They may go in any order. A queue first waits for its work.
template <class Ref> class Owned : public Ref {
public:
  using typename Ref::Raw;

  Owned() = default;
  explicit Owned(Raw handle) noexcept : Ref(handle) {}
  Owned(Owned &&other) noexcept : Ref(other.release()) {}
  Owned &operator=(Owned &&other) noexcept {
    reset(other.release());
    return *this;
  }
  ~Owned() { reset(); }

  /// Gives up the object without destroying it.
  Raw release() noexcept { return std::exchange(this->raw_, nullptr); }

  void reset(Raw handle = nullptr) noexcept {
    if (Raw old = std::exchange(this->raw_, handle)) {
      if constexpr (std::is_same_v<Raw, ol_queue_handle_t>)
        olSyncQueue(old);
      Ref::destroy(old);
      detail::Closures::forget(old);
    }
  }
};
@CLASSES@
/// Keeps the library running. Make one before anything else.
class Library {
public:
  explicit Library(const InitArgs *init_args = nullptr) { init(init_args); }
  Library(const Library &) = delete;
  Library &operator=(const Library &) = delete;
  ~Library() { olShutDown(); }
};

/// One to three axes. The rest are 1.
struct Extent : Dimensions {
  Extent(size_t first = 1, size_t second = 1, size_t third = 1) : Dimensions{narrow(first), narrow(second), narrow(third)} {}
  Extent(Dimensions dimensions) : Dimensions(dimensions) {}

private:
  static uint32_t narrow(size_t length) {
    if (length > UINT32_MAX)
      throw Error(Errc::invalid_size, "an axis of " + std::to_string(length) + " does not fit in 32 bits");
    return static_cast<uint32_t>(length);
  }
};

/// The geometry of a launch.
struct Grid {
  Extent groups = {};
  Extent group_size = {};
  size_t shared_memory = 0;
  bool cooperative = false;
};

namespace detail {

inline void *argument(const Allocation &allocation, ol_queue_handle_t queue) { return allocation.lend(queue); }

template <class T> const T &argument(const T &value, ol_queue_handle_t) {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_array_v<T>,
                "a kernel takes allocations and plain values; copy an array to an allocation first");
  return value;
}

template <class... Args> void launch(QueueRef queue, Device device, Symbol kernel, Grid grid, const Args &...args) {
  const KernelLaunchSizeArgs size{3, grid.groups, grid.group_size, grid.shared_memory};
  const KernelLaunchProp properties[] = {{OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, &grid.cooperative}, {}};
  std::array<void *, sizeof...(Args)> pointers{const_cast<void *>(static_cast<const void *>(std::addressof(args)))...};
  const std::array<size_t, sizeof...(Args)> sizes{sizeof(Args)...};
  check(olLaunchKernel(queue.raw(), device.raw(), kernel.raw(), &size, properties, sizes.size(),
                       sizes.empty() ? nullptr : pointers.data(), sizes.empty() ? nullptr : sizes.data()));
}

inline void copy(QueueRef queue, Address to, size_t room, Device to_device, ConstAddress from, size_t size, Device from_device) {
  if (size > room)
    throw Error(Errc::invalid_size, std::to_string(size) + " bytes do not fit in " + std::to_string(room));
  if (size)
    queue.memcpy(to, to_device, from, from_device, size);
  queue.sync();
}

} // namespace detail

/// Queues a kernel. An allocation is passed as its address, and any other argument by value, so it must have its parameter's type.
template <class... Args> void launch(QueueRef queue, Symbol kernel, const Grid &grid, const Args &...args) {
  detail::launch(queue, queue.device(), kernel, grid, detail::argument(args, queue.raw())...);
}

/// Runs a kernel before it returns.
template <class... Args> void launch(Device device, Symbol kernel, const Grid &grid, const Args &...args) {
  detail::launch({}, device, kernel, grid, detail::argument(args, nullptr)...);
}

/// Copies a container to the start of an allocation, in the queue's order, and waits. `QueueRef::memcpy` does not wait.
inline void copy(QueueRef queue, const Allocation &to, Bytes from) {
  detail::copy(queue, to, to.size(), Device(to.raw_device()), from.data(), from.size(), {});
}

/// The same, from all of another allocation.
inline void copy(QueueRef queue, const Allocation &to, const Allocation &from) {
  detail::copy(queue, to, to.size(), Device(to.raw_device()), from, from.size(), Device(from.raw_device()));
}

/// Fills a container from the start of an allocation, in the queue's order, and waits.
template <class Container, class = std::enable_if_t<std::is_trivially_copyable_v<detail::ElementOf<Container>>>>
void copy(QueueRef queue, Container &&to, const Allocation &from) {
  detail::copy(queue, std::data(to), from.size(), {}, from, Bytes(to).size(), Device(from.raw_device()));
}

} // namespace offload
@C_PRINTERS@
#endif // OFFLOAD_OFFLOAD_HPP
