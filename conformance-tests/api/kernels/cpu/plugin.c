// Not a program: a case opens it as an ordinary library, to be called from inside `dlclose`.

void (*on_close)(void);

__attribute__((destructor)) static void destruct(void) { on_close(); }
