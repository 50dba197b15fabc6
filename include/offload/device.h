// Kernels that build for every device: the CPU device with gcc or clang, NVIDIA and AMD with clang. C11 or C++14.
//
//   OL_KERNEL(scale, float *values, float factor, size_t count) {
//     if (olGlobalIdIsBelow(0, count))
//       values[olGlobalId(0)] *= factor;
//   }
//
// OL_KERNEL(name, parameters...)  Defines a kernel for olLaunchKernel. In C it has at most 32 parameters.
// OL_SHARED                       Starts the declaration of a variable that each group has once, with no initial value.
//
// size_t olItemId(axis)           The item's place in its group. The axes 0, 1 and 2 are x, y and z.
// size_t olGroupId(axis)          The group's place in the grid.
// size_t olGlobalId(axis)         The item's place in the grid.
// size_t olGroupSize(axis)        The items in a group.
// size_t olNumGroups(axis)        The groups in the grid.
// size_t olGlobalSize(axis)       The items in the grid.
//
// int olGlobalIdIsBelow(axis, n)  olGlobalId(axis) < n, in a form that vectorises better on a CPU.
// void *olDynamicSharedMemory()   The group's DynSharedMemory bytes, aligned to 16.
// void olGroupBarrier()           Waits for all items of the group, which then see what each other wrote.
// void olMemoryFence()            Orders this item's reads and writes, as the whole device sees them.
//
// Atomics take the address of an integer, float or double of 4 or 8 bytes, and order nothing else. All but the store
// return the old value.
//
// olAtomicLoad(p)   olAtomicStore(p, v)   olAtomicExchange(p, v)   olAtomicCompareExchange(p, expected, v)
// olAtomicAdd(p, v)   olAtomicSub(p, v)   olAtomicMin(p, v)   olAtomicMax(p, v)
// olAtomicAnd(p, v)   olAtomicOr(p, v)    olAtomicXor(p, v)   (these three for integers)
//
// A name that ends in an underscore is private.
#ifndef OFFLOAD_DEVICE_H
#define OFFLOAD_DEVICE_H

// Atomics nest, and their variables would be said to shadow each other.
#pragma GCC system_header

#include <stddef.h>
#include <stdint.h>

#define OL_INLINE_ static inline __attribute__((always_inline, unused))

#ifdef __cplusplus
#define OL_EXTERN_ extern "C"
#define OL_ASSERT_ static_assert
#else
#define OL_EXTERN_
#define OL_ASSERT_ _Static_assert
#endif

#define OL_PASTE_(a, b) OL_PASTE_NOW_(a, b)
#define OL_PASTE_NOW_(a, b) a##b
#define OL_SECOND_(...) OL_SECOND_NOW_(__VA_ARGS__)
#define OL_SECOND_NOW_(first, second, ...) second

// OL_KERNEL(name) is short for OL_KERNEL(name, void).
#define OL_KERNEL(...)                                                                                                 \
  OL_PASTE_(OL_KERNEL_, OL_SECOND_(OL_PASTE_(OL_IS_ALONE_, OL_COUNT_(__VA_ARGS__)), WITH_, ))(__VA_ARGS__)
#define OL_IS_ALONE_1 , ALONE_
#define OL_KERNEL_ALONE_(name) OL_KERNEL_WITH_(name, void)

#define OL_COUNT_(...)                                                                                                 \
  OL_COUNT_NOW_(__VA_ARGS__, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12,   \
                11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, )
#define OL_COUNT_NOW_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D, E, F,  \
                      G, count, ...)                                                                                   \
  count

#if defined(__NVPTX__) || defined(__AMDGPU__)
// ---- GPUs ----

#define OL_SHARED static __attribute__((address_space(3), loader_uninitialized))
#define OL_ALONG_(axis, read, beyond) (axis == 0 ? read##x() : axis == 1 ? read##y() : axis == 2 ? read##z() : beyond)

