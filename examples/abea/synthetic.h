/* Made-up reads of a made-up pore, the same on every run. */
#ifndef SYNTHETIC_H
#define SYNTHETIC_H

#include "folder.h"

/* Writes a folder's files, with reads of up to `longest` bases. The events of read 2 fit no bases, so it is rejected.
 */
void synthetic_write(FILE *const files[FILE_COUNT], int reads, int longest);
/* The same, read back from temporary files. */
void synthetic_open(Folder *folder, int reads, int longest);

#endif
