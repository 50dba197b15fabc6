// Generated from compat/libomptarget by `cargo xtask omptarget-header`. Do not edit.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What compiled OpenMP code calls in libomptarget. Link with -lomptarget and libomp; <omp.h> has the omp_* routines.
//
// Addresses are integers here. A `device` is a device's number, or -1 for the default device. A construct lists its data in
// parallel arrays, which `__tgt_kernel_arguments` describes.

#ifndef OFFLOAD_OMPTARGET_H
#define OFFLOAD_OMPTARGET_H

#include <stdint.h>

// Of the flags of a `requires` directive, `unified_shared_memory`.
#define OMP_TGT_REQUIRES_SHARED_MEMORY 8

// The entry is the pointer to a variable of a `link` clause.
#define OMP_TGT_ENTRY_LINK 1

// The entry is a function that kernels may call by its host address. It names the device's pointer to that function.
#define OMP_TGT_ENTRY_INDIRECT_FUNCTION 8

// The entry's `data` holds the flags of a `requires` directive.
#define OMP_TGT_ENTRY_REQUIRES 16

// The entry is a table of virtual functions.
#define OMP_TGT_ENTRY_VTABLE 32

// The construct has `nowait`, and the call comes from its task.
#define OMP_TGT_KERNEL_NOWAIT 1

// Two bits say what stands in for group memory that does not fit: 0 an error, 1 null, 2 device memory.
#define OMP_TGT_KERNEL_FALLBACK_SHIFT 2

// All teams run at once.
#define OMP_TGT_KERNEL_COOPERATIVE 16

// The number of teams is exact. In clang 23 it speaks for the threads too; later they have a bit of their own.
#define OMP_TGT_KERNEL_STRICT 64

// The number of threads is exact.
#define OMP_TGT_KERNEL_STRICT_THREADS 128

// libomp's record of one dependence.
typedef struct kmp_depend_info kmp_depend_info;

// What a mapper is called with, and hands back with each component.
typedef struct __tgt_mapper_handle __tgt_mapper_handle;

// What an `omp_interop_t` points to.
typedef struct __tgt_interop __tgt_interop;

// libomp's `ident_t`.
typedef struct ident_t {
  int32_t _flags[4];
  // `;file;function;line;column;;`
  const char *text;
} ident_t;

// Where a construct is, or null. Only a compiler makes one, and it lives as long as the construct's code.
typedef const struct ident_t *__tgt_location;

// Its code for one kind of device.
typedef struct __tgt_device_image {
  // The start and the end of the image.
  const uint8_t *bytes[2];
  // Not read.
  const uint8_t *_entries[2];
} __tgt_device_image;

// What an executable or library registers.
typedef struct __tgt_bin_desc {
  int32_t image_count;
  const struct __tgt_device_image *images;
  // The start and the end of its table of entries.
  const uint8_t *entries[2];
} __tgt_bin_desc;

typedef const struct __tgt_bin_desc *__tgt_bin_desc_ptr;

// LLVM's `KernelArgsTy`.
typedef struct __tgt_kernel_arguments {
  // 2: the kernel takes a word for each argument. 3: and before those, its launch environment. 5: that is the last
  // argument listed, and a CPU kernel takes an array of their addresses. Version 1 ends after the trip count.
  uint32_t version;
  // The length of each array.
  uint32_t count;
  // The address that each item is indexed from, which the kernel gets translated; or a literal's value.
  uintptr_t *bases;
  // Its first byte.
  const uintptr_t *begins;
  // Its bytes.
  const int64_t *sizes;
  // Its map type.
  const uint64_t *types;
  // Its `;name;file;line;column;;`. The array may be null.
  const uintptr_t *names;
  // Its mapper, or 0: `void (void *handle, void *base, void *begin, int64_t size, int64_t type, void *name)`. The
  // array may be null.
  const uintptr_t *mappers;
  // That of the loop which the teams share, or 0.
  uint64_t trip_count;
  uint64_t flags;
  // 0 leaves the number open, and -1 means that there is no `teams` construct.
  int32_t teams[3];
  // 0 leaves the number open.
  int32_t threads[3];
  // The bytes of dynamic memory for each team.
  uint32_t group_memory;
} __tgt_kernel_arguments;

// LLVM's `interop_ctx_t`. `thread` is libomp's number for the caller, and flag 1 asks for the object of a `dispatch`.
typedef struct __tgt_interop_caller {
  uint32_t _version;
  uint32_t flags;
  int32_t thread;
} __tgt_interop_caller;

