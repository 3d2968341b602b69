/* Making a failing kernel small: whole parts are muted first, outermost first, and then single rolls. */
#include "shrink.h"

#include "kernel.h"

/* The kernel's text, with the keys that could be muted in it appended to `keys`, if that is not NULL. */
static char *describe(const Recipe *recipe, GArray *keys)
{
    g_autoptr(GArray) rolls = g_array_new(false, false, sizeof(guint));
    GString *source = g_string_new(NULL);
    Dice dice = dice_for(recipe);
    dice.part_keys = keys;
    dice.roll_keys = rolls;
    write_kernel(source, &dice);
    if (keys)
        g_array_append_vals(keys, rolls->data, rolls->len);
    return g_string_free(source, false);
}

static bool next_untried(const GArray *keys, GHashTable *tried, void **key)
{
    for (guint i = 0; i < keys->len; i++) {
        *key = GUINT_TO_POINTER(g_array_index(keys, guint, i));
        if (g_hash_table_add(tried, *key))
            return true;
    }
    return false;
}

static bool still_fails(const Setup *setup, const Recipe *recipe, Verdict *verdict)
{
    Verdict trial;
    judge(setup, recipe, 1, &trial);
    bool same = trial.fault == verdict->fault;
    g_free(same ? verdict->details : trial.details);
    if (same)
        *verdict = trial;
    return same;
}

void shrink(const Setup *setup, Recipe *recipe, Verdict *verdict, int builds)
{
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    recipe->muted = g_hash_table_new(NULL, NULL);
    while (builds > 0) {
        g_autoptr(GArray) keys = g_array_new(false, false, sizeof(guint));
        g_autofree char *before = describe(recipe, keys);
        void *key;
        if (!next_untried(keys, tried, &key))
            return;
        g_hash_table_add(recipe->muted, key);
        g_autofree char *after = describe(recipe, NULL);
        bool shorter = strlen(after) < strlen(before);
        builds -= shorter;
        if (!shorter || !still_fails(setup, recipe, verdict))
            g_hash_table_remove(recipe->muted, key);
    }
}
