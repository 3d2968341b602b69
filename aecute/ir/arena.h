/* The owner of everything that one run of the generator builds, and the lists and tables it hands out. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Ir Ir;

Ir *ir_new(void);
void ir_free(Ir *ir);

/* Returns `object`, which `release` frees together with the arena. */
void *ir_own(Ir *ir, void *object, GDestroyNotify release);
/* Zeroed memory. */
void *ir_alloc(Ir *ir, size_t bytes);
void *ir_copy(Ir *ir, const void *object, size_t bytes);
#define IR_NEW(ir, T, ...) ((T *)ir_copy(ir, &(T){__VA_ARGS__}, sizeof(T)))
char *ir_format(Ir *ir, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Frees the GString, and keeps its text. */
char *ir_own_string(Ir *ir, GString *string);
/* 1, 2, 3, ...: identities that do not depend on addresses, so that output is reproducible. */
int ir_next_id(Ir *ir);
/* The first `object` that was offered under `key`. */
const void *ir_intern(Ir *ir, const char *key, const void *object, size_t bytes);

GPtrArray *ir_list(Ir *ir);
/* Keyed by address. Never iterate over one: the order would differ from run to run. */
GHashTable *ir_table(Ir *ir);
GHashTable *ir_own_table(Ir *ir, GHashTable *table);

bool list_has(const GPtrArray *list, const void *item);
void list_add_once(GPtrArray *list, void *item);
/* The items and a NULL; the caller frees it. */
void **list_snapshot(const GPtrArray *list);

/* Loops over a NULL-terminated array, and frees it however the loop is left. */
#define FOR_EACH_OWNED(T, name, items)                                                                                \
    for (__typeof__(T) *name, **name##_all __attribute__((cleanup(g_autoptr_cleanup_generic_gfree))) = (T **)(items), \
                                           **name##_next = name##_all;                                                \
         (name = *name##_next++);)
/* The list may change during the loop, which sees it as it was. */
#define FOR_EACH(T, name, list) FOR_EACH_OWNED(T, name, list_snapshot(list))