// LLVM's `dep_pack_t`: the dependences that may alias, and those that do not.
typedef struct __tgt_dependences {
  int32_t counts[2];
  const struct kmp_depend_info *lists[2];
} __tgt_dependences;

// A kernel or variable, as clang lists them from release 20 on.
typedef struct __tgt_offload_entry {
  uint64_t zero;
  // 1. Others are skipped.
  uint16_t version;
  // 1 for OpenMP. Others are skipped.
  uint16_t language;
  uint32_t flags;
  // The host's variable, or for a kernel any unique address, which is its key.
  uintptr_t address;
  // The symbol in the images.
  const char *name;
  // 0 for a kernel.
  uintptr_t size;
  uint64_t data;
  uintptr_t _auxiliary;
} __tgt_offload_entry;

// What a construct does with an item. Most bits are a clause's map type or modifier.
typedef uint64_t OMP_TGT_MAPTYPE;
#define OMP_TGT_MAPTYPE_TO (uint64_t)1
#define OMP_TGT_MAPTYPE_FROM (uint64_t)2
#define OMP_TGT_MAPTYPE_ALWAYS (uint64_t)4
#define OMP_TGT_MAPTYPE_DELETE (uint64_t)8
// `base` is the address of a pointer, and the item is what that points to.
#define OMP_TGT_MAPTYPE_PTR_AND_OBJ (uint64_t)16
// The kernel takes it as its next argument.
#define OMP_TGT_MAPTYPE_TARGET_PARAM (uint64_t)32
// `base` receives its address on the device.
#define OMP_TGT_MAPTYPE_RETURN_PARAM (uint64_t)64
#define OMP_TGT_MAPTYPE_PRIVATE (uint64_t)128
// `base` is a value, and nothing is mapped.
#define OMP_TGT_MAPTYPE_LITERAL (uint64_t)256
#define OMP_TGT_MAPTYPE_IMPLICIT (uint64_t)512
#define OMP_TGT_MAPTYPE_CLOSE (uint64_t)1024
#define OMP_TGT_MAPTYPE_PRESENT (uint64_t)4096
#define OMP_TGT_MAPTYPE_HOLD (uint64_t)8192
// `base` is the address of a pointer to attach, and `begin` is what it points to.
#define OMP_TGT_MAPTYPE_ATTACH (uint64_t)16384
#define OMP_TGT_MAPTYPE_NULL_IF_ABSENT (uint64_t)32768
#define OMP_TGT_MAPTYPE_NON_CONTIGUOUS (uint64_t)17592186044416
// The parent's index, plus one.
#define OMP_TGT_MAPTYPE_MEMBER_OF (uint64_t)18446462598732840960ull

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// `target enter data`, or the start of `target data`.
extern void __tgt_target_data_begin_mapper(__tgt_location source,
                                           int64_t device,
                                           uint32_t count,
                                           uintptr_t *bases,
                                           const uintptr_t *begins,
                                           const int64_t *sizes,
                                           const uint64_t *types,
                                           const uintptr_t *names,
                                           const uintptr_t *mappers);

// The same with `nowait`, from the construct's task.
extern void __tgt_target_data_begin_nowait_mapper(__tgt_location source,
                                                  int64_t device,
                                                  uint32_t count,
                                                  uintptr_t *bases,
                                                  const uintptr_t *begins,
                                                  const int64_t *sizes,
                                                  const uint64_t *types,
                                                  const uintptr_t *names,
                                                  const uintptr_t *mappers);

// `target exit data`, or the end of `target data`.
extern void __tgt_target_data_end_mapper(__tgt_location source,
                                         int64_t device,
                                         uint32_t count,
                                         uintptr_t *bases,
                                         const uintptr_t *begins,
                                         const int64_t *sizes,
                                         const uint64_t *types,
                                         const uintptr_t *names,
                                         const uintptr_t *mappers);

// The same with `nowait`, from the construct's task.
extern void __tgt_target_data_end_nowait_mapper(__tgt_location source,
                                                int64_t device,
                                                uint32_t count,
                                                uintptr_t *bases,
                                                const uintptr_t *begins,
                                                const int64_t *sizes,
                                                const uint64_t *types,
                                                const uintptr_t *names,
                                                const uintptr_t *mappers);

// `target update`.
extern void __tgt_target_data_update_mapper(__tgt_location source,
                                            int64_t device,
                                            uint32_t count,
                                            uintptr_t *bases,
                                            const uintptr_t *begins,
                                            const int64_t *sizes,
                                            const uint64_t *types,
                                            const uintptr_t *names,
                                            const uintptr_t *mappers);

