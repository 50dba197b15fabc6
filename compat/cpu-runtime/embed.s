/* Puts this crate's image inside libomptarget. */
    .section .rodata.offload_cpu_runtime, "a"
    .balign 16
    .globl offload_cpu_runtime_start, offload_cpu_runtime_end
offload_cpu_runtime_start:
    .incbin "offload-cpu-runtime.so"
offload_cpu_runtime_end:

    .section .note.GNU-stack, "", @progbits
