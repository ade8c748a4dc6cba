// arena_new returns memory for arena_use, to be released with free.
char *arena_new(void);

// arena_use makes this thread's parser allocate from the start of memory, or with malloc if that is NULL.
void arena_use(char *memory);
