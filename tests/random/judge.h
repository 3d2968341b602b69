/* Building and running a file of random kernels, and deciding whether the tools served it. */
#pragma once

#include "dice.h"

/* How one file is built. */
typedef struct {
    const char *tools; /* the folder of aecute-cc and aecute-gen */
    const char *target, *compiler;
    const char *instruction_set; /* the only one that is compiled, as AECUTE_CPU names it */
    int optimisation;
    char **flags;       /* more for both builds; may be NULL */
    const char *folder; /* for the files that are built, with driver.h in it */
    bool oclgrind;      /* run the shapes `group` and `single` there */
} Setup;

typedef enum {
    FAULT_NONE,
    FAULT_TESTER, /* the plain build failed, so the kernel is to blame */
    FAULT_REFUSED,
    FAULT_CRASHED,
    FAULT_BAD_CODE,
    FAULT_STOPPED,
    FAULT_WRONG,
    FAULT_HUNG,
    FAULT_ACCEPTED,
    FAULT_WRONG_LINE,
} Fault;

typedef struct {
    Fault fault;
    char *details; /* the command and what it said; the caller frees it */
} Verdict;

const char *fault_name(Fault fault);

/* Gives a verdict for each recipe. They are all damaged, or none is. */
void judge(const Setup *setup, const Recipe *recipes, int count, Verdict *verdicts);
