// What GCC calls for directives. Most are variadic, which Rust cannot define.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime.h"

#define MAPS size_t count, void **addresses, size_t *sizes, unsigned short *kinds
#define DIRECTIVE(queue) {flags, queue, count, addresses, sizes, kinds, 0, NULL}

enum { TAG_DIMENSIONS = 1, TAG_ASYNC = 2, TAG_WAIT = 3, QUEUE_FOLLOWS = 0xffff };

void GOACC_parallel_keyed(int flags, void (*region)(void *), MAPS, ...) {
  struct directive directive = DIRECTIVE(SYNCHRONOUS);
  int dimensions[3] = {0};
  va_list tags;
  va_start(tags, kinds);
  for (unsigned tag; (tag = va_arg(tags, unsigned));) {
    unsigned code = tag >> 28, operand = tag & 0xffff;
    if (code == TAG_DIMENSIONS) {
      for (int axis = 0; axis < 3; axis++)
        if (operand >> axis & 1) dimensions[axis] = va_arg(tags, int);
    } else if (code == TAG_ASYNC) {
      directive.async = operand == QUEUE_FOLLOWS ? va_arg(tags, int) : (int)operand;
    } else if (code == TAG_WAIT && !directive.waits) {
      int *waits = __builtin_alloca(operand * sizeof *waits);
      for (unsigned i = 0; i < operand; i++) waits[i] = va_arg(tags, int);
      directive.wait_count = operand;
      directive.waits = waits;
    } else {
      fprintf(stderr, "liboffload-acc: error: a compute construct has the launch tag %#x, which is unknown\n", tag);
      exit(1);
    }
  }
  va_end(tags);
  runtime()->compute(&directive, region, dimensions);
}

static void with_waits(struct directive directive, enum action action, int count, va_list queues) {
  directive.wait_count = count > 0 ? count : 0;
  int waits[directive.wait_count + 1];
  for (int i = 0; i < count; i++) waits[i] = va_arg(queues, int);
  directive.waits = waits;
  runtime()->directive(&directive, action);
}

#define WAITING(name, action)                                            \
  void name(int flags, MAPS, int async, int waits, ...) {                \
    va_list queues;                                                      \
    va_start(queues, waits);                                             \
    with_waits((struct directive)DIRECTIVE(async), action, waits, queues); \
    va_end(queues);                                                      \
  }

WAITING(GOACC_enter_data, ENTER)
WAITING(GOACC_exit_data, EXIT)
WAITING(GOACC_enter_exit_data, ENTER_OR_EXIT)
WAITING(GOACC_update, UPDATE)

void GOACC_wait(int async, int waits, ...) {
  va_list queues;
  va_start(queues, waits);
  with_waits((struct directive){.flags = -1, .async = async}, WAIT, waits, queues);
  va_end(queues);
}

void GOACC_data_start(int flags, MAPS) { runtime()->directive(&(struct directive)DIRECTIVE(SYNCHRONOUS), DATA_START); }
void GOACC_data_end(void) { runtime()->directive(&(struct directive){.flags = -1, .async = SYNCHRONOUS}, DATA_END); }
void GOACC_declare(int flags, MAPS) { runtime()->directive(&(struct directive)DIRECTIVE(SYNCHRONOUS), DECLARE); }
