/* Writes JSON's strings and lists. */
#include "runtime/core/json.h"

/* The bytes of the well-formed UTF-8 sequence that starts at `text`, or 0. */
static int character_bytes(const unsigned char *text)
{
    int bytes = *text < 0x80 ? 1 : *text < 0xc2 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : *text < 0xf5 ? 4 : 0;
    int least = *text == 0xe0 ? 0xa0 : *text == 0xf0 ? 0x90 : 0x80;
    int most = *text == 0xed ? 0x9f : *text == 0xf4 ? 0x8f : 0xbf;
    for (int i = 1; i < bytes; i++, least = 0x80, most = 0xbf)
        if (text[i] < least || text[i] > most)
            return 0;
    return bytes;
}

void ae_json_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        int bytes = character_bytes(next);
        if (*next < ' ' || *next == '"' || *next == '\\' || !bytes)
            fprintf(file, "\\u%04x", *next);
        else
            fwrite(next, 1, bytes, file);
        next += bytes ? bytes : 1;
    }
    fputc('"', file);
}

void ae_json_integers(FILE *file, const ae_index *values, int count)
{
    fputc('[', file);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%lld", i ? ", " : "", values[i]);
    fputc(']', file);
}
