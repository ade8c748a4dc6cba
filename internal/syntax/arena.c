// A parse makes many small allocations that all end together, so it takes them from an arena.
#include "arena.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));

enum { arena_size = 16 << 20, header_size = 16 };

// Only the pages that a parse touches become memory. What does not fit goes to malloc.
static _Thread_local char *arena;
static _Thread_local size_t used;

static int in_arena(const void *block) { return arena && (size_t)((const char *)block - arena) < arena_size; }

static void *checked(void *block, size_t size) {
  if (!block && size) abort(); // as tree-sitter's own allocator does
  return block;
}

static void *arena_malloc(size_t size) {
  size_t total = header_size + (size + header_size - 1) / header_size * header_size;
  if (!arena || total >= arena_size - used) return checked(malloc(size), size);
  char *block = arena + used;
  used += total;
  *(size_t *)block = size;
  return block + header_size;
}

static void *arena_calloc(size_t count, size_t size) { return memset(arena_malloc(count * size), 0, count * size); }

static void *arena_realloc(void *block, size_t size) {
  if (!block) return arena_malloc(size);
  if (!in_arena(block)) return checked(realloc(block, size), size);
  size_t old = *(size_t *)((char *)block - header_size);
  return size <= old ? block : memcpy(arena_malloc(size), block, old);
}

static void arena_free(void *block) {
  if (!in_arena(block)) free(block);
}

static void install(void) { ts_set_allocator(arena_malloc, arena_calloc, arena_realloc, arena_free); }

char *arena_new(void) { return malloc(arena_size); }

void arena_use(char *memory) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install);
  arena = memory;
  used = 0;
}
