#include <stdbool.h>
#include <stdint.h>

typedef struct TSLanguage TSLanguage;

// flat_node is one node of a tree laid out in preorder.
typedef struct {
  uint32_t start, end;
  uint32_t after; // the index that follows the node's last descendant
  uint16_t symbol, field;
  bool named, missing;
} flat_node;

// flat_tree has no nodes if the parser ran out of time. The caller frees nodes.
typedef struct {
  flat_node *nodes;
  uint32_t count;
  bool too_deep;
} flat_tree;

flat_tree parse_flat(char *arena, const TSLanguage *language, const char *text, uint32_t length, uint32_t max_depth, uint64_t timeout_micros);

const TSLanguage *tree_sitter_scala(void);
const TSLanguage *tree_sitter_java(void);
const TSLanguage *tree_sitter_python(void);
uint32_t ts_language_symbol_count(const TSLanguage *);
uint32_t ts_language_field_count(const TSLanguage *);
const char *ts_language_symbol_name(const TSLanguage *, uint16_t);
const char *ts_language_field_name_for_id(const TSLanguage *, uint16_t);
