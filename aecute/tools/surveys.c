/* A trace has one event to a line, so only those of a surveyed launch need to be held. */
#include "aecute/tools/surveys.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* More than a picture can show. */
enum { MOST_TILES = 8192, MOST_SPANS = 4000, MOST_TRACKS = 16 };

typedef struct {
    json_t *surveys;
    json_t *names;  /* of all tracks, by number */
    json_t *launch; /* its "tiles", "spans" and "tracks"; NULL outside a surveyed one */
    double transfer_begin;
} Reader;

static void add_event(json_t *launch, const char *kind, size_t most, json_t *event)
{
    json_t *events = json_object_get(launch, kind);
    if (json_array_size(events) < most)
        json_array_append(events, event);
    else
        json_object_set_new(json_object_get(launch, "cut"), kind, json_true());
    json_decref(event);
}

/* Spans are kept for the first tracks that appear in a launch. */
static bool admit_track(Reader *reader, int track)
{
    g_autofree char *number = g_strdup_printf("%d", track);
    json_t *tracks = json_object_get(reader->launch, "tracks");
    if (json_object_size(tracks) < MOST_TRACKS)
        json_object_set_new(tracks, number, json_string(text_at(reader->names, number)));
    return json_object_get(tracks, number);
}

static void read_span(Reader *reader, const json_t *event)
{
    const char *phase = text_at(event, "ph"), *name = text_at(event, "name");
    int track = (int)number_at(event, "tid") - 1;
    double time = number_at(event, "ts"), end = time + number_at(event, "dur");
    const json_t *arguments = json_object_get(event, "args");
    if (!admit_track(reader, track) && !json_object_get(arguments, "first"))
        return;
    if (g_str_equal(phase, "b"))
        reader->transfer_begin = time;
    else if (g_str_equal(phase, "e"))
        add_event(reader->launch, "spans", MOST_SPANS, json_pack("[iffs]", track, reader->transfer_begin, time, name));
    else if (g_str_equal(name, "tile") && json_object_get(arguments, "first"))
        add_event(reader->launch, "tiles", MOST_TILES,
                  json_pack("[iffOO]", track, time, end, json_object_get(arguments, "first"),
                            json_object_get(arguments, "end")));
    else if (g_str_equal(phase, "X"))
        add_event(reader->launch, "spans", MOST_SPANS, json_pack("[iffs]", track, time, end, name));
}

static void read_survey(Reader *reader, json_t *survey)
{
    json_object_update(survey, reader->launch);
    g_clear_pointer(&reader->launch, json_decref);
    FOR_EACH_JSON (earlier, reader->surveys)
        if (json_equal(json_object_get(earlier, "facts"), json_object_get(survey, "facts")) &&
            g_str_equal(text_at(earlier, "kernel"), text_at(survey, "kernel")) &&
            g_str_equal(text_at(earlier, "file"), text_at(survey, "file"))) {
            json_array_set(reader->surveys, earlier_index, survey);
            return;
        }
    json_array_append(reader->surveys, survey);
}

static void read_event(Reader *reader, const json_t *event)
{
    const char *name = text_at(event, "name");
    if (g_str_equal(name, "process_name")) {
        g_autofree char *number = g_strdup_printf("%d", (int)number_at(event, "tid") - 1);
        json_object_set(reader->names, number, json_object_get(json_object_get(event, "args"), "name"));
    } else if (g_str_equal(name, "survey begins")) {
        json_decref(reader->launch);
        reader->launch = json_pack("{s[] s[] s{} s{}}", "tiles", "spans", "tracks", "cut");
    } else if (reader->launch && g_str_equal(name, "survey")) {
        read_survey(reader, json_object_get(event, "args"));
    } else if (reader->launch) {
        read_span(reader, event);
    }
}

json_t *surveys_read(const char *trace)
{
    g_autoptr(json_t) names = json_object();
    Reader reader = {json_array(), names, NULL, 0};
    FILE *file = fopen(trace, "re");
    if (!file)
        return reader.surveys;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        g_autoptr(json_t) event = json_loads(line, JSON_DISABLE_EOF_CHECK, NULL);
        read_event(&reader, event);
    }
    free(line);
    fclose(file);
    remove(trace);
    json_decref(reader.launch);
    return reader.surveys;
}
