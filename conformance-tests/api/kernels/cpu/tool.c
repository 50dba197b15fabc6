// Not a program: a case names it as a tool.

int starts;

void offload_tool_start(void) { starts++; }
