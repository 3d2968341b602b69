/* Copies stretches of the user's file into the host file. Each stretch starts outside comments and literals. */
#pragma once

#include <glib.h>

/* As it is, but for includes of files in `source_directory`, which are given in full unless that is NULL. */
void user_text_copy(GString *output, const char *begin, const char *end, const char *source_directory);
/* Only its line breaks, and the directives that affect the text after it. */
void user_text_blank(GString *output, const char *begin, const char *end);
