// Parses and flattens a tree in one call: crossing from Go for each node would cost more than the parse.
#include "treesitter.h"

#include <stdlib.h>

#include "arena.h"

// The binding links tree-sitter but does not export its header.
typedef struct TSParser TSParser;
typedef struct TSTree TSTree;
typedef struct {
  uint32_t context[4];
  const void *id;
  const TSTree *tree;
} TSNode;
typedef struct {
  const void *tree;
  const void *id;
  uint32_t context[3];
} TSTreeCursor;

TSParser *ts_parser_new(void);
void ts_parser_delete(TSParser *);
bool ts_parser_set_language(TSParser *, const TSLanguage *);
void ts_parser_set_timeout_micros(TSParser *, uint64_t);
TSTree *ts_parser_parse_string(TSParser *, const TSTree *, const char *, uint32_t);
void ts_tree_delete(TSTree *);
TSNode ts_tree_root_node(const TSTree *);
uint32_t ts_node_descendant_count(TSNode);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
bool ts_node_is_named(TSNode);
bool ts_node_is_missing(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

static flat_tree flatten(const TSTree *tree, uint32_t max_depth) {
  TSNode root = ts_tree_root_node(tree);
  flat_tree flat = {.nodes = malloc(sizeof(flat_node) * ts_node_descendant_count(root))};
  uint32_t *open = malloc(sizeof(uint32_t) * (max_depth + 1));
  uint32_t depth = 0;
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  for (bool more = true; more;) {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    open[depth] = flat.count;
    flat.nodes[flat.count++] = (flat_node){
        .start = ts_node_start_byte(node),
        .end = ts_node_end_byte(node),
        .symbol = ts_node_symbol(node),
        .field = ts_tree_cursor_current_field_id(&cursor),
        .named = ts_node_is_named(node),
        .missing = ts_node_is_missing(node),
    };
    if (ts_tree_cursor_goto_first_child(&cursor)) {
      flat.too_deep = ++depth > max_depth;
      more = !flat.too_deep;
      continue;
    }
    for (;;) {
      flat.nodes[open[depth]].after = flat.count;
      if (ts_tree_cursor_goto_next_sibling(&cursor)) break;
      more = ts_tree_cursor_goto_parent(&cursor);
      if (!more) break;
      depth--;
    }
  }
  ts_tree_cursor_delete(&cursor);
  free(open);
  return flat;
}

flat_tree parse_flat(char *arena, const TSLanguage *language, const char *text, uint32_t length, uint32_t max_depth, uint64_t timeout_micros) {
  arena_use(arena);
  TSParser *parser = ts_parser_new();
  ts_parser_set_language(parser, language);
  ts_parser_set_timeout_micros(parser, timeout_micros);
  TSTree *tree = ts_parser_parse_string(parser, NULL, text, length);
  flat_tree flat = {0};
  if (tree) {
    flat = flatten(tree, max_depth);
    ts_tree_delete(tree);
  }
  ts_parser_delete(parser);
  arena_use(NULL);
  return flat;
}