extern __attribute__((address_space(3), aligned(16))) char ol_dynamic_shared_[];
OL_INLINE_ void ol_leave_if_failed_(void) {}
OL_INLINE_ void *olDynamicSharedMemory(void) { return (void *)ol_dynamic_shared_; }

#ifdef __NVPTX__
#define OL_KERNEL_WITH_(name, ...)                                                                                     \
  OL_EXTERN_ __attribute__((nvptx_kernel, visibility("protected"))) void name(__VA_ARGS__)

OL_INLINE_ size_t olItemId(int axis) { return (uint32_t)OL_ALONG_(axis, __nvvm_read_ptx_sreg_tid_, 0); }
OL_INLINE_ size_t olGroupId(int axis) { return (uint32_t)OL_ALONG_(axis, __nvvm_read_ptx_sreg_ctaid_, 0); }
OL_INLINE_ size_t olGroupSize(int axis) { return (uint32_t)OL_ALONG_(axis, __nvvm_read_ptx_sreg_ntid_, 1); }
OL_INLINE_ size_t olNumGroups(int axis) { return (uint32_t)OL_ALONG_(axis, __nvvm_read_ptx_sreg_nctaid_, 1); }
OL_INLINE_ void olMemoryFence(void) { __nvvm_membar_gl(); }
#define olGroupBarrier() __syncthreads()
#else
#define OL_KERNEL_WITH_(name, ...)                                                                                     \
  OL_EXTERN_ __attribute__((amdgpu_kernel, visibility("protected"))) void name(__VA_ARGS__)

