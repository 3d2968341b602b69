/* Conveniences over Jansson. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* `break` only ends a turn. */
#define FOR_EACH_JSON(name, list)                                                       \
    for (size_t name##_index = 0; name##_index < json_array_size(list); name##_index++) \
        for (json_t *name = json_array_get(list, name##_index); name; name = NULL)

/* These give "" and 0 for what is absent. */
static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* Of any bytes. */
static inline json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}