// The same with `nowait`, from the construct's task.
extern void __tgt_target_data_update_nowait_mapper(__tgt_location source,
                                                   int64_t device,
                                                   uint32_t count,
                                                   uintptr_t *bases,
                                                   const uintptr_t *begins,
                                                   const int64_t *sizes,
                                                   const uint64_t *types,
                                                   const uintptr_t *names,
                                                   const uintptr_t *mappers);

// Makes images and entries known, before any construct uses them. Devices load them when they are next used.
void __tgt_register_lib(__tgt_bin_desc_ptr descriptor);

// Takes them back. They must stay in memory until then.
void __tgt_unregister_lib(__tgt_bin_desc_ptr descriptor);

// Compilers before clang 19 say this here, rather than in the entry table.
void __tgt_register_requires(uint64_t flags);

void __tgt_rtl_init(void);

// The runtime starts by itself and stays to the end, so the reference that this would drop is never taken.
void __tgt_rtl_deinit(void);

// Starts every device now, so that no later construct pays for it.
void __tgt_init_all_rtls(void);

// Takes the place of `LIBOMPTARGET_INFO`.
void __tgt_set_info_flag(uint32_t level);

// libomp polls a `nowait` construct with this, until the slot is null.
void __tgt_target_nowait_query(void **slot);

// Runs the region whose entry has the address `key`. Unless it returns 0, the caller must run the host's version.
// `teams` and `threads` count only with version 1 of the arguments.
int __tgt_target_kernel(__tgt_location source,
                        int64_t device,
                        int32_t teams,
                        int32_t threads,
                        uintptr_t key,
                        const struct __tgt_kernel_arguments *arguments);

int __tgt_target_kernel_nowait(__tgt_location source,
                               int64_t device,
                               int32_t teams,
                               int32_t threads,
                               uintptr_t key,
                               const struct __tgt_kernel_arguments *arguments);

// A hint for the next legacy launch, which LLVM's runtime drops as well.
void __kmpc_push_target_tripcount_mapper(__tgt_location, int64_t _device, uint64_t _trips);

void __kmpc_push_target_tripcount(int64_t _device, uint64_t _trips);

// How many components a mapper has pushed so far.
int64_t __tgt_mapper_num_components(const struct __tgt_mapper_handle *expansion);

// What a mapper calls for each part of its item.
void __tgt_push_mapper_component(struct __tgt_mapper_handle *expansion,
                                 uintptr_t base,
                                 uintptr_t begin,
                                 int64_t size,
                                 uint64_t kind,
                                 uintptr_t name);

// `interop init`. `kind` is 0 for `target` and 1 for `targetsync`. `after` may be null, here and below.
const struct __tgt_interop *__tgt_interop_get(__tgt_location source,
                                              int32_t kind,
                                              int64_t device,
                                              int32_t _preference_count,
                                              const void *_preferences,
                                              const struct __tgt_interop_caller *caller,
                                              const struct __tgt_dependences *after);

// `interop use`: waits for the object's queue.
int __tgt_interop_use60(__tgt_location source,
                        const struct __tgt_interop *object,
                        const struct __tgt_interop_caller *caller,
                        const struct __tgt_dependences *after);

// `interop destroy`.
int __tgt_interop_release(__tgt_location source,
                          const struct __tgt_interop *object,
                          const struct __tgt_interop_caller *caller,
                          const struct __tgt_dependences *after);

// This and the next two are the older forms of those three. Its `kind` counts from 1.
void __tgt_interop_init(__tgt_location source,
                        int32_t thread,
                        const struct __tgt_interop **object,
                        int32_t kind,
                        int32_t device,
                        int32_t count,
                        const struct kmp_depend_info *list);

void __tgt_interop_use(__tgt_location source,
                       int32_t thread,
                       const struct __tgt_interop **object,
                       int32_t _device,
                       int32_t count,
                       const struct kmp_depend_info *list);

void __tgt_interop_destroy(__tgt_location source,
                           int32_t thread,
                           const struct __tgt_interop **object,
                           int32_t _device,
                           int32_t count,
                           const struct kmp_depend_info *list);

// libomp calls this at a barrier or `taskwait`, to wait for the thread's `dispatch` constructs.
void __tgt_target_sync(__tgt_location source, int32_t thread);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* OFFLOAD_OMPTARGET_H */
