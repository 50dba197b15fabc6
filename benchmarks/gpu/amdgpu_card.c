// Prints the cards as the HSA runtime itself sees them, or with --driver only the runtime's file.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION(name) ((typeof(name) *)resolve(#name))
#define CALL(name, ...) check(FUNCTION(name)(__VA_ARGS__), #name)

static const char TRIPLE[] = "amdgcn-amd-amdhsa--";

static void *resolve(const char *name) {
  void *library = dlopen("libhsa-runtime64.so.1", RTLD_NOW), *function = library ? dlsym(library, name) : NULL;
  if (!function) errx(1, "%s", dlerror());
  return function;
}

static void check(hsa_status_t status, const char *call) {
  if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK) return;
  const char *text = NULL;
  FUNCTION(hsa_status_string)(status, &text);
  errx(1, "%s failed with %s (%#x)", call, text ? text : "an unknown error", status);
}

// The first is the agent's own, and any others are generic.
static hsa_status_t take_first(hsa_isa_t isa, void *first) {
  *(hsa_isa_t *)first = isa;
  return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t print_card(hsa_agent_t agent, void *count) {
  hsa_device_type_t type;
  CALL(hsa_agent_get_info, agent, HSA_AGENT_INFO_DEVICE, &type);
  if (type != HSA_DEVICE_TYPE_GPU) return HSA_STATUS_SUCCESS;

  char name[65] = "";
  hsa_isa_t isa = {};
  uint32_t length;
  CALL(hsa_agent_get_info, agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_PRODUCT_NAME, name);
  CALL(hsa_agent_iterate_isas, agent, take_first, &isa);
  CALL(hsa_isa_get_info_alt, isa, HSA_ISA_INFO_NAME_LENGTH, &length);
  char *target = calloc(length + 1, 1);
  if (!target) err(1, "calloc");
  CALL(hsa_isa_get_info_alt, isa, HSA_ISA_INFO_NAME, target);
  size_t skipped = strncmp(target, TRIPLE, strlen(TRIPLE)) == 0 ? strlen(TRIPLE) : 0;
  printf("Card %d: %s, %s\n", (*(int *)count)++, name, target + skipped);
  free(target);
  return HSA_STATUS_SUCCESS;
}

int main(int argc, char **argv) {
  Dl_info library;
  const char *file = dladdr(FUNCTION(hsa_init), &library) ? realpath(library.dli_fname, NULL) : NULL;
  if (!file) errx(1, "cannot tell which file the runtime is");
  if (argc > 1 && strcmp(argv[1], "--driver") == 0) return puts(file) == EOF;

  int count = 0;
  printf("Driver: %s\n", file);
  fflush(stdout);
  CALL(hsa_init);
  CALL(hsa_iterate_agents, print_card, &count);
  CALL(hsa_shut_down);
}
