// A bare transport between two processes. The ends take turns, and each receive is as long as its send.
#pragma once
#include <stddef.h>

// Returns in both processes, and gives whether this one is the client.
int link_open(int argc, char **argv);
void link_send(const void *bytes, size_t length);
void link_receive(void *into, size_t length);
void link_close(void);
