/* The owner of everything that one run of the generator builds. */
#include "aecute/ir/arena.h"

#include <string.h>

enum { CHUNK_BYTES = 1 << 16, ALIGNMENT = _Alignof(max_align_t) };

typedef struct {
    void *object;
    GDestroyNotify release;
} Owned;

struct Ir {
    GArray *owned;
    GHashTable *interned;
    char *spare;
    size_t spare_bytes;
    int last_id;
};

Ir *ir_new(void)
{
    Ir *ir = g_new0(Ir, 1);
    ir->owned = g_array_new(false, false, sizeof(Owned));
    ir->interned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return ir;
}

/* Newest first, since an isl object must go before its context. */
void ir_free(Ir *ir)
{
    for (guint i = ir->owned->len; i-- > 0;) {
        Owned owned = g_array_index(ir->owned, Owned, i);
        owned.release(owned.object);
    }
    g_array_unref(ir->owned);
    g_hash_table_unref(ir->interned);
    g_free(ir);
}

void *ir_own(Ir *ir, void *object, GDestroyNotify release)
{
    Owned owned = {object, release};
    if (object)
        g_array_append_val(ir->owned, owned);
    return object;
}

void *ir_alloc(Ir *ir, size_t bytes)
{
    bytes = (bytes / ALIGNMENT + 1) * ALIGNMENT;
    if (bytes > ir->spare_bytes) {
        ir->spare_bytes = MAX(bytes, (size_t)CHUNK_BYTES);
        ir->spare = ir_own(ir, g_malloc0(ir->spare_bytes), g_free);
    }
    ir->spare_bytes -= bytes;
    return ir->spare + ir->spare_bytes;
}

void *ir_copy(Ir *ir, const void *object, size_t bytes)
{
    void *copy = ir_alloc(ir, bytes);
    return bytes ? memcpy(copy, object, bytes) : copy;
}

char *ir_format(Ir *ir, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return ir_own(ir, text, g_free);
}

char *ir_own_string(Ir *ir, GString *string)
{
    return ir_own(ir, g_string_free(string, false), g_free);
}

int ir_next_id(Ir *ir)
{
    return ++ir->last_id;
}

const void *ir_intern(Ir *ir, const char *key, const void *object, size_t bytes)
{
    void *known = g_hash_table_lookup(ir->interned, key);
    if (!known) {
        known = ir_copy(ir, object, bytes);
        g_hash_table_insert(ir->interned, g_strdup(key), known);
    }
    return known;
}

static void release_list(void *list)
{
    g_ptr_array_unref(list);
}

static void release_table(void *table)
{
    g_hash_table_unref(table);
}

GPtrArray *ir_list(Ir *ir)
{
    return ir_own(ir, g_ptr_array_new(), release_list);
}

GHashTable *ir_own_table(Ir *ir, GHashTable *table)
{
    return ir_own(ir, table, release_table);
}

GHashTable *ir_table(Ir *ir)
{
    return ir_own_table(ir, g_hash_table_new(NULL, NULL));
}

bool list_has(const GPtrArray *list, const void *item)
{
    return g_ptr_array_find((GPtrArray *)list, item, NULL);
}

void list_add_once(GPtrArray *list, void *item)
{
    if (!list_has(list, item))
        g_ptr_array_add(list, item);
}

void **list_snapshot(const GPtrArray *list)
{
    void **items = g_new0(void *, list->len + 1);
    for (guint i = 0; i < list->len; i++)
        items[i] = list->pdata[i];
    return items;
}