OL_INLINE_ size_t olItemId(int axis) { return OL_ALONG_(axis, __builtin_amdgcn_workitem_id_, 0); }
OL_INLINE_ size_t olGroupId(int axis) { return OL_ALONG_(axis, __builtin_amdgcn_workgroup_id_, 0); }
OL_INLINE_ size_t olGroupSize(int axis) { return (uint32_t)OL_ALONG_(axis, __builtin_amdgcn_workgroup_size_, 1); }
OL_INLINE_ size_t olNumGroups(int axis) {
  return OL_ALONG_(axis, __builtin_amdgcn_grid_size_, 1) / (uint32_t)olGroupSize(axis);
}
OL_INLINE_ void olMemoryFence(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
#define olGroupBarrier()                                                                                               \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),                                \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#endif

#else
// ---- The CPU device: the contract with the library ----
//
// It is built into every image, so a change needs a new version, and the library keeps taking the old ones.
//
// A kernel is `void name(void **arguments, const struct ol_work_ *work)`, and each argument is aligned. An ELF note
// in `.note.offload` tells it from a plain function. The note's owner is "offload" and its type is the version. It
// holds an `ol_parameter_` for each parameter, one of zeros, and the kernel's name. The image's `.tbss` is its static
// shared memory.
#define OL_CONTRACT_VERSION_ 1

struct ol_parameter_ {
  uint32_t size, alignment;
};

// The items from `first_item` up to `end_item`, in each group of a row along x. The kernel runs them in order, and
// returns early after one that has called `barrier`.
struct ol_work_ {
  uint32_t num_groups[3], group_size[3];
  uint32_t first_group[3], end_group;
  uint32_t first_item[3], end_item[3];
  void *shared_memory;
  // `item` counts through the group, x first.
  void (*barrier)(const struct ol_work_ *work, uint32_t group, uint32_t item, const char *file, uint32_t line);
  // Becomes 1 when another group of the launch fails. For an item that has seen that, `barrier` does not return.
  const uint8_t *has_failed;
};

#define OL_NOTE_(name, parameters_type, ...)                                                                           \
  static const struct {                                                                                                \
    uint32_t owner_size, size, version;                                                                                \
    char owner[8];                                                                                                     \
    parameters_type parameters;                                                                                        \
    char kernel[sizeof name];                                                                                          \
  } ol_note_ __attribute__((section(".note.offload"), aligned(4), used)) = {                                           \
      8, sizeof(parameters_type) + sizeof name, OL_CONTRACT_VERSION_, "offload", __VA_ARGS__, name}

// ---- The CPU device: where an item is ----

// A thread runs one group at a time.
#define OL_SHARED static __thread

// Each source file has its own of these, and never takes their addresses. So the compiler knows that no pointer of the
// kernel's reaches them, keeps them in registers, and can vectorise the loop over the items.
#define OL_LOCAL_ static __thread __attribute__((section(".tdata.offload"), unused))
OL_LOCAL_ size_t ol_item_0_, ol_item_1_, ol_item_2_, ol_group_0_, ol_group_1_, ol_group_2_;
OL_LOCAL_ size_t ol_size_0_, ol_size_1_, ol_size_2_, ol_count_0_, ol_count_1_, ol_count_2_;
OL_LOCAL_ const struct ol_work_ *ol_current_work_;
OL_LOCAL_ int ol_is_running_, ol_has_waited_;

// How a function in another source file reaches those of the running kernel.
enum { ol_item_ = 0, ol_group_ = 3, ol_size_ = 6, ol_count_ = 9, ol_memory_ = 12 };
struct ol_source_ {
  size_t (*read)(int which);
  void (*wait)(const char *file, uint32_t line);
};
extern __thread const struct ol_source_ *ol_source_v1_;
__thread const struct ol_source_ *ol_source_v1_ __attribute__((weak, visibility("hidden"), section(".tdata.offload")));

OL_INLINE_ size_t ol_read_here_(int which) {
  switch (which) {
#define OL_CASES_(name)                                                                                                \
  case name: return name##0_;                                                                                          \
  case name + 1: return name##1_;                                                                                      \
  case name + 2: return name##2_
    OL_CASES_(ol_item_);
    OL_CASES_(ol_group_);
    OL_CASES_(ol_size_);
    OL_CASES_(ol_count_);
  default: return (size_t)ol_current_work_->shared_memory;
  }
}

static __attribute__((pure, noinline, unused)) size_t ol_read_there_(int which) { return ol_source_v1_->read(which); }

OL_INLINE_ size_t ol_read_(int which) {
  return __builtin_expect(ol_is_running_, 1) ? ol_read_here_(which) : ol_read_there_(which);
}

OL_INLINE_ size_t olItemId(int axis) { return (unsigned)axis < 3 ? ol_read_(ol_item_ + axis) : 0; }
OL_INLINE_ size_t olGroupId(int axis) { return (unsigned)axis < 3 ? ol_read_(ol_group_ + axis) : 0; }
OL_INLINE_ size_t olGroupSize(int axis) { return (unsigned)axis < 3 ? ol_read_(ol_size_ + axis) : 1; }
OL_INLINE_ size_t olNumGroups(int axis) { return (unsigned)axis < 3 ? ol_read_(ol_count_ + axis) : 1; }
OL_INLINE_ void *olDynamicSharedMemory(void) { return (void *)ol_read_(ol_memory_); }
OL_INLINE_ void olMemoryFence(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
#define olGroupBarrier() (ol_is_running_ ? ol_wait_(__FILE__, __LINE__) : ol_source_v1_->wait(__FILE__, __LINE__))

// The group's other items run on this thread meanwhile.
OL_INLINE_ void ol_wait_(const char *file, uint32_t line) {
  const struct ol_work_ *work = ol_current_work_;
  size_t x = ol_item_0_, y = ol_item_1_, z = ol_item_2_;
  ol_is_running_ = 0;
  work->barrier(work, (uint32_t)ol_group_0_, (uint32_t)(x + ol_size_0_ * (y + ol_size_1_ * z)), file, line);
  ol_item_0_ = x, ol_item_1_ = y, ol_item_2_ = z;
  ol_current_work_ = work, ol_is_running_ = 1, ol_has_waited_ = 1;
}

// For the atomics that an item can spin on, since the group that it waits for may be gone.
OL_INLINE_ void ol_leave_if_failed_(void) {
  if (ol_is_running_ && __builtin_expect(__atomic_load_n(ol_current_work_->has_failed, __ATOMIC_ACQUIRE), 0)) {
    ol_wait_(__FILE__, __LINE__);
    __builtin_unreachable();
  }
}

OL_INLINE_ void ol_begin_(const struct ol_work_ *work) {
  static const struct ol_source_ source = {ol_read_here_, ol_wait_};
  ol_source_v1_ = &source;
  ol_group_1_ = work->first_group[1], ol_group_2_ = work->first_group[2];
  ol_size_0_ = work->group_size[0], ol_size_1_ = work->group_size[1], ol_size_2_ = work->group_size[2];
  ol_count_0_ = work->num_groups[0], ol_count_1_ = work->num_groups[1], ol_count_2_ = work->num_groups[2];
  ol_current_work_ = work, ol_is_running_ = 1, ol_has_waited_ = 0;
}

#define OL_OVER_(id, first, end) for (size_t id##at_ = first; id##at_ < end && (id = id##at_, 1); id##at_++)

#define OL_FOR_EACH_ITEM_(call)                                                                                        \
  const struct ol_work_ ol_range_ = *ol_work_;                                                                         \
  ol_begin_(ol_work_);                                                                                                 \
  OL_OVER_(ol_group_0_, ol_range_.first_group[0], ol_range_.end_group)                                                 \
  OL_OVER_(ol_item_2_, ol_range_.first_item[2], ol_range_.end_item[2])                                                 \
  OL_OVER_(ol_item_1_, ol_range_.first_item[1], ol_range_.end_item[1])                                                 \
  OL_OVER_(ol_item_0_, ol_range_.first_item[0], ol_range_.end_item[0]) {                                               \
    call;                                                                                                              \
    if (ol_has_waited_)                                                                                                \
      goto ol_done_;                                                                                                   \
  }                                                                                                                    \
  ol_done_:                                                                                                            \
  ol_is_running_ = 0

// ---- The CPU device: from an array of pointers to parameters ----

#define OL_ENTRY_(name)                                                                                                \
  OL_EXTERN_ __attribute__((visibility("default"))) void name(void **ol_arguments_, const struct ol_work_ *ol_work_)

#define OL_KERNEL_WITH_(name, ...)                                                                                     \
  OL_INLINE_ void name##_item_(__VA_ARGS__);                                                                           \
  OL_ENTRY_(name);                                                                                                     \
  OL_ENTRY_(name) { OL_RUN_(#name, name##_item_, __VA_ARGS__); }                                                       \
  OL_INLINE_ void name##_item_(__VA_ARGS__)

#ifdef __cplusplus
#include <type_traits>
#include <utility>

template <typename Function> struct ol_kernel_;

template <typename... Parameter> struct ol_kernel_<void(Parameter...)> {
  struct parameters {
    ol_parameter_ each[sizeof...(Parameter) + 1];
  };
  template <typename T> static constexpr ol_parameter_ describe() {
    static_assert(std::is_trivially_copyable<T>::value, "a kernel's arguments are copied as bytes");
    return {sizeof(T), alignof(T)};
  }
  static constexpr parameters describe_all() { return {{describe<Parameter>()..., {0, 0}}}; }

  template <void (*item)(Parameter...)> OL_INLINE_ void loop(const struct ol_work_ *ol_work_, Parameter... values) {
    OL_FOR_EACH_ITEM_(item(values...));
  }

  template <void (*item)(Parameter...), size_t... index>
  OL_INLINE_ void run(void **arguments, const struct ol_work_ *work, std::index_sequence<index...>) {
    (void)arguments;
    loop<item>(work, *static_cast<Parameter *>(arguments[index])...);
  }
  using indices = std::index_sequence_for<Parameter...>;
};

#define OL_RUN_(name, item, ...)                                                                                       \
  using ol_this_ = ol_kernel_<decltype(item)>;                                                                         \
  OL_NOTE_(name, ol_this_::parameters, ol_this_::describe_all());                                                      \
  ol_this_::run<item>(ol_arguments_, ol_work_, ol_this_::indices())

#else
// C cannot take a declaration apart, but can add to it: `typedef float *values, base` names what stands before the
// stars. A parameter either has that type, or is some pointer, for which `void *` will do.
#define OL_TYPE_OF_(parameter)                                                                                         \
  __typeof__(*__extension__({                                                                                          \
    typedef __attribute__((unused)) parameter, ol_base_;                                                               \
    typedef __typeof__(*OL_IF_SAME_(ol_base_, void, (char *)0, (ol_base_ *)0)) ol_object_;                             \
    (__typeof__((void)0, *OL_IF_SAME_(void(parameter), void(ol_object_), (ol_object_ *)0, (void **)0)) *)0;            \
  }))
#define OL_IF_SAME_(a, b, then, otherwise) __builtin_choose_expr(__builtin_types_compatible_p(a, b), then, otherwise)

#define OL_READ_(n, parameter) OL_TYPE_OF_(parameter) ol_value_##n = *(__typeof__(ol_value_##n) *)*ol_arguments_++;
#define OL_DESCRIBE_(n, parameter) {sizeof ol_value_##n, __alignof__(__typeof__(ol_value_##n))},
#define OL_PASS_(n, parameter) , ol_value_##n
#define OL_CALL_(...) OL_CALL_NOW_(__VA_ARGS__)
#define OL_CALL_NOW_(item, ...) item(__VA_ARGS__)

#define OL_RUN_(name, item, ...)                                                                                       \
  OL_PASTE_(OL_RUN_, OL_SECOND_(OL_IS_VOID_(__VA_ARGS__, ), SOME_, ))(name, item, __VA_ARGS__)
#define OL_IS_VOID_(first, ...) OL_IS_EXACTLY_##first()
#define OL_IS_EXACTLY_void(...) OL_IS_EMPTY_ __VA_ARGS__()
#define OL_IS_EMPTY_() , NONE_

#define OL_RUN_NONE_(name, item, nothing)                                                                              \
  (void)ol_arguments_;                                                                                                 \
  OL_NOTE_(name, struct ol_parameter_, {0, 0});                                                                        \
  OL_FOR_EACH_ITEM_(item())

#define OL_RUN_SOME_(name, item, ...)                                                                                  \
  OL_EACH_(OL_READ_, __VA_ARGS__)                                                                                      \
  typedef struct ol_parameter_ ol_parameters_[OL_COUNT_(__VA_ARGS__) + 1];                                             \
  OL_NOTE_(name, ol_parameters_, {OL_EACH_(OL_DESCRIBE_, __VA_ARGS__){0, 0}});                                         \
  OL_FOR_EACH_ITEM_(OL_CALL_(item OL_EACH_(OL_PASS_, __VA_ARGS__)))

#define OL_EACH_(f, ...) OL_PASTE_(OL_EACH_, OL_PASTE_(OL_COUNT_(__VA_ARGS__), _))(f, __VA_ARGS__)
#define OL_EACH_1_(f, a) f(1, a)
#define OL_EACH_2_(f, a, ...) f(2, a) OL_EACH_1_(f, __VA_ARGS__)
#define OL_EACH_3_(f, a, ...) f(3, a) OL_EACH_2_(f, __VA_ARGS__)
#define OL_EACH_4_(f, a, ...) f(4, a) OL_EACH_3_(f, __VA_ARGS__)
#define OL_EACH_5_(f, a, ...) f(5, a) OL_EACH_4_(f, __VA_ARGS__)
#define OL_EACH_6_(f, a, ...) f(6, a) OL_EACH_5_(f, __VA_ARGS__)
#define OL_EACH_7_(f, a, ...) f(7, a) OL_EACH_6_(f, __VA_ARGS__)
#define OL_EACH_8_(f, a, ...) f(8, a) OL_EACH_7_(f, __VA_ARGS__)
#define OL_EACH_9_(f, a, ...) f(9, a) OL_EACH_8_(f, __VA_ARGS__)
#define OL_EACH_10_(f, a, ...) f(10, a) OL_EACH_9_(f, __VA_ARGS__)
#define OL_EACH_11_(f, a, ...) f(11, a) OL_EACH_10_(f, __VA_ARGS__)
#define OL_EACH_12_(f, a, ...) f(12, a) OL_EACH_11_(f, __VA_ARGS__)
#define OL_EACH_13_(f, a, ...) f(13, a) OL_EACH_12_(f, __VA_ARGS__)
#define OL_EACH_14_(f, a, ...) f(14, a) OL_EACH_13_(f, __VA_ARGS__)
#define OL_EACH_15_(f, a, ...) f(15, a) OL_EACH_14_(f, __VA_ARGS__)
#define OL_EACH_16_(f, a, ...) f(16, a) OL_EACH_15_(f, __VA_ARGS__)
#define OL_EACH_17_(f, a, ...) f(17, a) OL_EACH_16_(f, __VA_ARGS__)
#define OL_EACH_18_(f, a, ...) f(18, a) OL_EACH_17_(f, __VA_ARGS__)
#define OL_EACH_19_(f, a, ...) f(19, a) OL_EACH_18_(f, __VA_ARGS__)
#define OL_EACH_20_(f, a, ...) f(20, a) OL_EACH_19_(f, __VA_ARGS__)
#define OL_EACH_21_(f, a, ...) f(21, a) OL_EACH_20_(f, __VA_ARGS__)
#define OL_EACH_22_(f, a, ...) f(22, a) OL_EACH_21_(f, __VA_ARGS__)
#define OL_EACH_23_(f, a, ...) f(23, a) OL_EACH_22_(f, __VA_ARGS__)
#define OL_EACH_24_(f, a, ...) f(24, a) OL_EACH_23_(f, __VA_ARGS__)
#define OL_EACH_25_(f, a, ...) f(25, a) OL_EACH_24_(f, __VA_ARGS__)
#define OL_EACH_26_(f, a, ...) f(26, a) OL_EACH_25_(f, __VA_ARGS__)
#define OL_EACH_27_(f, a, ...) f(27, a) OL_EACH_26_(f, __VA_ARGS__)
#define OL_EACH_28_(f, a, ...) f(28, a) OL_EACH_27_(f, __VA_ARGS__)
#define OL_EACH_29_(f, a, ...) f(29, a) OL_EACH_28_(f, __VA_ARGS__)
#define OL_EACH_30_(f, a, ...) f(30, a) OL_EACH_29_(f, __VA_ARGS__)
#define OL_EACH_31_(f, a, ...) f(31, a) OL_EACH_30_(f, __VA_ARGS__)
#define OL_EACH_32_(f, a, ...) f(32, a) OL_EACH_31_(f, __VA_ARGS__)
#endif
#endif

// ---- Every device ----

OL_INLINE_ size_t olGlobalId(int axis) { return olGroupId(axis) * olGroupSize(axis) + olItemId(axis); }
OL_INLINE_ size_t olGlobalSize(int axis) { return olNumGroups(axis) * olGroupSize(axis); }

OL_INLINE_ int olGlobalIdIsBelow(int axis, size_t count) {
#if !defined(__NVPTX__) && !defined(__AMDGPU__)
  // The same for a whole group, so the compiler makes a copy of the loop over its items that tests nothing.
  if ((olGroupId(axis) + 1) * olGroupSize(axis) <= count)
    return 1;
#endif
#ifndef __clang__
  // Keeps gcc from merging the two tests into one.
  __asm__ volatile("");
#endif
  return olGlobalId(axis) < count;
}

// The type of `*p`, without qualifiers or address space.
#define OL_VALUE_(p) __typeof__(*(p) + 0)

// Evaluates `p` and `v` once, as `ol_at_` and `ol_new_`. The statements leave the result in `ol_old_`.
#define OL_ATOMIC_(p, v, ...)                                                                                          \
  __extension__({                                                                                                      \
    OL_ASSERT_(sizeof *(p) == 4 || sizeof *(p) == 8, "an atomic value has 4 or 8 bytes");                              \
    OL_VALUE_(p) *ol_at_ = (OL_VALUE_(p) *)(p), ol_new_ __attribute__((unused)) = (v), ol_old_;                        \
    __VA_ARGS__;                                                                                                       \
    ol_old_;                                                                                                           \
  })
#define OL_SWAP_(next) __atomic_compare_exchange(ol_at_, &ol_old_, next, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#define OL_FETCH_(operation, p, v)                                                                                     \
  OL_ATOMIC_(p, v, ol_old_ = __atomic_fetch_##operation(ol_at_, ol_new_, __ATOMIC_RELAXED))
#define OL_POLL_(p, v, ...) OL_ATOMIC_(p, v, ol_leave_if_failed_(); __VA_ARGS__)

#define olAtomicLoad(p) OL_POLL_(p, 0, __atomic_load(ol_at_, &ol_old_, __ATOMIC_RELAXED))
#define olAtomicStore(p, v)                                                                                            \
  ((void)OL_ATOMIC_(p, v, ol_old_ = ol_new_; __atomic_store(ol_at_, &ol_old_, __ATOMIC_RELAXED)))
#define olAtomicExchange(p, v) OL_POLL_(p, v, __atomic_exchange(ol_at_, &ol_new_, &ol_old_, __ATOMIC_RELAXED))
#define olAtomicCompareExchange(p, expected, v) OL_POLL_(p, v, ol_old_ = (expected); OL_SWAP_(&ol_new_))
#define olAtomicAnd(p, v) OL_FETCH_(and, p, v)
#define olAtomicOr(p, v) OL_FETCH_(or, p, v)
#define olAtomicXor(p, v) OL_FETCH_(xor, p, v)

#ifdef __clang__
#define olAtomicAdd(p, v) OL_FETCH_(add, p, v)
#define olAtomicSub(p, v) OL_FETCH_(sub, p, v)
#define olAtomicMin(p, v) OL_FETCH_(min, p, v)
#define olAtomicMax(p, v) OL_FETCH_(max, p, v)
#else
// gcc has no minimum or maximum, and adds only integers.
#define OL_UPDATE_(next)                                                                                               \
  {                                                                                                                    \
    __typeof__(ol_old_) ol_next_;                                                                                      \
    __atomic_load(ol_at_, &ol_old_, __ATOMIC_RELAXED);                                                                 \
    do                                                                                                                 \
      ol_next_ = next;                                                                                                 \
    while (!OL_SWAP_(&ol_next_));                                                                                      \
  }
#define OL_FETCH_AS_(type, operation)                                                                                  \
  ol_old_ = (__typeof__(ol_old_))__atomic_fetch_##operation((type *)(void *)ol_at_, (type)ol_new_, __ATOMIC_RELAXED)
#define OL_ARITHMETIC_(operation, sign, p, v)                                                                          \
  OL_ATOMIC_(p, v,                                                                                                     \
             if (__builtin_classify_type(ol_new_) == __builtin_classify_type(0.0)) OL_UPDATE_(ol_old_ sign ol_new_)    \
             else if (sizeof ol_new_ == 4) OL_FETCH_AS_(uint32_t, operation);                                          \
             else OL_FETCH_AS_(uint64_t, operation))

#define olAtomicAdd(p, v) OL_ARITHMETIC_(add, +, p, v)
#define olAtomicSub(p, v) OL_ARITHMETIC_(sub, -, p, v)
#define olAtomicMin(p, v) OL_ATOMIC_(p, v, OL_UPDATE_(ol_new_ < ol_old_ ? ol_new_ : ol_old_))
#define olAtomicMax(p, v) OL_ATOMIC_(p, v, OL_UPDATE_(ol_new_ > ol_old_ ? ol_new_ : ol_old_))
#endif

#endif
