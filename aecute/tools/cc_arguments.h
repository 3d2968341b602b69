/* A C compiler's command line, sorted by what each argument is for. */
#pragma once

#include "aecute/ir/arena.h"

typedef enum {
    ROLE_COMPILE = 1 << 0,      /* any option that is not below */
    ROLE_LINK = 1 << 1,         /* an option that only the linker uses */
    ROLE_DEPENDENCIES = 1 << 2, /* -MD and its kin */
    ROLE_STOP = 1 << 3,         /* -c, -S, -E */
    ROLE_OUTPUT = 1 << 4,
    ROLE_SOURCE = 1 << 5, /* a C file */
    ROLE_INPUT = 1 << 6,  /* any other file, or a library */
} Role;

typedef struct {
    Role role;
    const char *text;
    const char *value;    /* the next word, if it belongs to this one; or NULL */
    const char *language; /* of a file: what -x said before it, or NULL */
} Argument;

typedef struct {
    GPtrArray *arguments; /* Argument */
} CommandLine;

/* An option that is not the compiler's. It takes "--name=value" or "--name value", and sets `*value`. A flag takes no
 * second word, and sets it to "" if it stands alone. */
typedef struct {
    const char *name, **value;
    bool is_flag;
} OwnOption;

/* `words` is NULL-terminated; @FILE stands for the words in that file. An empty option ends `options`. Reports an
 * error and returns NULL. */
CommandLine *command_line_parse(Ir *ir, char *const *words, const OwnOption *options);
/* How many arguments have one of the `roles`. */
int command_line_count(const CommandLine *line, int roles);
bool command_line_has(const CommandLine *line, const char *option);

/* Append words to a command: those of one argument, or of all that have one of the `roles`. */
void command_add_argument(GPtrArray *command, const Argument *argument);
void command_add_roles(GPtrArray *command, const CommandLine *line, int roles);
void command_add(GPtrArray *command, ...) G_GNUC_NULL_TERMINATED;
